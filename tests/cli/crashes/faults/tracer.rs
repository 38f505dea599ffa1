//! Stops the binary before each system call that changes a file, on any of its threads.
//!
//! This is `ptrace`, from outside: the product has no hooks for it. The programs that the binary
//! starts are not traced.

use std::os::unix::process::CommandExt;
use std::process::Stdio;

use nix::libc::{self, user_regs_struct};
use nix::sys::ptrace::{self, Options};
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;

use crate::sandbox::{BINARY, Sandbox};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Write {
    NeedsSpace,
    Renames,
    Other,
}

pub enum Then {
    GoOn,
    Kill,
    DiskIsFull,
}

/// `before_write` is told how many writes came before.
pub fn trace(
    sandbox: &Sandbox,
    arguments: &[&str],
    mut before_write: impl FnMut(usize, Write) -> Then,
) {
    let mut shell = sandbox.command("sh");
    shell.args(["-c", r#"read -r _; exec "$@""#, "sh", BINARY]).args(arguments).process_group(0);
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    #[allow(clippy::zombie_processes, reason = "`waitpid` collects it")]
    let mut child = shell.spawn().unwrap();
    let process = Pid::from_raw(child.id().cast_signed());
    let options =
        Options::PTRACE_O_TRACESYSGOOD | Options::PTRACE_O_TRACECLONE | Options::PTRACE_O_EXITKILL;
    ptrace::seize(process, options).unwrap();
    ptrace::interrupt(process).unwrap();
    drop(child.stdin.take());

    let (group, mut writes) = (Pid::from_raw(-process.as_raw()), 0);
    loop {
        // Any call on a thread fails once the process has been killed.
        let _ = match waitpid(group, Some(WaitPidFlag::__WALL)).unwrap() {
            WaitStatus::Exited(id, _) | WaitStatus::Signaled(id, ..) if id == process => return,
            WaitStatus::Stopped(thread, signal) => ptrace::syscall(thread, signal),
            WaitStatus::PtraceEvent(thread, ..) => ptrace::syscall(thread, None),
            WaitStatus::PtraceSyscall(thread) => ptrace::getregs(thread).and_then(|mut call| {
                if let Some(write) = classify(thread, &call) {
                    writes += 1;
                    match before_write(writes - 1, write) {
                        Then::GoOn => {}
                        Then::Kill => return kill(process, Signal::SIGKILL),
                        Then::DiskIsFull => {
                            (call.orig_rax, call.rax) = (u64::MAX, failure(libc::ENOSPC));
                            ptrace::setregs(thread, call)?;
                        }
                    }
                }
                ptrace::syscall(thread, None)
            }),
            _ => Ok(()),
        };
    }
}

fn failure(error: i32) -> u64 {
    i64::from(-error).cast_unsigned()
}

fn classify(thread: Pid, call: &user_regs_struct) -> Option<Write> {
    let is_file = |descriptor: u64| {
        let link = format!("/proc/{thread}/fd/{descriptor}");
        std::fs::metadata(link).is_ok_and(|found| found.is_file())
    };
    let creates = |flags: u64| flags & (libc::O_CREAT | libc::O_TRUNC) as u64 != 0;
    let is_entering = call.rax == failure(libc::ENOSYS);
    Some(match call.orig_rax.cast_signed() {
        _ if !is_entering => return None,
        libc::SYS_write | libc::SYS_writev | libc::SYS_pwrite64 | libc::SYS_sendfile
            if is_file(call.rdi) =>
        {
            Write::NeedsSpace
        }
        libc::SYS_open if creates(call.rsi) => Write::NeedsSpace,
        libc::SYS_openat if creates(call.rdx) => Write::NeedsSpace,
        libc::SYS_copy_file_range
        | libc::SYS_fsync
        | libc::SYS_fdatasync
        | libc::SYS_mkdir
        | libc::SYS_mkdirat
        | libc::SYS_symlink
        | libc::SYS_symlinkat
        | libc::SYS_link
        | libc::SYS_linkat => Write::NeedsSpace,
        libc::SYS_rename | libc::SYS_renameat | libc::SYS_renameat2 => Write::Renames,
        libc::SYS_unlink
        | libc::SYS_unlinkat
        | libc::SYS_rmdir
        | libc::SYS_ftruncate
        | libc::SYS_chmod
        | libc::SYS_fchmod
        | libc::SYS_fchmodat
        | libc::SYS_fchown
        | libc::SYS_utimensat => Write::Other,
        _ => return None,
    })
}
