//! Escapes values for HTML. The standard library cannot, so the file gets a function for it.

use semantic::project::Project;
use syntax::file::File;
use syntax::ir::Span;
use syntax::languages::rust::tokens::Tokens;
use syntax::text::words::has_word;
use taint::Flow;

use super::format::Format;
use crate::fixes::imports::rust::is_in_inline_module;
use crate::fixes::{Edit, Fix, Hole, html_holes};

const NAME: &str = "escape_html";
const SIGNATURE: &str = "fn escape_html(value: &(impl std::fmt::Display + ?Sized)) -> String {";
const BODY: &str = r#"
    value
        .to_string()
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}"#;

pub fn escape_holes(project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let (file, holes) = html_holes(project, flows)?;
    let tokens = Tokens::of(&file.source.text).ok()?;
    let mut edits = Vec::new();
    for hole in &holes {
        let around = file.module.ancestors(hole.span);
        let template = around.iter().rfind(|it| it.span != hole.span)?;
        let format = Format::of(file, &tokens, template)?;
        let code = file.source.code(hole.span);
        if format.literal.contains(hole.span) {
            let end = format.arguments.last().unwrap_or(&format.literal).end;
            edits.push(Edit::insert(end, format!(", {code} = {NAME}(&{code})")));
        } else {
            let argument = *format.arguments.iter().find(|it| it.contains(hole.span))?;
            edits.extend(wrapped(&tokens, argument)?);
        }
        if is_in_inline_module(file, hole.span) {
            return None;
        }
    }
    if !file.source.text.contains(SIGNATURE) {
        let is_free = !has_word(&file.source.text, NAME);
        edits.push(is_free.then(|| {
            Edit::insert(end_of_product(file, &tokens), format!("\n\n{SIGNATURE}{BODY}"))
        })?);
    }
    Some(Hole::fix(file, &holes, edits))
}

fn wrapped(tokens: &Tokens<'_>, argument: Span) -> Option<Vec<Edit>> {
    let first = tokens.at(argument.start as usize);
    let first = if tokens.code(first + 1) == "=" { first + 2 } else { first };
    let whole = Span::new(tokens.span(&(first..first)).start, argument.end);
    let mut outermost = tokens.outermost(first + 1..tokens.at(argument.end as usize));
    // `&` would bind only the first operand of anything else.
    let is_one_operand =
        !outermost.any(|it| matches!(tokens.code(it), "+" | "-" | "*" | "as" | "{"));
    let borrow = if tokens.code(first) == "&" { "" } else { "&" };
    is_one_operand.then(|| Edit::wrap(whole, format!("{NAME}({borrow}"), ")"))
}

/// The end of the last line before the file's tests.
fn end_of_product(file: &File, tokens: &Tokens<'_>) -> u32 {
    let mut starts =
        file.module.tests.iter().filter(|it| it.end as usize >= file.source.text.trim_end().len());
    let next = starts.next().map_or(tokens.all().end, |it| tokens.at(it.start as usize));
    file.source.line_end(tokens.span(&(next.saturating_sub(1)..next)).end)
}
