//! Code that makes a new container from all of an old one, which it then replaces.

use syntax::ir::*;

use super::Operation;
use crate::rules::performance::code::Code;
use crate::rules::performance::costs::{Cost, Kind};

const KEYED: &[Kind] = &[Kind::Keyed];

pub fn by_assignment(assignment: Code<'_>) -> Option<Operation<'_>> {
    let (target, value) = assignment.pair()?;
    replacement(assignment, value, &|it| it.is_same(target))
}

pub fn by_fold(call: Code<'_>) -> Option<Operation<'_>> {
    let fold = call.applies(&call.costs().calls.folds)?;
    let callback = fold.arguments.into_iter().find(|it| it.as_function().is_some())?;
    let is_result = |it: Code<'_>| {
        it.param().is_some_and(|own| own.0 == 0)
            && it.variable().is_some_and(|own| own.owner == callback.function_id())
    };
    callback.returned().into_iter().find_map(|value| replacement(value, value, &is_result))
}

/// A function that hands itself all but the first items of a parameter.
pub fn by_recursion(call: Code<'_>) -> Option<Operation<'_>> {
    let (position, whole) = call.arguments().find_map(|argument| {
        let whole = tail_of(argument)?;
        Some((whole.param()?.0, whole))
            .filter(|it| call.argument_for(call.function(), it.0) == Some(argument))
    })?;
    let is_own =
        whole.variable()?.owner == call.function_id() && position < call.function().params.len();
    (is_own && call.opening().self_calls() == [call]).then(|| shrink(call, whole))
}

fn tail_of(value: Code<'_>) -> Option<Code<'_>> {
    let slice = value
        .as_slice()
        .filter(|it| it.end.is_empty() && it.start.parse::<u32>().is_ok_and(|own| own > 0))?;
    (!value.costs().language.slice_copies.is_empty()).then_some(slice.whole)
}

fn shrink<'a>(at: Code<'a>, whole: Code<'a>) -> Operation<'a> {
    let on = &at.costs().language.slice_copies;
    // Where slices of every kind are copies, the kind does not matter.
    let implies_kind = [Kind::List, Kind::Text].iter().all(|it| on.contains(it));
    Operation { implies_kind, ..Operation::new(at, Cost::Shrink, whole, on) }
}

fn replacement<'a>(
    at: Code<'a>,
    value: Code<'a>,
    is_old: &dyn Fn(Code<'a>) -> bool,
) -> Option<Operation<'a>> {
    if let NodeKind::If { .. } = value.syntax() {
        return value.arguments().find_map(|it| replacement(at, it.result(), is_old));
    }
    whole_replacement(at, value, is_old).or_else(|| member_replacement(at, value, is_old))
}

/// A new record or tuple, one of whose members is a copy of the old one's.
fn member_replacement<'a>(
    at: Code<'a>,
    value: Code<'a>,
    is_old: &dyn Fn(Code<'a>) -> bool,
) -> Option<Operation<'a>> {
    members(value).into_iter().find_map(|(key, member)| {
        let holder = |it| holder_of(it, &key).filter(|whole| is_old(*whole));
        let copy = replacement(at, member, &|it| holder(it).is_some())?;
        Some(Operation { anchor: holder(copy.anchor)?, ..copy })
    })
}

/// The parts of a record or a tuple, or of a pattern for one, whose keys or positions are fixed.
fn members(code: Code<'_>) -> Vec<(Constant, Code<'_>)> {
    let parts: Vec<_> = code.children().collect();
    let is_plain = |it: &Code<'_>| !matches!(it.syntax(), NodeKind::Spread(_));
    match code.syntax() {
        NodeKind::Record(_) => {
            let keyed = parts.chunks_exact(2).map(|it| Some((it[0].node().as_text()?, it[1])));
            keyed.flatten().map(|(key, value)| (Constant::Text(key.clone()), value)).collect()
        }
        NodeKind::Collection(..) => {
            (0..).map(Constant::Integer).zip(parts.into_iter().take_while(is_plain)).collect()
        }
        _ => Vec::new(),
    }
}

/// What `member` is taken from under this key, as a field, an item or a name in a pattern.
fn holder_of<'a>(member: Code<'a>, key: &Constant) -> Option<Code<'a>> {
    let (holder, is_it) = match member.syntax() {
        NodeKind::Field(_, name) => (member.child(0)?, *key == Constant::Text(name.clone())),
        NodeKind::Index(_, index) => {
            (member.child(0)?, matches!(&index.kind, NodeKind::Constant(own) if own == key))
        }
        _ => {
            let &[definition] = &member.variable()?.definitions[..] else { return None };
            let (pattern, holder) = member.at(definition).pair()?;
            (holder, members(pattern).iter().any(|(own, name)| own == key && name.is_same(member)))
        }
    };
    is_it.then_some(holder)
}

fn whole_replacement<'a>(
    at: Code<'a>,
    value: Code<'a>,
    is_old: &dyn Fn(Code<'a>) -> bool,
) -> Option<Operation<'a>> {
    if let Some(whole) = tail_of(value).filter(|it| is_old(*it)) {
        return Some(shrink(at, whole));
    }
    let (language, parts) = (&at.costs().language, value.joined());
    let original = |it: Code<'a>| it.subject_of(&it.costs().calls.clones).unwrap_or(it);
    let position = parts.iter().position(|it| is_old(original(*it)))?;
    let old = original(parts[position]);
    let rebuild = |on| Operation::new(at, Cost::Rebuild, old, on);
    let is_compound = value.span() == at.span() && at != value;
    match value.syntax() {
        NodeKind::Binary(Operator::Arithmetic, ..) => {
            (!is_compound && language.keyed_operators).then(|| rebuild(KEYED))
        }
        NodeKind::Binary(..) | NodeKind::Template(_) => {
            let kind =
                old.kind().or_else(|| value.kind().filter(|_| old.annotation().is_none()))?;
            let is_appended =
                position == 0 && old == parts[0] && matches!(value.syntax(), NodeKind::Binary(..));
            let is_in_place = (is_compound && language.extended_in_place.contains(&kind))
                || (is_appended
                    && old.variable().is_some()
                    && language.extended_in_place_locally.contains(&kind));
            (language.sum_copies.contains(&kind) && !is_in_place)
                .then(|| Operation { implies_kind: true, ..rebuild(&language.sum_copies) })
        }
        NodeKind::Collection(..) if language.first_spread_is_reused && position == 0 => None,
        NodeKind::Call(_) if is_doubling(value) => None,
        NodeKind::Call(_) if value.subject_of(&at.costs().calls.extends) == Some(old) => None,
        // Keys that are written out add nothing after the first pass.
        NodeKind::Record(entries) if parts.len() == 1 && entries.iter().all(has_fixed_key) => None,
        _ => Some(Operation { implies_kind: true, ..rebuild(&language.join_copies) }),
    }
}

fn has_fixed_key((key, value): &(Node, Node)) -> bool {
    key.as_text().is_some() || matches!(value.kind, NodeKind::Spread(_))
}

/// A copy that makes room in proportion to the size is rare enough to cost nothing.
fn is_doubling(call: Code<'_>) -> bool {
    let size = call.arguments().nth(1).map(|it| it.only_value().unwrap_or(it));
    let sum = size.filter(|it| matches!(it.syntax(), NodeKind::Binary(Operator::Add, ..)));
    call.name() == Some("copyOf") && sum.and_then(|it| it.child(1)?.integer()) != Some(1)
}
