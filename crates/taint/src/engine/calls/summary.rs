//! What a function does with arguments of one shape, computed once and applied at each call.

use std::rc::Rc;

use syntax::Language;
use syntax::ir::{Constant, Name};

use super::detail::Detail;
use crate::engine::{Engine, MAX_STEPS};
use crate::models::{Kinds, Provenance};
use crate::values::{
    Callee, Frame, Given, Hit, Input, Operand, Origin, Referent, Safe, Step, StepKind, Taint,
    Value, chain_start,
};

/// Each hit is compared with those that the caller has, and again in every caller above.
const HITS_PER_STEP: usize = 256;
const COMPARISONS_PER_STEP: usize = 32;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct CallShape<'p> {
    pub callee: Callee<'p>,
    pub is_quiet: bool,
    sink: Option<&'static str>,
    /// The receiver, then the parameters.
    operands: Vec<Shape<'p>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Shape<'p> {
    referent: Referent<'p>,
    resembles: Kinds,
    /// If it is tainted: whether that taint is structured.
    taint: Option<bool>,
    is_guessed: bool,
    /// That of all its taints, or else the default.
    provenance: Provenance,
    fields: Vec<(Name, Shape<'p>)>,
}

/// Operands are numbered as in [`CallShape`].
pub struct Summary<'p> {
    result: Value<'p>,
    returns: bool,
    /// The kinds of sink that interpret nothing once it has returned.
    disarmed: Kinds,
    hits: Vec<Hit<'p>>,
    written: Vec<(usize, Value<'p>)>,
    /// What is safe once the call has returned, if its result is true, and if it is false.
    checked: [Vec<Shown<'p>>; 3],
}

enum Shown<'p> {
    Operand(usize),
    Input(Input<'p>),
}

/// The caller's taints, by placeholder.
type Actual<'p> = Vec<Vec<Taint<'p>>>;

impl Summary<'_> {
    /// How much it tells of request data, which only grows from one round of a recursion to the next.
    pub fn weight(&self) -> usize {
        let values = self.written.iter().map(|it| &it.1).chain([&self.result]);
        self.hits.len() + values.map(|it| it.all_taints().len()).sum::<usize>()
    }
}

impl<'p> Shape<'p> {
    fn of(value: &Value<'p>, actual: &mut Actual<'p>) -> Self {
        let referent = match &value.referent {
            Referent::Constant(Constant::Text(_) | Constant::Integer(_) | Constant::Null) => {
                Referent::Unknown
            }
            other => other.clone(),
        };
        let taint = (!value.taints.is_empty()).then(|| {
            actual.push(value.taints.clone());
            value.taints.iter().all(|taint| taint.structured)
        });
        let fields = value.parts().map(|(name, part)| (name.clone(), Self::of(part, actual)));
        // A plain field matters only where it hides the taint of the whole.
        let fields = fields.filter(|(_, shape)| taint.is_some() || !shape.is_plain()).collect();
        // Taint that is doubtful already loses nothing by being taken for a guess.
        let mut sure = value.taints.iter().filter(|taint| !taint.is_doubtful);
        let is_guessed =
            value.taints.iter().any(|it| it.is_guessed) && sure.all(|taint| taint.is_guessed);
        let shared = value.taints.first().map(|it| it.provenance).filter(|own| {
            own.is_suspicion() && value.taints.iter().all(|it| it.provenance == *own)
        });
        Self {
            referent,
            resembles: value.resembles,
            taint,
            is_guessed,
            provenance: shared.unwrap_or_default(),
            fields,
        }
    }

    fn is_plain(&self) -> bool {
        self.referent == Referent::Unknown
            && self.resembles == 0
            && self.taint.is_none()
            && self.fields.is_empty()
    }

    fn to_value(&self, placeholders: &mut usize) -> Value<'p> {
        let mut value = Value { resembles: self.resembles, ..self.referent.clone().into() };
        if let Some(structured) = self.taint {
            let taint = Taint::new(Origin::Placeholder(*placeholders), structured);
            value.add_taint(Taint {
                is_guessed: self.is_guessed,
                provenance: self.provenance,
                ..taint
            });
            *placeholders += 1;
        }
        if !self.fields.is_empty() {
            let fields = self
                .fields
                .iter()
                .map(|(name, shape)| (name.clone(), shape.to_value(placeholders)));
            value.fields = Some(Rc::new(fields.collect()));
        }
        value
    }
}

impl<'p> Engine<'p> {
    /// The result, and the receiver as the call leaves it.
    pub(crate) fn apply_summary(
        &mut self,
        frame: &mut Frame<'p>,
        callee: Callee<'p>,
        given: Given<'p>,
    ) -> (Value<'p>, Value<'p>) {
        let function = &callee.0.module.functions[callee.1];
        let mut operands: Vec<Operand<'p>> = vec![given.receiver.clone()];
        operands.extend(given.match_with(&function.params));
        if callee.0 != frame.file && callee.0.language != Language::Template {
            operands.iter_mut().for_each(|it| it.value = it.value.without_suspicions());
        }
        let is_quiet = !function.is_constructor && !operands.iter().any(|it| it.value.is_tainted());
        let detail = match is_quiet {
            true => Detail::Quiet,
            false => Detail::after(self.summaries.count_of(callee)),
        };
        let mut actual = Vec::new();
        let values = operands.iter().enumerate().map(|(index, it)| match detail {
            // The receiver's class decides which methods run.
            Detail::Quiet if index == 0 => Detail::Coarse.of(&it.value, self.models),
            _ => detail.of(&it.value, self.models),
        });
        let shapes = values.map(|it| Shape::of(&it, &mut actual)).collect();
        let shape = CallShape {
            callee,
            is_quiet: detail == Detail::Quiet,
            sink: given.sink,
            operands: shapes,
        };
        let mut receiver = given.receiver.value;
        let Some(summary) = self.summary(shape) else {
            return (Value::default(), receiver);
        };

        let place = frame.place(given.span);
        let passed = [Step { place, kind: StepKind::Passed }];
        let fill = |inner: &Taint<'p>| match inner.origin {
            Origin::Source(_) => {
                vec![inner.clone().then(&[Step { place, kind: StepKind::Returned }])]
            }
            Origin::Placeholder(index) => {
                actual[index].iter().map(|outer| continued(outer, &passed, inner)).collect()
            }
        };
        // Each piece of data in what the callee gives stands for all that an operand holds.
        let outputs = summary.written.iter().map(|it| &it.1).chain([&summary.result]);
        let pieces: usize = outputs.map(|it| it.all_taints().len()).sum();
        let widest = actual.iter().map(Vec::len).max().unwrap_or(0);
        self.steps += pieces * (1 + widest) * (1 + widest / COMPARISONS_PER_STEP) / 2;
        self.steps += summary.hits.len()
            * (1 + (frame.hits.len() + summary.hits.len()) / HITS_PER_STEP).pow(2);
        if self.steps > MAX_STEPS {
            return (Value::default(), receiver);
        }
        for hit in &summary.hits {
            let site = if hit.taint.first_hole().is_some()
                || given.sink.is_some()
                || given.is_one_of_several
            {
                hit.site
            } else {
                place
            };
            for taint in fill(&hit.taint) {
                self.record(frame, Hit { taint, site, ..hit.clone() });
            }
        }
        for (index, written) in &summary.written {
            let written = written.map_taints(&mut |taint| fill(taint));
            let written = detail.restored(written, &operands[*index].value);
            if let Some(node) = operands[*index].node {
                // In a chain of a builder's calls, each is made on the same object.
                let start = chain_start(node);
                // To run a call again at each link would take exponential time.
                let is_same = !std::ptr::eq(start, node)
                    && start.as_call().is_none()
                    && self.evaluate(frame, start).referent == written.referent;
                let node = if is_same { start } else { node };
                self.update(frame, node, &mut |value| value.clone_from(&written));
            }
            if *index == 0 {
                receiver = written;
            }
        }
        let [always, if_true, if_false] = summary.checked.each_ref().map(|shown| {
            let safe = shown.iter().flat_map(|shown| match shown {
                Shown::Operand(index) => {
                    let Operand { node, value, .. } = &operands[*index];
                    node.map(|node| self.trusting(frame, node, value)).unwrap_or_default()
                }
                Shown::Input(input) => for_caller(input, &actual),
            });
            // Each call would else multiply the copies.
            let mut distinct = Vec::new();
            for check in Vec::from_iter(safe) {
                self.steps += distinct.len() / COMPARISONS_PER_STEP;
                if self.steps <= MAX_STEPS && !distinct.contains(&check) {
                    distinct.push(check);
                }
            }
            distinct
        });
        frame.state.assume_safe(&always);
        frame.state.disarmed |= summary.disarmed;
        // A method that only raises is usually there to be overridden.
        if !summary.returns
            && function.class.is_none()
            && operands.iter().any(|it| it.node.is_some())
        {
            frame.state.leave();
        }
        let mut result = summary.result.map_taints(&mut |taint| fill(taint));
        result.proves = Value::proving(if_true, if_false).proves.filter(|it| !it.is_empty());
        // Of several results, the declared type is the first one's.
        if result.field("1").is_none() {
            let proves = result.proves.take();
            result = Value { proves, ..self.typed(result, callee.0, function.returns.as_ref()) };
        } else if let Some(first) = result.field("0").cloned() {
            let first = self.typed(
                first,
                callee.0,
                function.returns.as_ref().filter(|_| self.enforces_types()),
            );
            result.set_field("0", first);
        }
        (result, receiver)
    }

    /// Runs a function that nothing in the repository is known to call.
    pub(crate) fn run_entry(&mut self, callee: Callee<'p>, given: Given<'p>) {
        let function = &callee.0.module.functions[callee.1];
        let arguments = given.match_with(&function.params).into_iter().map(|it| it.value).collect();
        let mut frame = self.run(callee, given.sink, given.receiver.value, arguments);
        self.return_undefended(&mut frame);
        self.report(frame.hits);
    }

    fn run(
        &mut self,
        (file, id): Callee<'p>,
        sink: Option<&'static str>,
        receiver: Value<'p>,
        arguments: Vec<Value<'p>>,
    ) -> Frame<'p> {
        let mut frame = Frame::new(file, id, sink);
        self.bind_receiver(&mut frame, receiver);
        self.run_body(&mut frame, arguments);
        frame
    }

    pub(crate) fn summarise(&mut self, shape: &CallShape<'p>) -> Summary<'p> {
        let function = &shape.callee.0.module.functions[shape.callee.1];
        let mut placeholders = 0;
        let mut values = shape.operands.iter().map(|it| it.to_value(&mut placeholders));
        let receiver = values.next().unwrap_or_default();
        let Frame { outcome, hits, mutated, .. } =
            self.run(shape.callee, shape.sink, receiver, values.collect());

        let names = [function.receiver.as_ref()]
            .into_iter()
            .chain(function.params.iter().map(|it| Some(&it.name)));
        let names: Vec<_> =
            names.enumerate().filter_map(|(index, name)| Some((index, name?))).collect();
        let shown = |checks: &[Safe<'p>]| {
            let shown = checks.iter().filter_map(|check| match check {
                Safe::Path(path) => {
                    names.iter().find(|it| it.1 == path).map(|it| Shown::Operand(it.0))
                }
                Safe::Input(input) => Some(Shown::Input(input.clone())),
            });
            shown.collect()
        };
        let [if_true, if_false] = outcome.checked_if.map(Option::unwrap_or_default);
        let written = names.iter().filter(|it| mutated.contains(it.1));
        let written = written
            .filter_map(|&(index, name)| Some((index, outcome.state.variables.get(name)?.clone())));
        Summary {
            written: written.collect(),
            disarmed: outcome.state.disarmed,
            returns: !outcome.state.is_unreachable,
            checked: [&outcome.state.checked, &if_true, &if_false].map(|checks| shown(checks)),
            result: Value::any_of(outcome.values).without_constant(),
            hits: self.report(hits),
        }
    }
}

/// The caller's taint, after what the callee did to its placeholder.
fn continued<'p>(outer: &Taint<'p>, call: &[Step<'p>], inner: &Taint<'p>) -> Taint<'p> {
    let taint = Taint {
        key: key_within(outer, &inner.key),
        cleared: outer.cleared | inner.cleared,
        places: outer.first_hole().map_or(inner.places, |_| outer.places & !inner.cleared),
        structured: inner.structured,
        is_doubtful: outer.is_doubtful || inner.is_doubtful,
        is_guessed: outer.is_guessed || inner.is_guessed,
        is_vetted: outer.is_vetted || inner.is_vetted,
        ..outer.clone()
    };
    taint.then(call).then(&inner.steps)
}

/// The key under which the callee read a part of the caller's data, or else the data's own.
fn key_within(outer: &Taint<'_>, inner: &Name) -> Name {
    if inner.is_empty() || !(outer.structured || outer.key.is_empty()) { &outer.key } else { inner }
        .clone()
}

/// What the callee showed about a placeholder holds for the inputs that it stood for.
fn for_caller<'p>(input: &Input<'p>, actual: &Actual<'p>) -> Vec<Safe<'p>> {
    let Origin::Placeholder(index) = input.origin else { return vec![Safe::Input(input.clone())] };
    let outer = |taint: &Taint<'p>| Input {
        origin: taint.origin,
        key: key_within(taint, &input.key),
        kinds: input.kinds,
    };
    actual[index].iter().map(outer).map(Safe::Input).collect()
}
