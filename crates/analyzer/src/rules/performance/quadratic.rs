//! The check that the rules about quadratic work share.

use cycle::Severity;
use semantic::project::Project;
use syntax::file::{File, Place};

use super::code::{Code, Files, Program};
use super::costs::{Cost, Family, Kind};
use super::fault::{self, Fault};
use super::fixes;
use crate::change::scope::Scope;
use crate::faults::candidate::Candidate;

/// The faults in a file of the new side.
pub fn now<'p>(
    scope: &Scope<'p>,
    old: &Program<'p>,
    new: &Program<'p>,
    file: &'p File,
) -> Vec<(Family, Candidate<'p>)> {
    let (mut found, mut names) = (Vec::new(), fixes::NewNames::new());
    for mut fault in new.top_level(&file.path).into_iter().flat_map(fault::find) {
        let earlier = || old.top_level(scope.new.counterpart(&file.path)?);
        if fault.severity > fault.ceiling && earlier().is_some_and(|it| had_linear_form(&fault, it))
        {
            fault.severity = fault.ceiling;
        }
        if fault.severity < Severity::Suggestion {
            let fix = fixes::of(&fault, &mut names);
            let own = Candidate { fix, ..candidate(scope.new.project, file, &fault) };
            found.push((fault.operation.cost.family(), own));
        }
    }
    found
}

/// Those in a file of the old side, all as criticals: a new name or annotation may show a size or
/// a kind, but the work was already there.
pub fn before<'p>(
    scope: &Scope<'p>,
    old: &Program<'p>,
    file: &'p File,
) -> Vec<(Family, Candidate<'p>)> {
    let faults = old.top_level(&file.path).into_iter().flat_map(fault::find);
    let critical = |fault: Fault<'_>| {
        let own = candidate(scope.old.project, file, &fault);
        (fault.operation.cost.family(), Candidate { severity: Severity::Critical, ..own })
    };
    faults.map(critical).collect()
}

/// Whether the change takes away a set, a map, a deque, a builder or an iterator here. Whoever put
/// it there expected many items.
fn had_linear_form(fault: &Fault<'_>, old_file: Code<'_>) -> bool {
    let (at, container) = (fault.operation.at, fault.container());
    let is_linear = |it: Code<'_>| match (it.kind(), fault.operation.cost) {
        (Some(Kind::Keyed), Cost::Membership | Cost::Search | Cost::SearchEach | Cost::Removal) => {
            true
        }
        (Some(Kind::Deque | Kind::Linked), Cost::Insertion | Cost::Extraction | Cost::Shrink) => {
            true
        }
        (Some(Kind::Builder), Cost::Rebuild) => true,
        (Some(Kind::List), Cost::Rebuild) => it.addition().is_some() && !it.is_updated(),
        (Some(Kind::Iterable), Cost::Seek) => it.param().is_none(),
        _ => false,
    };
    let function = named_function(at);
    let name = at.file().module.qualified_name(function.function_id());
    let old_module = &old_file.file().module;
    let namesakes = (0..old_module.functions.len()).filter(|&id| {
        old_module.functions[id].name == function.function().name
            && old_module.qualified_name(id) == name
    });
    // Of several overloads, the one with the nearest number of parameters.
    let count = function.function().params.len();
    let old_function =
        namesakes.min_by_key(|&id| old_module.functions[id].params.len().abs_diff(count));
    let Some(old_function) = old_function.and_then(|id| old_file.opening_of(id)) else {
        return false;
    };
    let names = |function: Code<'_>| {
        let stored =
            function.descendants().filter(|it| it.variable().is_some() || it.is_own_field());
        let mut names: Vec<_> = stored
            .filter(|it| is_linear(*it) && it.repetitions().iter().any(|own| own.keeps(*it)))
            .filter_map(|it| it.name().map(str::to_owned))
            .collect();
        names.sort();
        names.dedup();
        names
    };
    let (then, now) = (names(old_function), names(function));
    let is_it = |it: &String| container.name() == Some(it);
    then.len() > now.len() || (then.iter().any(is_it) && !now.iter().any(is_it))
}

fn named_function(code: Code<'_>) -> Code<'_> {
    let is_named = |it: &Code<'_>| it.as_function().is_some_and(|own| !own.name.is_empty());
    code.ancestors().find(is_named).unwrap_or(code.opening())
}

fn candidate<'p>(project: &'p Project<'p>, file: &'p File, fault: &Fault<'_>) -> Candidate<'p> {
    let place = |code: Code<'_>| {
        let file = project.file(&code.file().path).unwrap_or(file);
        // A loop or a function is known by its first line.
        let place = Place { file, span: code.span() };
        if code.as_function().is_some() || matches!(code.syntax(), syntax::ir::NodeKind::Loop(_)) {
            return place.first_line();
        }
        place
    };
    let (operation, list) = (&fault.operation, fault.operation.subject.excerpt());
    let head = fault.main.map(|it| {
        (place(it.over.unwrap_or(it.code)), format!("the code runs {}", fault.how_often()))
    });
    let mut trace = Vec::from_iter(head);
    let mut steps = [operation.at].into_iter().chain(operation.steps.iter().copied()).peekable();
    while let Some(step) = steps.next() {
        trace.push((
            place(step),
            match steps.peek() {
                Some(_) => format!("`{}` is called", step.name().unwrap_or_default()),
                None => format!("this takes time in proportion to the size of `{list}`"),
            },
        ));
    }
    let own = Candidate::new(place(operation.at), fault.message(), fault.help());
    let mut candidate = Candidate { severity: fault.severity, trace, ..own };
    candidate.identity.cause = place(fault.container()).normalised();
    candidate
}
