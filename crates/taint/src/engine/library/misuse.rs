//! Uses of a library that are faults whatever the input.

use syntax::file::Place;
use syntax::ir::{Constant, Name, Node, NodeKind, Span};

use crate::engine::{Engine, Flow};
use crate::models::{Misuse, Provenance};
use crate::values::{Frame, Given, Value};

impl<'p> Engine<'p> {
    pub(crate) fn check_call(&mut self, frame: &mut Frame<'p>, path: &str, given: &Given<'p>) {
        for misuse in self.models.misuse.all(path).filter(|it| !it.assigned && !it.named) {
            let is_misused = match &misuse.option {
                Some(option) => match self.option(frame, given, option) {
                    Some(value) => accepts(misuse, &value),
                    None => misuse.or_absent && !may_hide_options(given),
                },
                None => match given.positional().nth(misuse.argument) {
                    Some(operand) => accepts(misuse, &operand.value),
                    None => misuse.value.is_none() || misuse.or_absent,
                },
            };
            if is_misused {
                self.report_misuse(frame, misuse, path, given.span);
            }
        }
    }

    pub(crate) fn check_assignment(
        &mut self,
        frame: &Frame<'p>,
        path: &str,
        value: &Value<'p>,
        span: Span,
    ) {
        for misuse in self.models.misuse.all(path).filter(|it| it.assigned && accepts(it, value)) {
            self.report_misuse(frame, misuse, path, span);
        }
    }

    pub(crate) fn check_name(&mut self, frame: &Frame<'p>, path: &str, span: Span) {
        for misuse in self.models.misuse.all(path).filter(|it| it.named) {
            self.report_misuse(frame, misuse, path, span);
        }
    }

    pub(crate) fn option(
        &mut self,
        frame: &mut Frame<'p>,
        given: &Given<'p>,
        name: &str,
    ) -> Option<Value<'p>> {
        if let Some(named) =
            given.arguments.iter().find(|it| it.keyword.is_some_and(|it| it == name))
        {
            return Some(named.value.clone());
        }
        let nodes: Vec<_> = given.arguments.iter().filter_map(|it| it.node).collect();
        let node = nodes.into_iter().find_map(|node| entry(self.literal(frame, node), name))?;
        Some(self.evaluate(frame, node))
    }

    /// The record that a variable was given, if it was given only one.
    fn literal(&mut self, frame: &Frame<'p>, node: &'p Node) -> &'p Node {
        let Some(name) = node.as_name() else { return node };
        for scope in frame.file.module.scopes(frame.function()) {
            match self.definitions(frame.file, scope, name) {
                [] => {}
                [syntax::ir::Definition::Assigned(_, assign)] => {
                    return assign.value_of(name).unwrap_or(node);
                }
                _ => break,
            }
        }
        node
    }

    fn report_misuse(
        &mut self,
        frame: &Frame<'p>,
        misuse: &'static Misuse,
        path: &str,
        span: Span,
    ) {
        if self.holds(&misuse.when, frame, span) {
            self.note_misuse(frame.place(span), &misuse.kind, path, misuse.doubtful);
        }
    }

    pub(crate) fn note_misuse(
        &mut self,
        place: Place<'p>,
        kind: &'static str,
        path: &str,
        is_doubtful: bool,
    ) {
        if self.flows.iter().any(|it| it.site == place && it.kind == kind && it.is_misuse) {
            return;
        }
        self.flows.push(Flow {
            kind,
            source: place,
            key: path.into(),
            is_doubtful,
            is_vetted: false,
            is_misuse: true,
            provenance: Provenance::Request,
            steps: Vec::new(),
            sink: place,
            callee: path.into(),
            site: place,
        });
    }
}

fn accepts(misuse: &Misuse, value: &Value<'_>) -> bool {
    let Some(pattern) = &misuse.value else { return !misuse.or_absent };
    let is_match = |value: &Value<'_>| spelling(value).is_some_and(|text| pattern.is_match(&text));
    is_match(value) || value.parts().any(|(_, item)| is_match(item))
}

fn spelling(value: &Value<'_>) -> Option<Name> {
    match value.constant() {
        Some(Constant::Null) => Some("null".into()),
        Some(Constant::Bool(truth)) => Some(truth.to_string().into()),
        Some(Constant::Integer(number)) => Some(number.to_string().into()),
        _ => value.text().or(value.library_path()).cloned(),
    }
}

fn entry<'p>(node: &'p Node, name: &str) -> Option<&'p Node> {
    let NodeKind::Record(entries) = &node.kind else { return None };
    let own = entries.iter().find(|(key, _)| key.as_text().is_some_and(|key| key == name));
    own.map(|(_, value)| value).or_else(|| entries.iter().find_map(|(_, value)| entry(value, name)))
}

/// Options that are spread in, or passed as a variable, may hold the one that seems absent.
pub fn may_hide_options(given: &Given<'_>) -> bool {
    let is_spread = |node: &Node| matches!(node.kind, NodeKind::Spread(_));
    let nodes = || given.arguments.iter().filter_map(|it| it.node);
    nodes().any(|node| match &node.kind {
        NodeKind::Record(entries) => entries.iter().any(|(_, value)| is_spread(value)),
        _ => {
            is_spread(node)
                || node.last_name().is_some_and(|name| name.to_lowercase().contains("opt"))
        }
    })
}
