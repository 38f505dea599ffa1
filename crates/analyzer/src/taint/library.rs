//! Applies the models to calls and assignments that leave the repository.
//!
//! A method that has no model keeps its receiver's taint. No other call passes any on.

use super::calls::{Given, Operand};
use super::members::member_path;
use super::state::{Frame, access_path};
use super::value::{ANY_ITEM, Taint, Value, What};
use super::{Engine, Hit};
use crate::ir::{Assign, Constant, Name, Node, NodeKind, Shape, Span};
use crate::models::{Destination, Extent, Flow, Form, Kinds, Operands, Sink};

/// Where a value arrives at a sink.
struct Arrival<'a> {
    kind: &'static str,
    callee: &'a str,
    span: Span,
    /// The code of whatever else the sink is given.
    options: &'a str,
}

impl<'p> Engine<'p> {
    pub(super) fn call_library(
        &mut self,
        frame: &mut Frame<'p>,
        path: &str,
        given: &Given<'p>,
    ) -> Value<'p> {
        let models = self.models;
        self.disarm(frame, path, given.span);
        for sink in models.sink.all(path).filter(|sink| !sink.assigned) {
            let named = given.arguments.iter().find(|it| {
                it.keyword.is_some_and(|name| sink.keywords.iter().any(|it| name == it))
            });
            if let Some(Operand { value, node: Some(node), .. }) =
                named.or(given.positional().nth(sink.argument))
            {
                let options = frame.file.source.code(Span::new(node.span.end, given.span.end));
                self.reach(
                    frame,
                    sink,
                    value,
                    &Arrival { kind: &sink.kind, callee: path, span: given.span, options },
                );
            }
        }
        let returned = self.run_callbacks(frame, path, given);
        if models.exit.first(path).is_some() {
            frame.state.leave();
            return Value::default();
        }
        if let Some(proof) = self.guard(frame, path, given) {
            return proof;
        }
        if let Some(data) = given.arguments.first().filter(|_| models.schema.first(path).is_some())
        {
            data.node.into_iter().for_each(|node| self.doubt(frame, node));
            return Value::tainted(data.value.doubted().all_taints());
        }
        let mut result = self.library(&[path, "()"].concat(), frame.place(given.span));
        let mut flows = models.flow.all(path).peekable();
        if flows.peek().is_none() && given.receiver.value.is_tainted() {
            result.absorb(&Value {
                what: What::Unknown,
                proves: None,
                ..given.receiver.value.clone()
            });
        }
        for flow in flows {
            self.apply_flow(frame, flow, given, &returned, &mut result);
        }
        self.sanitize(frame, path, given, result)
    }

    fn doubt(&mut self, frame: &mut Frame<'p>, node: &'p Node) {
        match &node.kind {
            NodeKind::If { then, otherwise, .. } => {
                [then].into_iter().chain(otherwise).for_each(|it| self.doubt(frame, it))
            }
            _ => self.update(frame, node, &mut |value| *value = value.doubted()),
        }
    }

    fn reach(&self, frame: &mut Frame<'p>, sink: &Sink, value: &Value<'p>, arrival: &Arrival<'_>) {
        let parts = sink.fields.iter().filter_map(|name| value.field(name));
        for text in [value].into_iter().chain(parts).filter(|text| !text.taints.is_empty()) {
            if !sink.needs_text || text.resembles & self.models.kind_named(arrival.kind) != 0 {
                self.arrive(frame, text, arrival);
            }
        }
    }

    fn arrive(&self, frame: &mut Frame<'p>, text: &Value<'p>, arrival: &Arrival<'_>) {
        if self.models.kinds_disarmed_by(arrival.options) & self.models.kind_named(arrival.kind)
            != 0
        {
            return;
        }
        let (kind, place) = (arrival.kind, frame.place(arrival.span));
        for taint in text.taints.iter().filter(|taint| !taint.structured).cloned() {
            self.record(
                frame,
                Hit { kind, taint, sink: place, callee: arrival.callee.into(), site: place },
            );
        }
    }

    pub(super) fn assign_to_library(
        &mut self,
        frame: &mut Frame<'p>,
        node: &Node,
        assign: &'p Assign,
        value: &Value<'p>,
    ) {
        let (NodeKind::Field(object, _) | NodeKind::Index(object, _)) = &assign.target.kind else {
            return;
        };
        let Some(name) = assign.target.last_name() else { return };
        let path = member_path(&self.evaluate(frame, object), name);
        self.disarm(frame, &path, node.span);
        for sink in self.models.sink.all(&path).filter(|sink| sink.assigned) {
            self.reach(
                frame,
                sink,
                value,
                &Arrival { kind: &sink.kind, callee: &path, span: node.span, options: "" },
            );
        }
    }

    /// A handler returns its body, or a tuple that starts with it.
    pub(super) fn return_to_library(
        &self,
        frame: &mut Frame<'p>,
        statement: &Node,
        result: &Node,
        value: &Value<'p>,
    ) {
        let Some(kind) = frame.outcome.sink else { return };
        let (body, end) = match (&result.kind, value.field("0")) {
            (NodeKind::Collection(Shape::Tuple, items), Some(body)) => (body, items[0].span.end),
            _ => (value, result.span.end),
        };
        let options = frame.file.source.code(Span::new(end, result.span.end));
        self.arrive(frame, body, &Arrival { kind, callee: "", span: statement.span, options });
    }

    fn disarm(&self, frame: &mut Frame<'p>, path: &str, span: Span) {
        for disarm in self.models.disarm.all(path) {
            let kind = self.models.kind_named(&disarm.kind);
            if self.models.kinds_disarmed_by(frame.file.source.code(span)) & kind != 0 {
                if disarm.covers != Extent::Receiver {
                    frame.state.disarmed |= kind;
                }
                let is_covered = |site: Span| match disarm.covers {
                    Extent::Later => false,
                    Extent::Function => site.start <= span.start,
                    Extent::Receiver => span.contains(site),
                };
                frame.hits.retain(|hit| hit.kind != disarm.kind || !is_covered(hit.site.span));
            }
        }
    }

    /// Runs the functions among the arguments, and gives what they return.
    fn run_callbacks(&mut self, frame: &mut Frame<'p>, path: &str, given: &Given<'p>) -> Value<'p> {
        let place = frame.place(given.span);
        let mut returned = Vec::new();
        for argument in &given.arguments {
            let options = argument.value.field("handler");
            let What::Function(file, id) = options.unwrap_or(&argument.value).what else {
                continue;
            };
            let operands = match self.models.handler.first(path) {
                // One with more parameters, such as an error handler, is known by their names.
                Some(handler)
                    if handler.params.is_empty() || file.module.functions[id].params.len() <= 3 =>
                {
                    self.handler_operands((file, id), handler, place)
                }
                _ => {
                    let receiver = &given.receiver.value;
                    let is_promise = path.ends_with(".then");
                    let item =
                        if is_promise { receiver.clone() } else { receiver.part(None, place) };
                    let skipped = path.ends_with(".reduce").then(Operand::default);
                    let arguments =
                        skipped.into_iter().chain([item.without_constant().into()]).collect();
                    Given { arguments, ..Given::method_of(Value::default(), given.span) }
                }
            };
            returned.push(self.invoke(frame, (file, id), operands).0);
        }
        Value::any_of(returned)
    }

    fn guard(&self, frame: &Frame<'p>, path: &str, given: &Given<'p>) -> Option<Value<'p>> {
        let code = frame.file.source.code(given.span);
        let mut guards = self.models.guard.all(path);
        let guard =
            guards.find(|it| it.with_code.as_ref().is_none_or(|with| with.is_match(code)))?;
        let checked = *select(given, guard.checks).first()?;
        // Comparing request data with request data proves nothing.
        let is_trusted = select(given, Operands::All)
            .iter()
            .all(|it| std::ptr::eq(*it, checked) || !it.value.is_tainted());
        let proof = Value::proving(checked.node.and_then(access_path).filter(|_| is_trusted));
        Some(if guard.negated { proof.negated() } else { proof })
    }

    fn apply_flow(
        &mut self,
        frame: &mut Frame<'p>,
        flow: &Flow,
        given: &Given<'p>,
        returned: &Value<'p>,
        result: &mut Value<'p>,
    ) {
        let place = frame.place(given.span);
        let operands = select(given, flow.from).into_iter();
        let mut parts: Vec<_> = operands
            .map(|it| (it.value.clone(), it.node.map_or(given.span, |it| it.span)))
            .collect();
        if flow.from == Operands::Callback {
            parts.push((returned.clone(), given.span));
        }
        let key = given.arguments.first().and_then(|first| first.value.as_key());
        let joined =
            || Value::any_of(parts.iter().map(|(value, _)| value.clone())).without_constant();
        let moved = match (flow.form, flow.to) {
            (Form::Same | Form::Empty | Form::Appended | Form::Removed | Form::Character, _) => {
                joined()
            }
            (Form::Text, _) => self.join_text(frame, &parts).without_constant(),
            (Form::Structured, _) => Value::tainted(joined().all_taints()).restructured(),
            (Form::Items, _) => Value::collection_of(joined()),
            (Form::Item, _) => joined().part(None, place),
            (Form::Keyed, Destination::Result) => joined().part(key.as_ref(), place),
            (Form::Keyed, _) => {
                let mut record = Value::default();
                record.set_field(key.as_deref().unwrap_or(ANY_ITEM), joined());
                record
            }
        };
        let destination = match flow.to {
            Destination::Result => {
                result.absorb(&moved);
                if matches!(moved.what, What::Function(..) | What::Instance(..)) {
                    result.what = moved.what;
                }
                return;
            }
            Destination::Receiver => Some(&given.receiver),
            Destination::Last => given.positional().last(),
            Destination::First => given.arguments.first(),
        };
        if let Some(node) = destination
            .and_then(|it| it.node)
            .filter(|_| moved.is_tainted() || moved.all_resemblances() != 0)
        {
            self.update(frame, node, &mut |value| _ = value.absorb(&moved));
        }
    }

    fn sanitize(
        &self,
        frame: &mut Frame<'p>,
        path: &str,
        given: &Given<'p>,
        mut result: Value<'p>,
    ) -> Value<'p> {
        let first = given.arguments.first();
        let pattern: Option<&Name> = first.and_then(|it| match it.value.constant()? {
            Constant::Text(text) | Constant::Regex(text) => Some(text),
            _ => None,
        });
        for sanitizer in self.models.sanitizer.all(path) {
            let code = frame.file.source.code(given.span);
            if sanitizer
                .with
                .as_ref()
                .is_some_and(|with| !pattern.is_some_and(|it| with.is_match(it)))
                || sanitizer.with_code.as_ref().is_some_and(|with| !with.is_match(code))
            {
                continue;
            }
            if sanitizer.validates {
                frame.state.assume_safe(first.and_then(|it| access_path(it.node?)).as_slice());
            }
            let kinds: Kinds =
                sanitizer.kinds.iter().fold(0, |kinds, it| kinds | self.models.kind_named(it));
            result = result.map_taints(&mut |taint| {
                Vec::from_iter(
                    (kinds != 0).then(|| Taint { cleared: taint.cleared | kinds, ..taint.clone() }),
                )
            });
        }
        result
    }
}

fn select<'a, 'p>(given: &'a Given<'p>, operands: Operands) -> Vec<&'a Operand<'p>> {
    match operands {
        Operands::Receiver => vec![&given.receiver],
        Operands::First => given.arguments.first().into_iter().collect(),
        Operands::Second => given.positional().nth(1).into_iter().collect(),
        Operands::Last => given.positional().last().into_iter().collect(),
        Operands::Arguments => given.arguments.iter().collect(),
        Operands::All => [&given.receiver].into_iter().chain(&given.arguments).collect(),
        Operands::Callback => Vec::new(),
    }
}
