//! The tool's own folder inside the git directory.
//!
//! Journals and saved contents belong to one worktree. What is known about a tree or a branch
//! is shared by all worktrees of the repository.

mod cleaning;
mod facts;
mod journal;
mod shelf;

use std::fs::{File, TryLockError};
use std::path::PathBuf;

use cycle::{Error, Result};

pub use facts::Facts;
pub use journal::{Journal, RunFile};
pub use shelf::Shelf;

use crate::disk::{self, OrFail};
use crate::git::Repo;

const FOLDER: &str = "review-cycle";
const RUNS: &str = "runs";
const ASIDES: &str = "asides";
const STATE: &str = "state";

#[derive(Clone)]
pub struct Store {
    own: PathBuf,
    shared: PathBuf,
}

/// The right to change this worktree. The system frees it when the process dies.
pub struct Lock(File);

impl Store {
    pub fn of(repo: &Repo) -> Self {
        Self { own: repo.git_dir().join(FOLDER), shared: repo.common_dir().join(FOLDER) }
    }

    pub fn lock(&self) -> Result<Lock> {
        let path = self.own.join("lock");
        disk::make_folder(&self.own).or_fail("make", &self.own)?;
        let file = File::create(&path).or_fail("open", &path)?;
        match file.try_lock() {
            Ok(()) => Ok(Lock(file)),
            Err(TryLockError::Error(cause)) => Err(cause).or_fail("lock", &path),
            Err(TryLockError::WouldBlock) => Err(Error::new(
                "another review-cycle run is at work in this working tree",
                "wait for it to end, or stop it with Ctrl-C",
            )),
        }
    }

    /// Where running children are written down.
    pub fn registry(&self) -> PathBuf {
        self.own.join("children")
    }

    pub(crate) fn contents(&self) -> PathBuf {
        self.own.join("contents")
    }

    pub fn state(&self) -> Facts {
        self.own_facts(STATE)
    }

    pub fn conversations(&self) -> Facts {
        self.own_facts("conversations")
    }

    /// What the host's subagents are asked, and what they answer.
    pub fn briefs(&self) -> Facts {
        self.own_facts("briefs")
    }

    pub fn shelf(&self) -> Shelf {
        Shelf::at(self.own.join("shelf"))
    }

    fn own_facts(&self, topic: &str) -> Facts {
        Facts::at(self.own.join(topic))
    }

    pub fn shared_facts(&self, topic: &str) -> Facts {
        Facts::at(self.shared.join(topic))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing would not be enough while a child being started holds a copy of the file.
        let _ = self.0.unlock();
    }
}
