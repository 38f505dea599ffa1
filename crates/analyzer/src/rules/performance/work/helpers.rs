//! The operations that a call runs inside the function that it calls.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use semantic::workers;

use super::Operation;
use crate::rules::performance::code::{Code, Role, Size};
use crate::rules::performance::costs::Cost;

#[derive(Default)]
pub struct Helpers<'a> {
    /// By the function's key. One that is still being read has none, which ends a recursion.
    known: FxHashMap<(usize, usize), Rc<[Operation<'a>]>>,
}

impl<'a> Helpers<'a> {
    /// The operations of the call, in terms of its own arguments.
    pub fn behind(&mut self, call: Code<'a>) -> Vec<Operation<'a>> {
        // Another file is read only for a call that hands it the same large collection on each pass.
        let is_lent = |argument: Code<'a>| {
            argument.mentions().next().is_some()
                && call
                    .repetitions()
                    .iter()
                    .any(|it| it.keeps(argument) && it.passes() >= Size::Grows)
                && argument.size() >= Size::Grows
        };
        let function = call
            .callee(false)
            .or_else(|| call.arguments().any(is_lent).then(|| call.callee(true))?);
        function.map(|it| self.through(call, it)).unwrap_or_default()
    }

    fn through(&mut self, call: Code<'a>, function: Code<'a>) -> Vec<Operation<'a>> {
        if function.contains(call) {
            return Vec::new();
        }
        workers::deeper(|| self.inside(function))
            .iter()
            .filter_map(|it| seen_from(call, function, it))
            .collect()
    }

    /// Those that run once for each call, on a container that outlives it.
    fn inside(&mut self, function: Code<'a>) -> Rc<[Operation<'a>]> {
        if let Some(known) = self.known.get(&function.key()) {
            return known.clone();
        }
        self.known.insert(function.key(), Rc::default());
        let mut found = Vec::new();
        for code in function.descendants().filter(|it| it.function_id() == function.function_id()) {
            match Operation::at(code) {
                Some(operation) => found.push(operation),
                None if let Some(inner) = code.callee(false) => {
                    found.extend(self.through(code, inner))
                }
                None => {}
            }
        }
        found.retain(|it| {
            let container = it.subject.underlying();
            let is_replaced =
                container.mentions().any(|own| function.contains(own) && own.is_reset());
            let is_conditional = matches!(
                it.cost,
                Cost::Copy
                    | Cost::Total
                    | Cost::Sort
                    | Cost::SearchEach
                    | Cost::RebuildEach
                    | Cost::Shrink
            );
            !is_conditional && !is_replaced && it.at.repetitions().is_empty()
        });
        // Many ways may lead to one operation, and one is enough for each container.
        let mut seen = FxHashSet::default();
        found.retain(|it| seen.insert((it.steps.last().unwrap_or(&it.at).key(), it.anchor.text())));
        for operation in &mut found {
            operation.adds |= operation.subject.underlying().is_added_to_in(function);
        }
        self.known.entry(function.key()).insert_entry(found.into()).get().clone()
    }
}

fn seen_from<'a>(
    call: Code<'a>,
    function: Code<'a>,
    inner: &Operation<'a>,
) -> Option<Operation<'a>> {
    let anchor = inner.anchor.underlying();
    let root = anchor.root();
    let variable = root.variable()?;
    let is_own = variable.owner == function.function_id();
    let is_of_call = |it: Code<'a>| {
        it.variable()
            .is_some_and(|own| own.owner == function.function_id() && own.role != Role::Receiver)
    };
    if anchor.free_variables().any(|it| it != root && is_of_call(it))
        || inner.is_slow() == Some(false)
    {
        return None;
    }
    let outer = match variable.role {
        Role::Param(position) if is_own => call.argument_for(function.function(), position)?,
        Role::Local if is_own => return None,
        Role::Receiver if is_own => call.receiver()?,
        _ => call.child(0)?,
    };
    let is_passed = is_of_call(root) && inner.subject.underlying() == root;
    // A new value in a parameter never reaches the caller.
    if is_passed && inner.cost == Cost::Rebuild {
        return None;
    }
    let is_keyed_by_call = inner.keys.iter().any(|it| it.free_variables().any(is_of_call));
    let keys: Vec<_> = match is_keyed_by_call {
        true => call.arguments().chain(call.receiver()).filter(|it| *it != outer).collect(),
        false => inner.keys.iter().copied().filter(|it| it.integer().is_some()).collect(),
    };
    if keys.is_empty() && !inner.keys.is_empty() {
        return None;
    }
    Some(Operation {
        at: call,
        subject: if is_passed { outer } else { inner.subject },
        anchor: outer,
        keys,
        implies_kind: inner.is_slow() == Some(true),
        is_mild: inner.is_mild || inner.cost == Cost::Rebuild,
        key_test: None,
        steps: [inner.at].into_iter().chain(inner.steps.iter().copied()).collect(),
        ..inner.clone()
    })
}
