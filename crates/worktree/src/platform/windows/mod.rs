//! Windows 10 and newer, with Git for Windows.

pub(super) mod files;
mod job;
pub(super) mod names;
pub(super) mod processes;

use std::io;

/// The result of a system call that returns zero when it fails.
fn checked(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
