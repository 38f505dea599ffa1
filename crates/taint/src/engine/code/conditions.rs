//! Operators, and what a condition proves about its operands.

use std::cmp::Ordering;
use std::rc::Rc;

use syntax::ir::{Constant, Node, NodeKind, Operator};

use crate::engine::Engine;
use crate::values::{self, Frame, Given, Proof, Safe, State, Value};

impl<'p> Engine<'p> {
    pub(crate) fn binary(
        &mut self,
        frame: &mut Frame<'p>,
        operator: Operator,
        left: &'p Node,
        right: &'p Node,
    ) -> Value<'p> {
        if matches!(operator, Operator::Equal | Operator::NotEqual)
            && let Some(starts) = self.found_at_start(frame, left, right)
        {
            return if operator == Operator::Equal { starts } else { starts.negated() };
        }
        let first = self.evaluate(frame, left);
        if matches!(operator, Operator::And | Operator::Or) {
            return self.short_circuit(frame, first, operator == Operator::And, left, right);
        }
        let second = self.evaluate(frame, right);
        if let Some(result) =
            first.constant().zip(second.constant()).and_then(|it| fold(operator, it))
        {
            return self.constant(result);
        }
        match operator {
            Operator::Equal => self.equality(frame, (left, first), (right, second)),
            Operator::NotEqual => self.equality(frame, (left, first), (right, second)).negated(),
            Operator::In if second.is_tainted() => {
                let holds_trusted = if first.is_tainted() {
                    Vec::new()
                } else {
                    self.decided_by(frame, right, &second)
                };
                Value::proving(holds_trusted, self.lacking(&first, &second))
            }
            Operator::In => {
                self.note_allow_list(frame, (left, &first), (right, &second));
                Value::proving(self.trusting(frame, left, &first), Vec::new())
            }
            // A search that gives less than 0 found nothing.
            Operator::Less | Operator::GreaterOrEqual | Operator::Greater
                if first.proves.is_some() =>
            {
                match (operator, second.constant()) {
                    (Operator::Less, Some(Constant::Integer(0))) => first.negated(),
                    (Operator::GreaterOrEqual, Some(Constant::Integer(0)))
                    | (Operator::Greater, Some(Constant::Integer(-1))) => first,
                    _ => Value::default(),
                }
            }
            Operator::Remainder if !matches!(second.constant(), Some(Constant::Integer(_))) => {
                self.join_text(frame, &[(first, left.span), (second, right.span)])
            }
            _ => Value::default(),
        }
    }

    /// `a.indexOf(b) == 0` is `a.startsWith(b)`.
    fn found_at_start(
        &mut self,
        frame: &mut Frame<'p>,
        search: &'p Node,
        position: &Node,
    ) -> Option<Value<'p>> {
        let call = search
            .as_call()
            .filter(|_| matches!(position.kind, NodeKind::Constant(Constant::Integer(0))))?;
        let (text, _) = call.method().filter(|it| matches!(it.1.as_str(), "indexOf" | "find"))?;
        let [text, prefix] = [text, call.positional(0)?]
            .map(|it| values::Operand { node: Some(it), ..self.evaluate(frame, it).into() });
        let given = Given {
            receiver: text,
            arguments: vec![prefix],
            ..Given::method_of(Value::default(), search.span)
        };
        ["?.startsWith", "?.startswith"]
            .into_iter()
            .find_map(|it| self.test_prefix(frame, it, &given))
    }

    /// The right side runs only if the truth of the left is `goes_on`.
    fn short_circuit(
        &mut self,
        frame: &mut Frame<'p>,
        first: Value<'p>,
        goes_on: bool,
        left: &Node,
        right: &'p Node,
    ) -> Value<'p> {
        if first.truth() == Some(!goes_on) {
            return first;
        }
        let stopped = self.fork(frame, &first, left, goes_on);
        let second = self.evaluate(frame, right);
        frame.state.join(stopped);
        if first.truth().is_some() {
            return second;
        }
        let both = [first.safe_if(left, goes_on), second.safe_if(right, goes_on)].concat();
        let mut after = first.safe_if(left, goes_on);
        after.extend(second.safe_if(right, !goes_on));
        let held = |name: &_| frame.state.taints_of(name);
        let either = Safe::in_either(&first.safe_if(left, !goes_on), &after, &held);
        // A false left side is empty, so `a && b` holds only what `b` does.
        let value =
            if goes_on { second.without_constant() } else { Value::any_of([first, second]) };
        let (if_true, if_false) = if goes_on { (both, either) } else { (either, both) };
        Value { proves: Some(Rc::new(Proof { if_true, if_false })), ..value }
    }

    /// Goes on where the condition's truth is `taken`, and returns the state of the other way.
    pub(crate) fn fork(
        &mut self,
        frame: &mut Frame<'p>,
        value: &Value<'p>,
        condition: &Node,
        taken: bool,
    ) -> State<'p> {
        match value.truth() {
            Some(truth) if truth == taken => State::unreachable(),
            Some(_) => frame.state.leave(),
            None => {
                let mut other = frame.state.clone();
                frame.state.assume_safe(&value.safe_if(condition, taken));
                other.assume_safe(&value.safe_if(condition, !taken));
                other
            }
        }
    }
}

type Operand<'p> = (&'p Node, Value<'p>);

impl<'p> Engine<'p> {
    fn equality(
        &mut self,
        frame: &mut Frame<'p>,
        left: Operand<'p>,
        right: Operand<'p>,
    ) -> Value<'p> {
        let is_swapped = left.1.constant().is_some() || right.1.is_tainted();
        let ((node, value), (other_node, other)) =
            if is_swapped { (right, left) } else { (left, right) };
        let type_tested =
            node.as_call().filter(|call| call.callee.as_name().is_some_and(|it| it == "typeof"));
        match (other.constant(), type_tested) {
            (Some(Constant::Text(ty)), Some(call))
                if matches!(ty.as_str(), "number" | "boolean" | "undefined") =>
            {
                Value::proving(Vec::from_iter(call.positional(0).and_then(Safe::path)), Vec::new())
            }
            (Some(Constant::Text(_)), Some(call)) => {
                let tested =
                    call.positional(0).map(|it| self.evaluate(frame, it)).unwrap_or_default();
                Value::proving(self.decided_by(frame, node, &tested), Vec::new())
            }
            (Some(Constant::Null | Constant::Bool(false)), _) => value.negation_of(node),
            // A search that gives -1 found nothing.
            (Some(Constant::Integer(-1)), _) if value.proves.is_some() => value.negated(),
            (Some(Constant::Bool(true)), _) if value.proves.is_some() => value,
            // Cleaning left it as it was, so it is as safe as the cleaned value.
            _ if other.is_tainted() && value.is_tainted() => {
                let cleared = |it: &Value<'p>| {
                    it.all_taints().iter().fold(!0, |all, taint| all & taint.cleared)
                };
                let (own, others) = (cleared(&value), cleared(&other));
                let mut safe =
                    if own == others { Vec::new() } else { Safe::inputs(&value, own | others) };
                // The host of the request's own address is as good as a fixed one.
                for (node, value, cleared) in [(node, &value, others), (other_node, &other, own)] {
                    let decided = self.models.kinds_decided_by(frame.file.source.bare(node.span));
                    if decided & cleared != 0 {
                        safe.extend(Safe::inputs(value, decided & cleared));
                    }
                }
                Value::proving(safe, Vec::new())
            }
            _ if other.is_tainted() || !value.is_tainted() => Value::default(),
            _ => Value::proving(self.trusting(frame, node, &value), Vec::new()),
        }
    }
}

fn fold(operator: Operator, operands: (&Constant, &Constant)) -> Option<Constant> {
    let order = match operands {
        (Constant::Integer(left), Constant::Integer(right)) => match operator {
            Operator::Subtract => return left.checked_sub(*right).map(Constant::Integer),
            Operator::Multiply => return left.checked_mul(*right).map(Constant::Integer),
            Operator::Quotient => return left.checked_div(*right).map(Constant::Integer),
            // Languages differ on the sign of a remainder.
            Operator::Remainder if *left >= 0 && *right > 0 => {
                return Some(Constant::Integer(left % right));
            }
            _ => left.cmp(right),
        },
        (Constant::Text(left), Constant::Text(right)) => left.cmp(right),
        (Constant::Bool(left), Constant::Bool(right)) => left.cmp(right),
        (Constant::Null, Constant::Text(_) | Constant::Integer(_))
        | (Constant::Text(_) | Constant::Integer(_), Constant::Null)
            if matches!(operator, Operator::Equal | Operator::NotEqual) =>
        {
            Ordering::Less
        }
        _ => return None,
    };
    let holds: fn(Ordering) -> bool = match operator {
        Operator::Equal => Ordering::is_eq,
        Operator::NotEqual => Ordering::is_ne,
        Operator::Less => Ordering::is_lt,
        Operator::LessOrEqual => Ordering::is_le,
        Operator::Greater => Ordering::is_gt,
        Operator::GreaterOrEqual => Ordering::is_ge,
        _ => return None,
    };
    Some(Constant::Bool(holds(order)))
}
