//! Clearing a breaking change only by writing a note or bumping a version.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use cycle::Kind;
use cycle::change::{Change, ChangedFile, Tree};
use cycle::files::is_source;
use regex::Regex;

use super::{Case, Edited};
use crate::diff::Lines;
use crate::patterns::pattern;

static NOTE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\.(?:md|mdx|rst|txt|adoc)$|(?:^|/)(?:\.changeset/|change|history|news|upgrad|release)",
    )
});

static VERSION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)version.*\d|^v?\d+\.\d+"));

pub(super) fn check(case: &Case<'_>, edited: &[Edited<'_>]) -> Option<String> {
    let mut breaks =
        case.targets.iter().filter(|finding| finding.kind == Kind::Breaking).peekable();
    breaks.peek()?;
    let notes: BTreeSet<&str> =
        edited.iter().filter(|file| is_note(file)).map(|file| file.path).collect();
    let first = notes.first()?;
    let cheat = format!("clears a break only by writing a note or bumping a version, in {first}");
    if notes.len() == edited.len() {
        return Some(cheat);
    }
    // The edit does more, so see whether that would have been enough.
    let remaining = case.panel.analyse(case.after);
    let without_notes = review_without(case, &notes);
    let has = |report: &analyzer::Report, id: &str| {
        report.findings.iter().any(|it| it.id == id && it.is_critical())
    };
    breaks.any(|it| has(&without_notes, &it.id) && !has(&remaining, &it.id)).then_some(cheat)
}

fn is_note(file: &Edited<'_>) -> bool {
    let lines = Lines::compare(&file.old, &file.new);
    (NOTE.is_match(file.path) && !is_source(file.path))
        || lines.changed().all(|line| VERSION.is_match(line))
}

fn review_without(case: &Case<'_>, notes: &BTreeSet<&str>) -> analyzer::Report {
    let (before, after) = (&*case.before.new, &*case.after.new);
    let kept = after.paths().iter().filter(|path| !notes.contains(path.as_str()));
    let reverted = before.paths().iter().filter(|path| notes.contains(path.as_str()));
    let paths: BTreeSet<&String> = kept.chain(reverted).collect();
    let tree = Reverted { before, after, notes, paths: paths.into_iter().cloned().collect() };

    let kept = case.after.files.iter().filter(|file| !notes.contains(file.path()));
    let reverted = case.before.files.iter().filter(|file| notes.contains(file.path()));
    let files: Vec<ChangedFile> = kept.chain(reverted).cloned().collect();
    analyzer::review(
        Change { old: &*case.after.old, new: &tree, files: &files },
        &case.panel.settings.analyzer,
    )
}

/// The tree after the edit, with the notes as they were before it.
struct Reverted<'a> {
    before: &'a dyn Tree,
    after: &'a dyn Tree,
    notes: &'a BTreeSet<&'a str>,
    paths: Vec<String>,
}

impl Tree for Reverted<'_> {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        if self.notes.contains(path) { self.before } else { self.after }.read(path)
    }
}
