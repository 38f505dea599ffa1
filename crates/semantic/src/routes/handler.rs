//! The checks that a handler makes in its own code.

use syntax::ir::{FunctionId, Node, NodeKind, Operator, Span};
use syntax::text::words::names_in;
use syntax::text::words::snake;

use super::context::Context;
use super::knowledge::KNOWLEDGE;
use super::layer::{Layer, Role, callee_name};
use crate::project::Project;
use syntax::file::Place;

/// The conditions under which it turns a caller away, and its calls such as `require_admin()`.
pub fn own_checks<'p>(cx: Context<'p>, handler: FunctionId) -> Vec<Layer<'p>> {
    let mut found = Vec::new();
    for statement in &cx.file.module.functions[handler].body {
        found.extend(demand(cx, statement).map(|(span, role)| within(cx, span, role)));
        statement.walk(&mut |node| {
            if let NodeKind::If { condition, then, .. } = &node.kind {
                let role = refusal(cx, condition, then);
                found.extend(role.map(|role| within(cx, condition.span, role)));
            }
        });
    }
    found
}

pub(super) fn within<'p>(cx: Context<'p>, span: Span, role: Role) -> Layer<'p> {
    let name = Vec::from_iter(cx.file.source.bare(span).split_whitespace()).join(" ").into();
    let (root, symbol) = Default::default();
    Layer { place: cx.place(span), name, root, symbol, role, is_within: true }
}

fn demand(cx: Context<'_>, statement: &Node) -> Option<(Span, Role)> {
    match &statement.kind {
        NodeKind::Await(inner) | NodeKind::Binary(Operator::Or, inner, _) => demand(cx, inner),
        NodeKind::Block(only) if only.len() == 1 => demand(cx, &only[0]),
        NodeKind::Call(call) => {
            let defined =
                call.callee.as_name().and_then(|_| cx.symbol(statement).name().map(snake));
            let names = [callee_name(call)].into_iter().chain(defined);
            let mut roles =
                names.filter(|it| KNOWLEDGE.guards.demands.is_match(it)).map(|it| Role::of(&it));
            roles.find(|role| role.is_guard()).map(|role| (statement.span, role))
        }
        _ => None,
    }
}

fn refusal<'p>(cx: Context<'p>, condition: &'p Node, then: &Node) -> Option<Role> {
    let (file, guards, mut is_nested) = (cx.file, &KNOWLEDGE.guards, false);
    let answer = file.source.bare(then.span);
    let role = if guards.unauthenticated.is_match(answer) {
        Role::Authentication
    } else if guards.forbidden.is_match(answer) {
        Role::Authorisation
    } else {
        return None;
    };
    then.walk(&mut |node| is_nested |= matches!(node.kind, NodeKind::If { .. }));
    let mut tested = vec![(file, condition)];
    condition.walk(&mut |it| tested.extend(it.as_name().map(|_| cx.project.value(file, it))));
    let is_about_caller =
        tested.iter().any(|(file, it)| guards.caller.is_match(snake(file.source.bare(it.span))));
    (!is_nested && is_about_caller).then_some(role)
}

/// What the function at `body` calls.
pub fn callees<'p>(project: &'p Project<'p>, body: Place<'p>) -> Vec<Layer<'p>> {
    let (cx, mut found) = (Context { project, file: body.file }, Vec::new());
    let module = &cx.file.module;
    let function = module.functions.iter().rfind(|function| function.span == body.span);
    for statement in function.iter().flat_map(|it| &it.body) {
        module.walk(statement, &mut |node| {
            found.extend(node.as_call().and_then(|_| Layer::of(cx, node)));
        });
    }
    found
}

/// How often `code` names a guard or refuses a request.
pub fn checks(code: &str) -> usize {
    let guards = &KNOWLEDGE.guards;
    let is_check = |word: &&str| {
        guards.unauthenticated.is_match(word)
            || guards.forbidden.is_match(word)
            || Role::of(word).is_guard()
    };
    names_in(code).filter(|word| word.len() > 2).filter(is_check).count()
}
