//! One private temporary folder for the process, which is removed on any way out.
//!
//! The process holds a lock in it. If it is killed, the next one finds the lock free and clears up.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use cycle::Result;
use tempfile::TempDir;

use crate::disk::if_present;
use crate::{OrFail, platform};

const PREFIX: &str = "review-cycle-scratch-";
const LOCK: &str = "lock";
const WORK: &str = "work";

struct Scratch {
    folder: PathBuf,
    _lock: File,
}

static OWN: OnceLock<Result<Scratch>> = OnceLock::new();

pub fn folder() -> Result<TempDir> {
    let own = OWN.get_or_init(|| {
        remove_abandoned();
        claim().or_fail("make a folder in", &std::env::temp_dir())
    });
    let work = own.as_ref().map_err(Clone::clone)?.folder.join(WORK);
    TempDir::new_in(&work).or_fail("make a folder in", &work)
}

pub fn remove() {
    if let Some(Ok(own)) = OWN.get() {
        let _ = dismantle(&own.folder);
    }
}

/// Until it is locked, a new folder looks abandoned, and another process may remove it.
fn claim() -> io::Result<Scratch> {
    loop {
        let folder = platform::private_folder(PREFIX)?;
        let Some(lock) = if_present(File::create(folder.join(LOCK)))? else { continue };
        // Where files cannot be locked, no other process can take the lock for free either.
        let _ = lock.lock();
        if folder.join(LOCK).exists() {
            fs::create_dir(folder.join(WORK))?;
            return Ok(Scratch { folder, _lock: lock });
        }
    }
}

fn remove_abandoned() {
    for entry in fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten() {
        let is_scratch = entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes());
        if is_scratch && entry.file_type().is_ok_and(|it| it.is_dir()) {
            let _ = match File::options().read(true).write(true).open(entry.path().join(LOCK)) {
                Ok(lock) if lock.try_lock().is_ok() => dismantle(&entry.path()),
                Ok(_) => Ok(()),
                Err(_) => fs::remove_dir(entry.path()),
            };
        }
    }
}

/// The lock goes last, so that a folder without one is empty.
fn dismantle(folder: &Path) -> io::Result<()> {
    if_present(fs::remove_dir_all(folder.join(WORK)))?;
    fs::remove_file(folder.join(LOCK))?;
    fs::remove_dir(folder)
}
