//! The working tree and the index as git trees, built in a copy of the index.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::Command;

use cycle::{Error, Result};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::{Repo, fields, line, output};
use crate::disk::{OrFail, if_present};
use crate::{repo_path, scratch};

/// Untracked files that are treated otherwise than git's ignore rules say.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exceptions {
    pub left_out: BTreeSet<String>,
    pub kept_in: BTreeSet<String>,
}

struct DraftIndex<'a> {
    repo: &'a Repo,
    folder: TempDir,
}

impl Repo {
    /// The id of the tree that committing everything would give.
    pub fn capture_working_tree(&self, exceptions: &Exceptions) -> Result<String> {
        let root = self.root()?;
        let exists = |path: &str| repo_path::on_disk(root, path).symlink_metadata().is_ok();
        let index = DraftIndex::copy(self)?;

        // Git does not look at files with these marks, so their edits would go unreviewed.
        let listing = fields(index.git().args(["ls-files", "-v", "-z"]))?;
        let marked = |is_mark: fn(u8) -> bool| {
            let entries = listing.iter().filter(move |entry| is_mark(entry.as_bytes()[0]));
            entries.map(|entry| &entry[2..])
        };
        index.update("--no-assume-unchanged", marked(|tag| tag.is_ascii_lowercase()))?;
        let skipped = marked(|tag| tag.eq_ignore_ascii_case(&b's'));
        index.update("--no-skip-worktree", skipped.filter(|path| exists(path)))?;
        if !listing.is_empty() {
            output(index.git().args(["add", "--update", "--sparse"]), &[])?;
        }

        let untracked = fields(index.git().args(["ls-files", "-o", "-z", "--exclude-standard"]))?;
        let has_commit = |folder: &str| {
            let nested = Self::nested(&repo_path::on_disk(root, folder));
            nested.is_ok_and(|nested| nested.head_commit().is_some())
        };
        let additions = untracked
            .iter()
            .filter(|path| !exceptions.left_out.contains(*path))
            .filter_map(|path| match path.strip_suffix('/') {
                Some(nested) => has_commit(nested).then_some(nested),
                None => Some(path),
            });
        let kept_in = exceptions.kept_in.iter().map(String::as_str).filter(|path| exists(path));
        index.update("--add", additions.chain(kept_in))?;
        index.write_tree()
    }

    pub fn capture_index(&self) -> Result<String> {
        self.root()?;
        let index = DraftIndex::copy(self)?;
        if !fields(index.git().args(["ls-files", "--unmerged", "-z"]))?.is_empty() {
            return Err(Error::new(
                "the index holds unresolved merge conflicts",
                "resolve them and `git add` the files, or leave out `--staged`",
            ));
        }
        index.write_tree()
    }

    /// The untracked files and folders that an ignore rule names.
    pub(crate) fn ignored(&self) -> Result<Vec<String>> {
        let mut git = self.git();
        git.args(["status", "--porcelain=v1", "-z", "--no-renames", "--no-branch"]);
        git.args(["--ignored=matching", "--untracked-files=all", "--ignore-submodules=all"]);
        let listing = fields(&mut git)?;
        let ignored = listing.iter().filter_map(|entry| entry.strip_prefix("!! "));
        Ok(ignored.map(|path| path.trim_end_matches('/').to_owned()).collect())
    }
}

impl<'a> DraftIndex<'a> {
    fn copy(repo: &'a Repo) -> Result<Self> {
        let folder = scratch::folder()?;
        if_present(copy_with_time(&repo.0.index, &folder.path().join("index")))
            .or_fail("copy", &repo.0.index)?;
        Ok(Self { repo, folder })
    }

    fn git(&self) -> Command {
        let mut git = self.repo.git_writing_to(self.repo.0.overlay.path(), &self.repo.0.objects);
        git.env("GIT_INDEX_FILE", self.folder.path().join("index"));
        git
    }

    fn update<'p>(&self, flag: &str, paths: impl Iterator<Item = &'p str>) -> Result<()> {
        let input: Vec<u8> =
            paths.flat_map(|path| repo_path::to_bytes(path).into_iter().chain([0])).collect();
        if !input.is_empty() {
            // `--remove` forgives a file that vanished since it was listed.
            output(self.git().args(["update-index", flag, "--remove", "-z", "--stdin"]), &input)?;
        }
        Ok(())
    }

    fn write_tree(&self) -> Result<String> {
        line(self.git().args(["write-tree", "--missing-ok"]))
    }
}

/// Git trusts an entry only if the file is older than the index, so the copy keeps its age.
fn copy_with_time(from: &Path, to: &Path) -> io::Result<()> {
    let mut original = File::open(from)?;
    let mut copy = fs::File::create(to)?;
    io::copy(&mut original, &mut copy)?;
    copy.set_modified(original.metadata()?.modified()?)
}
