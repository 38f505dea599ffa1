//! File operations that say what went wrong, and writes that survive a crash.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use cycle::{Error, Result};
use tempfile::NamedTempFile;

use crate::platform;

const DRAFT_PREFIX: &str = ".tmp";

pub trait OrFail<T> {
    /// Turns an I/O error into "cannot VERB PATH: cause".
    fn or_fail(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T> OrFail<T> for io::Result<T> {
    fn or_fail(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| {
            let hint = match cause.kind() {
                io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                    "free some disk space and try again"
                }
                io::ErrorKind::NotFound => "check that the path exists",
                _ => "check the path and its permissions, then try again",
            };
            Error::new(format!("cannot {verb} {}: {cause}", path.display()), hint)
        })
    }
}

/// `None` in place of "not found".
pub(crate) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(e) if matches!(e.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}

/// After a crash the file holds either its old bytes or all the new ones.
pub(crate) fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let mut draft = draft_in(path.parent().unwrap_or(path))?;
        draft.as_file_mut().write_all(bytes)?;
        publish(draft, path)
    };
    write().or_fail("write", path)
}

pub(crate) fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    make_folder(folder)?;
    NamedTempFile::with_prefix_in(DRAFT_PREFIX, folder)
}

pub(crate) fn is_draft(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes())
}

pub(crate) fn publish(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    path.parent().map_or(Ok(()), platform::sync_folder)
}

/// A synced file survives a power cut only if the folders above it do.
pub(crate) fn make_folder(folder: &Path) -> io::Result<()> {
    let Some(parent) = folder.parent().filter(|_| !folder.is_dir()) else { return Ok(()) };
    make_folder(parent)?;
    fs::create_dir_all(folder)?;
    platform::sync_folder(parent)
}

/// Since it was last written. Zero if that is unknown, so that doubt keeps a file.
pub(crate) fn age(path: &Path) -> Duration {
    written_at(path).and_then(|time| time.elapsed().ok()).unwrap_or_default()
}

pub(crate) fn written_at(path: &Path) -> Option<SystemTime> {
    path.symlink_metadata().ok()?.modified().ok()
}

/// Sorted, and empty if the folder does not exist.
pub(crate) fn names_in(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in if_present(fs::read_dir(folder)).or_fail("list", folder)?.into_iter().flatten() {
        names.push(entry.or_fail("list", folder)?.file_name().to_string_lossy().into_owned());
    }
    names.sort();
    Ok(names)
}
