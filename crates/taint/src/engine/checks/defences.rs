//! Values that the code escapes or checks, although no request data is seen to reach them.
//!
//! Stored data and a library's parameters have no source that the engine knows. If a change
//! removes their escaping, the old code is the evidence that they are not to be trusted.

use syntax::file::File;
use syntax::ir::{Definition, Node, NodeKind, Operator};

use crate::engine::Engine;
use crate::models::{Kinds, Provenance, all_but};
use crate::values::{
    ANY_ITEM, Frame, Given, Hit, Operand, Origin, Referent, StepKind, Taint, Value, access_path,
    as_text_of,
};

/// Longer code is not one value that would be written again unchanged.
const MAX_CODE_BYTES: u32 = 120;

/// Stands for the callee of a sink that is not seen: whatever is done with a function's result.
pub const UNSEEN_SINK: &str = "#returned";

#[derive(Clone, PartialEq)]
pub struct Defence {
    path: String,
    function: String,
    /// The value that is defended, normalised.
    code: String,
    kinds: Kinds,
}

impl Defence {
    fn of(file: &File, node: &Node, kinds: Kinds) -> Self {
        let function = file.function_name_at(node.span);
        Self { path: file.path.clone(), function, code: code_of(file, node), kinds }
    }

    /// Those of `old` that are gone, for the kinds of which fewer are left: one that moved is kept.
    pub fn lost(old: &[Self], new: &[Self]) -> Vec<Self> {
        let fewer = |is_counted: &dyn Fn(&Self) -> bool| {
            let [old, new] = [old, new].map(|all| all.iter().filter(|it| is_counted(it)));
            let [old, new]: [Vec<_>; 2] = [old, new].map(|all| all.map(|it| it.kinds).collect());
            let count = |all: &[Kinds], kind| all.iter().filter(|it| *it & kind != 0).count();
            let kinds = (0..Kinds::BITS).map(|bit| 1 << bit);
            kinds.filter(|&kind| count(&new, kind) < count(&old, kind)).fold(0, |all, it| all | it)
        };
        let overall = fewer(&|_| true);
        let lost = old.iter().filter(|it| it.kinds & overall != 0).map(|it| {
            let same = fewer(&|other| other.code == it.code && other.function == it.function);
            Self { kinds: it.kinds & overall & same, ..it.clone() }
        });
        lost.filter(|it| it.kinds != 0).collect()
    }
}

impl<'p> Engine<'p> {
    pub(crate) fn note_defence(&mut self, frame: &Frame<'p>, operand: &Operand<'p>, kinds: Kinds) {
        // Only in the file's own entry points, so that each is counted once.
        let Some(node) = operand.node.filter(|_| {
            self.calls == 0 && frame.file == self.entry_file && !operand.value.endangers(kinds)
        }) else {
            return;
        };
        for value in defended_values(node) {
            if kinds != 0 && operand.value.constant().is_none() {
                let defence = || Defence::of(frame.file, value, kinds);
                self.defended.entry((&frame.file.path, value.span, kinds)).or_insert_with(defence);
            }
        }
    }

    /// Notes what a call keeps as data, as a bound parameter or one of a list of arguments.
    pub(crate) fn note_safe_call(&mut self, frame: &Frame<'p>, path: &str, given: &Given<'p>) {
        let applies =
            |it: &&crate::models::Defence| !it.assigned && self.holds(&it.when, frame, given.span);
        for defence in self.models.defence.all(path).filter(applies).collect::<Vec<_>>() {
            for operand in given.arguments.iter().skip(defence.argument) {
                self.note_defence(frame, operand, self.models.kind_named(&defence.kind));
            }
        }
    }

    /// Notes a key that is looked up in a table that the program spells out.
    pub(crate) fn note_allow_list(
        &mut self,
        frame: &Frame<'p>,
        key: (&'p Node, &Value<'p>),
        (node, table): (&Node, &Value<'p>),
    ) {
        // One that is filled as the program runs is a cache or an index, and limits nothing.
        let is_global = node.root_name().is_some_and(|it| !frame.state.variables.contains(it));
        if table.parts().any(|(name, _)| is_global || name != ANY_ITEM) && !table.is_tainted() {
            let operand = Operand { node: Some(key.0), ..key.1.clone().into() };
            self.note_defence(frame, &operand, Kinds::MAX);
        }
    }

    pub(crate) fn defences(&self) -> Vec<Defence> {
        self.defended.values().cloned().collect()
    }

    /// Makes a source of a value that has lost its defence.
    pub(crate) fn suspect(&mut self, frame: &Frame<'p>, node: &Node, value: &mut Value<'p>) {
        let is_candidate = node.span.end.saturating_sub(node.span.start) <= MAX_CODE_BYTES
            && value.constant().is_none()
            && self.suspects.iter().any(|it| it.path == frame.file.path);
        if !is_candidate {
            return;
        }
        let place = frame.place(node.span);
        let code = code_of(frame.file, node);
        if self.suspects.iter().all(|it| it.code != code) || self.is_declared_inert(frame, node) {
            return;
        }
        for lost in self.suspects.iter().filter(|it| it.code == code) {
            if !value.endangers(lost.kinds) && Defence::of(frame.file, node, lost.kinds) == *lost {
                let taint = Taint::new(Origin::Source(place), false);
                value.add_taint(Taint {
                    key: code.as_str().into(),
                    cleared: all_but(lost.kinds),
                    provenance: Provenance::Defended,
                    ..taint
                });
            }
        }
    }

    /// Markup or SQL that a function returns will be interpreted somewhere, so it counts as a sink
    /// for a value that has lost its escaping. A lookup in a table is too weak a sign for that.
    pub(crate) fn return_undefended(&self, frame: &mut Frame<'p>) {
        let taints = frame.outcome.values.iter().flat_map(|value| &value.taints);
        let taints: Vec<_> = taints
            .filter(|it| it.provenance == Provenance::Defended && it.cleared != 0)
            .cloned()
            .collect();
        for (taint, kind) in taints.iter().flat_map(|it| [(it, "html"), (it, "sql")]) {
            let language = self.models.kind_named(kind);
            let mut holes = taint.steps.iter().filter(
                |step| matches!(step.kind, StepKind::Embedded(kinds) if kinds & language != 0),
            );
            if let Some(sink) = holes.next().map(|step| step.place) {
                let callee = UNSEEN_SINK.into();
                self.record(frame, Hit { kind, taint: taint.clone(), sink, callee, site: sink });
            }
        }
    }

    /// Whether a variable's or a field's type keeps it from carrying an attack, as a number's does.
    fn is_declared_inert(&mut self, frame: &Frame<'p>, node: &Node) -> bool {
        let declared = match &node.kind {
            NodeKind::Formatted { value, as_number } => {
                return *as_number || self.is_declared_inert(frame, value);
            }
            NodeKind::Name(name) => frame.file.module.scopes(frame.function()).find_map(|scope| {
                match *self.definitions(frame.file, scope, name).first()? {
                    Definition::Param(param) => Some((frame.file, param.ty.as_ref()?)),
                    Definition::Assigned(_, assign) => Some((frame.file, assign.ty.as_ref()?)),
                    Definition::Item(_) => None,
                }
            }),
            NodeKind::Field(object, name) => {
                match object
                    .as_name()
                    .and_then(|it| frame.state.variables.get(it))
                    .map(|it| &it.referent)
                {
                    Some(&Referent::Instance(file, id)) => self.field_type(file, id, name),
                    _ => None,
                }
            }
            _ => None,
        };
        declared.is_some_and(|(file, ty)| self.is_inert(file, ty))
    }
}

/// The code of a value, without a cast or a reference around it.
fn code_of(file: &File, node: &Node) -> String {
    let is_path = matches!(node.kind, NodeKind::Name(_) | NodeKind::Field(..));
    let path = is_path.then(|| access_path(node)).flatten();
    path.map_or_else(|| file.source.normalised(node.span), String::from)
}

impl Value<'_> {
    fn endangers(&self, kinds: Kinds) -> bool {
        // What is only suspected would not be reported as a fault, so its defence is still evidence.
        let is_known =
            |it: &Taint<'_>| !matches!(it.provenance, Provenance::Parameter | Provenance::Stored);
        self.all_taints().iter().any(|taint| is_known(taint) && kinds & all_but(taint.cleared) != 0)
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
