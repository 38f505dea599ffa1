//! Reads one call that adds a route to a router, or mounts another router on it.

use syntax::Language;
use syntax::ir::{Call, Node, NodeKind, Span};
use syntax::text::words::snake;

use super::context::Context;
use super::knowledge::KNOWLEDGE;
use super::layer::{Layer, Role, callee_name, is_guard, keyed, layers, unwrap};
use crate::names::spelled;

pub struct Registration<'p> {
    pub span: Span,
    pub address: String,
    pub verb: String,
    /// `None` if it is computed.
    pub path: Option<String>,
    /// Without the calls that wrap it.
    pub handler: &'p Node,
    /// Those that the call itself names.
    pub layers: Vec<Layer<'p>>,
    pub is_mount: bool,
}

impl<'p> Registration<'p> {
    pub fn of(cx: Context<'p>, node: &Node, call: &'p Call, verb: &str) -> Option<Self> {
        let routes = &KNOWLEDGE.routes;
        let is_verb = routes.verbs.is_match(verb);
        if !is_verb && verb != "use" && !routes.mounts.is_match(verb) {
            return None;
        }
        let unnamed = call.arguments.iter().filter(|it| it.keyword.is_none());
        let named_handler = call.keyword("view_func").or_else(|| call.keyword("endpoint"));
        let positional: Vec<_> = unnamed.map(|it| &it.value).chain(named_handler).collect();
        if let ("route", [options]) = (verb, &positional[..]) {
            return Self::of_options(cx, options);
        }
        let own_path = positional.first().copied().filter(|it| is_path(cx, it));
        let given_path = own_path.or_else(|| chained_path(call));
        let path = given_path.map(|it| written(cx, it));
        let rest = &positional[usize::from(own_path.is_some())..];

        // In `use("/admin", admin)`, the name is that of a router.
        let is_namesake = |it: &Node| {
            let last_part = path.as_deref().and_then(|path| path.rsplit('/').next());
            it.as_name().is_some_and(|name| Some(name.as_str()) == last_part)
        };
        let is_guard = |it: &Node| is_bare_guard(cx, it) && !is_namesake(it);
        // Options may follow the handler, and so may middleware, where the handler comes first.
        let code = || {
            rest.iter()
                .copied()
                .filter(|it| is_function(it) || is_router(it) || spelled(it).is_some())
        };
        let last = code().rfind(|it| !is_guard(it)).or_else(|| code().next_back())?;
        let may_be_router = is_namesake(last)
            || (rest.len() > 1 && !is_guard(last))
            || Layer::of(cx, last).is_some_and(|it| it.role == Role::Unknown);
        let is_mount = routes.mounts.is_match(verb)
            || (verb == "use" && (is_router(last) || (path.is_some() && may_be_router)));
        let adds_routes = verb == "route" && is_function(last);
        let is_route =
            is_verb && !adds_routes && path.as_ref().is_some_and(|it| !it.contains("://"));
        if !is_mount && (!is_route || is_of_client(call, verb)) {
            return None;
        }

        let (mut found, handler) = unwrap(cx, last);
        // In JavaScript they run in order, and a handler ends the request.
        let ends = is_route && cx.file.language == Language::JavaScript && is_function(last);
        let is_late = |it: &Node| ends && it.span.start > last.span.start && is_guard(it);
        let others = rest.iter().filter(|it| !std::ptr::eq(**it, last) && !is_late(it));
        found.extend(others.flat_map(|it| layers(cx, it)));
        for argument in &call.arguments {
            found.extend(argument.keyword.iter().flat_map(|key| keyed(cx, key, &argument.value)));
        }
        let address = path.map(|path| format!("{verb} {path}")).unwrap_or_default();
        let span = Span::new(own_path.unwrap_or(last).span.start, node.span.end);
        let (verb, path) = (verb.to_owned(), given_path.and_then(|it| cx.text(it)));
        Some(Self { span, address, verb, path, handler, layers: found, is_mount })
    }

    /// As in `route({ method: "GET", url: "/orders", handler })`.
    fn of_options(cx: Context<'p>, options: &'p Node) -> Option<Self> {
        let NodeKind::Record(entries) = &options.kind else { return None };
        let option = |wanted: &str| {
            let entry =
                entries.iter().find(|(key, _)| key.as_text().is_some_and(|it| it == wanted));
            entry.map(|(_, value)| value)
        };
        let (method, path) = (option("method")?, option("url").or_else(|| option("path"))?);
        let (mut found, handler) = unwrap(cx, option("handler")?);
        found.extend(layers(cx, options));
        let verb = written(cx, method).to_lowercase();
        let (address, path) = (format!("{verb} {}", written(cx, path)), cx.text(path));
        Some(Self {
            span: options.span,
            address,
            verb,
            path,
            handler,
            layers: found,
            is_mount: false,
        })
    }
}

fn is_path(cx: Context<'_>, node: &Node) -> bool {
    has_literal(node) || cx.text(node).is_some_and(|it| it.starts_with('/'))
}

fn has_literal(node: &Node) -> bool {
    node.string_parts().iter().any(|part| part.as_text().is_some())
}

/// A path that is put together in place is known by its code, and a constant by its text.
fn written(cx: Context<'_>, path: &Node) -> String {
    let text = cx.text(path).filter(|_| path.as_text().is_some() || !has_literal(path));
    text.unwrap_or_else(|| cx.file.source.normalised(path.span))
}

/// As in `router.route("/orders").get(list)`.
fn chained_path(call: &Call) -> Option<&Node> {
    let mut chain = std::iter::successors(Some(call), |it| it.method()?.0.as_call()).skip(1);
    let names_path = |it: &&Call| {
        it.arguments.len() == 1 && matches!(callee_name(it).as_str(), "route" | "resource")
    };
    chain.find(names_path)?.positional(0)
}

fn is_of_client(call: &Call, verb: &str) -> bool {
    let object = call.method().and_then(|(object, _)| object.last_name());
    !verb.starts_with("handle")
        && object.is_some_and(|it| KNOWLEDGE.routes.clients.is_match(snake(it)))
}

/// A guard that wraps nothing.
fn is_bare_guard(cx: Context<'_>, node: &Node) -> bool {
    node.as_call().is_none_or(|it| it.arguments.is_empty()) && is_guard(cx, node)
}

pub fn is_function(node: &Node) -> bool {
    matches!(node.kind, NodeKind::Function(_))
}

pub fn is_router(node: &Node) -> bool {
    let is_named_so = |name: String| {
        let last = snake(name.rsplit('.').next().unwrap_or_default());
        KNOWLEDGE.routes.routers.is_match(&last)
            && (!Role::of(&name).is_guard() || last.contains("route"))
    };
    matches!(node.kind, NodeKind::Import(_)) || spelled(node).is_some_and(is_named_so)
}
