//! Passes a value to a Jinja template as a variable, in place of writing it into its source.

use semantic::project::Project;
use syntax::file::Place;
use syntax::ir::*;
use syntax::text::words::has_word;
use taint::{Flow, StepKind};

use super::Python;
use crate::fixes::markup::{Context, VALUE};
use crate::fixes::strings::{parts_of, text_around};
use crate::fixes::{Edit, Fix, Origins, Piece, Writer, append_argument, string_of};

pub fn pass_variables(project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let flow = flows.first().filter(|it| it.site == it.sink)?;
    let (file, source, call) = (flow.sink.file, &flow.sink.file.source, flow.sink.call()?);
    let renderer = renderer(flow)?;
    let string = string_of(file, call.positional(0)?)?;
    let mut tainted = Vec::new();
    for flow in flows {
        let hole = flow.steps.iter().rfind(|it| matches!(it.kind, StepKind::Embedded(_)))?.place;
        let (before, _) = text_around(string, hole.span, VALUE).filter(|_| hole.file == file)?;
        let is_in_tag = [("{{", "}}"), ("{%", "%}"), ("{#", "#}")]
            .iter()
            .any(|(open, close)| before.rfind(open) > before.rfind(close));
        let is_text = matches!(Context::after(&before), Context::Text | Context::Attribute);
        tainted.push(
            (is_text && !is_in_tag && !before.contains("raw %}") && !before.ends_with('{'))
                .then_some(hole.span)?,
        );
    }
    let (mut pieces, mut variables) = (Vec::new(), Vec::<(String, &str)>::new());
    for part in parts_of(string) {
        if let Some(text) = part.as_text() {
            pieces.extend(text.chars().map(Piece::Char));
        } else if matches!(part.kind, NodeKind::Formatted { .. }) {
            return None;
        } else if tainted.contains(&part.span) {
            let origin = Origins { project, flows }.of(file, part);
            origin.adds_only(|it| !it.contains(['<', '>', '&', '{'])).then_some(())?;
            let code = source.code(part.span);
            let known = variables.iter().find(|it| it.1 == code).map(|it| it.0.clone());
            let name = known.or_else(|| {
                let is_free = |name: &String| {
                    !matches!(&**name, "source" | "self" | "request" | "config" | "session" | "g")
                        && variables.iter().all(|it| it.0 != *name)
                        && renderer.call().is_some_and(|it| it.keyword(name).is_none())
                        && !parts_of(string)
                            .iter()
                            .filter_map(|it| it.as_text())
                            .any(|it| it.contains('{') && has_word(it, name))
                };
                let own = part
                    .last_name()
                    .filter(|it| it.chars().all(|c| c.is_alphanumeric() || c == '_'));
                let name = own
                    .map(|it| it.to_string())
                    .into_iter()
                    .chain(["value".to_owned(), "other_value".to_owned()])
                    .find(is_free)?;
                variables.push((name.clone(), code));
                Some(name)
            })?;
            pieces.extend(format!("{{{{ {name} }}}}").chars().map(Piece::Char));
        } else {
            pieces.push(Piece::Hole(part));
        }
    }
    let keywords: Vec<_> = variables.iter().map(|(name, code)| format!("{name}={code}")).collect();
    let text = Python.string(source, &pieces, source.code(string.span))?;
    let edits =
        vec![Edit::replace(string.span, text), append_argument(renderer, &keywords.join(", "))?];
    // Flask escapes the variables of such a template, which only a page undoes.
    let is_page = source.code(string.span).contains("</")
        || source.before_on_line(renderer.span.start).trim() == "return";
    Some(
        Fix::to(file, edits)
            .unless(is_page || renderer != flow.sink, "the result is shown as HTML"),
    )
}

/// The call that takes the variables.
fn renderer<'p>(flow: &Flow<'p>) -> Option<Place<'p>> {
    if flow.callee.ends_with(".render_template_string") {
        return Some(flow.sink);
    }
    let file = flow.sink.file;
    let renders = |it: &&Node| {
        let method = it.as_call().and_then(Call::method);
        method.is_some_and(|(object, name)| object.span == flow.sink.span && name == "render")
    };
    let node = file.module.ancestors(flow.sink.span).into_iter().find(renders)?;
    flow.callee.contains("jinja").then_some(Place { file, span: node.span })
}
