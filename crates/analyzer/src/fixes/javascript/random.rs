//! Takes random numbers from Node's secure generator.

use syntax::ir::*;
use syntax::text::pattern::patterns;
use taint::Flow;

use crate::fixes::imports::javascript::node_module;
use crate::fixes::{Edit, Fix, is_for_browser};

patterns! {
    ON_NODE = r#"\brequire\(|\bprocess\.|["'](node:\w+|express|fastify|koa|next/server|@nestjs/\w+|@prisma/client|use server)["']"#;
}

pub fn secure(flow: &Flow<'_>) -> Option<Fix> {
    let (file, source, at) = (flow.sink.file, &flow.sink.file.source, flow.sink.span);
    if source.code(at) != "Math.random()" || is_for_browser(file) {
        return None;
    }
    let mut edits = Vec::new();
    let crypto = node_module(file, "crypto", &mut edits)?;
    let around: Vec<_> =
        file.module.ancestors(at).into_iter().rev().filter(|it| it.span != at).take(2).collect();
    let is_count = |it: &Node| {
        matches!(it.kind, NodeKind::Constant(Constant::Integer(1..0xffff_ffff_ffff)))
            || it.last_name().is_some_and(|it| it == "length")
    };
    let scaled = around.first().zip(around.get(1)).and_then(|(product, rounded)| {
        let NodeKind::Binary(Operator::Multiply, left, count) = &product.kind else { return None };
        let is_floor = source.code(rounded.as_call()?.callee.span) == "Math.floor";
        (left.span == at && is_floor && is_count(count))
            .then_some((rounded.span, source.code(count.span)))
    });
    edits.push(match scaled {
        Some((span, count)) => Edit::replace(span, format!("{crypto}.randomInt({count})")),
        // The widest range that it takes.
        None => Edit::replace(at, format!("({crypto}.randomInt(2 ** 48 - 1) / 2 ** 48)")),
    });
    Some(
        Fix::to(file, edits)
            .unless(ON_NODE.is_match(&source.text), "this code runs on Node, not in a browser"),
    )
}
