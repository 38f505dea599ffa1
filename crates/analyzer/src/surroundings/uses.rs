//! What code uses, and what uses it.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;
use semantic::names::Symbol;
use semantic::project::Project;
use syntax::file::{Declaration, File};
use syntax::ir::{Call, FunctionId, Node, NodeKind, TOP_LEVEL};

use super::passage::{Unit, lines_of, touches};

/// In one file. Each name takes a search for its scope.
const MAX_NAMES_RESOLVED: usize = 1000;
/// A name that more files hold says too little where its object's class is unknown.
const MAX_TELLING_HOLDERS: usize = 12;
const MAX_HOLDERS_READ: usize = 60;
const MAX_USERS: usize = 4;

fn each_node<'p>(file: &'p File, visit: &mut dyn FnMut(&'p Node)) {
    for id in 0..file.module.functions.len() {
        file.module.each_part_of(id, &mut |part| part.walk(visit));
    }
    let fields = file.module.classes.iter().flat_map(|class| &class.fields);
    fields.filter_map(|field| field.value.as_ref()).for_each(|value| value.walk(visit));
}

/// The functions, classes and constants of the repository that these lines name.
pub fn used_on<'p>(
    project: &'p Project<'p>,
    file: &'p File,
    ranges: &[RangeInclusive<u32>],
) -> Vec<Unit<'p>> {
    let is_there = |span| touches(ranges, &lines_of(file, span));
    let (mut found, mut resolved) = (Vec::new(), 0);
    each_node(file, &mut |node| match &node.kind {
        _ if resolved == MAX_NAMES_RESOLVED => {}
        NodeKind::Call(call) if is_there(call.callee.span) => {
            found.extend(callee(project, file, call));
        }
        NodeKind::Name(_) | NodeKind::Field(..) if is_there(node.span) => {
            resolved += 1;
            found.extend(definition(project.resolve(file, node)));
        }
        _ => {}
    });
    let params = file.module.functions.iter().flat_map(|function| &function.params);
    let types = params.filter(|it| is_there(it.span)).filter_map(|it| it.ty.as_ref());
    found.extend(types.filter_map(|ty| definition(project.resolve_path(file, &ty.name))));
    distinct(found)
}

pub fn called_by<'p>(project: &'p Project<'p>, unit: Unit<'p>) -> Vec<Unit<'p>> {
    let mut found = Vec::new();
    if let Some(id) = unit.function {
        unit.file.module.walk_function(id, &mut |node| {
            found.extend(node.as_call().and_then(|call| callee(project, unit.file, call)));
        });
    }
    distinct(found)
}

/// A few, each with the line of its use. Those in its own file come first.
pub fn users_of<'p>(project: &'p Project<'p>, unit: Unit<'p>) -> Vec<(Unit<'p>, u32)> {
    let (name, own_lines) = (unit.name(), unit.lines());
    let mut holders = project.mentioning(&unit.file.path, name);
    let is_telling = holders.len() <= MAX_TELLING_HOLDERS;
    let module = project.resolver(&unit.file.path).map(|it| it.import_word(&unit.file.path));
    holders.sort_by_key(|it| (it.path != unit.file.path, !module.is_some_and(|word| it.has(word))));

    let mut users: Vec<(Unit<'p>, u32)> = Vec::new();
    for file in holders.into_iter().take(MAX_HOLDERS_READ).filter_map(|it| project.file_of(it)) {
        let is_meant = |node: &'p Node| match project.resolve(file, node) {
            Symbol::Function(file, id) if file.module.functions[id].is_abstract => is_telling,
            Symbol::Function(file, id) => Unit::of_function(file, id) == unit,
            Symbol::Class((file, _)) => file == unit.file,
            Symbol::Value(file, value) => file == unit.file && unit.span.contains(value.span),
            Symbol::Unknown => is_telling && matches!(node.kind, NodeKind::Field(..)),
            _ => false,
        };
        each_node(file, &mut |node| {
            let is_named = node.last_name().is_some_and(|it| file.module.original(it) == name);
            if !is_named || users.len() == MAX_USERS {
                return;
            }
            let line = *lines_of(file, node.span).end();
            let user = Unit::holding(file, node.span).filter(|user| does_work(*user));
            let is_new = |user: &Unit<'p>| users.iter().all(|(known, _)| known != user);
            let is_outside = file != unit.file || !own_lines.contains(&line);
            if let Some(user) = user.filter(|it| is_outside && is_new(it) && is_meant(node)) {
                users.push((user, line));
            }
        });
        if users.len() == MAX_USERS {
            break;
        }
    }
    users
}

/// As opposed to a statement that only imports or exports.
fn does_work(unit: Unit<'_>) -> bool {
    let mut has_call = false;
    let statements = unit.file.module.functions[TOP_LEVEL].body.iter();
    for statement in statements.filter(|it| it.span == unit.span) {
        statement.walk(&mut |node| has_call |= node.as_call().is_some());
    }
    has_call || unit.function.is_some()
}

/// A method of an object whose class is unknown is taken for the only one of its name.
fn callee<'p>(project: &'p Project<'p>, file: &'p File, call: &'p Call) -> Option<Unit<'p>> {
    let by_name = || -> Option<(&'p File, FunctionId)> {
        let (object, name) = call.method()?;
        let is_unknown = matches!(project.resolve(file, &call.callee), Symbol::Unknown);
        is_unknown.then(|| project.only_method(file, name, object.last_name()?))?
    };
    let (file, id) = project.likely_callee(file, call).or_else(by_name)?;
    Some(Unit::of_function(file, id))
}

fn definition(symbol: Symbol<'_>) -> Option<Unit<'_>> {
    match symbol {
        Symbol::Function(file, id) => Some(Unit::of_function(file, id)),
        Symbol::Class((file, id)) => {
            let name = &file.module.classes[id].name;
            let span = Declaration::root(file)?.named(name).next()?.span;
            Some(Unit { file, span, function: None })
        }
        Symbol::Value(file, value) if file.module.function_at(value.span) == TOP_LEVEL => {
            Unit::of_statement(file, value.span)
        }
        _ => None,
    }
}

fn distinct(mut units: Vec<Unit<'_>>) -> Vec<Unit<'_>> {
    let mut seen = FxHashSet::default();
    units.retain(|it| seen.insert(it.key()));
    units
}
