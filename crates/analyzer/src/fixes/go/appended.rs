//! Binds the values of a query that is built in several statements, through a slice of arguments.

use semantic::project::Project;
use syntax::ir::Node;
use syntax::text::words::has_word;
use taint::Flow;
use taint::models::Placeholder;

use super::drivers;
use super::text::{Spacing, Text, as_char};
use crate::fixes::appended::{outlines_of, value_hole};
use crate::fixes::fragments::Query;
use crate::fixes::layout::{Statement, fresh_name};
use crate::fixes::{Edit, Origins, Piece, Rewriter};

pub fn bind(project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Vec<Edit>> {
    let flow = flows.first().filter(|flow| flow.site == flow.sink)?;
    let (file, argument) = (flow.sink.file, &flow.sink.call()?.arguments.last()?.value);
    let query = Query::of(file, argument).filter(|it| it.frame.is_empty())?;
    let tainted =
        flows.iter().map(|it| value_hole(it, file, &query)).collect::<Option<Vec<_>>>()?;
    let is_tainted = |hole: &Node| tainted.iter().any(|span| hole.span.contains(*span));
    let context = outlines_of(file, &query).filter(|it| !it.contains(['?', '$']))?;
    let driver = drivers::of(project, file, &flow.callee, "")?;
    let list = fresh_name(file, argument.span, &format!("{} args", argument.as_name()?), 0)?;
    // `any` is younger than some modules.
    let ty = if has_word(file.source.bare_text(), "any") { "any" } else { "interface{}" };
    let mut edits = vec![
        Statement::around(file, query.start.span)?.before(&format!("var {list} []{ty}")),
        Edit::insert(argument.span.end, format!(", {list}...")),
    ];
    for fragment in query.fragments.iter().filter(|it| is_tainted(it.string)) {
        let text = Text::new(project, file, fragment.string);
        let mut rewriter = Rewriter::new(Origins { project, flows }, driver, &is_tainted, 0)?;
        rewriter.context += &context;
        let rewritten = rewriter.rewrite(&text.pieces()?)?;
        let count = rewritten.parameters.len();
        let code = match driver.placeholder {
            Placeholder::Numbered => counted(&text, &rewritten.text, &list, count)?,
            _ => text.rewritten(&rewritten.text, Spacing::Wide),
        };
        let values: Vec<_> =
            rewritten.parameters.iter().map(|it| text.value(&it.value, Spacing::Tight)).collect();
        let append = format!("{list} = append({list}, {})", values.join(", "));
        edits.push(Edit::replace(fragment.string.span, code));
        edits.push(
            Statement::around(file, fragment.statement.span)
                .filter(|it| it.node.span == fragment.statement.span)?
                .after(&append)?,
        );
    }
    Some(edits)
}

/// Which statements run is not known, so the placeholders are numbered at run time.
fn counted(text: &Text<'_>, pieces: &[Piece<'_>], list: &str, count: usize) -> Option<String> {
    let written: String = pieces
        .iter()
        .filter(|it| !matches!(it, Piece::Break(_)))
        .map(as_char)
        .collect::<Option<_>>()?;
    let format = (1..=count)
        .rev()
        .fold(written.replace('%', "%%"), |all, at| all.replacen(&format!("${at}"), "$%d", 1));
    let numbers: Vec<_> = (1..=count).map(|at| format!("len({list})+{at}")).collect();
    let format = text.value(&format.chars().map(Piece::Char).collect::<Vec<_>>(), Spacing::Tight);
    Some(format!("fmt.Sprintf({format}, {})", numbers.join(", ")))
}
