//! Modes, owners, links and syncs.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;

pub fn mode_of(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o7777
}

pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(mode))
}

pub fn set_folder_mode(folder: &Path, mode: u32) -> io::Result<()> {
    // Only its owner may set a folder's mode, even to what it is.
    if mode_of(&folder.metadata()?) == mode {
        return Ok(());
    }
    fs::set_permissions(folder, Permissions::from_mode(mode))
}

/// Tells two files apart, whatever their names and times.
pub fn file_number(metadata: &Metadata) -> u64 {
    metadata.ino()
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

/// Swaps two names in one step. `Unsupported` where the file system cannot.
pub fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    rename_with(one, other, RenameFlags::EXCHANGE)
}

/// `Unsupported` where the file system cannot.
pub fn rename_unless_taken(draft: &Path, path: &Path) -> io::Result<()> {
    rename_with(draft, path, RenameFlags::NOREPLACE)
}

fn rename_with(from: &Path, to: &Path, flags: RenameFlags) -> io::Result<()> {
    renameat_with(CWD, from, CWD, to, flags).map_err(|cause| match cause {
        Errno::INVAL | Errno::NOSYS | Errno::NOTSUP | Errno::PERM => {
            io::ErrorKind::Unsupported.into()
        }
        _ => cause.into(),
    })
}

pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}
