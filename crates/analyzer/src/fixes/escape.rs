//! The fix for XSS: escape each value where it enters the HTML.

use super::{Fix, Hole};
use crate::file::{File, Place};
use crate::ir::{Node, NodeKind, Operator};
use crate::pattern::patterns;
use crate::project::Project;
use crate::taint::{Flow, StepKind};
use crate::words::last_word;

patterns! {
    unicode:
    /// Places where escaping for HTML does not make a value safe, by the text before them.
    UNSAFE_CONTEXT = r#"(?isx)
        <(script|style)\b([^<]|<[^/])*$                                    # code
        | <([a-z/]([^<>"']|"[^"]*"|'[^']*')*)?$                            # in a tag, outside quotes
        | \s(href|src|action|formaction|data)\s*=\s*["']\s*$               # the start of an address
        | \s(on\w+|style|srcdoc)\s*=\s*("[^"]*|'[^']*)$                    # code in an attribute
        "#;
}

/// A helper's parameter of such a name takes markup from its other callers.
const MARKUP_WORDS: [&str; 7] = ["body", "children", "content", "html", "inner", "markup", "rows"];

pub fn escape_output(_project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let (file, holes) = html_holes(flows)?;
    Some(Fix::to(file, file.language.writer()?.escape_html(file, &holes)?))
}

/// The values to escape, if that is enough for every flow.
pub fn html_holes<'p>(flows: &[&Flow<'p>]) -> Option<(&'p File, Vec<Hole>)> {
    let flow = flows.first()?;
    let file = hole_of(flow)?.file;
    if file.language.models().template.first(&flow.callee).is_some() {
        return None;
    }
    let mut holes = flows
        .iter()
        .map(|flow| hole_of(flow).filter(|it| it.file == file))
        .collect::<Option<Vec<_>>>()?;
    holes.sort_by_key(|hole| hole.span);
    holes.dedup();
    let holes =
        holes.into_iter().map(|hole| in_safe_context(file, hole)).collect::<Option<Vec<_>>>()?;
    Some((file, holes))
}

/// Where the value first joins markup; else where it last joins any text.
fn hole_of<'p>(flow: &Flow<'p>) -> Option<Place<'p>> {
    let html = flow.site.file.language.models().kind_named(flow.kind);
    let mut holes = flow.steps.iter().filter_map(|step| match step.kind {
        StepKind::Embedded(resembles) => Some((step.place, resembles & html != 0)),
        _ => None,
    });
    holes.clone().find(|it| it.1).or(holes.next_back()).map(|it| it.0)
}

fn in_safe_context(file: &File, hole: Place<'_>) -> Option<Hole> {
    let around = file.module.ancestors(hole.span);
    let is_string = |it: &&&Node| {
        matches!(it.kind, NodeKind::Template(_) | NodeKind::Binary(Operator::Add, ..))
    };
    let strings: Vec<_> =
        around.iter().rev().filter(|it| it.span != hole.span).take_while(is_string).collect();
    let parts = strings.last()?.string_parts();
    let position = parts.iter().position(|it| it.span == hole.span)?;
    let before: String =
        parts[..position].iter().map(|it| it.as_text().map_or("x", |text| text)).collect();
    // Escaping the target of `+=` would also escape the markup that it already holds.
    let is_accumulator = around
        .iter()
        .any(|it| matches!(&it.kind, NodeKind::Assign(assign) if assign.target.span == hole.span));
    let is_plain = !matches!(parts[position].kind, NodeKind::Formatted { .. }) && !is_accumulator;
    let function = &file.module.functions[file.module.function_at(hole.span)];
    let takes_markup = function.params.iter().any(|param| {
        parts[position].as_name() == Some(&param.name)
            && MARKUP_WORDS.contains(&last_word(&param.name).as_str())
    });
    let is_operand = matches!(strings[0].kind, NodeKind::Binary(..));
    (is_plain && !takes_markup && !UNSAFE_CONTEXT.is_match(&before))
        .then_some(Hole { span: hole.span, is_operand })
}
