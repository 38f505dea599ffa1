//! Tells the faults that a change introduces from those that it keeps, moves or edits.

use std::collections::HashMap;

use cycle::Severity;

use crate::candidate::{Candidate, Identity};
use crate::scope::Scope;

/// What two faults must share to be the same one, from the strongest evidence to the weakest.
const LIKENESSES: [for<'a> fn(&'a str, &'a Identity) -> [&'a str; 5]; 7] = [
    |path, it| [path, &it.function, &it.code, &it.cause, &it.origin],
    |path, it| [path, &it.function, &it.code, &it.cause, ""],
    |path, it| [path, &it.function, &it.code, "", &it.origin],
    |_, it| ["", "", &it.code, &it.cause, ""],
    |path, it| [path, &it.function, "", &it.cause, ""],
    |_, it| ["", "", "", &it.cause, if it.origin.is_empty() { &it.code } else { &it.origin }],
    |_, it| ["", "", &it.code, "", ""],
];

/// Each old fault accounts for one new fault at most, so a second copy is new.
pub fn introduced<'p>(
    scope: &Scope<'p>,
    old: &[Candidate<'p>],
    mut new: Vec<Candidate<'p>>,
) -> Vec<Candidate<'p>> {
    let mut unmatched: Vec<_> = old.iter().collect();
    for likeness in LIKENESSES {
        let mut alike: HashMap<[String; 5], Vec<usize>> = HashMap::new();
        for (index, fault) in unmatched.iter().enumerate().rev() {
            let path = scope.old().counterpart(&fault.place.file.path).unwrap_or_default();
            alike
                .entry(likeness(path, &fault.identity).map(str::to_owned))
                .or_default()
                .push(index);
        }
        let mut is_used = vec![false; unmatched.len()];
        new.retain(|fault| {
            let key = likeness(&fault.place.file.path, &fault.identity).map(str::to_owned);
            let Some(index) = alike.get_mut(&key).and_then(Vec::pop) else { return true };
            is_used[index] = true;
            // A doubt that the change turns into a certainty is new.
            fault.severity < unmatched[index].severity
        });
        let mut is_used = is_used.into_iter();
        unmatched.retain(|_| is_used.next() == Some(false));
    }
    new.iter_mut().for_each(|fault| allow_for_broken_old_side(scope, fault));
    new
}

/// Where an old file could not be analysed, its text is the only evidence of what is new.
fn allow_for_broken_old_side(scope: &Scope<'_>, fault: &mut Candidate<'_>) {
    let places = fault.trace.iter().map(|(place, _)| *place).chain([fault.place]);
    let (mut is_in_doubt, mut has_new_lines) = (false, false);
    for place in places.filter(|place| scope.new.is_changed(&place.file.path)) {
        let Some(old_path) = scope.new.counterpart(&place.file.path) else { return };
        is_in_doubt |=
            scope.change.old.contains(old_path) && scope.old().project.file(old_path).is_err();
        let old_text = scope.change.old.text(old_path).unwrap_or_default();
        has_new_lines |= place
            .file
            .source
            .whole_lines(place.span)
            .lines()
            .any(|it| !old_text.contains(it.trim()));
    }
    if is_in_doubt && !has_new_lines {
        fault.severity = fault.severity.max(Severity::Warning);
        fault.message += " (these lines are not new, but their old version could not be analysed)";
    }
}
