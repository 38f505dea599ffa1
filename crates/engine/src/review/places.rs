//! Holds an outside reviewer's findings against the files that they name.

use std::collections::{HashMap, HashSet};

use cycle::change::Tree;
use cycle::{Finding, Side, digest};

use crate::sides::Sides;

/// A wrong place is taken off, but the finding stays: it may be true all the same.
/// Ids rest on the code's text, not its line number, and are unique within a report.
pub(super) fn settle(findings: &mut [Finding], sides: &Sides) {
    let (mut taken, mut texts, mut latest) = (HashSet::new(), HashMap::new(), HashMap::new());
    for finding in findings {
        check_path(finding, sides);
        finding.quote = None;
        let path = finding.path.clone().unwrap_or_default();
        let lines: &Option<Vec<String>> =
            texts.entry((finding.side == Side::Old, path.clone())).or_insert_with(|| {
                let text = sides.tree(finding.side).text(&path)?;
                Some(text.lines().map(|it| it.trim().to_owned()).collect())
            });
        // A tool may point just past the end, at something that is missing.
        let last = lines.as_ref().map_or(u32::MAX, |lines| lines.len() as u32 + 1);
        if let Some(line) = finding.line.filter(|line| *line > last) {
            note(finding, &format!("line {line}, but the file is shorter"));
        }
        finding.end_line = finding.end_line.map(|line| line.min(last));
        if finding.id.is_empty() {
            let code = finding.line.and_then(|line| lines.as_ref()?.get(line as usize - 1));
            let code = code.map_or("", String::as_str);
            finding.id = digest(&[finding.rule_or_kind(), &path, code, &finding.message]);
        }
        // A copy goes on from the id of the copy before it.
        let id = latest.entry(finding.id.clone()).or_insert_with(|| finding.id.clone());
        while !taken.insert(id.clone()) {
            *id = digest(&[id]);
        }
        finding.id.clone_from(id);
    }
}

pub(super) fn check_path(finding: &mut Finding, sides: &Sides) {
    let Some(named) = finding.path.clone() else { return };
    let changed = || sides.files.iter().map(|file| file.path());
    if !sides.tree(finding.side).contains(&named) && !changed().any(|path| path == named) {
        // Reviewers leave folders out, or keep the `a/` and `b/` of a diff.
        let bare = named.strip_prefix("a/").or(named.strip_prefix("b/")).unwrap_or(&named);
        let ending = format!("/{bare}");
        let meant: Vec<&str> =
            changed().filter(|it| *it == bare || it.ends_with(&ending)).collect();
        match meant[..] {
            [only] => finding.path = Some(only.to_owned()),
            _ if sides.old.contains(&named) || sides.new.contains(&named) => {}
            _ => {
                finding.path = None;
                return note(finding, &format!("{named}, but there is no such file"));
            }
        }
    }
    let path = finding.path.as_deref().unwrap_or_default();
    if sides.old.contains(path) != sides.new.contains(path) {
        finding.side = if sides.new.contains(path) { Side::New } else { Side::Old };
    }
}

fn note(finding: &mut Finding, what: &str) {
    unplace(finding, &format!("The reviewer named {what}."));
}

pub(super) fn unplace(finding: &mut Finding, why: &str) {
    (finding.line, finding.end_line, finding.column, finding.end_column) = (None, None, None, None);
    let help = finding.help.iter().map(String::as_str).chain([why]);
    finding.help = Some(help.collect::<Vec<_>>().join("\n"));
}
