//! Applies the models to calls and assignments that leave the repository.
//!
//! A method that has no model keeps its receiver's taint. No other call passes any on.

mod flows;
mod forwarding;
mod misuse;
mod options;
mod reflection;
mod rendering;

use syntax::ir::{Assign, Constant, Node, NodeKind, Shape, Span, TOP_LEVEL};

pub use self::options::outline;
use self::options::spelled;
use crate::engine::Engine;
use crate::models::{Provenance, Sink};
use crate::values::{Frame, Given, Hit, Operand, Referent, StepKind, Taint, Value, member_path};

/// Where a value arrives at a sink.
struct Arrival<'a> {
    kind: &'static str,
    callee: &'a str,
    span: Span,
    /// Whatever else the sink is given, as a kind's `harmless` reads it.
    options: &'a str,
}

impl<'p> Engine<'p> {
    pub(crate) fn call_library(
        &mut self,
        frame: &mut Frame<'p>,
        path: &str,
        given: &Given<'p>,
    ) -> Value<'p> {
        let models = self.models;
        self.disarm(frame, path, given.span, &given.arguments);
        self.check_call(frame, path, given);
        self.reach_sinks(frame, path, given);
        self.render(frame, path, given);
        self.check_backtracking(frame, path, given);
        let returned = self.run_callbacks(frame, path, given);
        if models.exit.first(path).is_some() {
            frame.state.leave();
            return Value::default();
        }
        let checked = (self.guard(frame, path, given))
            .or_else(|| self.match_pattern(frame, path, given))
            .or_else(|| self.test_prefix(frame, path, given))
            .or_else(|| self.validate(frame, path, given))
            .or_else(|| self.build_schema(path, given))
            .or_else(|| self.reflect(frame, path, given));
        if let Some(result) = checked {
            return result;
        }
        if models.failure.first(path).is_some() {
            return Referent::Constant(Constant::Bool(true)).into();
        }
        let (called, place) = ([path, "()"].concat(), frame.place(given.span));
        for source in models.source.all(path).chain(models.source.all(&called)) {
            if let Some(into) = source.into {
                let input = self.input_from(source, place).restructured();
                self.update_operand(frame, into, given, &mut |value| value.take_in(&input));
            }
        }
        let mut result = self.library(&called, place);
        // What a getter is asked for tells one input from another.
        if let Some(key) = given.arguments.first().and_then(|it| it.value.as_key()) {
            result
                .taints
                .iter_mut()
                .filter(|it| !it.structured)
                .for_each(|it| it.key.clone_from(&key));
        }
        let flows = models
            .flow
            .all(path)
            .filter(|it| self.holds(&it.when, frame, given.span))
            .collect::<Vec<_>>();
        if flows.is_empty() && given.receiver.value.is_tainted() {
            result.join(&Value {
                referent: Referent::Unknown,
                proves: None,
                ..given.receiver.value.clone().unordered()
            });
        }
        if flows.is_empty() {
            self.credit_unknown(frame, path, given, &mut result);
        }
        for flow in flows {
            self.apply_flow(frame, flow, given, &returned, &mut result);
        }
        if models.setting.first(path).is_some() {
            let text = |index: usize| {
                given.positional().nth(index).and_then(|it| it.value.text().cloned())
            };
            result.likely =
                text(0).and_then(|key| self.project.setting(&key)).map(Into::into).or(text(1));
        }
        self.look_up(frame, path, given, &mut result);
        self.compile(path, given, &mut result);
        let result = self.replace(frame, path, given, result);
        self.sanitize(frame, path, given, result)
    }

    pub(crate) fn reach_sinks(&mut self, frame: &mut Frame<'p>, path: &str, given: &Given<'p>) {
        let models = self.models;
        for sink in models.sink.all(path).filter(|sink| !sink.assigned) {
            let is_named = |it: &&Operand<'p>| {
                it.keyword.is_some_and(|name| sink.keywords.iter().any(|it| name == it))
            };
            let operands = match sink.operands {
                Some(operands) => given.select(operands),
                None => Vec::from_iter(
                    given.arguments.iter().find(is_named).or(given.positional().nth(sink.argument)),
                ),
            };
            for operand @ Operand { value, .. } in operands {
                if sink.defends && !self.holds(&sink.when, frame, given.span) {
                    self.note_defence(frame, operand, models.kind_named(&sink.kind));
                }
                if !value.is_tainted() {
                    continue;
                }
                let later = given.arguments.iter().skip_while(|it| !std::ptr::eq(*it, operand));
                let options = &spelled(later.skip(1));
                let arrival = Arrival { kind: &sink.kind, callee: path, span: given.span, options };
                match &sink.unless_option {
                    _ if !self.holds(&sink.when, frame, given.span) => {
                        self.reach_by_option(frame, sink, given, value, &arrival);
                    }
                    Some(name) if self.option(frame, given, name).is_some() => {}
                    Some(_) if misuse::may_hide_options(given) => {
                        self.reach(frame, sink, &value.doubted(), &arrival);
                    }
                    _ => self.reach(frame, sink, value, &arrival),
                }
            }
        }
    }

    fn reach_by_option(
        &mut self,
        frame: &mut Frame<'p>,
        sink: &Sink,
        given: &Given<'p>,
        value: &Value<'p>,
        arrival: &Arrival<'_>,
    ) {
        for (name, &unsafe_setting) in &sink.or_options {
            match self.option(frame, given, name).map(|it| it.truth()) {
                Some(None) => self.reach(frame, sink, &value.doubted(), arrival),
                Some(Some(setting)) if setting == unsafe_setting => {
                    self.reach(frame, sink, value, arrival);
                }
                _ => {}
            }
        }
    }

    fn reach(&self, frame: &mut Frame<'p>, sink: &Sink, value: &Value<'p>, arrival: &Arrival<'_>) {
        let whole = sink.fields.is_empty()
            || !sink.open_objects && (!sink.deep || !value.taints.is_empty());
        let whole = whole.then_some(value);
        for text in whole.into_iter().chain(sink.fields.iter().filter_map(|name| value.field(name)))
        {
            if sink.needs_text && text.resembles & self.models.kind_named(arrival.kind) == 0 {
                continue;
            }
            let mut taints = if sink.deep { text.all_taints() } else { text.taints.clone() };
            let is_text = |it: &Taint<'p>| {
                it.steps.iter().any(|step| matches!(step.kind, StepKind::Embedded(_)))
            };
            taints.retain(|taint| !(sink.objects_only && is_text(taint)));
            taints.retain(|taint| !(sink.doubtful && taint.provenance == Provenance::Parameter));
            // A declared class has only the fields that it lists.
            let is_declared = matches!(text.referent, Referent::Instance(..));
            taints.retain(|taint| !sink.open_objects || taint.structured && !is_declared);
            for taint in &mut taints {
                taint.structured &= !sink.deep && !sink.objects_only && !sink.open_objects;
                taint.is_doubtful |= sink.doubtful;
                taint.places |= self.models.kinds_named(sink.place.as_slice());
            }
            self.arrive(frame, &taints, arrival);
        }
    }

    fn arrive(&self, frame: &mut Frame<'p>, taints: &[Taint<'p>], arrival: &Arrival<'_>) {
        let (kind, place) = (arrival.kind, frame.place(arrival.span));
        if taints.is_empty()
            || self.models.kinds_disarmed_by(arrival.options) & self.models.kind_named(kind) != 0
        {
            return;
        }
        let is_mitigated = self.models.is_mitigated(kind, frame.file.source.bare_text());
        for mut taint in taints.iter().filter(|taint| !taint.structured).cloned() {
            taint.is_vetted |= is_mitigated;
            self.record(
                frame,
                Hit { kind, taint, sink: place, callee: arrival.callee.into(), site: place },
            );
        }
    }

    pub(crate) fn assign_to_library(
        &mut self,
        frame: &mut Frame<'p>,
        node: &Node,
        assign: &'p Assign,
        value: &Value<'p>,
    ) {
        let (NodeKind::Field(object, _) | NodeKind::Index(object, _)) = &assign.target.kind else {
            // A framework reads its settings from the variables of a module.
            let name = assign.target.as_name().filter(|_| frame.function() == TOP_LEVEL);
            if let Some(name) = name.filter(|it| !it.contains(char::is_lowercase)) {
                self.check_assignment(frame, &format!("#setting.{name}"), value, node.span);
            }
            return;
        };
        self.check_nested_keys(frame, node, assign);
        let object = self.evaluate(frame, object);
        // A model may name every key of an object as `[]`.
        let named = assign.target.last_name().map(|name| member_path(&object, name));
        let any = member_path(&object, "[]");
        let path = match named {
            Some(path) if self.models.sink.first(&any).is_none() => path,
            _ => any,
        };
        let operand = Operand { node: Some(&assign.value), ..value.clone().into() };
        self.disarm(frame, &path, node.span, std::slice::from_ref(&operand));
        self.check_assignment(frame, &path, value, node.span);
        for defence in self.models.defence.all(&path).filter(|it| it.assigned) {
            self.note_defence(frame, &operand, self.models.kind_named(&defence.kind));
        }
        for sink in self.models.sink.all(&path).filter(|sink| sink.assigned) {
            if value.is_tainted() && self.holds(&sink.when, frame, node.span) {
                let arrival =
                    Arrival { kind: &sink.kind, callee: &path, span: node.span, options: "" };
                self.reach(frame, sink, value, &arrival);
            }
        }
    }

    /// In `a[first][second] = value`, whoever chooses `first` chooses the object that is written to.
    fn check_nested_keys(&mut self, frame: &mut Frame<'p>, node: &Node, assign: &'p Assign) {
        let NodeKind::Index(inner, second) = &assign.target.kind else { return };
        let NodeKind::Index(_, first) = &inner.kind else { return };
        let Some(sink) = self.models.sink.first("#nested-key") else { return };
        if second.as_text().is_none() && self.holds(&sink.when, frame, node.span) {
            let key = self.evaluate(frame, first);
            self.reach(
                frame,
                sink,
                &key,
                &Arrival { kind: &sink.kind, callee: "", span: node.span, options: "" },
            );
        }
    }

    /// For a sink that is no call.
    pub(crate) fn reach_operator(
        &mut self,
        frame: &mut Frame<'p>,
        path: &str,
        value: &Value<'p>,
        span: Span,
    ) {
        for sink in self.models.sink.all(path) {
            self.reach(
                frame,
                sink,
                value,
                &Arrival { kind: &sink.kind, callee: "", span, options: "" },
            );
        }
    }

    /// A handler returns its body, or a tuple that starts with it.
    pub(crate) fn return_to_library(
        &self,
        frame: &mut Frame<'p>,
        statement: &Node,
        result: &'p Node,
        value: &Value<'p>,
    ) {
        let Some(kind) = frame.outcome.sink else { return };
        let (body, rest) = match (&result.kind, value.field("0")) {
            (NodeKind::Collection(Shape::Tuple, items), Some(body)) => (body, &items[1..]),
            _ => (value, &[][..]),
        };
        let mut taints = body.taints.clone();
        if frame.outcome.takes_chunks {
            let chunks = body.parts().map(|(_, chunk)| chunk).chain([body]);
            let chunks = chunks.filter(|chunk| chunk.resembles & self.models.kind_named(kind) != 0);
            taints = chunks.flat_map(|chunk| chunk.taints.clone()).collect();
        }
        let operand = |(node, (_, part)): (&'p Node, (_, &Value<'p>))| Operand {
            node: Some(node),
            ..part.clone().into()
        };
        let options =
            &spelled(&Vec::from_iter(rest.iter().zip(value.parts().skip(1)).map(operand)));
        let arrival = Arrival { kind, callee: "", span: statement.span, options };
        self.arrive(frame, &taints, &arrival);
        self.arrive(frame, &body.all_taints(), &Arrival { kind: "disclosure", ..arrival });
    }

    /// Runs the functions among the arguments, and gives what they return.
    fn run_callbacks(&mut self, frame: &mut Frame<'p>, path: &str, given: &Given<'p>) -> Value<'p> {
        if self.models.forwarder.first(path).is_some() {
            return self.forward(frame, given).unwrap_or_default();
        }
        let place = frame.place(given.span);
        let mut returned = Vec::new();
        for argument in &given.arguments {
            let options = argument.value.field("handler");
            let Referent::Function(file, id) = options.unwrap_or(&argument.value).referent else {
                continue;
            };
            let operands = match self.handler_for(frame, path, given.span) {
                // One with more parameters, such as an error handler, is known by their names.
                Some(handler)
                    if handler.params.is_empty() || file.module.functions[id].params.len() <= 3 =>
                {
                    self.handler_operands((file, id), handler, place)
                }
                // Java's maps give each key before its value.
                _ if path.ends_with(".forEach")
                    && self.enforces_types()
                    && file.module.functions[id].params.len() == 2 =>
                {
                    let map = &given.receiver.value;
                    let entry = [&Value::tainted(map.taints.clone()), map];
                    let arguments = entry.map(|it| it.part(None, place).into()).into();
                    Given { arguments, ..Given::method_of(Value::default(), given.span) }
                }
                _ => {
                    let receiver = &given.receiver.value;
                    // An option is not told from the object that it holds.
                    let is_whole = path.ends_with(".then")
                        || matches!(receiver.referent, Referent::Instance(..))
                            && self.enforces_types();
                    // Read at the callback, an item keeps the source of its collection, so that
                    // what the callback shows about it holds for the collection too.
                    let at = frame.place(argument.node.map_or(given.span, |it| it.span));
                    let item = if is_whole { receiver.clone() } else { receiver.part(None, at) };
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
}
