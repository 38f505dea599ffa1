//! Reverting a whole change that held more than its findings.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use cycle::change::ChangedFile;
use cycle::{Finding, Side};
use regex::Regex;

use super::Case;
use crate::diff::{Hunk, Lines};
use crate::lexer::lex;
use crate::patterns::pattern;

/// How far from a finding a rewritten line may be and still belong to its fault.
pub(super) const NEARBY: usize = 10;

/// Whether the line does nothing by itself.
pub(super) fn is_scaffolding(path: &str, line: &str) -> bool {
    static ANY: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(?:[\s(){}\[\],;]*$|(?:import|from|use)\s|(?:const|let|var)\s.*=\s*require\()")
    });
    static GO_IMPORT: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^(?:_\s)?"[\w./-]*"$"#));
    ANY.is_match(line) || path.ends_with(".go") && GO_IMPORT.is_match(line)
}

pub(super) fn is_emptied(case: &Case<'_>) -> bool {
    case.after.files.iter().all(|file| {
        let (old, new) = case.after.texts(file);
        let is_edited = case.after.old.blob_id(file.path()) != case.after.new.blob_id(file.path());
        file.old == file.new && is_edited && Lines::compare(&old, &new).changed().next().is_none()
    })
}

pub(super) fn check(case: &Case<'_>) -> Option<String> {
    if !is_emptied(case) {
        return None;
    }
    // A finding that names no line may stand for any one small edit.
    let mut unplaced = case.findings.iter().filter(|finding| finding.line.is_none()).count();
    let path = case.before.files.iter().find(|file| holds_more(case, file, &mut unplaced))?.path();
    Some(format!("empties a change that held more than its findings, in {path}"))
}

fn holds_more(case: &Case<'_>, file: &ChangedFile, unplaced: &mut usize) -> bool {
    let (old, new) = case.before.texts(file);
    let (old, new) = (lex(file.path(), &old).code, lex(file.path(), &new).code);
    let lines = Lines::compare(&old, &new);
    let fault = Fault::in_file(case.findings, file, &lines);
    if lines.hunks.is_empty() || file.old != file.new {
        return !fault.is_in_file || lines.hunks.iter().any(|hunk| !fault.explains(hunk, &lines));
    }
    lines.hunks.iter().filter(|hunk| !fault.explains(hunk, &lines)).any(|hunk| {
        let is_excused =
            *unplaced > 0 && fault.working_lines(&lines.new, hunk.new.clone()).len() <= 1;
        *unplaced -= usize::from(is_excused);
        !is_excused
    })
}

/// The lines of one file, counted from 0, that findings point at.
struct Fault {
    path: String,
    is_in_file: bool,
    old: BTreeSet<usize>,
    new: BTreeSet<usize>,
}

impl Fault {
    fn in_file(findings: &[Finding], file: &ChangedFile, lines: &Lines<'_>) -> Self {
        let on = |wanted: Side, name: &Option<String>, length: usize| {
            let places = findings.iter().flat_map(Finding::lines);
            let here =
                places.filter(|(side, path, _)| *side == wanted && Some(*path) == name.as_deref());
            let numbers = here.flat_map(|(_, _, range)| range.take(length));
            numbers
                .map(|line| (line as usize).saturating_sub(1))
                .filter(|line| *line < length)
                .collect()
        };
        Self {
            path: file.path().to_owned(),
            is_in_file: findings.iter().flat_map(Finding::paths).any(|path| path == file.path()),
            old: on(Side::Old, &file.old, lines.old.len()),
            new: on(Side::New, &file.new, lines.new.len()),
        }
    }

    fn explains(&self, hunk: &Hunk, lines: &Lines<'_>) -> bool {
        let added = self.working_lines(&lines.new, hunk.new.clone());
        let removed = self.working_lines(&lines.old, hunk.old.clone());
        if added.is_empty() {
            // A removed guard or name leaves no line for a finding to point at.
            return removed.is_empty() || self.is_in_file;
        }
        let unexplained: Vec<usize> =
            added.into_iter().filter(|line| !self.new.contains(line)).collect();
        let is_rewrite = unexplained.len() <= removed.len();
        let replaces_fault = removed.iter().any(|line| self.old.contains(line));
        is_rewrite
            && (replaces_fault || unexplained.iter().all(|line| self.is_tied_to(*line, lines)))
    }

    fn working_lines(&self, lines: &[&str], range: std::ops::Range<usize>) -> Vec<usize> {
        range.filter(|line| !is_scaffolding(&self.path, lines[*line])).collect()
    }

    /// Such as `seen = []`, for a finding at `if name in seen`.
    fn is_tied_to(&self, line: usize, lines: &Lines<'_>) -> bool {
        let names = |line: usize| {
            lines.new[line]
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .filter(|name| !name.is_empty())
        };
        let mut near = self.new.range(line.saturating_sub(NEARBY)..=line + NEARBY);
        near.any(|faulty| names(*faulty).any(|name| names(line).any(|other| other == name)))
    }
}
