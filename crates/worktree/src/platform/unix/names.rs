//! How paths and programs are spelled.

use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

pub const PATH_LIST_SEPARATOR: &str = ":";
pub const PYTHON: &str = "python3";
pub const VIRTUAL_ENV_PROGRAMS: &str = "bin";

pub fn default_config_folder() -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(".config"))
}

/// From git's bytes.
pub fn os_string(bytes: Vec<u8>) -> OsString {
    OsString::from_vec(bytes)
}

/// Absolute and without links, as git names it.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

/// Whether the system takes this part of a git path for one file of just that name.
pub fn is_file_name(part: &str) -> bool {
    !matches!(part, "" | "." | "..")
}

/// Percent escapes stay.
pub fn path_in_file_uri(uri: &str) -> &str {
    uri.trim_start_matches("file://")
}

/// The name by which the shell passes any arguments to `program` unchanged.
pub fn program_for_shell(program: &str) -> &str {
    program
}
