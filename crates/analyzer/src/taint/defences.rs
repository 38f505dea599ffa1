//! Values that the code escapes or checks, although no request data is seen to reach them.
//!
//! Stored data and a library's parameters have no source that the engine knows. If a change
//! removes their escaping, the old code is the evidence that they are not to be trusted.

use super::Engine;
use super::calls::{Given, Operand};
use super::misuse::holds;
use super::state::{Frame, as_text_of};
use super::value::{ANY_ITEM, Origin, Taint, Value};
use crate::file::Place;
use crate::ir::{Node, NodeKind, Operator};
use crate::models::Kinds;

/// Longer code is not one value that would be written again unchanged.
const MAX_CODE_BYTES: u32 = 120;

#[derive(Clone, PartialEq)]
pub struct Defence {
    path: String,
    function: String,
    /// The value that is defended, normalised.
    code: String,
    kinds: Kinds,
}

impl Defence {
    fn of(place: Place<'_>, kinds: Kinds) -> Self {
        let function = place.file.function_name_at(place.span);
        Self { path: place.file.path.clone(), function, code: place.normalised(), kinds }
    }

    /// Those of `old` that are gone, for the kinds of which fewer are left: one that moved is kept.
    pub fn lost(old: &[Self], new: &[Self]) -> Vec<Self> {
        let count =
            |all: &[Self], kind: Kinds| all.iter().filter(|it| it.kinds & kind != 0).count();
        let kinds = (0..Kinds::BITS).map(|bit| 1 << bit);
        let fewer =
            kinds.filter(|&kind| count(new, kind) < count(old, kind)).fold(0, |all, it| all | it);
        let lost = old.iter().map(|it| {
            let same =
                new.iter().filter(|other| other.code == it.code && other.function == it.function);
            Self {
                kinds: same.fold(it.kinds & fewer, |left, other| left & !other.kinds),
                ..it.clone()
            }
        });
        lost.filter(|it| it.kinds != 0).collect()
    }
}

impl<'p> Engine<'p> {
    pub(super) fn note_defence(&mut self, frame: &Frame<'p>, operand: &Operand<'p>, kinds: Kinds) {
        // Only in the file's own entry points, so that each is counted once.
        let Some(node) =
            operand.node.filter(|_| self.calls == 0 && !operand.value.endangers(kinds))
        else {
            return;
        };
        for value in defended_values(node) {
            let place = frame.place(value.span);
            if kinds != 0
                && operand.value.constant().is_none()
                && !self.defended.contains(&(place, kinds))
            {
                self.defended.push((place, kinds));
            }
        }
    }

    /// Notes what a call keeps as data, as a bound parameter or one of a list of arguments.
    pub(super) fn note_safe_call(&mut self, frame: &Frame<'p>, path: &str, given: &Given<'p>) {
        let applies =
            |it: &&crate::models::Defence| !it.assigned && holds(&it.when, frame, given.span);
        for defence in self.models.defence.all(path).filter(applies) {
            for operand in given.arguments.iter().skip(defence.argument) {
                self.note_defence(frame, operand, self.models.kind_named(&defence.kind));
            }
        }
    }

    /// Notes a key that is looked up in a table that the program spells out.
    pub(super) fn note_allow_list(
        &mut self,
        frame: &Frame<'p>,
        key: (&'p Node, &Value<'p>),
        (node, table): (&Node, &Value<'p>),
    ) {
        // One that is filled as the program runs is a cache or an index, and limits nothing.
        let is_global = node.root_name().is_some_and(|it| !frame.state.variables.contains_key(it));
        if table.parts().any(|(name, _)| is_global || name != ANY_ITEM) && !table.is_tainted() {
            let operand = Operand { node: Some(key.0), ..key.1.clone().into() };
            self.note_defence(frame, &operand, Kinds::MAX);
        }
    }

    pub(super) fn defences(&self) -> Vec<Defence> {
        self.defended.iter().map(|&(place, kinds)| Defence::of(place, kinds)).collect()
    }

    /// Makes a source of a value that has lost its defence.
    pub(super) fn suspect(&self, frame: &Frame<'p>, node: &Node, value: &mut Value<'p>) {
        let is_candidate = node.span.end.saturating_sub(node.span.start) <= MAX_CODE_BYTES
            && value.constant().is_none()
            && self.suspects.iter().any(|it| it.path == frame.file.path);
        if !is_candidate {
            return;
        }
        let place = frame.place(node.span);
        let code = place.normalised();
        for lost in self.suspects.iter().filter(|it| it.code == code) {
            if !value.endangers(lost.kinds) && Defence::of(place, lost.kinds) == *lost {
                let taint = Taint::new(Origin::Source(place), false);
                value.add_taint(Taint {
                    key: code.as_str().into(),
                    cleared: !lost.kinds,
                    was_defended: true,
                    ..taint
                });
            }
        }
    }
}

impl Value<'_> {
    fn endangers(&self, kinds: Kinds) -> bool {
        self.all_taints().iter().any(|taint| kinds & !taint.cleared != 0)
    }
}

fn defended_values(node: &Node) -> Vec<&Node> {
    match &node.kind {
        NodeKind::Constant(_) | NodeKind::Function(_) => Vec::new(),
        NodeKind::Record(entries) => entries.iter().flat_map(|it| defended_values(&it.1)).collect(),
        NodeKind::Collection(_, items) => items.iter().flat_map(defended_values).collect(),
        NodeKind::Template(_) | NodeKind::Binary(Operator::Add, ..) => {
            node.string_parts().into_iter().filter(|it| it.as_text().is_none()).collect()
        }
        _ => vec![as_text_of(node).unwrap_or(node)],
    }
}
