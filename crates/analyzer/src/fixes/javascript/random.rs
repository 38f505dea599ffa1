//! Takes random numbers from Node's secure generator.

use semantic::project::Project;
use syntax::ir::*;
use syntax::text::Source;
use syntax::text::paths::{ancestors, join};
use syntax::text::pattern::patterns;
use taint::Flow;

use crate::fixes::imports::javascript::node_module;
use crate::fixes::{Edit, Fix, is_for_browser};

patterns! {
    SERVER = r#"["'](node:\w+|fs|crypto|express|fastify|koa|mongoose|@nestjs/\w+|@prisma/client|use server)["']"#;
    CLIENT = r#""(react|vue|svelte|@angular/core|webpack|browserify|vite)""#;
}

pub fn secure(project: &Project<'_>, flow: &Flow<'_>) -> Option<Fix> {
    let (file, source, at) = (flow.sink.file, &flow.sink.file.source, flow.sink.span);
    if source.code(at) != "Math.random()" || is_for_browser(file) {
        return None;
    }
    let mut edits = Vec::new();
    let crypto = node_module(file, "crypto", &mut edits)?;
    let around = file.module.ancestors(at).into_iter().rev();
    let rounded = around.filter(|it| it.span != at).find(|it| it.as_call().is_some());
    edits.push(match rounded.and_then(|it| Some((it.span, range(source, it.as_call()?, at)?))) {
        Some((span, range)) => Edit::replace(span, format!("{crypto}.randomInt({range})")),
        // The widest range that it takes.
        None => Edit::replace(at, format!("({crypto}.randomInt(2 ** 48 - 1) / 2 ** 48)")),
    });
    let manifest = ancestors(&file.path)
        .map(|it| join(it, "package.json"))
        .find(|it| project.tree.contains(it));
    let manifest = manifest.and_then(|it| project.tree.text(&it)).unwrap_or_default();
    let is_served =
        file.path.split('/').any(|it| matches!(it, "public" | "static" | "assets" | "client"));
    let is_on_node = SERVER.is_match(&source.text)
        || SERVER.is_match(&manifest) && !CLIENT.is_match(&manifest) && !is_served;
    Some(Fix::to(file, edits).unless(is_on_node, "this code runs on Node, not in a browser"))
}

/// The bounds of `Math.floor(RANDOM * count)` and of `Math.floor(start + RANDOM * count)`.
fn range(source: &Source, call: &Call, random: Span) -> Option<String> {
    let whole = |it: &Node| match it.kind {
        NodeKind::Constant(Constant::Integer(number @ 1..0xffff_ffff)) => Some(number),
        _ => None,
    };
    let value = call.positional(0).filter(|_| source.code(call.callee.span) == "Math.floor")?;
    let (start, product) = match &value.kind {
        NodeKind::Binary(Operator::Add, start, product) => (Some(whole(start)?), &**product),
        _ => (None, value),
    };
    let NodeKind::Binary(Operator::Multiply, left, count) = &product.kind else { return None };
    let is_count = whole(count).is_some() || count.last_name().is_some_and(|it| it == "length");
    match start {
        _ if left.span != random || !is_count => None,
        Some(start) => Some(format!("{start}, {}", start + whole(count)?)),
        None => Some(source.code(count.span).to_owned()),
    }
}
