//! Evaluates nodes, and stores values.

use super::state::{Frame, access_path};
use super::value::{ANY_ITEM, Step, StepKind, Taint, Value, What};
use super::{Engine, MAX_NESTING, MAX_STEPS};
use crate::ir::{Assign, Constant, Node, NodeKind, Operator, Span, TOP_LEVEL};

/// Longer strings are not kept as constants.
const MAX_FOLDED_BYTES: usize = 256;

impl<'p> Engine<'p> {
    pub(super) fn evaluate(&mut self, frame: &mut Frame<'p>, node: &'p Node) -> Value<'p> {
        self.steps += 1;
        if self.nesting > MAX_NESTING {
            self.steps = self.steps.max(MAX_STEPS + 1);
        }
        if frame.state.is_unreachable || self.steps > MAX_STEPS {
            return Value::default();
        }
        self.nesting += 1;
        let value = self.evaluate_kind(frame, node);
        self.nesting -= 1;
        let is_checked =
            || access_path(node).is_some_and(|path| frame.state.checked.contains(&path));
        if !frame.state.checked.is_empty() && value.is_tainted() && is_checked() {
            return value.cleaned();
        }
        value
    }

    fn evaluate_kind(&mut self, frame: &mut Frame<'p>, node: &'p Node) -> Value<'p> {
        let place = frame.place(node.span);
        match &node.kind {
            NodeKind::Constant(constant) => self.constant(constant.clone()),
            NodeKind::Name(name) => self.variable(frame, name, node.span),
            NodeKind::Field(object, name) => {
                let object = self.evaluate(frame, object);
                self.read_field(frame, &object, name, node.span)
            }
            NodeKind::Index(object, key) => {
                let object = self.evaluate(frame, object);
                match self.evaluate(frame, key).as_key() {
                    Some(key) => self.member(&object, &key, place),
                    None => object.part(None, place),
                }
            }
            NodeKind::Call(call) => self.call(frame, node, call),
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
            NodeKind::Comprehension(_, repeat) => {
                Value::collection_of(self.evaluate(frame, repeat))
            }
            NodeKind::Function(id) => {
                if frame.function() != TOP_LEVEL && !frame.idle.contains(id) {
                    frame.idle.push(*id);
                }
                What::Function(frame.file, *id).into()
            }
            NodeKind::Class(id) => What::Class(frame.file, *id).into(),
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

    pub(super) fn constant(&self, constant: Constant) -> Value<'p> {
        let resembles = match &constant {
            Constant::Text(text) => self.models.kinds_resembling(text),
            _ => 0,
        };
        Value { resembles, ..What::Constant(constant).into() }
    }

    fn collection(&mut self, frame: &mut Frame<'p>, items: &'p [Node]) -> Value<'p> {
        let mut collection = Value { fields: Some(Default::default()), ..Value::default() };
        let mut positions_are_known = true;
        for (index, node) in items.iter().enumerate() {
            let mut item = self.evaluate(frame, node);
            if matches!(node.kind, NodeKind::Spread(_)) {
                item = item.part(None, frame.place(node.span));
                positions_are_known = false;
            }
            let key = if positions_are_known { index.to_string() } else { ANY_ITEM.to_owned() };
            collection.set_field(&key, item);
        }
        collection
    }

    fn record_of(&mut self, frame: &mut Frame<'p>, entries: &'p [(Node, Node)]) -> Value<'p> {
        let mut record = Value { fields: Some(Default::default()), ..Value::default() };
        for (key, node) in entries {
            let key = self.evaluate(frame, key).as_key();
            let value = self.evaluate(frame, node);
            if matches!(node.kind, NodeKind::Spread(_)) {
                record.absorb(&value.restructured());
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
    pub(super) fn join_text(&self, frame: &Frame<'p>, parts: &[(Value<'p>, Span)]) -> Value<'p> {
        let texts: Vec<_> = parts.iter().map(|(part, _)| part.as_key()).collect();
        let outline: String = texts.iter().map(|text| text.as_deref().unwrap_or("x")).collect();
        if texts.iter().all(Option::is_some) && outline.len() <= MAX_FOLDED_BYTES {
            return self.constant(Constant::Text(outline.into()));
        }
        let own = self.models.kinds_resembling(&outline);
        let resembles = parts.iter().fold(own, |kinds, (part, _)| kinds | part.all_resemblances());
        let taints = parts.iter().flat_map(|(part, span)| {
            let step = Step { place: frame.place(*span), kind: StepKind::Embedded(resembles) };
            part.all_taints()
                .into_iter()
                .map(move |it| Taint { structured: false, ..it }.then(&[step]))
        });
        Value { resembles, ..Value::tainted(taints) }
    }

    pub(super) fn assign(
        &mut self,
        frame: &mut Frame<'p>,
        node: &'p Node,
        assign: &'p Assign,
    ) -> Value<'p> {
        let mut value = self.evaluate(frame, &assign.value);
        if let (What::Unknown, Some(ty)) = (&value.what, &assign.ty) {
            value.what = self.instance_of_type(frame.file, ty).what;
        }
        self.assign_to_library(frame, node, assign, &value);
        self.store(frame, &assign.target, value.clone());
        value
    }

    pub(super) fn store(&mut self, frame: &mut Frame<'p>, target: &'p Node, value: Value<'p>) {
        let place = frame.place(target.span);
        match &target.kind {
            NodeKind::Name(name) => {
                frame.state.forget(name);
                frame.state.variables.insert(name.clone(), value);
            }
            NodeKind::Field(object, name) => self.store_part(frame, target, object, name, value),
            NodeKind::Index(object, key) => {
                let key = self.evaluate(frame, key).as_key();
                self.store_part(frame, target, object, key.as_deref().unwrap_or(ANY_ITEM), value);
            }
            NodeKind::Collection(_, patterns) => {
                let mut positions_are_known = true;
                for (index, pattern) in patterns.iter().enumerate() {
                    positions_are_known &= !matches!(pattern.kind, NodeKind::Spread(_));
                    let key = positions_are_known.then(|| index.to_string().into());
                    self.store(frame, pattern, value.part(key.as_ref(), place));
                }
            }
            NodeKind::Record(entries) => {
                for (key, pattern) in entries {
                    let part = match key.as_text() {
                        Some(key) => self.member(&value, key, frame.place(pattern.span)),
                        None => value.clone(),
                    };
                    self.store(frame, pattern, part);
                }
            }
            NodeKind::Spread(pattern) => self.store(frame, pattern, value.restructured()),
            NodeKind::Binary(Operator::Or, pattern, default) => {
                let default = self.evaluate(frame, default);
                self.store(frame, pattern, Value::any_of([value, default]));
            }
            _ => {}
        }
    }

    fn store_part(
        &mut self,
        frame: &mut Frame<'p>,
        target: &Node,
        object: &'p Node,
        key: &str,
        value: Value<'p>,
    ) {
        let is_safe = !value.is_tainted();
        self.update(frame, object, &mut |whole| whole.set_field(key, value.clone()));
        if let Some(path) = access_path(target) {
            frame.state.forget(&path);
            if is_safe {
                frame.state.assume_safe(&[path]);
            }
        }
    }

    /// Changes the object that `node` names, if it names one.
    pub(super) fn update(
        &mut self,
        frame: &mut Frame<'p>,
        node: &'p Node,
        change: &mut dyn FnMut(&mut Value<'p>),
    ) {
        let (object, key) = match &node.kind {
            NodeKind::Name(name) => {
                let mut value = self.variable(frame, name, node.span);
                change(&mut value);
                frame.state.checked.retain(|path| path != name);
                frame.state.variables.insert(name.clone(), value);
                if !frame.mutated.contains(name) {
                    frame.mutated.push(name.clone());
                }
                return;
            }
            NodeKind::Field(object, name) => (object, name.as_str()),
            NodeKind::Index(object, key) => {
                (object, key.as_text().map_or(ANY_ITEM, |it| it.as_str()))
            }
            _ => return,
        };
        let mut part = self.evaluate(frame, node);
        change(&mut part);
        let path = access_path(node);
        frame.state.checked.retain(|known| Some(known) != path.as_ref());
        self.update(frame, object, &mut |whole| whole.set_field(key, part.clone()));
    }
}

impl Value<'_> {
    /// The same data as an object, which no sink reads as text.
    pub(super) fn restructured(mut self) -> Self {
        self.taints.iter_mut().for_each(|taint| taint.structured = true);
        Self { what: What::Unknown, ..self }
    }
}
