//! What the user and the project add to the prompts.

use cycle::backend::{Document, Task};
use cycle::change::{Tree, plain_text};
use cycle::{Error, Result, Side};

use crate::config::{FILE_NAME, Settings, on_disk, user_file};
use crate::secrets::masked;
use crate::sides::Sides;

const FOLDER: &str = ".review-cycle";
const USUAL: [&str; 3] = ["REVIEW.md", "AGENTS.md", "CLAUDE.md"];

fn named(settings: &Settings) -> Vec<&str> {
    settings
        .guidelines
        .as_ref()
        .map_or(USUAL.to_vec(), |it| it.iter().map(String::as_str).collect())
}

/// Whether an edit of this file would change what a reviewer is told.
pub(crate) fn steers_reviewers(settings: &Settings, path: &str) -> bool {
    worktree::repo_path::is_within(path, FOLDER) || named(settings).contains(&path)
}

pub(super) fn read(task: Task, settings: &Settings, sides: &Sides) -> Result<Vec<Document>> {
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
    let paths = [addition.as_str()].into_iter().chain(named(settings));
    let projects = paths.filter_map(|path| Some((path.to_owned(), tree.text(path)?)));
    let document = |(path, text): (String, String)| Document { path, text: masked(&text) };
    Ok(own.into_iter().chain(projects).map(document).collect())
}
