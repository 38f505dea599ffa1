//! A command's processes are one process group, led by a guard that ends them if we are killed.
//!
//! They inherit a lock on their error file, and the guard holds one on the file with the group's
//! number. After a crash those locks show that the number is still theirs, and not a stranger's.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group, setsid, test_kill_process_group};

use crate::platform::{ERRORS, wait_while};

const GROUP: &str = "group";

/// Its input ends when we do, however that comes about.
const GUARD: &str = "trap '' TERM HUP; read -r _; kill -TERM 0; sleep 2; kill -KILL 0";

/// The outer shell holds the error file's lock, whatever the script redirects.
pub fn shell(script: &str, _home: &Path) -> io::Result<Command> {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", r#"/bin/sh -c "$1" sh; exit $?"#, "sh", script]);
    Ok(shell)
}

/// A shell and all that it starts. Dropping it ends them.
pub struct ProcessTree {
    shell: Child,
    guard: Child,
    home: PathBuf,
}

impl ProcessTree {
    /// The group is guarded and written down before the shell joins it, so that no moment of a
    /// crash leaves a program running that nobody knows of.
    pub fn start(mut shell: Command, home: &Path, errors: File) -> io::Result<Self> {
        let mut group = File::create(home.join(GROUP))?;
        group.lock()?;
        errors.lock()?;
        let mut guard = Command::new("/bin/sh");
        guard.args(["-c", GUARD]).current_dir("/").process_group(0);
        let guard =
            guard.stdin(Stdio::piped()).stdout(group.try_clone()?).stderr(Stdio::null()).spawn()?;
        group.write_all(guard.id().to_string().as_bytes())?;
        let shell = shell.stderr(errors).process_group(guard.id().cast_signed()).spawn()?;
        Ok(Self { shell, guard, home: home.to_owned() })
    }

    /// `None` while the shell runs. A death by signal is numbered as shells number it.
    pub fn exit_code(&mut self) -> io::Result<Option<i32>> {
        let status = self.shell.try_wait()?;
        Ok(status.map(|it| it.code().unwrap_or_else(|| 128 + it.signal().unwrap_or_default())))
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        // First, as a group with a guard in it would never look empty.
        let _ = self.guard.kill();
        let _ = self.guard.wait();
        end_group(self.guard.id(), &self.home);
        let _ = self.shell.wait();
    }
}

/// Ends the tree that a dead process started in `home`, and says whether it was still running.
pub fn end_orphans(home: &Path) -> bool {
    let (group, was_running) = (home.join(GROUP), has_survivors(home));
    let id = fs::read_to_string(&group).ok().and_then(|id| id.trim().parse().ok());
    if let Some(id) = id.filter(|_| was_running || is_locked(&group)) {
        end_group(id, home);
        wait_while(|| is_locked(&group));
    }
    was_running
}

fn end_group(id: u32, home: &Path) {
    let Some(group) = i32::try_from(id).ok().filter(|id| *id > 1).and_then(Pid::from_raw) else {
        return;
    };
    for signal in [Signal::TERM, Signal::KILL] {
        let _ = kill_process_group(group, signal);
        wait_while(|| test_kill_process_group(group).is_ok() && has_survivors(home));
    }
}

/// Whether some program of the tree still runs, in its group or out of it.
pub fn has_survivors(home: &Path) -> bool {
    is_locked(&home.join(ERRORS))
}

fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
}

/// Once spawned, the program outlives this process and its terminal, and holds none of its pipes.
/// To keep its output, redirect that to a file afterwards.
#[allow(unsafe_code)]
pub fn detach(command: &mut Command) -> &mut Command {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // SAFETY: `setsid` is one system call, which neither allocates nor takes a lock.
    unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) }
}
