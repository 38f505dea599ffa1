//! Decides whether an operation is repeated often enough, on enough items, to be a fault.

use cycle::Severity;
use syntax::ir::*;

use super::code::{Code, Form, Repetition, Size};
use super::costs::Cost;
use super::work::{Helpers, Operation};

pub struct Fault<'a> {
    pub operation: Operation<'a>,
    /// What repeats the operation on one container, from the innermost. None if one call does it all.
    pub repetitions: Vec<Repetition<'a>>,
    /// The one with the most passes.
    pub main: Option<Repetition<'a>>,
    /// A suggestion is a fault of whose sizes too little is known to report it.
    pub severity: Severity,
    /// The most that it can be, however large the sizes are.
    pub ceiling: Severity,
}

/// The faults in a file: one for each container in each loop.
pub fn find<'a>(top_level: Code<'a>) -> Vec<Fault<'a>> {
    let (mut helpers, mut faults) = (Helpers::default(), Vec::<Fault<'a>>::new());
    for code in top_level.descendants() {
        let operations = match Operation::at(code) {
            Some(operation) => vec![operation],
            None if code.node().as_call().is_some() && !code.repetitions().is_empty() => {
                helpers.behind(code)
            }
            None => continue,
        };
        for fault in operations.into_iter().filter_map(judge) {
            match faults.iter_mut().rfind(|it| it.is_alike(&fault)) {
                Some(earlier) if fault.severity < earlier.severity => *earlier = fault,
                Some(_) => {}
                None => faults.push(fault),
            }
        }
    }
    faults
}

impl<'a> Fault<'a> {
    pub fn container(&self) -> Code<'a> {
        self.operation.subject.underlying()
    }

    pub fn outermost(&self) -> Option<Repetition<'a>> {
        self.repetitions.last().copied()
    }

    fn is_alike(&self, other: &Self) -> bool {
        let region = |it: &Self| it.outermost().map_or(it.operation.at, |own| own.code);
        region(self) == region(other)
            && self.operation.cost.family() == other.operation.cost.family()
            && (self.container().is_same(other.container())
                || self.operation.at == other.operation.at)
    }
}

fn judge(operation: Operation<'_>) -> Option<Fault<'_>> {
    let is_whole = matches!(operation.cost, Cost::SearchEach | Cost::RebuildEach);
    let mut repetitions = if is_whole { Vec::new() } else { operation.at.repetitions() };
    let kept = repetitions.iter().take_while(|it| stays(&operation, **it)).count();
    repetitions.truncate(kept);
    repetitions.retain(|it| is_avoidable(&operation, *it) && !is_for_one_item(&operation, *it));
    // A collection that hands a call on to the list behind it only has that list's cost.
    let is_handed_on = is_whole && operation.at.name() == Some(&operation.at.function().name);
    if repetitions.is_empty() && !is_whole || is_handed_on {
        return None;
    }
    let container = operation.subject.underlying();
    let is_slow = operation.is_slow();
    // An old version that gave no type may have been as slow as a new one that does.
    if is_slow == Some(false)
        || (is_slow.is_none() && (container.param().is_none() || container.annotation().is_some()))
    {
        return None;
    }
    let main = repetitions.iter().copied().max_by_key(|it| it.passes());
    let (passes, size) = sizes(&operation, main)?;
    let is_shift = matches!(operation.cost, Cost::Insertion | Cost::Extraction);
    let is_midway =
        is_shift && operation.keys.iter().any(|key| repetitions.iter().any(|it| it.varies(*key)));
    let ceiling = match is_slow {
        None => Severity::Suggestion,
        _ if main.is_some_and(|it| needs_all_pairs(&operation, it)) => Severity::Warning,
        // A component works on what one screen shows.
        _ if operation.at.ancestors().any(Code::is_component) => Severity::Warning,
        _ if operation.is_mild || is_midway => Severity::Warning,
        _ => Severity::Critical,
    };
    // An application has no callers but its own, and most of its lists are short.
    let is_assumed = passes.min(size) == Size::Grows && operation.at.is_in_application();
    let is_over_collection = main.and_then(|it| it.over).is_some();
    let severity = match (passes.min(size), passes.max(size)) {
        (Size::Fixed, _) => return None,
        (Size::Grows, _) if is_assumed => Severity::Warning,
        (Size::Grows | Size::Shown, _) => Severity::Critical,
        _ if ceiling > Severity::Critical => Severity::Suggestion,
        (_, Size::Grows | Size::Shown) => Severity::Warning,
        _ if operation.cost == Cost::Rebuild && is_over_collection => Severity::Warning,
        _ => Severity::Suggestion,
    };
    Some(Fault { operation, repetitions, main, severity: severity.max(ceiling), ceiling })
}

/// Whether each pass also goes through the whole container for work that no map could do, so that
/// the loop would stay quadratic without the operation.
fn needs_all_pairs<'a>(operation: &Operation<'a>, repetition: Repetition<'a>) -> bool {
    let container = operation.subject.underlying();
    let body = repetition.code.descendants().skip(1).filter(|it| !operation.at.contains(*it));
    body.filter_map(Code::as_repetition).any(|inner| {
        inner.over.is_some_and(|it| it.underlying().is_same(container))
            && !inner.code.contains(operation.at)
            && Operation::at(inner.whole())
                .is_none_or(|it| !matches!(it.cost, Cost::Search | Cost::Removal))
    })
}

/// Whether the loop looks for one item of the list, and moves or removes only that.
fn is_for_one_item<'a>(operation: &Operation<'a>, repetition: Repetition<'a>) -> bool {
    let is_sought = |test: Code<'a>| {
        let sides = match test.syntax() {
            NodeKind::Binary(Operator::Equal, ..) => test.pair(),
            NodeKind::Call(_) if test.name() == Some("equals") => {
                test.receiver().zip(test.arguments().next())
            }
            _ => None,
        };
        let is_given = |it: Code<'a>| {
            it.variable().is_some_and(|own| own.owner != TOP_LEVEL) && !repetition.varies(it)
        };
        sides.is_some_and(|(a, b)| {
            repetition.varies(a) && is_given(b) || repetition.varies(b) && is_given(a)
        })
    };
    let mut around = operation.at.ancestors().take_while(|it| *it != repetition.code);
    let container = operation.subject.underlying();
    matches!(operation.cost, Cost::Insertion | Cost::Extraction)
        && repetition.over.is_some_and(|it| it.counted().underlying().is_same(container))
        && around.any(|it| {
            matches!(it.syntax(), NodeKind::If { .. })
                && it.child(1).is_some_and(|then| then.contains(operation.at))
                && it.child(0).is_some_and(is_sought)
        })
}

/// Whether each pass works on the same container.
fn stays<'a>(operation: &Operation<'a>, repetition: Repetition<'a>) -> bool {
    let (subject, anchor) = (operation.subject, operation.anchor);
    match operation.cost {
        Cost::Shrink if repetition.form == Form::Recursion => subject.param().is_some(),
        // The result so far belongs to one fold.
        Cost::Rebuild if anchor.callback_argument().is_some() => {
            repetition.code.contains(anchor) && repetition.code == anchor.opening()
        }
        _ => {
            repetition.keeps(anchor)
                && (anchor == subject
                    || !subject.mentions().any(|it| repetition.code.contains(it) && it.is_reset()))
        }
    }
}

/// Whether a linear form does what the passes do together.
fn is_avoidable<'a>(operation: &Operation<'a>, repetition: Repetition<'a>) -> bool {
    let (container, key) = (operation.subject.underlying(), operation.keys.first().copied());
    let key_varies = || operation.keys.iter().any(|it| repetition.varies(*it));
    match operation.cost {
        Cost::Membership | Cost::Search | Cost::Removal | Cost::Seek => key_varies(),
        Cost::Insertion | Cost::Extraction => {
            let is_near_end = key.is_some_and(|it| {
                it.text().starts_with('-') || it.descendants().any(Code::is_measured)
            });
            !is_near_end && (operation.cost == Cost::Extraction || !key_varies())
        }
        // If every pass reads the whole result, a builder saves nothing.
        Cost::Rebuild => !container.mentions().any(|it| {
            repetition.code.contains(it)
                && it.parent().is_some_and(|own| matches!(own.syntax(), NodeKind::Yield(_)))
        }),
        Cost::Shrink => {
            repetition.form == Form::Recursion
                || !container.is_added_to_in(repetition.code)
                || repetition.is_work_list()
        }
        Cost::Sort => {
            operation.at.is_statement()
                && container.is_added_to_in(repetition.code)
                && !key_varies()
        }
        Cost::Total => !key_varies() && only_grows(container, repetition),
        Cost::Copy => {
            is_only_read(operation.at) && !key_varies() && only_grows(container, repetition)
        }
        Cost::SearchEach | Cost::RebuildEach => true,
    }
}

/// Whether nothing happens to the container but that items are added at its end.
fn only_grows<'a>(container: Code<'a>, repetition: Repetition<'a>) -> bool {
    let is_gone_through = repetition.over.is_some_and(|it| it.underlying().is_same(container));
    let is_changed = |it: Code<'a>| {
        let is_lent = it.user().is_some_and(|call| {
            call.is_statement() && it.addition().is_none() && !it.is_measured()
        });
        let is_taken_from = it.given_to(&it.costs().calls.takes).is_some();
        it.has_item_assigned()
            || is_lent
            || is_taken_from
            || (it.is_updated() && it.addition().is_none())
    };
    let mut inside = container.mentions().filter(|it| repetition.code.contains(*it));
    container.mentions().next().is_some()
        && (is_gone_through
            || container.is_added_to_in(repetition.code)
            || container.param().is_some()
            || container.only_value().is_some())
        && !inside.any(is_changed)
}

/// Whether a copy is measured or searched and then dropped. One that is kept is part of the output.
fn is_only_read(copy: Code<'_>) -> bool {
    let is_read = |it: Code<'_>| {
        let search = it
            .user()
            .or(it.parent())
            .and_then(Operation::at)
            .filter(|it| it.cost == Cost::Membership);
        it.is_measured()
            || search.is_some_and(|own| own.subject == it)
            || it.given_to(&it.costs().calls.lookups).is_some()
    };
    let name = copy.parent().and_then(|it| it.child(0)).filter(|it| it.only_value() == Some(copy));
    name.map_or_else(|| is_read(copy), |own| own.mentions().all(|it| it == own || is_read(it)))
}

/// How often the operation runs, and on how many items.
fn sizes<'a>(operation: &Operation<'a>, main: Option<Repetition<'a>>) -> Option<(Size, Size)> {
    let (subject, container) = (operation.subject, operation.subject.underlying());
    let Some(main) = main else {
        let other = operation.keys.first().copied()?;
        return match operation.cost {
            Cost::RebuildEach => {
                other.is_empty_container().then(|| (subject.size(), subject.size()))
            }
            _ => Some((other.size(), subject.size())),
        };
    };
    let passes = main.passes();
    if main.caps(container) {
        return None;
    }
    let is_named_as_few = container.is_named_as_few();
    Some(match operation.cost {
        Cost::Shrink if main.form == Form::Recursion || main.over.is_none() => {
            (subject.size(), subject.size())
        }
        // The container is as long as there are passes.
        Cost::Rebuild | Cost::Insertion if !is_named_as_few => (passes, passes),
        Cost::Rebuild if passes >= Size::Grows => (passes, Size::Unknown),
        Cost::Seek if !is_named_as_few => (passes, passes),
        _ if operation.adds && !is_named_as_few => (passes, subject.size().max(passes)),
        _ => (passes, subject.size()),
    })
}
