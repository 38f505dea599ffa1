//! File operations that say what went wrong, and writes that survive a crash.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use cycle::{Error, Result};

use crate::platform;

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
    let folder = path.parent().unwrap_or(path);
    let write = || {
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(path)?;
        platform::sync_folder(folder)
    };
    write().or_fail("write", path)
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
