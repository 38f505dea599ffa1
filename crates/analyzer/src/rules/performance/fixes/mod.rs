//! Rewrites the mechanical cases in a linear form that gives the same results.

mod builder;
mod deque;
mod folds;
mod items;
mod map;
mod set;
mod site;
mod staleness;
mod unique;

pub use site::NewNames;

use super::code::Code;
use super::costs::Cost;
use super::fault::Fault;
use crate::fixes::Fix;
use crate::fixes::layout::is_typescript;

pub fn of(fault: &Fault<'_>, names: &mut NewNames) -> Option<Fix> {
    let (operation, file) = (&fault.operation, fault.operation.at.file());
    // The container lies in a helper, or is part of something else that is copied.
    if operation.anchor != operation.subject || !operation.steps.is_empty() {
        return None;
    }
    let edits = match (operation.cost, operation.key_test) {
        (Cost::Search, Some(test)) => map::narrow(fault, test, names),
        (Cost::Membership | Cost::Search, None) => {
            return unique::by_set(fault).or_else(|| set::look_up(fault, names));
        }
        (Cost::SearchEach, _) => return set::for_all(fault),
        (Cost::Insertion | Cost::Extraction, _) => deque::convert(fault),
        (Cost::Rebuild, _) if is_read_only(operation.subject) => None,
        (Cost::Rebuild, _) => {
            let collected = builder::collect(fault, names).map(|it| Fix::to(file, it));
            return collected.or_else(|| folds::in_place(fault)).or_else(|| folds::spread(fault));
        }
        _ => None,
    };
    Some(Fix::to(file, edits?))
}

/// TypeScript refuses a `push` on such an array.
fn is_read_only(array: Code<'_>) -> bool {
    let Some(declaration) = array.variable().map(|it| array.at(it.declaration)) else {
        return false;
    };
    let user = array.callback_argument().and_then(Code::user);
    let start =
        user.and_then(|it| it.child(0)).map_or(declaration.span().start, |it| it.span().end);
    let head = declaration.text_between(start, declaration.span().end);
    let head = head.split("=>").next().unwrap_or(head);
    let types =
        [head, array.callback_argument().map_or("", |it| it.source().whole_lines(it.span()))];
    is_typescript(array.file()) && types.iter().any(|it| it.to_lowercase().contains("readonly"))
}
