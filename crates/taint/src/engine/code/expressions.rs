//! Evaluates nodes.

use syntax::ir::{Constant, Node, NodeKind, Operator, Span, TOP_LEVEL};

use crate::engine::{Engine, MAX_STEPS};
use crate::models::Kinds;
use crate::values::{ANY_ITEM, Frame, MAP, Referent, Safe, Step, StepKind, Taint, Value};

/// Longer strings are not kept as constants.
const MAX_FOLDED_BYTES: usize = 256;
/// Further into a string, escaping is taken to hold, as each hole costs a reading of what precedes it.
const MAX_PLACED_BYTES: usize = 8192;
const VARIABLES_PER_STEP: usize = 8;

impl<'p> Engine<'p> {
    pub(crate) fn evaluate(&mut self, frame: &mut Frame<'p>, node: &'p Node) -> Value<'p> {
        self.steps += 1 + std::mem::take(&mut frame.state.effort) / VARIABLES_PER_STEP;
        if frame.state.is_unreachable || self.steps > MAX_STEPS {
            return Value::default();
        }
        let mut value = self.evaluate_kind(frame, node);
        self.suspect(frame, node, &mut value);
        let is_name = matches!(node.kind, NodeKind::Name(_) | NodeKind::Field(..));
        if let Some(path) = value.library_path().filter(|_| is_name) {
            self.check_name(frame, path, node.span);
        }
        if !value.is_tainted() {
            return value;
        }
        self.steps += value.taints.len() / VARIABLES_PER_STEP;
        let checked = &frame.state.checked;
        if !checked.is_empty() && Safe::path(node).is_some_and(|path| checked.contains(&path)) {
            return value.cleaned();
        }
        let mut value = value.after(checked);
        // A URL with no host, say, leads nowhere else.
        let is_part = matches!(node.kind, NodeKind::Field(..))
            || node.as_call().is_some_and(|it| it.arguments.is_empty());
        let decided = if is_part { self.decided_by(frame, node, &value) } else { Vec::new() };
        if !decided.is_empty() {
            value.proves = Value::proving(Vec::new(), decided).proves;
        }
        value
    }

    fn evaluate_kind(&mut self, frame: &mut Frame<'p>, node: &'p Node) -> Value<'p> {
        let place = frame.place(node.span);
        match &node.kind {
            NodeKind::Constant(constant) => {
                let value = self.constant(constant.clone());
                if matches!(constant, Constant::Regex(_)) {
                    self.check_literal(place, &value);
                }
                value
            }
            NodeKind::Name(name) => self.variable(frame, name, node.span),
            NodeKind::Field(object, name) => {
                let object = self.evaluate(frame, object);
                self.read_field(frame, &object, name, node.span)
            }
            NodeKind::Index(object, key) => {
                let object = self.evaluate(frame, object);
                let chosen = self.evaluate(frame, key);
                if let Some(character) = object.character(&chosen) {
                    return self.constant(character);
                }
                match chosen.as_key() {
                    Some(key) => self.member(&object, &key, place),
                    // What a table has an entry for is one of its keys.
                    None if chosen.is_tainted() && !object.is_tainted() => Value {
                        proves: Value::proving(self.trusting(frame, key, &chosen), Vec::new())
                            .proves,
                        ..object.part(None, place).without_constant()
                    },
                    None => object.part(None, place),
                }
            }
            NodeKind::Call(call) => {
                self.quantify(frame, call).unwrap_or_else(|| self.call(frame, node, call))
            }
            NodeKind::Template(parts) => {
                let parts: Vec<_> =
                    parts.iter().map(|it| (self.evaluate(frame, it), it.span)).collect();
                self.join_text(frame, &parts)
            }
            NodeKind::Formatted { value, as_number } => {
                let value = self.evaluate(frame, value);
                if *as_number { Value::default() } else { value.without_constant() }
            }
            NodeKind::Binary(Operator::Add, ..) => self.sum(frame, node),
            NodeKind::Binary(operator, left, right) => self.binary(frame, *operator, left, right),
            NodeKind::Not(operand) => self.evaluate(frame, operand).negation_of(operand),
            NodeKind::Await(inner) | NodeKind::Spread(inner) => self.evaluate(frame, inner),
            NodeKind::Collection(_, items) => self.collection(frame, items),
            NodeKind::Record(entries) => self.record_of(frame, entries),
            NodeKind::Comprehension(shape, repeat) => self.comprehension(frame, *shape, repeat),
            NodeKind::Function(id) => {
                if frame.function() != TOP_LEVEL && !frame.idle.contains(id) {
                    frame.idle.push(*id);
                }
                Referent::Function(frame.file, *id).into()
            }
            NodeKind::Class(id) => {
                if frame.function() != TOP_LEVEL {
                    frame.idle.extend(&frame.file.module.classes[*id].methods);
                }
                Referent::Class(frame.file, *id).into()
            }
            NodeKind::Import(id) => self.import(frame.file, *id, place),
            // What is imported is loaded only if its name is used.
            NodeKind::Assign(assign) if matches!(assign.value.kind, NodeKind::Import(_)) => {
                Value::default()
            }
            NodeKind::Assign(assign) => self.assign(frame, node, assign),
            NodeKind::Unknown(parts) => {
                parts.iter().for_each(|part| drop(self.evaluate(frame, part)));
                Value::default()
            }
            _ => self.control(frame, node),
        }
    }

    pub(crate) fn constant(&self, constant: Constant) -> Value<'p> {
        let resembles = match &constant {
            Constant::Text(text) => self.kinds_resembling(text),
            _ => 0,
        };
        Value { resembles, ..Referent::Constant(constant).into() }
    }

    fn kinds_resembling(&self, text: &str) -> Kinds {
        let mut known = self.resemblances.borrow_mut();
        known.get(text).copied().unwrap_or_else(|| {
            *known.entry(text.into()).or_insert(self.models.kinds_resembling(text))
        })
    }

    fn collection(&mut self, frame: &mut Frame<'p>, items: &'p [Node]) -> Value<'p> {
        let mut collection = Value::empty_list();
        for node in items {
            let item = self.evaluate(frame, node);
            match node.kind {
                NodeKind::Spread(_) => collection.extend(&item, frame.place(node.span)),
                _ => collection.push(item),
            }
        }
        collection
    }

    fn record_of(&mut self, frame: &mut Frame<'p>, entries: &'p [(Node, Node)]) -> Value<'p> {
        let mut record = Value { fields: Some(Default::default()), ..Value::default() };
        if entries.is_empty() && self.models.collections.iterates_keys {
            record.referent = Referent::Library(MAP.into());
        }
        for (key, node) in entries {
            let key = self.evaluate(frame, key).as_key();
            let value = self.evaluate(frame, node);
            if key.as_deref() == Some("$regex") {
                self.reach_operator(frame, "#regex-operator", &value, node.span);
            }
            if matches!(node.kind, NodeKind::Spread(_)) {
                record.join(&value.restructured());
            } else {
                record.set_field(key.as_deref().unwrap_or(ANY_ITEM), value);
            }
        }
        record
    }

    fn sum(&mut self, frame: &mut Frame<'p>, node: &'p Node) -> Value<'p> {
        let parts = node.string_parts().into_iter().map(|it| (self.evaluate(frame, it), it.span));
        let parts: Vec<_> = parts.collect();
        let total = parts.iter().try_fold(0_i64, |total, (part, _)| match part.constant()? {
            Constant::Integer(number) => total.checked_add(*number),
            _ => None,
        });
        if let Some(total) = total {
            return self.constant(Constant::Integer(total));
        }
        if parts.iter().all(|(part, _)| part.fields.is_some() && part.taints.is_empty()) {
            let place = frame.place(node.span);
            return Value::collection_of(Value::any_of(
                parts.iter().map(|it| it.0.part(None, place)),
            ));
        }
        self.join_text(frame, &parts)
    }

    /// The string that is made of `parts`, each with the code that gave it.
    pub(crate) fn join_text(&self, frame: &Frame<'p>, parts: &[(Value<'p>, Span)]) -> Value<'p> {
        let texts: Vec<_> = parts.iter().map(|(part, _)| part.as_key()).collect();
        let outline: String = texts.iter().map(|text| text.as_deref().unwrap_or("x")).collect();
        if texts.iter().all(Option::is_some) && outline.len() <= MAX_FOLDED_BYTES {
            return self.constant(Constant::Text(outline.into()));
        }
        let own = self.kinds_resembling(&outline);
        let resembles = parts.iter().fold(own, |kinds, (part, _)| kinds | part.all_resemblances());
        let likely =
            parts.iter().zip(&texts).map(|((it, _), text)| text.as_ref().or(it.likely.as_ref()));
        let likely: Vec<_> = likely.map(|text| text.map_or("x", |it| it.as_str())).collect();
        let (mut joined, whole, mut at) =
            (Value { resembles, ..Value::default() }, likely.concat(), 0);
        for ((part, span), text) in parts.iter().zip(likely) {
            let (before, after) = (&whole[..at], &whole[at + text.len()..]);
            at += text.len();
            if !part.is_tainted() {
                continue;
            }
            let step = Step { place: frame.place(*span), kind: StepKind::Embedded(resembles) };
            let safe = if before.is_empty() { 0 } else { self.models.kinds_safe_after(before) };
            let is_near_start = before.len() <= MAX_PLACED_BYTES;
            let after = &after[..after.floor_char_boundary(MAX_PLACED_BYTES)];
            let here = if is_near_start { self.models.places_between(before, after) } else { 0 };
            for taint in part.all_taints() {
                // The string that first held it tells best where it stands.
                let places = if taint.first_hole().is_some() { taint.places } else { here };
                let cleared = taint.cleared | safe;
                joined
                    .add_taint(Taint { structured: false, cleared, places, ..taint }.then(&[step]));
            }
        }
        joined
    }
}
