//! All that is particular to the operating system. Only Unix is supported.

use std::ffi::{OsStr, OsString};
use std::fs::{File, Metadata, Permissions};
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

pub fn user_config_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty());
    chosen.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".config")))
}

pub fn virtual_env_program(environment: &Path, name: &str) -> PathBuf {
    environment.join("bin").join(name)
}

pub fn os_string(bytes: Vec<u8>) -> OsString {
    OsString::from_vec(bytes)
}

pub fn mode_of(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o7777
}

/// Moves on every write, and unlike the modification time cannot be set back.
pub fn changed_at(metadata: &Metadata) -> (i64, i64) {
    (metadata.ctime(), metadata.ctime_nsec())
}

pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(mode))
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

pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

/// A shell in a process group of its own. It writes down its id before the script starts,
/// so that no moment of a crash leaves a program running that nobody knows of.
pub fn shell(script: &str, id_file: &Path) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", r#"echo $$ > "$1" || exit 126; /bin/sh -c "$2" sh; exit $?"#, "sh"]);
    shell.arg(id_file).arg(script).process_group(0);
    shell
}

/// A death by signal is numbered as shells number it.
pub fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default())
}

pub fn is_start_failure(code: i32) -> bool {
    matches!(code, 126 | 127)
}

fn group(id: u32) -> Option<Pid> {
    Pid::from_raw(i32::try_from(id).ok().filter(|id| *id > 1)?)
}

pub fn end_group(id: u32, by_force: bool) {
    let signal = if by_force { Signal::KILL } else { Signal::TERM };
    let _ = group(id).map(|group| kill_process_group(group, signal));
}

pub fn group_exists(id: u32) -> bool {
    group(id).is_some_and(|group| test_kill_process_group(group).is_ok())
}
