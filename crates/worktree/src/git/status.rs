//! How the working tree differs from an index and from HEAD, in one pass over the files.

use std::collections::BTreeSet;
use std::process::Command;

use cycle::Result;

use super::{Repo, fields};

#[derive(Default)]
pub(super) struct Status {
    /// The tracked paths at which the index or the working tree differs from HEAD.
    pub changed: Vec<String>,
    /// Those of them at which the working tree's content or mode differs from the index.
    pub modified: Vec<String>,
    /// Whether some path differs from the index otherwise: deleted, of another type, in conflict.
    pub has_other_edits: bool,
    /// A nested repository ends in a slash.
    pub untracked: Vec<String>,
    pub ignored: BTreeSet<String>,
}

impl Status {
    pub fn read(mut git: Command) -> Result<Self> {
        git.args(["status", "--porcelain=v1", "-z", "--no-renames", "--no-branch"]);
        git.args(["--ignored=matching", "--untracked-files=all", "--ignore-submodules=dirty"]);
        let mut status = Self::default();
        for entry in fields(&mut git)? {
            let Some((code, path)) = entry.split_at_checked(3) else { continue };
            let path = path.to_owned();
            match code.as_bytes() {
                b"!! " => drop(status.ignored.insert(path.trim_end_matches('/').to_owned())),
                b"?? " => status.untracked.push(path),
                [_, b' ', _] => status.changed.push(path),
                [_, b'M', _] => {
                    status.modified.push(path.clone());
                    status.changed.push(path);
                }
                _ => {
                    status.has_other_edits = true;
                    status.changed.push(path);
                }
            }
        }
        Ok(status)
    }
}

impl Repo {
    /// The untracked files and folders that an ignore rule names.
    pub fn ignored(&self) -> Result<BTreeSet<String>> {
        Ok(Status::read(self.git())?.ignored)
    }
}
