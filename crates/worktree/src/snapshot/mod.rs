//! The working tree's raw bytes and modes, and putting them back.
//!
//! Git's trees will not do for this: they normalise line endings, run filters and drop modes.

mod edits;
mod scan;
#[cfg(all(test, unix))]
mod tests;
mod vault;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use cycle::Result;
use serde::{Deserialize, Serialize};

pub use vault::Vault;

use crate::git::Repo;
use crate::{OrFail, repo_path};

/// What stands at a path. `content` is the git blob id of the raw bytes or of a link's target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Entry {
    File { mode: u32, content: String },
    Link { content: String },
    Folder,
}

impl Entry {
    pub fn content(&self) -> Option<&str> {
        match self {
            Self::File { content, .. } | Self::Link { content } => Some(content),
            Self::Folder => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    pub path: String,
    pub before: Option<Entry>,
    pub after: Option<Entry>,
}

impl Edit {
    pub fn reversed(&self) -> Self {
        Self { path: self.path.clone(), before: self.after.clone(), after: self.before.clone() }
    }

    pub fn touches_a_file(&self) -> bool {
        [&self.before, &self.after].into_iter().flatten().any(|entry| *entry != Entry::Folder)
    }
}

/// Everything in the working tree but ignored files and git's own folders.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    entries: BTreeMap<String, Entry>,
    /// Whatever lies here is never taken for a fixer's work, even if it stops being ignored.
    ignored: BTreeSet<String>,
    /// Spares hashing a file twice in one process.
    #[serde(skip)]
    stamps: BTreeMap<String, scan::Stamp>,
}

/// A working tree, with the vault that holds its earlier contents.
pub struct Files {
    repo: Repo,
    root: PathBuf,
    vault: Vault,
}

impl Files {
    pub fn new(repo: &Repo, vault: Vault) -> Result<Self> {
        Ok(Self { repo: repo.clone(), root: repo.root()?.to_owned(), vault })
    }

    /// Stores the snapshot, and returns the id to load it by.
    pub fn save(&self, snapshot: &Snapshot) -> Result<String> {
        let json = serde_json::to_vec(snapshot).map_err(Into::into);
        self.keep(&json.or_fail("describe", &self.root)?)
    }

    pub fn load(&self, id: &str) -> Result<Snapshot> {
        let snapshot = serde_json::from_slice(&self.vault.read(id)?).map_err(Into::into);
        snapshot.or_fail("read the snapshot", Path::new(id))
    }

    /// Drops a stored snapshot's list of files. The contents that it saved stay.
    pub fn discard(&self, id: &str) {
        self.vault.remove(id);
    }

    /// Puts bytes in the vault, and returns their id.
    pub fn keep(&self, bytes: &[u8]) -> Result<String> {
        let id = vault::blob_id(&self.repo, bytes.len() as u64, bytes);
        let id = id.or_fail("hash a file in", &self.root)?;
        self.vault.put(&id, bytes)?;
        Ok(id)
    }

    fn on_disk(&self, path: &str) -> PathBuf {
        repo_path::on_disk(&self.root, path)
    }
}
