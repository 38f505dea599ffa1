//! All that is particular to the operating system. `unix` and `windows` offer the same items.
//!
//! Commands are POSIX shell everywhere, so that one configuration serves a whole team.

#[cfg(test)]
mod tests;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::path::PathBuf;
use std::time::{Duration, Instant};

#[cfg(unix)]
use unix as system;
#[cfg(windows)]
use windows as system;

pub use system::files::make_executable;
pub(crate) use system::files::{
    changed_at, copy_owner, exchange, file_number, make_link, mode_of, private_folder,
    remove_file_or_link, rename_over, rename_unless_taken, set_folder_mode, set_mode, sync_folder,
};
pub use system::names::{
    PATH_LIST_SEPARATOR, PYTHON, VIRTUAL_ENV_PROGRAMS, path_in_file_uri, program_for_shell,
    real_path,
};
pub(crate) use system::names::{is_file_name, os_string};
pub use system::processes::detach;
pub(crate) use system::processes::{ProcessTree, end_orphans, has_survivors, shell};

/// The file that takes a command's standard error. It is locked while the command lives.
pub(crate) const ERRORS: &str = "err";

pub fn user_config_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty());
    chosen.map(PathBuf::from).or_else(system::names::default_config_folder)
}

/// Looks on PATH, unless `name` is a path itself.
pub fn find_program(name: &str) -> Option<PathBuf> {
    which::which(name).ok()
}

/// What the shell exits with when a program is missing or cannot be run.
pub(crate) fn is_start_failure(code: i32) -> bool {
    matches!(code, 126 | 127)
}

/// Gives up after a time in which any program can clean up.
fn wait_while(mut condition: impl FnMut() -> bool) {
    const GRACE: Duration = Duration::from_secs(2);
    let started = Instant::now();
    while condition() && started.elapsed() < GRACE {
        std::thread::sleep(Duration::from_millis(5));
    }
}
