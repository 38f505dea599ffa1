//! Every way in which a handler turns a caller away, in its own code or in what it calls.

use syntax::ir::{Definition, FunctionId, Node, NodeKind, Span};
use syntax::text::words::snake;

use super::context::Context;
use super::declared::function_layers;
use super::handler::{own_checks, within};
use super::knowledge::KNOWLEDGE;
use super::layer::{Layer, Role, callee_name};

/// A check that lies further down is a service's, not the route's.
const CALLS: usize = 2;

pub fn of<'p>(cx: Context<'p>, handler: FunctionId) -> Vec<Layer<'p>> {
    below(cx, handler, CALLS)
}

fn below<'p>(cx: Context<'p>, id: FunctionId, calls: usize) -> Vec<Layer<'p>> {
    let (guards, mut found) = (&KNOWLEDGE.guards, own_checks(cx, id));
    let mut add = |layer: Layer<'p>| {
        if !found.iter().any(|it| it.place.contains(layer.place)) {
            found.push(layer);
        }
    };
    let mut options: Vec<Span> = Vec::new();
    for statement in &cx.file.module.functions[id].body {
        cx.file.module.walk(statement, &mut |node| match &node.kind {
            _ if options.iter().any(|it| it.contains(node.span)) => {}
            NodeKind::If { condition, then, .. }
                if refuses_strangers(cx, condition, then, calls == CALLS) =>
            {
                add(within(cx, condition.span, Role::Authentication));
            }
            NodeKind::If { condition, then, otherwise: None }
                if calls == CALLS && is_optional(cx, condition, then) =>
            {
                options.push(then.span);
            }
            NodeKind::Call(call) => {
                let name = callee_name(call);
                let demanded = guards
                    .demands
                    .is_match(&name)
                    .then(|| Role::of(&name))
                    .filter(|it| it.is_guard());
                let role = demanded.or_else(|| {
                    let (file, id) =
                        (calls > 0).then(|| cx.project.likely_callee(cx.file, call))??;
                    let cx = Context { file, ..cx };
                    let inner = function_layers(cx, &file.module.functions[id])
                        .into_iter()
                        .chain(below(cx, id, calls - 1));
                    inner
                        .map(|it| it.role)
                        .filter(|it| it.is_guard())
                        .max_by_key(|it| *it == Role::Authorisation)
                });
                role.and_then(|role| Some(Layer { role, ..Layer::of(cx, node)? }))
                    .into_iter()
                    .for_each(&mut add);
            }
            _ => {}
        });
    }
    found
}

/// Whether a request can skip the branch and still be served, so that a check in it guards only a part.
fn is_optional<'p>(cx: Context<'p>, condition: &'p Node, then: &Node) -> bool {
    let (mut is_chosen, mut is_about_caller, mut answers) = (false, false, false);
    condition.walk(&mut |it| {
        let code = meaning(cx, it);
        is_chosen |= KNOWLEDGE.guards.options.is_match(code);
        is_about_caller |= KNOWLEDGE.guards.caller.is_match(snake(code));
    });
    then.walk(&mut |it| answers |= matches!(it.kind, NodeKind::Return(_)));
    is_chosen && !is_about_caller && !answers
}

/// A helper that returns early may only say that nobody is logged in. A handler has then refused.
fn refuses_strangers<'p>(
    cx: Context<'p>,
    condition: &'p Node,
    then: &Node,
    is_handler: bool,
) -> bool {
    let (guards, source) = (&KNOWLEDGE.guards, &cx.file.source);
    let is_absence = matches!(&condition.kind, NodeKind::Not(it) if it.last_name().is_some());
    let last = if let NodeKind::Block(all) = &then.kind { all.last() } else { Some(then) };
    let returns = || last.is_some_and(|it| matches!(it.kind, NodeKind::Return(_)));
    let mut is_about_caller = false;
    if matches!(condition.kind, NodeKind::Not(_) | NodeKind::Binary(..))
        && (guards.turns_away.is_match(source.bare(then.span))
            || is_handler && is_absence && returns())
    {
        condition.walk(&mut |it| is_about_caller |= guards.identity.is_match(meaning(cx, it)));
    }
    is_about_caller
}

/// The code that gives a variable its value, or else the node's own.
fn meaning<'p>(cx: Context<'p>, node: &'p Node) -> &'p str {
    let scope = cx.file.module.function_at(node.span);
    let binding = node.as_name().and_then(|name| cx.project.local(cx.file, scope, name));
    cx.file.source.bare(match binding.map(|it| it.definitions) {
        Some([Definition::Assigned(_, assign)]) => assign.value.span,
        _ => node.span,
    })
}
