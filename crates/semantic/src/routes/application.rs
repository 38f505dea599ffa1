//! The settings and calls that concern a whole application, and Spring Security's rules for paths.

use syntax::ir::{Call, Name, Node, NodeKind, Span, TOP_LEVEL};
use syntax::text::words::snake;

use super::context::Context;
use super::knowledge::KNOWLEDGE;
use super::layer::{Layer, Role, callee_name, is_false, keyed, layers};
use super::route::{Cover, Form, Reach, Route, Routes};

/// The path of the rule that holds where no other does.
pub const EVERY_PATH: &str = "/**";

pub fn collect<'p>(cx: Context<'p>, all: &mut Routes<'p>) {
    let (mut found, mut path) = (settings(cx), None);
    cx.file.module.walk_function(TOP_LEVEL, &mut |node| match &node.kind {
        NodeKind::Call(call) => {
            found.extend(configured(cx, node, call));
            path_rules(cx, node, call, all);
            if callee_name(call) == "set_global_prefix" {
                path = call.positional(0).and_then(|it| cx.text(it));
            }
        }
        NodeKind::Record(entries) => found.extend(provided(cx, entries)),
        _ => {}
    });
    let place = cx.place(Span::at(0));
    let whole = Route::new(place, String::new(), String::new(), found.clone());
    all.routes.push(Route { form: Form::Application, path, ..whole });
    all.covers.push(Cover { layers: found, reach: Reach::Application });
}

/// Those that hold under no condition, and are not for tests or development.
fn settings<'p>(cx: Context<'p>) -> Vec<Layer<'p>> {
    let (module, mut found) = (&cx.file.module, Vec::new());
    let is_for_use = |name: &str| !KNOWLEDGE.routes.development.is_match(snake(name));
    if !is_for_use(&cx.file.path) {
        return found;
    }
    let mut set = |name: &str, value: &'p Node| {
        if !name.contains(char::is_lowercase) {
            found.extend(keyed(cx, name, value));
            if is_false(value) && KNOWLEDGE.guards.csrf_switch.is_match(snake(name)) {
                found.push(Layer::with_role(cx, value.span, name, Role::CsrfExempt));
            }
        }
    };
    for statement in
        module.functions.iter().filter(|it| is_for_use(&it.name)).flat_map(|it| &it.body)
    {
        if let NodeKind::Assign(assign) = &statement.kind
            && let Some(name) = assign.target.last_name()
        {
            set(name, &assign.value);
        }
    }
    for field in module.classes.iter().filter(|it| is_for_use(&it.name)).flat_map(|it| &it.fields) {
        field.value.iter().for_each(|value| set(&field.name, value));
    }
    found
}

fn configured<'p>(cx: Context<'p>, node: &'p Node, call: &'p Call) -> Vec<Layer<'p>> {
    let (name, tail) = (callee_name(call), tail(node, call));
    let disables_csrf = match name.as_str() {
        "csrf" => cx.file.source.bare(tail).contains("disable"),
        "disable" => preceding(call).is_some_and(|it| callee_name(it) == "csrf"),
        _ => false,
    };
    if disables_csrf {
        vec![Layer::with_role(cx, tail, "disable", Role::CsrfExempt)]
    } else if KNOWLEDGE.routes.global.is_match(&name) {
        let given = call.arguments.iter().flat_map(|it| layers(cx, &it.value));
        given.chain(layers(cx, node)).filter(|it| it.role.is_guard()).collect()
    } else {
        Vec::new()
    }
}

/// As in Nest's `{ provide: APP_GUARD, useClass: JwtGuard }`.
fn provided<'p>(cx: Context<'p>, entries: &'p [(Node, Node)]) -> Vec<Layer<'p>> {
    let is_marker = |value: &Node| value.as_name().is_some_and(|name| name == "APP_GUARD");
    let values = || entries.iter().map(|(_, value)| value);
    if !values().any(is_marker) {
        return Vec::new();
    }
    values().filter(|it| !is_marker(it)).flat_map(|it| layers(cx, it)).collect()
}

/// As in `.requestMatchers("/admin/**").hasRole("ADMIN")`.
fn path_rules<'p>(cx: Context<'p>, node: &Node, call: &'p Call, all: &mut Routes<'p>) {
    let is_matcher = |it: &&Call| KNOWLEDGE.routes.matchers.is_match(callee_name(it));
    let Some(matcher) = preceding(call).filter(is_matcher) else { return };
    let place = cx.place(tail(node, call));
    let rule = Layer::named(cx, place.span, call.callee.last_name().map_or("", Name::as_str));
    let written = matcher.arguments.iter().map(|it| cx.file.source.normalised(it.value.span));
    let (methods, mut paths): (Vec<_>, Vec<_>) =
        written.partition(|it| it.starts_with("HttpMethod"));
    paths.extend(paths.is_empty().then(|| EVERY_PATH.to_owned()));
    for path in paths {
        let address = format!("match{} {path}", methods.concat());
        let route = Route::new(place, address, String::new(), vec![rule.clone()]);
        all.routes.push(Route {
            form: Form::PathRule,
            declaration: call.method().map(|it| it.0),
            ..route
        });
    }
    all.covers.push(Cover { layers: vec![rule], reach: Reach::Router });
}

fn preceding(call: &Call) -> Option<&Call> {
    call.method()?.0.as_call()
}

/// The arguments of a call in a chain, whose own span starts with the chain.
fn tail(node: &Node, call: &Call) -> Span {
    Span::new(call.callee.span.end, node.span.end)
}
