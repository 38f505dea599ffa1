//! Modes, links and syncs. Of a mode, Windows knows only whether the file is read-only.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io;
use std::os::windows::fs::{FileTypeExt, OpenOptionsExt, symlink_dir, symlink_file};
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};

use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_INVALID_FUNCTION, ERROR_NOT_SUPPORTED, ERROR_SHARING_VIOLATION,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT,
    FILE_READ_ATTRIBUTES, FileBasicInfo, GetFileInformationByHandleEx,
};

use super::checked;
use crate::platform::wait_while;

const TICKS_PER_SECOND: i64 = 10_000_000;
const SECONDS_FROM_1601_TO_1970: i64 = 11_644_473_600;
/// A file that seems newer than the clock is always read again.
const FAR_FUTURE: (i64, i64) = (i64::MAX / 2, 0);

pub fn mode_of(metadata: &Metadata) -> u32 {
    if metadata.permissions().readonly() { 0o444 } else { 0o644 }
}

pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    let mut permissions = file.metadata()?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    file.set_permissions(permissions)
}

/// Windows does not enforce a folder's read-only mark.
pub fn set_folder_mode(_folder: &Path, _mode: u32) -> io::Result<()> {
    Ok(())
}

/// The time of creation, as a file's real number takes a handle to read.
pub fn file_number(metadata: &Metadata) -> u64 {
    std::os::windows::fs::MetadataExt::creation_time(metadata)
}

/// Git and its shell run any file that starts with `#!`, so it only has to exist.
pub fn make_executable(path: &Path) -> io::Result<()> {
    path.metadata().map(drop)
}

/// NTFS keeps a change time as Unix does. FAT does not, and gives zero.
pub fn changed_at(path: &Path, _metadata: &Metadata) -> (i64, i64) {
    change_ticks(path).ok().filter(|ticks| *ticks > 0).map_or(FAR_FUTURE, |ticks| {
        (ticks / TICKS_PER_SECOND - SECONDS_FROM_1601_TO_1970, ticks % TICKS_PER_SECOND * 100)
    })
}

#[allow(unsafe_code)]
fn change_ticks(path: &Path) -> io::Result<i64> {
    let file = File::options()
        .access_mode(FILE_READ_ATTRIBUTES)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT)
        .open(path)?;
    let mut times = FILE_BASIC_INFO::default();
    let size = size_of_val(&times) as u32;
    // SAFETY: the handle is open, and the buffer has the type and size that the class names.
    checked(unsafe {
        GetFileInformationByHandleEx(
            file.as_raw_handle(),
            FileBasicInfo,
            (&raw mut times).cast(),
            size,
        )
    })?;
    Ok(times.ChangeTime)
}

/// A new file inherits who may use it from its folder, so there is nothing to copy.
pub fn copy_owner(_file: &File, _like: &Metadata) {}

/// Each user has a temporary folder of their own.
pub fn private_folder(prefix: &str) -> io::Result<PathBuf> {
    Ok(tempfile::Builder::new().prefix(prefix).tempdir()?.keep())
}

/// A link here says whether it leads to a folder.
pub fn make_link(target: &OsStr, link: &Path) -> io::Result<()> {
    match link.with_file_name(target).is_dir() {
        true => symlink_dir(target, link),
        false => symlink_file(target, link),
    }
}

pub fn remove_file_or_link(path: &Path) -> io::Result<()> {
    patiently(|| if is_folder_link(path) { fs::remove_dir(path) } else { fs::remove_file(path) })
}

/// Windows replaces neither a link to a folder nor a read-only file.
pub fn rename_over(draft: &Path, path: &Path) -> io::Result<()> {
    if is_folder_link(path) || (is_folder_link(draft) && path.symlink_metadata().is_ok()) {
        remove_file_or_link(path)?;
    }
    let old = path.symlink_metadata().ok().filter(Metadata::is_file).map(|it| it.permissions());
    let Some(read_only) = old.filter(|it| it.readonly()) else {
        return patiently(|| fs::rename(draft, path));
    };
    let mut writable = read_only.clone();
    #[allow(clippy::permissions_set_readonly_false, reason = "that lint is about Unix")]
    writable.set_readonly(false);
    fs::set_permissions(path, writable)?;
    patiently(|| fs::rename(draft, path))
        .inspect_err(|_| drop(fs::set_permissions(path, read_only)))
}

pub fn exchange(_one: &Path, _other: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn rename_unless_taken(_draft: &Path, _path: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Network and virtual drives may be unable to sync a folder.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    let opened = File::options().write(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(folder);
    let cannot =
        [ERROR_ACCESS_DENIED, ERROR_INVALID_FUNCTION, ERROR_NOT_SUPPORTED, ERROR_SHARING_VIOLATION];
    match opened.and_then(|folder| folder.sync_all()) {
        Err(cause) if is_among(&cause, &cannot) => Ok(()),
        result => result,
    }
}

fn is_folder_link(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.file_type().is_symlink_dir())
}

/// Virus scanners and indexers hold a file for a moment after each write.
fn patiently(attempt: impl Fn() -> io::Result<()>) -> io::Result<()> {
    let mut result = Ok(());
    wait_while(|| {
        result = attempt();
        result
            .as_ref()
            .is_err_and(|it| is_among(it, &[ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION]))
    });
    result
}

fn is_among(error: &io::Error, codes: &[u32]) -> bool {
    error.raw_os_error().is_some_and(|code| codes.contains(&code.cast_unsigned()))
}
