//! A query's text with placeholders, and the code of the values that go in them.

use syntax::file::File;
use syntax::ir::{Node, Span};
use syntax::text::words::last_word;
use taint::Flow;
use taint::models::Driver;

use super::Java;
use super::writer::text_of;
use crate::fixes::imports::java::spelled;
use crate::fixes::{
    Edit, Origins, Parameter, Piece, Rewriter, Sort, Writer, pieces, string_of, tainted_holes,
};

/// The last words of the names of whole numbers.
const COUNTS: [&str; 9] =
    ["count", "id", "limit", "num", "number", "offset", "page", "size", "year"];

pub struct Query<'f> {
    /// The first argument, or what is assigned to the variable that it names.
    pub string: &'f Node,
    /// The code that replaces `string`.
    pub text: String,
    /// The values that are still part of the text.
    pub holes: Vec<&'f Node>,
    pub values: Vec<Value>,
    /// The imports that the values need.
    pub edits: Vec<Edit>,
}

pub struct Value {
    pub code: String,
    pub name: String,
    /// How many of the query's own placeholders come before it.
    pub after: usize,
    /// It stood in no quotes, so it is taken for a number.
    pub is_bare: bool,
}

/// The call at the sink, and how its library binds parameters.
pub fn call_of<'f>(flow: &Flow<'f>) -> Option<(&'f Node, &'static Driver)> {
    let file = flow.sink.file;
    let around = file.module.ancestors(flow.sink.span);
    let node =
        around.into_iter().rfind(|it| it.span == flow.sink.span && it.as_call().is_some())?;
    let (owner, method) = flow.callee.rsplit_once('.')?;
    let driver = taint::models::of(file.language).driver.iter().find(|driver| {
        driver.methods.iter().any(|it| it == method)
            && driver.modules.iter().any(|module| owner.starts_with(module))
    })?;
    Some((node, driver))
}

impl<'f> Query<'f> {
    /// `existing` is how many parameters the query already takes.
    pub fn of(origins: Origins<'f>, existing: usize) -> Option<Self> {
        let flows = origins.flows;
        let (file, (node, driver)) = (flows.first()?.sink.file, call_of(flows.first()?)?);
        let (source, string) = (&file.source, string_of(file, node.as_call()?.positional(0)?)?);
        let tainted = tainted_holes(flows, file, string)?;
        let is_tainted = |hole: &Node| tainted.iter().any(|span| hole.span.contains(*span));
        let written = laid_out(file, string);
        let mut rewriter = Rewriter::new(origins, driver, &is_tainted, existing)?;
        rewriter.converts_numbers = true;
        rewriter.refuses_fractions = false;
        let query = rewriter.rewrite(&written)?;

        let mut edits = Vec::new();
        let value = |parameter: &Parameter<'_>| {
            let code = match parameter.is_bare && parameter.sort != Sort::Integer {
                true => number(file, parameter, &mut edits)?,
                false => parameter.code(&Java, file)?,
            };
            let (name, after) = (parameter.name.clone(), parameter.after);
            Some(Value { code, name, after, is_bare: parameter.is_bare })
        };
        let values = query.parameters.iter().map(value).collect::<Option<_>>()?;
        let is_kept =
            |part: &&Node| query.text.iter().filter_map(as_hole).any(|it| it.span == part.span);
        let holes = string.string_parts().into_iter().filter(is_kept).collect();
        let (start, rest) = without_leading_constant(file, string, &query.text);
        let text = start.to_owned() + &Java.string(source, rest, source.code(string.span))?;
        Some(Self { string, text, holes, values, edits })
    }
}

fn as_hole<'f>(piece: &Piece<'f>) -> Option<&'f Node> {
    if let Piece::Hole(hole) = piece { Some(hole) } else { None }
}

/// The pieces, with line breaks only where a sum has them, and none before a closing quote.
fn laid_out<'f>(file: &'f File, string: &'f Node) -> Vec<Piece<'f>> {
    let mut pieces = pieces(&file.source, string);
    if string.string_parts().last().is_none_or(|last| last.span.end != string.span.end) {
        pieces.retain(|it| !matches!(it, Piece::Break(_)));
    }
    for at in 1..pieces.len() {
        if let [Piece::Hole(_), Piece::Break(_), Piece::Char('\''), ..] = pieces[at - 1..] {
            pieces.swap(at, at + 1);
        }
    }
    pieces
}

/// A constant is lowered to its text, but the fix keeps its name.
fn without_leading_constant<'f, 'p>(
    file: &'f File,
    string: &Node,
    text: &'p [Piece<'f>],
) -> (&'f str, &'p [Piece<'f>]) {
    let split = || {
        let [first, second, ..] = string.string_parts()[..] else { return None };
        let is_named =
            first.span.start == string.span.start && !file.source.code(first.span).starts_with('"');
        let constant =
            first.as_text().filter(|it| is_named && it.matches('\'').count() % 2 == 0)?;
        let rest = text.get(constant.chars().count()..)?;
        let start = file.source.code(Span::new(first.span.start, second.span.start));
        let rest = if let [Piece::Break(_), rest @ ..] = rest { rest } else { rest };
        (!start.contains('(')).then_some((start, rest))
    };
    split().unwrap_or(("", text))
}

/// A strict database does not compare a number with a parameter that is bound as text.
fn number(file: &File, parameter: &Parameter<'_>, edits: &mut Vec<Edit>) -> Option<String> {
    let text = text_of(file, &parameter.value)?;
    let is_whole = parameter.position.as_ref().is_some_and(|it| it.takes_whole_number());
    Some(match is_whole && COUNTS.contains(&last_word(&parameter.name).as_str()) {
        true => format!("Long.valueOf({text})"),
        false => format!("new {}({text})", spelled(file, "java.math.BigDecimal", edits)),
    })
}
