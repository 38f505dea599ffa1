//! A later review of a run: what becomes of the earlier findings, and which new ones may be raised.

use cycle::backend::Status;
use cycle::change::Tree;
use cycle::{Finding, Side};

use super::{places, quotes};
use crate::diff::Lines;
use crate::sides::Sides;

/// Code that a model has passed draws no new minor finding from it.
pub(super) fn may_be_raised(finding: &Finding, edits: &Sides) -> bool {
    let mut placed = finding.clone();
    places::check_path(&mut placed, edits);
    quotes::pin(&mut placed, edits);
    let (Some(path), Some(line)) = (&placed.path, placed.line) else {
        return finding.is_critical();
    };
    let lines = line..=placed.end_line.unwrap_or(line);
    finding.is_critical() || quotes::touched_lines(edits, placed.side, path)(&lines)
}

/// An earlier finding stays open, under its id, until its reviewer says that it is fixed.
pub(super) fn still_open(
    earlier: &[Finding],
    statuses: &[Status],
    edits: Option<&Sides>,
) -> Vec<Finding> {
    let carry = |finding: &Finding| {
        let status = statuses.iter().find(|status| status.id == finding.id);
        if status.is_some_and(|status| status.fixed) {
            return None;
        }
        let mut open =
            Finding { column: None, end_column: None, trace: Vec::new(), ..finding.clone() };
        if finding.side == Side::New {
            let is_exact = edits.is_some_and(|edits| follow(&mut open, edits));
            let told = status.and_then(|it| it.line).filter(|line| *line > 0 && !is_exact);
            open.line = told.or(open.line);
            open.end_line = open.line;
        }
        Some(open)
    };
    earlier.iter().filter_map(carry).collect()
}

/// Moves the finding as the edits moved its line. Says whether they left that line as it was.
fn follow(finding: &mut Finding, edits: &Sides) -> bool {
    let Some(path) = finding.path.clone() else { return false };
    let name = edits.new_name(&path).unwrap_or(&path);
    finding.path = Some(name.to_owned());
    let (Some(line), Some(old), Some(new)) =
        (finding.line, edits.old.text(&path), edits.new.text(name))
    else {
        return false;
    };
    let index = (line as usize).saturating_sub(1);
    let hunks = Lines::compare(&old, &new).hunks;
    let Some(last) = hunks.iter().rfind(|hunk| hunk.old.start <= index) else { return true };
    let moved = index.checked_sub(last.old.end).map(|below| last.new.end + below);
    finding.line = Some(moved.unwrap_or(last.new.start) as u32 + 1);
    moved.is_some()
}

/// `open`, and those of `fresh` that do not repeat one of them.
pub(super) fn joined(mut open: Vec<Finding>, mut fresh: Vec<Finding>) -> Vec<Finding> {
    let is_repeat = |new: &Finding, open: &Finding| {
        (&open.path, open.line, open.kind) == (&new.path, new.line, new.kind)
            && open.severity <= new.severity
    };
    fresh.retain(|new| !open.iter().any(|it| is_repeat(new, it)));
    open.append(&mut fresh);
    open
}
