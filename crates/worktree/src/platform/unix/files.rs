//! Modes, owners, links and syncs.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

pub fn mode_of(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o7777
}

pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(mode))
}

/// For all who may read it.
pub fn make_executable(path: &Path) -> io::Result<()> {
    let mode = mode_of(&path.metadata()?);
    fs::set_permissions(path, Permissions::from_mode(mode | ((mode & 0o444) >> 2)))
}

/// Moves on every write, and unlike the modification time cannot be set back.
pub fn changed_at(_path: &Path, metadata: &Metadata) -> (i64, i64) {
    (metadata.ctime(), metadata.ctime_nsec())
}

/// Only root may give a file away, and only root needs to, so a refusal is no error.
pub fn copy_owner(file: &File, like: &Metadata) {
    let _ = std::os::unix::fs::fchown(file, Some(like.uid()), Some(like.gid()));
}

pub fn private_folder(prefix: &str) -> io::Result<PathBuf> {
    let mut builder = tempfile::Builder::new();
    Ok(builder.prefix(prefix).permissions(Permissions::from_mode(0o700)).tempdir()?.keep())
}

pub fn make_link(target: &OsStr, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

pub fn remove_file_or_link(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
}

pub fn rename_over(draft: &Path, path: &Path) -> io::Result<()> {
    fs::rename(draft, path)
}

pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}
