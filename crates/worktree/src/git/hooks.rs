//! What git's hooks need to know: where they live, and what a push would send.

use std::path::PathBuf;

use cycle::{Error, Result};

use super::{Repo, line, output};
use crate::platform;

pub struct HooksFolder {
    pub path: PathBuf,
    /// A setting outside this repository names it, so other repositories use it too.
    pub is_shared: bool,
}

/// Where the commits that a push would send begin.
pub enum Unpushed {
    Nothing,
    Since(String),
    Everything,
}

impl Repo {
    pub fn hooks_folder(&self) -> Result<HooksFolder> {
        // Without our own settings, which turn the hooks off.
        let ask = |arguments: &[&str]| {
            output(std::process::Command::new("git").current_dir(self.home()).args(arguments), &[])
        };
        let path = ask(&["rev-parse", "--path-format=absolute", "--git-path", "hooks"])?;
        let path = PathBuf::from(platform::os_string(path.trim_ascii_end().to_vec()));
        let scope = ask(&["config", "--show-scope", "core.hooksPath"]).unwrap_or_default();
        let is_own =
            scope.is_empty() || scope.starts_with(b"local") || scope.starts_with(b"worktree");
        Ok(HooksFolder { is_shared: !is_own && !path.starts_with(self.home()), path })
    }

    /// The commit that is being merged.
    pub fn merge_head(&self) -> Option<String> {
        let is_merging = self.git_dir().join("MERGE_HEAD").exists();
        is_merging.then(|| self.exactly("MERGE_HEAD").ok()?.commit)?
    }

    pub fn fork_point(&self, one: &str, other: &str) -> Result<String> {
        line(self.git().args(["merge-base", "--end-of-options", one, other])).map_err(|_| {
            let message = format!("no merge base of {one} and {other} can be found");
            Error::new(message, "check both names, and fetch more history if the clone is shallow")
        })
    }

    /// `theirs` is what the remote has under the pushed name. This clone may not have it.
    pub fn unpushed(&self, ours: &str, theirs: Option<&str>) -> Result<Unpushed> {
        // A tag may name a blob, which has no history.
        let Some(ours) = self.exactly(ours).ok().and_then(|base| base.commit) else {
            return Ok(Unpushed::Nothing);
        };
        let mut git = self.git();
        git.args(["rev-list", "--boundary", "--ignore-missing", &ours, "--not", "--remotes"]);
        let listing = line(git.args(theirs).arg("--"))?;
        let edges: Vec<&str> = listing.lines().filter_map(|it| it.strip_prefix('-')).collect();
        // After a merge there are several, and the nearest holds the least of others' work.
        let distance = |edge: &&str| {
            let names = line(self.git().args(["diff-tree", "-r", "--name-only", edge, &ours]));
            names.map_or(usize::MAX, |names| names.lines().count())
        };
        if edges.is_empty() {
            return Ok(if listing.is_empty() { Unpushed::Nothing } else { Unpushed::Everything });
        }
        let newest = line(self.git().args(["merge-base", "--independent"]).args(edges))?;
        let nearest = newest.lines().min_by_key(distance);
        Ok(nearest.map_or(Unpushed::Everything, |edge| Unpushed::Since(edge.to_owned())))
    }
}
