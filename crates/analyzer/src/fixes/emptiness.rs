//! Whether a value is sure to be some text, and not an empty one.

use syntax::file::File;
use syntax::ir::*;

use super::{Origins, Sort};

pub fn is_never_empty<'f>(origins: Origins<'f>, file: &'f File, value: &'f Node) -> bool {
    let (origin, module) = (origins.of(file, value), &file.module);
    let function = &module.functions[module.function_at(value.span)];
    let bindings = Bindings::of(function);
    let definitions = value.as_name().map_or(&[][..], |it| bindings.definitions(it));
    let given = match definitions {
        [Definition::Assigned(_, assign)] => &assign.value,
        _ => value,
    };
    let is_filled = |it: &Node| {
        it.string_parts().iter().any(|it| it.as_text().is_some_and(|it| !it.is_empty()))
    };
    let is_constant = origins.project.constant_text(file, value).is_some_and(|it| !it.is_empty());
    origin.form.is(Sort::Integer)
        || is_constant
        || is_filled(given)
        || matches!(&given.kind, NodeKind::Binary(Operator::Or, _, default) if is_filled(default))
        || definitions.len() <= 1
            && (is_in_route(file, function, value) || is_tested(file, function, value))
}

/// A route does not match without each of its segments.
fn is_in_route(file: &File, function: &Function, value: &Node) -> bool {
    let Some(name) = value.as_name() else { return false };
    let marks = [format!("<{name}>"), format!("/{{{name}}}")];
    let mut routes = function.decorators.iter().map(|it| file.source.code(it.span));
    let param = function.params.iter().find(|it| it.name == *name);
    param.is_some_and(|it| it.default.is_none())
        && routes.any(|route| marks.iter().any(|it| route.contains(it)))
}

/// By an earlier `if` that leaves the function, or by one around it.
fn is_tested(file: &File, function: &Function, value: &Node) -> bool {
    let code = file.source.code(value.span);
    let is_it = |it: &Node| file.source.code(it.span) == code;
    fn says_empty(condition: &Node, is_it: &dyn Fn(&Node) -> bool) -> bool {
        match &condition.kind {
            NodeKind::Not(inner) => is_it(inner),
            NodeKind::Binary(Operator::Or, a, b) => says_empty(a, is_it) || says_empty(b, is_it),
            NodeKind::Binary(Operator::Equal, a, b) => {
                is_it(a) && b.as_text().is_some_and(|it| it.is_empty())
            }
            NodeKind::Call(call) => call.method().is_some_and(|(object, name)| {
                is_it(object) && matches!(name.as_str(), "isEmpty" | "isBlank" | "is_empty")
            }),
            _ => false,
        }
    }
    let leaves = |block: &Node| {
        let last = if let NodeKind::Block(all) = &block.kind { all.last() } else { Some(block) };
        last.is_some_and(|it| {
            matches!(it.kind, NodeKind::Return(_) | NodeKind::Throw(_))
                || it.as_call().and_then(super::called_name) == Some("abort")
        })
    };
    let is_refused = function.body.iter().any(|it| {
        matches!(&it.kind, NodeKind::If { condition, then, .. }
            if it.span.end <= value.span.start && says_empty(condition, &is_it) && leaves(then))
    });
    is_refused
        || file.module.ancestors(value.span).iter().any(|it| {
            matches!(&it.kind, NodeKind::If { condition, then, .. } if is_it(condition) && then.span.contains(value.span))
        })
}
