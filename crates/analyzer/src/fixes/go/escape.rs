//! Escapes values for HTML.

use semantic::project::Project;
use syntax::file::File;
use syntax::ir::Span;
use taint::Flow;

use super::text::Text;
use crate::fixes::imports::go::{ESCAPER_ALIAS, name_of};
use crate::fixes::{Edit, Fix, Hole, html_holes};

/// The packages that can escape, in the order of preference, with their functions.
const ESCAPERS: [(&str, &str); 4] = [
    ("html", "EscapeString"),
    ("golang.org/x/net/html", "EscapeString"),
    ("html/template", "HTMLEscapeString"),
    ("text/template", "HTMLEscapeString"),
];

syntax::patterns! {
    MARKUP = r"(?i)</?[a-z!]|html";
}

pub fn escape_output(project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let (file, holes) = html_holes(project, flows)?;
    let mut edits = Vec::new();
    for hole in &holes {
        let around = file.module.ancestors(hole.span);
        let at = around.iter().position(|it| it.span == hole.span)?;
        let string = Text::new(project, file, around.get(at.checked_sub(1)?)?);
        let (before, after) = string.conversion(around[at]);
        let escaper = escaper(project, file, hole.span)?;
        edits.extend(Edit::wrap(hole.span, format!("{escaper}({before}"), &format!("{after})")));
    }
    // Go sends what holds no markup as plain text, in which entities would show.
    let places = flows.iter().flat_map(|it| it.steps.iter().map(|it| it.place).chain([it.sink]));
    let mut functions = places.map(|it| {
        it.file.source.code(it.file.module.functions[it.file.module.function_at(it.span)].span)
    });
    Some(
        Hole::fix(file, &holes, edits)
            .unless(functions.any(|it| MARKUP.is_match(it)), "the response is HTML"),
    )
}

/// The function to call at `place`, where a variable may well be named `html`.
fn escaper(project: &Project<'_>, file: &File, place: Span) -> Option<String> {
    let is_bound = |name: &str| project.local(file, file.module.function_at(place), name).is_some();
    let imported = ESCAPERS.iter().find_map(|(package, function)| {
        let name = name_of(file, package).filter(|name| !is_bound(&format!("{name}'")))?;
        Some(format!("{name}.{function}"))
    });
    // An import cannot share its name with anything that the package declares.
    let is_free = |name: &&str| !is_bound(name) && project.neighbours(file, name).is_empty();
    imported.or_else(|| {
        Some(format!("{}.EscapeString", ["html", ESCAPER_ALIAS].into_iter().find(is_free)?))
    })
}
