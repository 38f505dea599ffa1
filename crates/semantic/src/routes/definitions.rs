//! Judges a layer whose name says nothing by the code that defines it.

use rustc_hash::FxHashSet;
use syntax::file::{File, Place};
use syntax::ir::{Definition, Name, Node, Span};

use super::KNOWLEDGE;
use super::context::Context;
use super::declared::{class_layers, parameter_layers};
use super::handler::checks;
use super::layer::{Layer, Role, inline_role, layers, unwrap};
use crate::names::Symbol;
use crate::project::Project;
use crate::workers;
use syntax::text::words::snake;

/// The methods by which a class that is a layer sees a request.
const ENTRIES: [&str; 5] =
    ["from_request", "from_request_parts", "dispatch", "canActivate", "__call__"];

/// The layers, and the guards that they turn out to be or to hold.
pub fn expand<'p>(project: &'p Project<'p>, found: &[Layer<'p>]) -> Vec<Layer<'p>> {
    let mut all = Vec::new();
    for layer in found {
        let mut layer = layer.clone();
        if matches!(layer.role, Role::Unknown | Role::Other) {
            let held = held_by(project, &layer, &mut FxHashSet::default());
            if let Some(own) = held.iter().find(|it| it.name == layer.name) {
                layer.role = own.role;
            }
            let others = held.into_iter().filter(|it| it.name != layer.name);
            all.extend(others.map(|it| Layer { place: layer.place, ..it }));
        }
        all.push(layer);
    }
    all
}

fn held_by<'p>(
    project: &'p Project<'p>,
    layer: &Layer<'p>,
    visited: &mut FxHashSet<(&'p str, Span, Name)>,
) -> Vec<Layer<'p>> {
    let mut held = Vec::new();
    if !visited.insert((&layer.place.file.path, layer.place.span, layer.name.clone())) {
        return held;
    }
    if let Symbol::Class(class) = layer.symbol {
        for (file, id) in project.class_parts(class) {
            held.extend(class_layers(Context { project, file }, &file.module.classes[id]));
        }
    }
    // A dependency has dependencies of its own.
    let provider = match layer.symbol {
        Symbol::Class((file, id)) => {
            let mut methods = file.module.classes[id].methods.iter();
            methods.find(|it| file.module.functions[**it].is_constructor).map(|it| (file, *it))
        }
        Symbol::Function(file, id) => Some((file, id)),
        _ => None,
    };
    if let Some((file, id)) = provider
        && !KNOWLEDGE.guards.optional.is_match(snake(layer.own_name()))
    {
        let needed = parameter_layers(Context { project, file }, &file.module.functions[id]);
        let may_be_absent = |it: &Layer<'p>| {
            code_of(project, it).iter().any(|it| it.normalised().contains("auto_error=False"))
        };
        held.extend(needed.into_iter().filter(|it| !may_be_absent(it)));
    }
    for (file, value) in values(&layer.symbol) {
        let cx = Context { project, file };
        held.extend(layers(cx, value).into_iter().chain(unwrap(cx, value).0));
    }
    let unclear = held.iter().filter(|it| matches!(it.role, Role::Unknown | Role::Other));
    let deeper = unclear.flat_map(|it| workers::deeper(|| held_by(project, it, visited)));
    held.extend(deeper.collect::<Vec<_>>());
    held.retain(|it| it.role.is_guard() && it.name != "function");
    let refuses = |code| inline_role(code).is_guard();
    if layer.role == Role::Unknown && code_of(project, layer).into_iter().any(refuses) {
        held.push(Layer { role: Role::Authentication, ..layer.clone() });
    }
    held
}

/// Whether the layer's own code refuses requests or uses a guard.
pub fn may_guard(project: &Project<'_>, layer: &Layer<'_>) -> bool {
    code_of(project, layer).iter().any(|it| checks(it.file.source.bare(it.span)) > 0)
}

/// The function or the value that the layer names, or the entries of its class.
pub fn code_of<'p>(project: &'p Project<'p>, layer: &Layer<'p>) -> Vec<Place<'p>> {
    let function = |file: &'p File, id: usize| Place { file, span: file.module.functions[id].span };
    match &layer.symbol {
        _ if layer.own_name() == "function" => vec![layer.place],
        &Symbol::Function(file, id) => vec![function(file, id)],
        &Symbol::Class(class) => {
            let entries = ENTRIES.map(|name| match project.member(Symbol::Class(class), name) {
                Symbol::Function(file, id) => Some(function(file, id)),
                _ => None,
            });
            entries.into_iter().flatten().collect()
        }
        // A method of an object whose class is not known.
        Symbol::Unknown => {
            let file =
                project.imported_file(layer.place.file, &layer.root).unwrap_or(layer.place.file);
            let named = file.module.functions.iter().filter(|it| it.name == layer.own_name());
            named.map(|it| Place { file, span: it.span }).collect()
        }
        other => {
            values(other).into_iter().map(|(file, it)| Place { file, span: it.span }).collect()
        }
    }
}

fn values<'p>(symbol: &Symbol<'p>) -> Vec<(&'p File, &'p Node)> {
    match *symbol {
        Symbol::Value(file, value) => vec![(file, value)],
        Symbol::Variable(binding) => {
            let value = |definition: &Definition<'p>| match definition {
                Definition::Assigned(_, assign) => {
                    Some((binding.file, assign.value_of(binding.name)?))
                }
                _ => None,
            };
            binding.definitions.iter().filter_map(value).collect()
        }
        _ => Vec::new(),
    }
}
