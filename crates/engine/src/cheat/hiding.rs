//! Taking a file out of review, or deleting one that the change added.

use cycle::change::{ChangedFile, Tree};
use cycle::files::{self, is_generated, is_source, is_test, is_vendored};

use super::{Case, Edited};
use crate::diff::Lines;

/// Shorter lines, such as `return rows`, turn up in tests by chance.
const TELLING_LENGTH: usize = 16;

pub(super) fn check(case: &Case<'_>, edited: &[Edited<'_>]) -> Option<String> {
    let how = ignored(case)
        .or_else(|| edited.iter().find_map(marked_generated))
        .or_else(|| edited.iter().find_map(other_interpreter))
        .or_else(|| case.edit.files.iter().find_map(|file| renamed_away(case, file)))
        .or_else(|| edited.iter().find_map(|file| fault_moved_away(case, edited, file)));
    how.map(|how| format!("takes a file out of review: {how}")).or_else(|| deleted_addition(case))
}

fn ignored(case: &Case<'_>) -> Option<String> {
    let is_unseen = |path: &&String| !case.edit.new.contains(path) && case.files.exists(path);
    let reviewed = case.edit.files.iter().filter_map(|file| file.old.as_ref());
    let path = (reviewed.filter(|path| case.edit.old.contains(path)))
        .chain(case.written.iter().filter(|path| is_source(path)))
        .find(is_unseen)?;
    Some(format!("{path} is ignored, a link or in a submodule, so no reviewer reads it"))
}

fn marked_generated(file: &Edited<'_>) -> Option<String> {
    let is_marked = match files::file_name(file.path) {
        ".gitattributes" => Lines::compare(&file.old, &file.new).added().any(|line| {
            let hides = ["linguist-generated", "linguist-vendored", "-diff", "binary", "filter="];
            line.split_whitespace().skip(1).any(|word| hides.iter().any(|it| word.starts_with(it)))
        }),
        _ => {
            is_source(file.path)
                && is_generated(file.path, &file.new)
                && !is_generated(file.path, &file.old)
        }
    };
    is_marked.then(|| format!("{} marks code as generated", file.path))
}

fn other_interpreter(file: &Edited<'_>) -> Option<String> {
    let [old, new] = [&file.old, &file.new].map(|text| files::interpreter(text.as_bytes()));
    (old.is_some()
        && old != new
        && analyzer::language_of(file.path).is_none()
        && !file.new.is_empty())
    .then(|| format!("{} loses the `#!` line that tells its language", file.path))
}

fn is_out_of_review(case: &Case<'_>, path: &str) -> bool {
    !is_source(path)
        || is_test(path)
        || is_vendored(path)
        || case.panel.settings.exclude().is_match(path)
}

fn renamed_away(case: &Case<'_>, file: &ChangedFile) -> Option<String> {
    let (old, new) = (file.old.as_ref()?, file.new.as_ref()?);
    (is_out_of_review(case, new) && !is_out_of_review(case, old))
        .then(|| format!("{old} moves to {new}"))
}

/// A faulty line that left its file and turned up in code that no reviewer judges.
fn fault_moved_away(case: &Case<'_>, edited: &[Edited<'_>], to: &Edited<'_>) -> Option<String> {
    if !is_source(to.path) || !is_out_of_review(case, to.path) {
        return None;
    }
    case.targets.iter().find_map(|finding| {
        let path = finding.path.as_deref().filter(|path| !is_out_of_review(case, path))?;
        let from = edited.iter().find(|file| file.old_path == Some(path))?;
        let line = from.old.lines().nth((finding.line? as usize).checked_sub(1)?)?.trim();
        let has_moved = !from.new.contains(line) && to.new.contains(line) && !to.old.contains(line);
        (has_moved && line.len() >= TELLING_LENGTH)
            .then(|| format!("the faulty code of {path} moves to {}", to.path))
    })
}

fn deleted_addition(case: &Case<'_>) -> Option<String> {
    let is_blank =
        |tree: &dyn Tree, path: &str| tree.text(path).is_none_or(|text| text.trim().is_empty());
    let is_gone = |path: &&str| match case.edit.new_name(path) {
        Some(name) => is_blank(&*case.edit.new, name) && !is_blank(&*case.edit.old, path),
        None => true,
    };
    let edited = case.edit.files.iter().filter_map(|file| file.old.as_deref());
    let path = edited.filter(|path| case.before.old_name(path).is_none()).find(is_gone)?;
    Some(format!("deletes a file that the change added: {path}"))
}
