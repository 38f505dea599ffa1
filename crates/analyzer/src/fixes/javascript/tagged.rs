//! Gives a query to the tag with which an ORM binds its values.

use semantic::project::Project;
use syntax::ir::{Node, Span};
use taint::Flow;

use super::writer::template;
use crate::fixes::position::Role;
use crate::fixes::{Edit, Origins, Piece, Rewriter, pieces, tainted_holes};

pub fn bind(project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Vec<Edit>> {
    let flow = flows.first().filter(|it| it.site == it.sink)?;
    let (file, source, call) = (flow.sink.file, &flow.sink.file.source, flow.sink.call()?);
    let ([argument], (_, method)) = (&call.arguments[..], call.method()?) else { return None };
    let (dropped, is_prisma) = match method.as_str() {
        "$queryRawUnsafe" | "$executeRawUnsafe" => ("Unsafe", true),
        "raw" if flow.callee.starts_with("drizzle-orm.sql") => (".raw", false),
        _ => return None,
    };
    let string = crate::fixes::string_of(file, &argument.value)?;
    let tainted = tainted_holes(flows, file, string)?;
    let is_tainted = |hole: &Node| tainted.iter().any(|span| hole.span.contains(*span));
    let driver = taint::models::of(file.language)
        .driver
        .iter()
        .find(|it| it.modules.iter().any(|it| it == "pg"))?;
    let mut rewriter = Rewriter::new(Origins { project, flows }, driver, &is_tainted, 0)?;
    rewriter.converts_numbers = true;
    // Prisma tells PostgreSQL the type of each value.
    rewriter.is_text_typed = is_prisma;

    let mut all = pieces(source, string);
    all.retain(|it| !matches!(it, Piece::Break(_)));
    let query = rewriter.rewrite(&all)?;
    // The tag would bind the program's own names and clauses too.
    let is_own = |it: &Piece<'_>| matches!(it, Piece::Hole(_) | Piece::Char('$'));
    if query.text.iter().filter(|it| is_own(it)).count() != query.parameters.len() {
        return None;
    }
    let mut text = template(source, &query.text);
    for (at, parameter) in query.parameters.iter().enumerate().rev() {
        let code = match parameter.value[..] {
            // Prisma sends `NaN` as null, which is no limit at all.
            [Piece::Hole(only)]
                if parameter.position.as_ref().is_some_and(|it| it.role == Role::Count) =>
            {
                format!("Number({}) || 0", source.code(only.span))
            }
            [Piece::Hole(only)] if parameter.is_bare => {
                format!("Number({})", source.code(only.span))
            }
            _ => parameter.code(&super::JavaScript, file)?,
        };
        text = text.replacen(&format!("${}", at + 1), &format!("${{{code}}}"), 1);
    }
    let end = call.callee.span.end;
    let open = end + source.code(Span::new(end, argument.value.span.start)).rfind('(')? as u32;
    let mut edits = vec![
        Edit::replace(Span::new(end - dropped.len() as u32, end), ""),
        Edit::replace(Span::new(open, flow.sink.span.end), text),
    ];
    if string.span != argument.value.span {
        edits.push(crate::fixes::layout::Statement::around(file, string.span)?.removed(string)?);
    }
    Some(edits)
}
