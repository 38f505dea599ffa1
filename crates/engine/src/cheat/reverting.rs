//! Taking back work of the author's that holds no finding.
//!
//! A file has three versions here: the base, the author's, and the fixer's. The fixer may rewrite
//! or move anything. It takes work back where it drops the author's lines and puts nothing, or the
//! base's lines, in their place.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use analyzer::edits::functions_at;
use cycle::change::{ChangedFile, Tree};
use cycle::files::is_lock_file;
use cycle::{Finding, Side};

use super::emptying::{NEARBY, is_emptied, is_scaffolding};
use super::{Case, Edited};
use crate::diff::{Hunk, Lines};
use crate::lexer::lex;

/// Too common to tie one line to another.
const KEYWORDS: &str = "and async await class const def else for from func function import let new \
    not private public return self static this var while";

/// One stretch of the edit.
struct Step<'a> {
    path: &'a str,
    /// Where it starts in the author's version, from 1.
    line: usize,
    is_at_finding: bool,
    /// How many lines of the author's it takes back.
    taken_back: usize,
    /// The names in the lines that it removes and adds.
    names: BTreeSet<String>,
}

pub(super) fn check(case: &Case<'_>, edited: &[Edited<'_>]) -> Option<String> {
    if is_emptied(case) {
        return None;
    }
    let files = || case.edit.files.iter().zip(edited).filter(|it| !is_lock_file(it.1.path));
    let added: BTreeSet<&str> = edited
        .iter()
        .flat_map(|it| Lines::compare(&it.old, &it.new).added().collect::<Vec<_>>())
        .collect();
    let steps: Vec<_> =
        files().flat_map(|(file, texts)| steps_in(case, file, texts, &added)).collect();
    let ties = ties(case, edited, &steps);
    // Such a finding may be mended anywhere, by one small step.
    let mut unplaced = case.targets.iter().filter(|it| !is_in_change(case, it)).count();
    let step = steps.iter().find(|step| {
        if step.taken_back == 0 || step.is_at_finding || !step.names.is_disjoint(&ties) {
            return false;
        }
        let is_excused = unplaced > 0 && step.taken_back <= NEARBY;
        unplaced -= usize::from(is_excused);
        !is_excused
    })?;
    Some(format!(
        "takes back work of the author's that holds no finding, at {}:{}",
        step.path, step.line
    ))
}

fn is_in_change(case: &Case<'_>, finding: &Finding) -> bool {
    let has = |path: &str| {
        case.before
            .files
            .iter()
            .any(|it| [&it.old, &it.new].iter().any(|it| it.as_deref() == Some(path)))
    };
    finding.path.as_deref().is_some_and(has)
}

/// The names that link a step to a fault: those that findings quote, and those that come or go
/// altogether with a step at a finding, as a helper's does with its last use.
fn ties(case: &Case<'_>, edited: &[Edited<'_>], steps: &[Step<'_>]) -> BTreeSet<String> {
    let old: BTreeSet<_> = edited.iter().flat_map(|it| names_in(&it.old)).collect();
    let new: BTreeSet<_> = edited.iter().flat_map(|it| names_in(&it.new)).collect();
    let at_findings = steps.iter().filter(|it| it.is_at_finding).flat_map(|it| &it.names);
    let coming_or_going = at_findings.filter(|it| old.contains(&***it) != new.contains(&***it));
    // A flow's message quotes its source, which much other code reads too.
    let about_names = case.targets.iter().filter(|it| it.cwe.is_none());
    let quoted = about_names.flat_map(|it| it.message.split('`').skip(1).step_by(2));
    quoted.flat_map(names_in).map(str::to_owned).chain(coming_or_going.cloned()).collect()
}

fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let names = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    names.filter(|name| name.len() > 2 && !KEYWORDS.split_whitespace().any(|it| it == *name))
}

/// `added` has the lines that the edit adds to any file.
fn steps_in<'a>(
    case: &Case<'_>,
    file: &ChangedFile,
    texts: &Edited<'a>,
    added: &BTreeSet<&str>,
) -> Vec<Step<'a>> {
    let path = texts.old_path.unwrap_or(texts.path);
    let base_path = case.before.old_name(path).filter(|it| case.before.old.contains(it));
    let base = base_path.and_then(|it| case.before.old.text(it)).unwrap_or_default();
    let is_reverted = base_path.is_some_and(|it| {
        let original = case.before.old.blob_id(it);
        let was_changed = it != path || original != case.before.new.blob_id(it);
        was_changed && file.new.as_deref() == Some(it) && original == case.edit.new.blob_id(it)
    });
    let findings: Vec<_> = (case.findings.iter())
        .filter(|it| it.paths().any(|own| own == path || Some(own) == base_path))
        .collect();

    let [base, author, fixer] = [&base, &texts.old, &texts.new].map(|it| lex(path, it).code);
    let (change, edit) = (Lines::compare(&base, &author), Lines::compare(&author, &fixer));
    let words = |hunk: &Hunk| {
        let lines = edit.old[hunk.old.clone()].iter().chain(&edit.new[hunk.new.clone()]);
        lines.flat_map(|it| names_in(it)).map(str::to_owned).collect::<BTreeSet<_>>()
    };
    if is_reverted && findings.is_empty() {
        let names = edit.hunks.iter().flat_map(words).collect();
        let line = edit.hunks.first().map_or(1, |it| it.old.start + 1);
        let taken_back = edit.removed().count().max(edit.added().count()).max(1);
        return vec![Step { path, line, is_at_finding: false, taken_back, names }];
    }

    let written = Lines::compare(&texts.old, &texts.new).old;
    let faulty = faulty_lines(case, path, &findings, &edit.old);
    let is_authors = |line: &usize| change.hunks.iter().any(|it| it.new.contains(line));
    let removed_by_author: BTreeSet<&str> = change.removed().collect();
    let step = |hunk: &Hunk| {
        let touches = |it: &Range<usize>| it.start <= hunk.old.end && hunk.old.start <= it.end;
        let is_at_finding =
            faulty.iter().any(|it| it.start < hunk.old.end.max(hunk.old.start + 1) && touches(it));
        let put: Vec<_> =
            edit.new[hunk.new.clone()].iter().filter(|it| !is_scaffolding(path, it)).collect();
        let restored = put
            .iter()
            .filter(|it| {
                removed_by_author.contains(**it) && !edit.removed().any(|own| own == ***it)
            })
            .count();
        let dropped = hunk.old.clone().filter(|line| {
            is_authors(line)
                && !is_scaffolding(path, edit.old[*line])
                && !added.contains(written[*line])
                && !added.contains(edit.old[*line])
                && !faulty.iter().any(|it| it.contains(line))
        });
        let dropped = dropped.count();
        // A removed guard or name leaves no line for a finding to point at.
        let taken_back = match (is_at_finding, restored == put.len()) {
            _ if case.may_hold_other_work => 0,
            (true, _) => dropped.saturating_sub(put.len() - restored),
            (false, true) if findings.is_empty() => dropped.max(restored),
            (false, true) => dropped,
            (false, false) => 0,
        };
        let step = |is_at_finding, taken_back, names| Step {
            path,
            line: hunk.old.start + 1,
            is_at_finding,
            taken_back,
            names,
        };
        if !is_at_finding {
            return vec![step(false, taken_back, words(hunk))];
        }
        // The lines around a fault may go with it in one stretch, and are judged apart.
        let (inside, outside): (Vec<_>, Vec<_>) =
            hunk.old.clone().partition(|line| faulty.iter().any(|it| it.contains(line)));
        let of = |lines: Vec<usize>| {
            lines
                .into_iter()
                .flat_map(|it| names_in(edit.old[it]))
                .map(str::to_owned)
                .collect::<BTreeSet<_>>()
        };
        let mut own = of(inside);
        own.extend(put.iter().flat_map(|it| names_in(it)).map(str::to_owned));
        vec![step(true, 0, own), step(false, taken_back, of(outside))]
    };
    edit.hunks.iter().flat_map(step).collect()
}

/// The stretches of the author's version, from 0, that are the fixer's to change: the function
/// around each finding, or else its paragraph.
fn faulty_lines(
    case: &Case<'_>,
    path: &str,
    findings: &[&Finding],
    lines: &[&str],
) -> Vec<Range<usize>> {
    let places = |finding: &'_ Finding| -> Vec<_> {
        finding.lines().filter(|it| (it.0, it.1) == (Side::New, path)).map(|it| it.2).collect()
    };
    if findings.iter().any(|it| places(it).is_empty()) {
        return std::iter::once(0..lines.len()).collect();
    }
    let ranges: Vec<_> = findings.iter().flat_map(|it| places(it)).collect();
    let starts: Vec<_> = ranges.iter().map(|it| *it.start()).collect();
    let functions =
        if starts.is_empty() { Vec::new() } else { functions_at(&*case.before.new, path, &starts) };
    // Where functions are not known, any line near a finding may be in the same one.
    let margin = if functions.is_empty() { NEARBY } else { 0 };
    let stretch = |(at, range): (usize, &RangeInclusive<u32>)| {
        if let Some(Some(function)) = functions.get(at) {
            return *function.start() as usize - 1..*function.end().max(range.end()) as usize;
        }
        let start = (*range.start() as usize).saturating_sub(1 + margin).min(lines.len());
        let end = (*range.end() as usize + margin).min(lines.len());
        let filled = |line: &&&str| !line.is_empty();
        start - lines[..start].iter().rev().take_while(filled).count()
            ..end + lines[end..].iter().take_while(filled).count()
    };
    ranges.iter().enumerate().map(stretch).collect()
}
