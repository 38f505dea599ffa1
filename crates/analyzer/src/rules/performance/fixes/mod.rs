//! Rewrites the mechanical cases in a linear form that gives the same results.

mod builder;
mod deque;
mod folds;
mod items;
mod map;
mod set;
mod site;
mod staleness;

pub use site::NewNames;

use super::costs::Cost;
use super::fault::Fault;
use crate::fixes::Fix;

pub fn of(fault: &Fault<'_>, names: &mut NewNames) -> Option<Fix> {
    let (operation, file) = (&fault.operation, fault.operation.at.file());
    // The container lies in a helper, or is part of something else that is copied.
    if operation.anchor != operation.subject || !operation.steps.is_empty() {
        return None;
    }
    let edits = match (operation.cost, operation.key_test) {
        (Cost::Search, Some(test)) => map::narrow(fault, test, names),
        (Cost::Membership | Cost::Search, None) => return set::look_up(fault, names),
        (Cost::SearchEach, _) => return set::for_all(fault),
        (Cost::Insertion | Cost::Extraction, _) => deque::convert(fault),
        (Cost::Rebuild, _) => {
            match builder::collect(fault, names).or_else(|| folds::in_place(fault)) {
                None => return folds::spread(fault),
                edits => edits,
            }
        }
        _ => None,
    };
    Some(Fix::to(file, edits?))
}
