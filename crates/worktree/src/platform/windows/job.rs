//! Job objects: sets of processes that the system ends when the handle closes, as in a crash.

#![allow(unsafe_code)]

use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrInvalid, HandleOrNull, OwnedHandle};
use std::process::Child;
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_BREAKAWAY_OK,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_BASIC_ACCOUNTING_INFORMATION,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JOBOBJECTINFOCLASS, JobObjectBasicAccountingInformation,
    JobObjectExtendedLimitInformation, QueryInformationJobObject, SetInformationJobObject,
    TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{OpenThread, ResumeThread, THREAD_SUSPEND_RESUME};

use super::checked;

pub struct Job(OwnedHandle);

impl Job {
    pub fn new() -> io::Result<Self> {
        // SAFETY: both arguments are optional, and nothing else owns the new handle.
        let handle = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())) };
        let job = Self(owned(handle)?);
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: the handle is open, and the buffer has the type and size that the class names.
        checked(unsafe {
            SetInformationJobObject(job.0.as_raw_handle(), class, (&raw const limits).cast(), size)
        })?;
        Ok(job)
    }

    /// Takes in a process that was started suspended, and so has started no other, and lets it run.
    pub fn adopt(&self, child: &Child) -> io::Result<()> {
        // SAFETY: both handles are open.
        checked(unsafe {
            AssignProcessToJobObject(self.0.as_raw_handle(), child.as_raw_handle())
        })?;
        threads_of(child.id())?.into_iter().try_for_each(resume)
    }

    pub fn terminate(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }

    pub fn has_processes(&self) -> bool {
        // SAFETY: the handle is open, and the class names this type.
        let counts: JOBOBJECT_BASIC_ACCOUNTING_INFORMATION =
            unsafe { query(self.0.as_raw_handle(), JobObjectBasicAccountingInformation) };
        counts.ActiveProcesses > 0
    }
}

/// Whether this process is in a job that its children are allowed to leave.
pub fn may_break_away() -> bool {
    // SAFETY: null stands for the job of this process, and the class names this type.
    let limits: JOBOBJECT_EXTENDED_LIMIT_INFORMATION =
        unsafe { query(null_mut(), JobObjectExtendedLimitInformation) };
    limits.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_BREAKAWAY_OK != 0
}

/// All zeros if there is no such job.
///
/// # Safety
///
/// `job` is open or null, and `T` is the structure that `class` names.
unsafe fn query<T: Default>(job: HANDLE, class: JOBOBJECTINFOCLASS) -> T {
    let (mut facts, size) = (T::default(), size_of::<T>() as u32);
    // SAFETY: the caller's promise.
    unsafe { QueryInformationJobObject(job, class, (&raw mut facts).cast(), size, null_mut()) };
    facts
}

/// The standard library does not hand out a child's first thread.
fn threads_of(process: u32) -> io::Result<Vec<u32>> {
    // SAFETY: nothing else owns the new handle.
    let snapshot = owned(unsafe {
        HandleOrInvalid::from_raw_handle(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0))
    })?;
    let mut entry =
        THREADENTRY32 { dwSize: size_of::<THREADENTRY32>() as u32, ..Default::default() };
    // SAFETY: the handle is open, and the entry states its size.
    checked(unsafe { Thread32First(snapshot.as_raw_handle(), &raw mut entry) })?;
    let mut threads = Vec::new();
    loop {
        threads.extend((entry.th32OwnerProcessID == process).then_some(entry.th32ThreadID));
        // SAFETY: as above.
        if unsafe { Thread32Next(snapshot.as_raw_handle(), &raw mut entry) } == 0 {
            return Ok(threads);
        }
    }
}

fn resume(thread: u32) -> io::Result<()> {
    // SAFETY: nothing else owns the new handle.
    let thread = owned(unsafe {
        HandleOrNull::from_raw_handle(OpenThread(THREAD_SUSPEND_RESUME, 0, thread))
    })?;
    // SAFETY: the handle is open.
    checked((unsafe { ResumeThread(thread.as_raw_handle()) } != u32::MAX).into())
}

fn owned(handle: impl TryInto<OwnedHandle>) -> io::Result<OwnedHandle> {
    handle.try_into().map_err(|_| io::Error::last_os_error())
}
