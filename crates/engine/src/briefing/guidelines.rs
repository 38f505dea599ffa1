//! What the user and the project add to the prompts.

use std::collections::{BTreeSet, HashSet};

use cycle::backend::{Document, Task};
use cycle::change::{Tree, plain_text};
use cycle::files::file_name;
use cycle::{Error, Result, Side};

use worktree::repo_path::is_within;

use crate::config::{FILE_NAME, Settings, on_disk, user_file};
use crate::secrets::masked;
use crate::sides::Sides;

const FOLDER: &str = ".review-cycle";
/// A file of one of these names also governs the folder that it lies in.
const USUAL: [&str; 3] = ["REVIEW.md", "AGENTS.md", "CLAUDE.md"];
const FOR_AUTHORS: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];

#[derive(Clone)]
pub(super) struct Guidelines {
    /// For every prompt.
    pub general: Vec<Document>,
    /// Those in the folders above the changed files, the outer first.
    nested: Vec<Document>,
}

impl Guidelines {
    pub fn nested_for(&self, paths: &[String]) -> impl Iterator<Item = &Document> {
        self.nested.iter().filter(|document| {
            let folder = document.path.rsplit_once('/').unwrap_or_default().0;
            paths.iter().any(|path| is_within(path, folder))
        })
    }

    /// Without those that say how to work in the project.
    pub fn for_reviewers_only(mut self) -> Self {
        for documents in [&mut self.general, &mut self.nested] {
            documents.retain(|it| !FOR_AUTHORS.contains(&file_name(&it.path)));
        }
        self
    }
}

fn nesting(settings: &Settings) -> Vec<&str> {
    named(settings).into_iter().filter(|name| USUAL.contains(name)).collect()
}

fn named(settings: &Settings) -> Vec<&str> {
    settings
        .guidelines
        .as_ref()
        .map_or(USUAL.to_vec(), |it| it.iter().map(String::as_str).collect())
}

/// Whether an edit of this file would change what a reviewer is told.
pub(crate) fn steers_reviewers(settings: &Settings, path: &str) -> bool {
    is_within(path, FOLDER)
        || named(settings).contains(&path)
        || nesting(settings).contains(&file_name(path))
}

pub(super) fn read(task: Task, settings: &Settings, sides: &Sides) -> Result<Guidelines> {
    let mut configured = settings.guidelines.iter().flatten();
    if let Some(path) = configured.find(|it| !sides.old.contains(it) && !sides.new.contains(it)) {
        return Err(Error::new(
            format!("`guidelines` names {path}, which is no file of this repository"),
            format!("mend the list in {FILE_NAME}; its paths start at the root"),
        ));
    }
    let name = format!("{}.md", task.name());
    let own = user_file(&name).map(|path| on_disk(&path)).transpose()?.flatten();
    let own = own.map(|bytes| (format!("the user's {name}"), plain_text(&bytes)));

    let tree = sides.tree(if settings.request.strict { Side::Old } else { Side::New });
    let addition = format!("{FOLDER}/{name}");
    let general = [addition.as_str()].into_iter().chain(named(settings)).map(str::to_owned);
    let folders: BTreeSet<&str> =
        sides.paths().flat_map(|path| path.match_indices('/').map(|(at, _)| &path[..at])).collect();
    let names = nesting(settings);
    let nested = folders.iter().flat_map(|it| names.iter().map(move |name| format!("{it}/{name}")));

    // One file is often a copy of the other beside it.
    let mut seen = HashSet::new();
    let mut read = |path: String| {
        let text = tree.contains(&path).then(|| tree.text(&path))??;
        let folder = path.rsplit_once('/').unwrap_or_default().0.to_owned();
        seen.insert((folder, text.clone())).then(|| Document { path, text: masked(&text) })
    };
    let own = own.map(|(path, text)| Document { path, text: masked(&text) });
    let general = own.into_iter().chain(general.filter_map(&mut read)).collect();
    Ok(Guidelines { general, nested: nested.filter_map(read).collect() })
}
