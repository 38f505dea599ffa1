//! Blocks, branches, loops and the ways to leave them.

use std::mem::replace;

use syntax::ir::{Arm, Constant, Loop, Node, NodeKind, Shape, Span};

use crate::engine::{Engine, MAX_STEPS};
use crate::values::{ANY_ITEM, Frame, Location, Safe, State, Value};

impl<'p> Engine<'p> {
    pub(crate) fn control(&mut self, frame: &mut Frame<'p>, node: &'p Node) -> Value<'p> {
        match &node.kind {
            NodeKind::Block(nodes) => return self.block(frame, nodes),
            NodeKind::If { condition, then, otherwise } => {
                return self.branch(frame, condition, then, otherwise.as_deref());
            }
            NodeKind::Switch { subject, arms } => return self.switch(frame, subject, arms),
            NodeKind::Loop(repeat) => return self.repeat(frame, repeat),
            NodeKind::Try { body, handlers, finally } => {
                self.attempt(frame, body, handlers, finally.as_deref())
            }
            NodeKind::Return(Some(result)) => self.finish_with(frame, node, result),
            NodeKind::Return(None) => frame.outcome.exit(frame.state.leave()),
            NodeKind::Yield(item) => {
                let chunk = self.evaluate(frame, item);
                self.return_to_library(frame, node, item, &chunk);
                frame.outcome.values.push(Value::collection_of(chunk));
            }
            NodeKind::Throw(error) => {
                error.iter().for_each(|error| drop(self.evaluate(frame, error)));
                frame.state.leave();
            }
            NodeKind::Break => drop(frame.breaks.join(frame.state.leave())),
            NodeKind::Continue => drop(frame.continues.join(frame.state.leave())),
            _ => {}
        }
        Value::default()
    }

    fn block(&mut self, frame: &mut Frame<'p>, nodes: &'p [Node]) -> Value<'p> {
        let (mut shadowed, mut last) = (Vec::new(), Value::default());
        for node in nodes {
            if let NodeKind::Assign(assign) = &node.kind
                && assign.is_block_scoped
            {
                let names = assign.target.bound_names().into_iter();
                shadowed.extend(
                    names.filter_map(|name| Some((name, frame.state.variables.get(name)?.clone()))),
                );
            }
            last = self.evaluate(frame, node);
        }
        for (name, outer) in shadowed.into_iter().rev() {
            frame.state.forget(name);
            frame.state.variables.insert(name, outer);
        }
        last
    }

    fn branch(
        &mut self,
        frame: &mut Frame<'p>,
        condition: &'p Node,
        then: &'p Node,
        otherwise: Option<&'p Node>,
    ) -> Value<'p> {
        let tested = self.evaluate(frame, condition);
        let other_way = self.fork(frame, &tested, condition, true);
        let mut values = Vec::from_iter(self.value_if_reached(frame, then));
        let after_then = replace(&mut frame.state, other_way);
        values.extend(otherwise.and_then(|node| self.value_if_reached(frame, node)));
        frame.state.join(after_then);
        Value::any_of(values)
    }

    fn value_if_reached(&mut self, frame: &mut Frame<'p>, node: &'p Node) -> Option<Value<'p>> {
        let value = self.evaluate(frame, node);
        (!frame.state.is_unreachable).then_some(value)
    }

    fn switch(&mut self, frame: &mut Frame<'p>, subject: &'p Node, arms: &'p [Arm]) -> Value<'p> {
        let tested = self.evaluate(frame, subject);
        let choices: Vec<Vec<_>> = arms
            .iter()
            .map(|arm| arm.values.iter().map(|it| self.evaluate(frame, it)).collect())
            .collect();
        // A character may be compared with its number.
        let sort = |value: &Value<'p>| value.constant().map(std::mem::discriminant);
        let is_decided =
            sort(&tested).is_some() && choices.iter().flatten().all(|it| sort(it) == sort(&tested));
        let selects =
            |values: &[Value<'p>]| values.iter().any(|value| value.referent == tested.referent);
        let needs_default = !(is_decided && choices.iter().any(|values| selects(values)));

        let before = frame.state.leave();
        let (mut after, mut results) = (State::unreachable(), Vec::new());
        let outer_breaks = frame.breaks.leave();
        for (arm, values) in arms.iter().zip(&choices) {
            if if values.is_empty() { needs_default } else { !is_decided || selects(values) } {
                let mut entered = before.clone();
                if !values.is_empty() && !values.iter().any(Value::is_tainted) {
                    entered.assume_safe(&self.trusting(frame, subject, &tested));
                }
                frame.state.join(entered);
            }
            results.extend(self.value_if_reached(frame, &arm.body));
            if !arm.falls_through {
                after.join(frame.state.leave());
            }
        }
        if needs_default && !choices.iter().any(Vec::is_empty) {
            after.join(before);
        }
        frame.state.join(after);
        frame.state.join(replace(&mut frame.breaks, outer_breaks));
        Value::any_of(results)
    }

    fn repeat(&mut self, frame: &mut Frame<'p>, repeat: &'p Loop) -> Value<'p> {
        let item = repeat.each.as_ref().map(|(pattern, collection)| {
            let whole = self.evaluate(frame, collection);
            (pattern, collection, self.iterated(&whole).part(None, frame.place(collection.span)))
        });
        let outer = (frame.breaks.leave(), frame.continues.leave());
        let (mut start, mut results) = (frame.state.clone(), Vec::new());
        // Each pass carries taint through one more assignment that precedes its cause.
        loop {
            frame.state = start.clone();
            if let Some(condition) = &repeat.condition {
                let tested = self.evaluate(frame, condition).without_constant();
                let ended = self.fork(frame, &tested, condition, true);
                frame.breaks.join(ended);
            }
            if let Some((pattern, collection, item)) = &item {
                self.store(frame, pattern, item.clone());
                if let Some((name, whole)) = pattern.as_name().zip(Location::of(collection)) {
                    frame.link(name, whole.part(ANY_ITEM));
                }
            }
            results.push(self.evaluate(frame, &repeat.body));
            frame.state.join(frame.continues.leave());
            if !start.join(frame.state.leave()) || self.steps > MAX_STEPS {
                break;
            }
        }
        frame.state = frame.breaks.leave();
        if repeat.condition.is_none() {
            frame.state.join(start);
        }
        (frame.breaks, frame.continues) = outer;
        Value::any_of(results)
    }

    fn attempt(
        &mut self,
        frame: &mut Frame<'p>,
        body: &'p Node,
        handlers: &'p [Node],
        finally: Option<&'p Node>,
    ) {
        let mut interrupted = frame.state.clone();
        self.evaluate(frame, body);
        let mut after = frame.state.leave();
        interrupted.join(after.clone());
        for handler in handlers {
            frame.state = interrupted.clone();
            for (_, name) in frame.file.module.caught.iter().filter(|it| it.0 == handler.span) {
                let start = frame.place(Span::at(handler.span.start));
                let error = self.modelled("#error", start).unwrap_or_default();
                frame.state.variables.bind(name, error, Vec::new());
            }
            self.evaluate(frame, handler);
            after.join(frame.state.leave());
        }
        let goes_on = !after.is_unreachable;
        frame.state = if goes_on { after } else { interrupted };
        finally.iter().for_each(|node| drop(self.evaluate(frame, node)));
        if !goes_on {
            frame.state.leave();
        }
    }

    fn finish_with(&mut self, frame: &mut Frame<'p>, statement: &Node, result: &'p Node) {
        let Some(value) = self.value_if_reached(frame, result) else { return };
        self.return_to_library(frame, statement, result, &value);
        let status = status(frame, result, &value);
        for (truth, known) in [true, false].into_iter().zip(&mut frame.outcome.checked_if) {
            if status != Some(!truth) {
                let safe = [value.safe_if(result, truth), frame.state.checked.clone()].concat();
                let held = |name: &_| frame.state.taints_of(name);
                *known = Some(Safe::in_either(known.as_ref().unwrap_or(&safe), &safe, &held));
            }
        }
        frame.outcome.values.push(Value { proves: None, ..value });
        frame.outcome.exit(frame.state.leave());
    }
}

/// The truth of a result, or of the last of several. An error that is not nil counts as true.
fn status(frame: &Frame<'_>, result: &Node, value: &Value<'_>) -> Option<bool> {
    let returns = &frame.file.module.functions[frame.function()].returns;
    let (last, may_be_error) = match &result.kind {
        NodeKind::Collection(Shape::Tuple | Shape::Results, items) => (items.last()?, true),
        _ => (result, returns.as_ref().is_some_and(|ty| ty.name == "error")),
    };
    match last.kind {
        NodeKind::Constant(Constant::Null) => Some(false),
        NodeKind::Constant(Constant::Bool(truth)) => Some(truth),
        _ => value.truth().or((may_be_error && value.proves.is_none()).then_some(true)),
    }
}
