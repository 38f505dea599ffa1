//! Jinja, Django, Nunjucks, Tornado, Go, EJS, Handlebars, Pug, Thymeleaf and JSP.
//!
//! A template is its inline scripts, and one function that is given the values and writes the page.
//! Only what bears on escaping is lowered, in the order of the text and with no branches.

mod expressions;
mod scripts;
mod tags;

use cycle::files::extension;

use self::expressions::{CONTEXT, Scope};
use self::tags::{Meaning, Tag};
use super::ParseError;
use crate::ir::*;
use crate::text::paths::stem;

pub const EXTENSIONS: &[&str] = &[
    "html",
    "htm",
    "xhtml",
    "djhtml",
    "gohtml",
    "njk",
    "nunjucks",
    "ejs",
    "hbs",
    "handlebars",
    "pug",
    "jade",
    "jsp",
    "jspf",
    "j2",
    "jinja",
    "jinja2",
    "tmpl",
];
/// The name of the function.
pub const RENDER: &str = "#render";
/// How far back the text tells in which tag or script an output stands.
const PLACE_BYTES: usize = 2000;

/// Whether it makes HTML, and not a script or settings as `run.sh.j2` does.
pub fn gives_page(path: &str) -> bool {
    !matches!(extension(path), "j2" | "jinja" | "jinja2" | "tmpl")
        || matches!(extension(stem(path)), "html" | "htm")
        || extension(stem(path)).is_empty() && extension(path) != "j2"
}

pub fn lower(path: &str, text: &str) -> Result<Module, ParseError> {
    let mut module = scripts::lower(text)?;
    if extension(path).starts_with("jsp") && tags::has_scriptlet(text) {
        module.gap = Some("its Java code is not read");
    }
    let mut scope = Scope::new(text);
    // Django's mails are plain text in files that end with `.html`.
    let is_mail = stem(path).contains("mail") && !text.contains('<');
    let tags = tags::all(extension(path), text).into_iter().filter(|_| !is_mail);
    let body = tags.flat_map(|tag| statements(text, &mut scope, tag)).collect();
    module.functions.push(Function {
        name: RENDER.into(),
        parent: Some(TOP_LEVEL),
        params: vec![Param { name: CONTEXT.into(), ..Param::default() }],
        body,
        ..Function::default()
    });
    Ok(module)
}

fn statements<'t>(text: &str, scope: &mut Scope<'t>, tag: Tag<'t>) -> Vec<Node> {
    let Tag { span, code, meaning } = tag;
    let call = |name, arguments| library_call(name, arguments, span);
    match meaning {
        Meaning::Output { is_raw } => {
            let Some(value) = scope.value(code) else { return Vec::new() };
            let doubt = (is_raw && !scope.is_slot(code)).then(|| call("unescaped", Vec::new()));
            let value = if is_raw { value } else { library_call("escape", vec![value], code) };
            let [before, after] = surroundings(text, span).map(|it| NodeKind::text(it).at(span));
            let page = NodeKind::Template(vec![before, value, after]).at(span);
            doubt.into_iter().chain([call("write", vec![page])]).collect()
        }
        Meaning::Set(name) => Vec::from_iter(scope.bind(name, code, false)),
        Meaning::Each(name) => Vec::from_iter(scope.bind(name, code, true)),
        Meaning::Enter { is_loop } => Vec::from_iter(scope.enter(code, is_loop)),
        Meaning::Leave => {
            scope.leave();
            Vec::new()
        }
        Meaning::Include => {
            let name = NodeKind::text(&text[code.start as usize..code.end as usize]).at(code);
            vec![call("include", vec![name, scope.everything(span)])]
        }
    }
}

/// `models/common.toml` says what each does.
fn library_call(name: &str, arguments: Vec<Node>, span: Span) -> Node {
    let owner = Box::new(NodeKind::Name("#page".into()).at(Span::at(span.start)));
    NodeKind::call(NodeKind::Field(owner, name.into()).at(Span::at(span.start)), arguments).at(span)
}

/// The open tag or script before an output, and the mark after it.
fn surroundings(text: &str, span: Span) -> [&str; 2] {
    let (start, end) = (span.start as usize, span.end as usize);
    let before = &text[text.ceil_char_boundary(start.saturating_sub(PLACE_BYTES))..start];
    let open = |start, end| before.rfind(start).filter(|at| !before[*at..].contains(end));
    let from = open("<script", "</script").or_else(|| open("<", ">")).unwrap_or(before.len());
    [&before[from..], &text[end..text.ceil_char_boundary(end + 1)]]
}
