//! What git holds, and so need not be kept a second time.

use std::collections::HashSet;

use cycle::Result;

use super::{Repo, line, output};

impl Repo {
    /// The ids of the files and folders in the newest `commits` of all branches and tags.
    pub fn committed_objects(&self, commits: usize) -> Result<HashSet<String>> {
        self.recent(commits, &["--objects", "--no-object-names", "--missing=allow-any"])
    }

    /// The ids of the trees of the newest `commits` of all branches and tags.
    pub fn committed_trees(&self, commits: usize) -> Result<HashSet<String>> {
        self.recent(commits, &["--no-commit-header", "--format=%T"])
    }

    fn recent(&self, commits: usize, flags: &[&str]) -> Result<HashSet<String>> {
        let limit = format!("--max-count={commits}");
        let ids = line(self.git().args(["rev-list", "--branches", "--tags", &limit]).args(flags))?;
        Ok(ids.lines().map(str::to_owned).collect())
    }

    /// An error if git fails, which is not the same as a no.
    pub(crate) fn has_object(&self, id: &str) -> Result<bool> {
        let reply = output(self.git().args(["cat-file", "--batch-check"]), id.as_bytes())?;
        Ok(!reply.trim_ascii_end().ends_with(b"missing"))
    }
}
