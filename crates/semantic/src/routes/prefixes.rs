//! The start that a router, a class or a callback gives to the paths within it.

use syntax::file::Place;
use syntax::ir::{Call, Definition, Node, NodeKind, entry};

use super::context::Context;
use super::knowledge::KNOWLEDGE;
use super::layer::callee_name;
use crate::names::{Symbol, spelled};

/// Routers may be defined by each other in a circle.
const MAX_LINEAGE: usize = 256;

/// The calls that made a router, from the last to the first.
pub fn lineage<'p>(cx: Context<'p>, router: Option<&'p Node>) -> Vec<(Context<'p>, &'p Node)> {
    let first = router.and_then(|it| maker(cx, it));
    let earlier = |&(cx, node): &(Context<'p>, &'p Node)| maker(cx, node.as_call()?.method()?.0);
    std::iter::successors(first, earlier).take(MAX_LINEAGE).collect()
}

fn maker<'p>(cx: Context<'p>, router: &'p Node) -> Option<(Context<'p>, &'p Node)> {
    match cx.project.resolve(cx.file, router) {
        Symbol::Value(file, node) => Some((Context { file, ..cx }, node)),
        Symbol::Variable(binding) => binding.definitions.iter().rev().find_map(|it| match it {
            Definition::Assigned(statement, assign)
                if binding.file != cx.file || statement.span.end <= router.span.start =>
            {
                Some((Context { file: binding.file, ..cx }, assign.value_of(binding.name)?))
            }
            _ => None,
        }),
        _ => None,
    }
}

pub fn of_router(lineage: &[(Context<'_>, &Node)]) -> String {
    let own = |(cx, node): &(Context<'_>, &Node)| {
        let call = node.as_call()?;
        match KNOWLEDGE.routes.prefixes.is_match(callee_name(call)) {
            true => cx.text(call.positional(0)?),
            false => {
                option(*cx, call).filter(|_| !KNOWLEDGE.routes.mounts.is_match(callee_name(call)))
            }
        }
    };
    lineage.iter().rev().filter_map(own).collect::<Vec<_>>().join("/")
}

/// As in `APIRouter(prefix="/a")` and `register(plugin, { prefix: "/a" })`.
pub fn option(cx: Context<'_>, call: &Call) -> Option<String> {
    let listed = || call.arguments.iter().find_map(|it| entry(&it.value, "prefix"));
    cx.text(call.keyword("prefix").or(call.keyword("url_prefix")).or_else(listed)?)
}

/// As in `r.Route("/a", func(r chi.Router) { ... })` and `@Controller("a")`.
pub fn around(cx: Context<'_>, place: Place<'_>) -> String {
    let module = &cx.file.module;
    let own = |node: &Node| match &node.kind {
        NodeKind::Class(id)
            if module.functions[module.function_at(place.span)].span == place.span =>
        {
            module.classes[*id].decorators.iter().find_map(|it| of_class(cx, it))
        }
        NodeKind::Call(call) if matches!(callee_name(call).as_str(), "route" | "group") => {
            let body = &call.arguments.last()?.value;
            let is_inside =
                matches!(body.kind, NodeKind::Function(_)) && body.span.contains(place.span);
            cx.text(call.positional(0).filter(|_| is_inside)?)
        }
        _ => None,
    };
    module.ancestors(place.span).into_iter().filter_map(own).collect::<Vec<_>>().join("/")
}

fn of_class(cx: Context<'_>, decorator: &Node) -> Option<String> {
    let name = spelled(decorator)?;
    let is_prefix =
        matches!(cx.file.module.original(&name), "Controller" | "RequestMapping" | "Path");
    let value = &decorator.as_call().filter(|_| is_prefix)?.arguments.first()?.value;
    match &value.kind {
        NodeKind::Collection(_, paths) => cx.text(paths.first()?),
        _ => cx.text(entry(value, "path").unwrap_or(value)),
    }
}

/// With one slash before each part.
pub fn joined<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let parts = parts
        .into_iter()
        .flat_map(|it| it.trim_start_matches('^').trim_end_matches('$').split('/'));
    format!("/{}", parts.filter(|it| !it.is_empty()).collect::<Vec<_>>().join("/"))
}
