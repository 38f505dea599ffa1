//! A command runs in Git for Windows' shell, and its processes are one job object.

use std::fs::{self, File};
use std::io;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CREATE_SUSPENDED,
};

use super::job::{self, Job};
use crate::platform::wait_while;

/// Found through git, since the installer does not put it on PATH. `bin/sh.exe` adds git's Unix
/// tools to PATH, and MinGit has only the other.
static SHELL: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let printed = Command::new("git").arg("--exec-path").output().ok()?.stdout;
    let programs = PathBuf::from(String::from_utf8_lossy(&printed).trim());
    let installation = programs.ancestors().nth(3)?;
    let places = [r"bin\sh.exe", r"usr\bin\sh.exe"].map(|place| installation.join(place));
    places.into_iter().find(|shell| shell.is_file())
});

/// The script goes in a file, because the shell splits its command line by rules of its own.
pub fn shell(script: &str, home: &Path) -> io::Result<Command> {
    let missing = || io::Error::other("this git has no sh.exe; install Git for Windows");
    let mut shell = Command::new(SHELL.as_ref().ok_or_else(missing)?);
    let file = home.join("script");
    fs::write(&file, script)?;
    shell.arg(file.to_string_lossy().replace('\\', "/"));
    Ok(shell)
}

/// A shell and all that it starts. Dropping it ends them, and so does the death of this process.
pub struct ProcessTree {
    shell: Child,
    job: Job,
}

impl ProcessTree {
    pub fn start(mut shell: Command, _home: &Path, errors: File) -> io::Result<Self> {
        let job = Job::new()?;
        keep_own_pipes();
        // In a group of its own, Ctrl-C reaches only us.
        shell.stderr(errors).creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP);
        let tree = Self { shell: shell.spawn()?, job };
        tree.job.adopt(&tree.shell)?;
        Ok(tree)
    }

    pub fn exit_code(&mut self) -> io::Result<Option<i32>> {
        Ok(self.shell.try_wait()?.and_then(|status| status.code()))
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.job.terminate();
        // For a shell that could not be put in the job.
        let _ = self.shell.kill();
        wait_while(|| self.job.has_processes());
    }
}

/// There are none: the system ended the job when its owner died.
pub fn end_orphans(_home: &Path) -> bool {
    false
}

pub fn has_survivors(_home: &Path) -> bool {
    false
}

/// It gets a hidden console, since with none each program that it starts would open a window.
pub fn detach(command: &mut Command) -> &mut Command {
    keep_own_pipes();
    let break_away = if job::may_break_away() { CREATE_BREAKAWAY_FROM_JOB } else { 0 };
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.creation_flags(CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP | break_away)
}

/// A child otherwise inherits our standard handles beside those that it is given.
#[allow(unsafe_code)]
fn keep_own_pipes() {
    for handle in
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()]
    {
        // SAFETY: this changes one flag, and only fails if the handle is missing.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}
