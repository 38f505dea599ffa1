//! Binds the values of a query that is built in several statements: each one that adds a
//! placeholder is followed by one that adds its value to a list.

use semantic::project::Project;
use syntax::file::File;
use syntax::ir::*;
use syntax::text::words::has_word;
use taint::models::{Binding, Placeholder};
use taint::{Flow, StepKind};

use super::fragments::{Accumulator, Fragment, Query, enclosing};
use super::query::{Rewriter, outline, pieces};
use super::{Edit, Fix, Origins, Piece, driver, is_in_sql_fragment};

const LIST_NAMES: [&str; 3] = ["params", "values", "bindings"];
const OPERATORS: [char; 7] = ['+', '-', '*', '/', '%', '|', ':'];

/// How a language spells a list that grows.
pub struct ListSyntax {
    /// The call that adds the values to the list.
    pub append: fn(list: &str, values: &[String]) -> String,
    /// The hole of a template that gives the list's length plus `offset`.
    pub length_hole: fn(list: &str, offset: usize) -> String,
}

pub fn bind_appended(
    project: &Project<'_>,
    flows: &[&Flow<'_>],
    syntax: &ListSyntax,
) -> Option<Fix> {
    let flow = flows.first().filter(|flow| flow.site == flow.sink)?;
    let (file, source) = (flow.sink.file, &flow.sink.file.source);
    let (writer, call) = (super::writer(file.language)?, flow.sink.call()?);
    let query = Query::of(file, call.positional(0)?)?;
    if query.fragments.len() < 2 && query.frame.is_empty() {
        return None;
    }
    let tainted =
        flows.iter().map(|it| value_hole(it, file, &query)).collect::<Option<Vec<_>>>()?;
    let is_tainted = |hole: &Node| tainted.iter().any(|span| hole.span.contains(*span));
    let driver = driver::of(project, file, &flow.callee)
        .filter(|it| it.binding == Binding::Sequence && it.placeholder != Placeholder::Named)?;
    let (list, mut edits) = List::of(file, call, &query)?;
    let own = |string: &Node| placeholders(string, driver.placeholder);
    // Once there are parameters, a lone `%` would start one.
    let is_percent = driver.placeholder == Placeholder::Percent && list.passed.is_none();
    let has_percent = |text: &[Piece<'_>], allowed: usize| {
        is_percent && text.iter().filter(|it| matches!(it, Piece::Char('%'))).count() > allowed
    };
    let is_first_item = |it: &Node| query.start.span.contains(it.span);
    let is_unfit =
        |it: &&Node| own(it) > 0 && !is_first_item(it) || has_percent(&pieces(source, it), 0);
    if query.frame.iter().any(is_unfit) {
        return None;
    }
    let context = outlines_of(file, &query)?;

    let (mut awaited, mut is_shifted) =
        (query.frame.iter().map(|it| own(it)).sum::<usize>(), false);
    for fragment in &query.fragments {
        let (text, like) = (pieces(source, fragment.string), source.code(fragment.string.span));
        let mut rewriter = Rewriter::new(Origins { project, flows }, driver, &is_tainted, 0)?;
        rewriter.context += &context;
        let rewritten = rewriter.rewrite(&text);
        let Some(rewritten) = rewritten.filter(|it| !it.parameters.is_empty()) else {
            // A number that is not read off the list would now be that of an added value.
            let is_stale = is_shifted && like.matches(&list.name).count() < own(fragment.string);
            if tainted.iter().any(|it| fragment.string.span.contains(*it))
                || has_percent(&text, 0)
                || is_stale
            {
                return None;
            }
            awaited += own(fragment.string);
            continue;
        };
        // The values must stand in the list as their placeholders do in the text.
        if own(fragment.string) > 0
            || list.length_before(fragment.statement)? != awaited
            || has_percent(&rewritten.text, rewritten.parameters.len())
        {
            return None;
        }
        let code = match driver.placeholder {
            Placeholder::Numbered => {
                is_shifted = true;
                let template = writer.string(source, &rewritten.text, "")?;
                counted_at_run_time(&template, &|offset| (syntax.length_hole)(&list.name, offset))
            }
            _ => writer.string(source, &rewritten.text, like)?,
        };
        let values = rewritten.parameters.iter().map(|it| it.code(writer, file));
        let append = (syntax.append)(&list.name, &values.collect::<Option<Vec<_>>>()?);
        edits.push(Edit::replace(fragment.string.span, code));
        edits.extend(after(file, fragment, &writer.statement(source, &append))?);
    }
    (awaited == list.passed.as_ref().map_or(Some(0), |it| length(it, u32::MAX))?)
        .then(|| Fix::to(file, edits))
}

/// The outline of all the fragments, unless a quote or an expression goes on from one to the next:
/// that makes part of a value of a hole.
pub fn outlines_of(file: &File, query: &Query<'_>) -> Option<String> {
    let strings = query.frame.iter().copied().chain(query.fragments.iter().map(|it| it.string));
    let outlines: Vec<_> = strings.map(|it| outline(&pieces(&file.source, it))).collect();
    let is_split =
        outlines.iter().any(|it| it.contains('\'') || it.trim_start().starts_with(OPERATORS))
            || outlines.concat().trim_end().trim_end_matches(';').contains(';');
    (!is_split).then(|| outlines.join(" ").replace(';', "") + " ")
}

/// Where the data first enters one of the fragments, if until then it is a single value.
pub fn value_hole(flow: &Flow<'_>, file: &File, query: &Query<'_>) -> Option<Span> {
    let holes = flow.steps.iter().filter(|it| matches!(it.kind, StepKind::Embedded(_)));
    for place in holes.map(|it| it.place) {
        if place.file == file
            && query.fragments.iter().any(|it| it.string.span.contains(place.span))
        {
            return Some(place.span);
        }
        if is_in_sql_fragment(place.file, place.span) {
            break;
        }
    }
    None
}

/// The list of the query's parameters.
struct List<'f> {
    name: String,
    /// The one that the call already passes.
    passed: Option<Accumulator<'f>>,
}

impl<'f> List<'f> {
    /// With the edits that make and pass it, if it is new.
    fn of(file: &'f File, call: &'f Call, query: &Query<'f>) -> Option<(Self, Vec<Edit>)> {
        let (source, text) = (&file.source, call.positional(0)?);
        if call.arguments.iter().any(|it| it.keyword.is_some()) {
            return None;
        }
        if let Some(given) =
            call.positional(1).filter(|it| !matches!(it.kind, NodeKind::Function(_)))
        {
            let passed = Accumulator::of(file, given)?;
            let is_measured = |it: &&Node| {
                enclosing(file, it).and_then(Node::last_name).is_some_and(|name| name == "length")
            };
            let is_private = passed.uses.iter().filter(|it| !is_measured(it)).count() == 1;
            return is_private.then(|| {
                (Self { name: passed.name.to_string(), passed: Some(passed) }, Vec::new())
            });
        }
        let function = &file.module.functions[file.module.function_at(text.span)];
        let name = LIST_NAMES.into_iter().find(|it| !has_word(source.code(function.span), it))?;
        let start = source.line_start(query.start.span.start);
        let is_bracketed =
            source.code(Span::new(call.callee.span.end, text.span.start)).trim() != "(";
        if is_bracketed || !source.starts_line(query.start.span.start) {
            return None;
        }
        let declaration = super::writer(file.language)?.declaration(source, name, "[]");
        let edits = vec![
            Edit::insert(start, format!("{}{declaration}\n", source.indentation(start))),
            Edit::insert(text.span.end, format!(", {name}")),
        ];
        Some((Self { name: name.to_owned(), passed: None }, edits))
    }

    /// How many values the code has already written into it, if it exists by then.
    fn length_before(&self, statement: &Node) -> Option<usize> {
        self.passed.as_ref().map_or(Some(0), |it| length(it, statement.span.start))
    }
}

fn length(list: &Accumulator<'_>, offset: u32) -> Option<usize> {
    let items = list.first_items().filter(|_| list.start.statement.span.end <= offset)?;
    let added = list.additions.iter().filter(|it| it.statement.span.end <= offset);
    let is_spread = |it: &Node| matches!(it.kind, NodeKind::Spread(_));
    (!items.iter().any(is_spread)).then(|| items.len() + added.count())
}

fn placeholders(string: &Node, style: Placeholder) -> usize {
    let mark = match style {
        Placeholder::Question => "?",
        Placeholder::Percent => "%s",
        Placeholder::Numbered => "$",
        Placeholder::Named => ":",
    };
    let texts = string.string_parts().into_iter().filter_map(Node::as_text);
    texts.map(|it| it.matches(mark).count()).sum()
}

/// Puts a hole in place of the number of each `$1`, since which fragments run is not known.
fn counted_at_run_time(template: &str, hole: &dyn Fn(usize) -> String) -> String {
    let mut parts = template.split('$');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |code, part| {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_digit());
        let number = part[..part.len() - rest.len()].parse().map(hole).unwrap_or_default();
        format!("{code}${number}{rest}")
    })
}

/// Adds a statement that runs whenever the fragment's does.
fn after(file: &File, fragment: &Fragment<'_>, code: &str) -> Option<Vec<Edit>> {
    let (source, span) = (&file.source, fragment.statement.span);
    let around = file.module.ancestors(span);
    let position = around.iter().position(|it| std::ptr::eq(*it, fragment.statement))?;
    let parent = position.checked_sub(1).map(|at| &around[at].kind);
    let line_end = source.line_end(span.end);
    let rest = source.code(Span::new(span.end, line_end)).trim_start();
    let is_alone =
        source.starts_line(span.start) && (rest.is_empty() || rest.starts_with(['#', '/']));
    match parent {
        None | Some(NodeKind::Block(_) | NodeKind::Function(_) | NodeKind::Class(_))
            if is_alone =>
        {
            Some(vec![Edit::insert(
                line_end,
                format!("\n{}{code}", source.indentation(span.start)),
            )])
        }
        // The only statement of a branch, with no braces around it.
        Some(NodeKind::If { .. }) if source.code(span).ends_with(';') => {
            Some(Edit::wrap(span, "{ ", &format!(" {code} }}")))
        }
        _ => None,
    }
}
