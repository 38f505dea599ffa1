//! Rewrites the mechanical cases in a linear form that gives the same results.

mod builder;
mod deque;
mod items;
mod map;
mod set;
mod site;
mod staleness;

pub use site::NewNames;

use super::costs::Cost;
use super::fault::Fault;
use crate::fixes::Edit;

pub fn of(fault: &Fault<'_>, names: &mut NewNames) -> Option<Vec<Edit>> {
    // The container lies in a helper, or is part of something else that is copied.
    if fault.operation.anchor != fault.operation.subject || !fault.operation.steps.is_empty() {
        return None;
    }
    match (fault.operation.cost, fault.operation.key_test) {
        (Cost::Search, Some(test)) => map::narrow(fault, test, names),
        (Cost::Membership | Cost::Search, None) => set::look_up(fault, names),
        (Cost::Insertion | Cost::Extraction, _) => deque::convert(fault),
        (Cost::Rebuild, _) => builder::collect(fault, names),
        _ => None,
    }
}
