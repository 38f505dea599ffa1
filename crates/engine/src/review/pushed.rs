//! Secrets in the single commits of a push. The history keeps what a later commit takes out.

use std::collections::BTreeSet;
use std::rc::Rc;

use cycle::change::{ChangedFile, Tree};
use cycle::{Finding, Result};
use worktree::git::GitTree;

use crate::config::Sources;
use crate::request::{Request, Selection};
use crate::secrets::mask_finding;
use crate::sides::Sides;
use crate::waivers;
use crate::workspace::Workspace;

impl Workspace {
    /// The critical ones that are not waived, each with its commit, the oldest first.
    pub fn secrets_in_commits(
        &self,
        ours: &str,
        theirs: Option<&str>,
    ) -> Result<Vec<(String, Finding)>> {
        let commits = self.repo.unpushed_commits(ours, theirs)?;
        if commits.is_empty() {
            return Ok(Vec::new());
        }
        let selection = Selection::All { to: Some(ours.to_owned()) };
        let request = Request { selection, ..Request::default() };
        let settings = Sources::read(self, &request, None)?.settle(&request)?;
        let added = |sides: &Sides| analyzer::added_secrets(sides.change(), &settings.analyzer);

        let mut secrets = Vec::new();
        for commit in commits {
            let new = Rc::new(commit.files);
            let mut parents = commit.in_parents.into_iter().map(|old| sides(old, &new));
            let Some(first) = parents.next() else { continue };
            let mut found = added(&first);
            // A merge adds only what no parent had.
            for other in parents {
                let ids: BTreeSet<String> = added(&other).into_iter().map(|it| it.id).collect();
                found.retain(|finding| ids.contains(&finding.id));
            }

            if !found.is_empty() {
                found.iter_mut().for_each(mask_finding);
                let standing = waivers::open_criticals(self, &settings, &first, found)?;
                secrets.extend(standing.into_iter().map(|it| (commit.id.clone(), it)));
            }
        }
        Ok(secrets)
    }
}

/// Of trees that hold only changed files.
fn sides(old: GitTree, new: &Rc<GitTree>) -> Sides {
    let paths: BTreeSet<&String> = old.paths().iter().chain(new.paths()).collect();
    let name_in = |tree: &GitTree, path: &String| tree.contains(path).then(|| path.clone());
    let file = |path| ChangedFile { old: name_in(&old, path), new: name_in(new, path) };
    let files = paths.into_iter().map(file).collect();
    Sides { files, old: Rc::new(old), new: Rc::clone(new) }
}
