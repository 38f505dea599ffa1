//! A query for each row of another query.

use cycle::Severity;
use syntax::Language;
use syntax::file::{File, Place};
use syntax::ir::NodeKind;

use super::code::{Code, Files, Program, Repetition, Size};
use crate::faults::candidate::Candidate;

/// How many calls deep a query is looked for.
const HELPERS: usize = 2;

syntax::patterns! {
    RELATION = r"^(ForeignKey|OneToOneField|ManyToManyField)\(";
    JOINS = "select_related|prefetch_related";
}

pub fn find<'p>(program: &Program<'p>, file: &'p File) -> Vec<Candidate<'p>> {
    let (mut found, mut reported) = (Vec::new(), Vec::new());
    for call in program.top_level(&file.path).into_iter().flat_map(Code::descendants) {
        if let Some((repetition, rows)) = repeated_query(call).or_else(|| lazy_relation(call))
            && !reported.contains(&repetition.code)
        {
            reported.push(repetition.code);
            found.push(candidate(file, call, rows));
        }
    }
    found
}

/// The loop that repeats this query with another row each time, and the query that gave the rows.
fn repeated_query(call: Code<'_>) -> Option<(Repetition<'_>, Code<'_>)> {
    let around = call.node().as_call().map(|_| call.repetitions())?;
    if around.is_empty() {
        return None;
    }
    let is_paging = |it: &Repetition<'_>| {
        matches!(it.code.syntax(), NodeKind::Loop(it) if it.each.is_none()) && call.is_limited()
    };
    let found = around.into_iter().find_map(|it| {
        let given =
            || it.over.filter(|list| call.is_in_application() && list.size() >= Size::Grows);
        let rows = it.source_query().or_else(given).filter(|rows| *rows != call)?;
        ((it.over.is_none() || it.varies(call)) && !is_paging(&it)).then_some((it, rows))
    })?;
    costs_round_trip(call, HELPERS).then_some(found)
}

/// `row.owner.name`, for which Django loads each row's owner unless the query has joined them.
fn lazy_relation(read: Code<'_>) -> Option<(Repetition<'_>, Code<'_>)> {
    let (NodeKind::Field(..), Language::Python) = (read.syntax(), read.file().language) else {
        return None;
    };
    let relation = read.child(0).filter(|it| matches!(it.syntax(), NodeKind::Field(..)))?;
    let list = relation.child(0)?.item_of()?;
    let repetition = read.repetitions().into_iter().find(|it| it.over == Some(list))?;
    let rows = repetition.source_query().filter(|it| it.text().contains(".objects."))?;
    let function = read.file().source.bare(rows.function().span);
    let declaration = format!("{} = models.", relation.name()?);
    let is_related = |it: &Place<'_>| {
        let mut fields = it
            .file
            .source
            .bare(it.span)
            .lines()
            .filter_map(|it| it.trim().strip_prefix(&declaration));
        !JOINS.is_match(it.file.source.bare_text()) && fields.any(|it| RELATION.is_match(it))
    };
    let model = rows.node().root_name().filter(|_| !JOINS.is_match(function))?;
    read.model_definitions(model).iter().any(is_related).then_some((repetition, rows))
}

fn costs_round_trip(call: Code<'_>, helpers: usize) -> bool {
    // Only what a helper does before any branch counts, since a cache could take that.
    let always_does = |function: Code<'_>| {
        let own =
            function.descendants().take_while(|it| !matches!(it.syntax(), NodeKind::If { .. }));
        own.filter(|it| it.function_id() == function.function_id() && it.node().as_call().is_some())
            .any(|it| costs_round_trip(it, helpers - 1))
    };
    call.is_query() || call.is_write() || helpers > 0 && call.callee(true).is_some_and(always_does)
}

fn candidate<'p>(file: &'p File, query: Code<'_>, rows: Code<'_>) -> Candidate<'p> {
    let place = Place { file, span: query.span() };
    let message = format!(
        "`{}` goes to the database for each row of `{}`: one query could do it all",
        query.excerpt(),
        rows.excerpt()
    );
    let help = "Join the two queries, or collect the keys and read or write their rows in one.";
    let trace = vec![
        (Place { file, span: rows.span() }, "the rows are read here".to_owned()),
        (place, "each of them costs a round trip".to_owned()),
    ];
    Candidate {
        severity: Severity::Warning,
        trace,
        ..Candidate::new(place, message, help.to_owned())
    }
}
