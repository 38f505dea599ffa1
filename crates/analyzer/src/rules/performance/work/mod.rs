//! Operations whose work is in proportion to the size of a container.

mod copies;
mod helpers;
mod scans;

pub use helpers::Helpers;
pub use scans::KeyTest;
use syntax::ir::*;

use super::code::{Application, Code};
use super::costs::{Cost, Kind, Priced};

#[derive(Clone)]
pub struct Operation<'a> {
    pub at: Code<'a>,
    pub cost: Cost,
    /// The container, which may lie in a helper.
    pub subject: Code<'a>,
    /// What, beside `at`, leads to the container: itself, or the object whose method works on it.
    pub anchor: Code<'a>,
    /// What is looked for, or the position.
    pub keys: Vec<Code<'a>>,
    /// The kinds on which it costs that much, or none for any collection.
    pub on: &'static [Kind],
    pub implies_kind: bool,
    pub is_mild: bool,
    pub key_test: Option<KeyTest<'a>>,
    /// The steps inside helpers, down to the one that does the work.
    pub steps: Vec<Code<'a>>,
    /// A helper adds to the container on each call.
    pub adds: bool,
}

impl<'a> Operation<'a> {
    fn new(at: Code<'a>, cost: Cost, subject: Code<'a>, on: &'static [Kind]) -> Self {
        Self {
            at,
            cost,
            subject,
            anchor: subject,
            keys: Vec::new(),
            on,
            implies_kind: false,
            is_mild: false,
            key_test: None,
            steps: Vec::new(),
            adds: false,
        }
    }

    /// The operation at `code`, judged by its form alone.
    pub fn at(code: Code<'a>) -> Option<Self> {
        match code.syntax() {
            NodeKind::Binary(Operator::In, ..) => {
                let ((key, subject), on) = (code.pair()?, &code.costs().language.in_searches);
                (!on.is_empty()).then(|| Self {
                    keys: vec![key],
                    ..Self::new(code, Cost::Membership, subject, on)
                })
            }
            NodeKind::Call(_) => scans::by_callback(code)
                .or_else(|| copies::by_fold(code))
                .or_else(|| Self::priced(code))
                .or_else(|| copies::by_recursion(code)),
            NodeKind::Loop(_) => scans::by_loop(code),
            NodeKind::Assign(_) => copies::by_assignment(code),
            NodeKind::Unknown(_) if code.text().starts_with("del ") => {
                let item = code.child(0).filter(|it| it.as_slice().is_none());
                let (list, key) =
                    item.filter(|it| matches!(it.syntax(), NodeKind::Index(..)))?.pair()?;
                Some(Self {
                    keys: vec![key],
                    ..Self::new(code, Cost::Extraction, list, &[Kind::List])
                })
            }
            _ => None,
        }
    }

    fn priced(call: Code<'a>) -> Option<Self> {
        let apply = |priced: &'static Priced| {
            let Application { subject, arguments } = call.applies(&priced.calls)?;
            let mut subject = match &priced.after {
                Some(calls) => subject?.subject_of(calls)?,
                None => subject?,
            };
            let takes_callback = arguments.first().is_some_and(|it| it.as_function().is_some());
            let is_meant = priced.arguments.is_none_or(|count| count == arguments.len())
                && (!takes_callback || matches!(priced.cost, Cost::Sort | Cost::Total))
                && (priced.cost != Cost::Removal
                    || !arguments.first().copied().is_some_and(is_position));
            let mut keys: Vec<_> =
                arguments.into_iter().take(usize::from(!priced.at_front)).collect();
            if priced.searches_argument {
                subject = std::mem::replace(keys.first_mut()?, subject);
            }
            is_meant.then(|| Self {
                keys,
                implies_kind: priced.implies_kind,
                is_mild: priced.is_mild,
                ..Self::new(call, priced.cost, subject, &priced.on)
            })
        };
        call.costs().operations.iter().find_map(apply)
    }

    /// Whether the container is of a kind on which the operation is slow, if that is known.
    pub fn is_slow(&self) -> Option<bool> {
        match self.subject.kind() {
            Some(kind) if self.on.is_empty() => {
                Some(!matches!(kind, Kind::Text | Kind::Bytes | Kind::Single))
            }
            Some(kind) => Some(self.on.contains(&kind)),
            None if self.implies_kind => Some(true),
            // Strings have some of a list's methods.
            None if self.at.node().as_call().is_some()
                && self.subject.costs().language.plurals_are_lists =>
            {
                let is_gone_through = self.subject.param().is_some_and(|it| it.0 > 0)
                    && self.subject.callback_argument().is_some();
                (self.on.contains(&Kind::List)
                    && self.subject.annotation().is_none()
                    && (is_gone_through || self.subject.is_named_as_list()))
                .then_some(true)
            }
            None => None,
        }
    }
}

/// Where one method removes by value or by position, the argument's type decides.
fn is_position(argument: Code<'_>) -> bool {
    let is_number =
        matches!(argument.syntax(), NodeKind::Binary(..)) || argument.integer().is_some();
    argument.costs().language.removes_by_position
        && (is_number || argument.declared_type().is_some_and(|it| it.1.name == "int"))
}
