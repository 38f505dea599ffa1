//! A command's processes are one process group.
//!
//! They inherit a lock on their error file. After a crash that lock shows that the recorded group
//! is still theirs, and not a stranger's that got the same number.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group, setsid, test_kill_process_group};

use crate::child::ERRORS;
use crate::platform::wait_while;

const GROUP: &str = "group";

/// The shell writes down its id in `home` before the script starts, so that no moment of a crash
/// leaves a program running that nobody knows of.
pub fn shell(script: &str, home: &Path) -> io::Result<Command> {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", r#"echo $$ > "$1" || exit 126; /bin/sh -c "$2" sh; exit $?"#, "sh"]);
    shell.arg(home.join(GROUP)).arg(script);
    Ok(shell)
}

/// A shell and all that it starts. Dropping it ends them.
pub struct ProcessTree {
    shell: Child,
    home: PathBuf,
}

impl ProcessTree {
    pub fn start(mut shell: Command, home: &Path, errors: File) -> io::Result<Self> {
        errors.lock()?;
        Ok(Self { shell: shell.stderr(errors).process_group(0).spawn()?, home: home.to_owned() })
    }

    /// `None` while the shell runs. A death by signal is numbered as shells number it.
    pub fn exit_code(&mut self) -> io::Result<Option<i32>> {
        let status = self.shell.try_wait()?;
        Ok(status.map(|it| it.code().unwrap_or_else(|| 128 + it.signal().unwrap_or_default())))
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        end_group(self.shell.id(), &self.home);
        let _ = self.shell.wait();
    }
}

/// Ends the tree that a dead process started in `home`, and says whether it was still running.
pub fn end_orphans(home: &Path) -> bool {
    let id = || fs::read_to_string(home.join(GROUP)).ok()?.trim().parse::<u32>().ok();
    wait_while(|| is_in_use(home) && id().is_none());
    id().filter(|_| is_in_use(home)).inspect(|id| end_group(*id, home)).is_some()
}

fn end_group(id: u32, home: &Path) {
    let Some(group) = i32::try_from(id).ok().filter(|id| *id > 1).and_then(Pid::from_raw) else {
        return;
    };
    for signal in [Signal::TERM, Signal::KILL] {
        let _ = kill_process_group(group, signal);
        wait_while(|| test_kill_process_group(group).is_ok() && is_in_use(home));
    }
}

fn is_in_use(home: &Path) -> bool {
    let errors = File::open(home.join(ERRORS));
    errors.is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
}

/// Once spawned, the program outlives this process and its terminal, and holds none of its pipes.
/// To keep its output, redirect that to a file afterwards.
#[allow(unsafe_code)]
pub fn detach(command: &mut Command) -> &mut Command {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // SAFETY: `setsid` is one system call, which neither allocates nor takes a lock.
    unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) }
}
