//! Adds to a container in place, or collects its parts and joins them after the loop.

use syntax::ir::*;
use syntax::text::pattern::patterns;

use super::site::{NewNames, Site};
use crate::fixes::Edit;
use crate::rules::performance::code::{Code, Form, Role};
use crate::rules::performance::costs::Kind;
use crate::rules::performance::costs::spellings::{Builder, fill};
use crate::rules::performance::fault::Fault;

patterns! {
    LABELLED_JUMP = r"\b(break|continue|goto)[ \t]+\w";
}

pub fn collect(fault: &Fault<'_>, names: &mut NewNames) -> Option<Vec<Edit>> {
    let whole = fault.operation.subject;
    let builder = whole.spellings().builders.get(&whole.kind()?)?;
    match &builder.push {
        Some(push) if whole.callback_argument().is_some() => push_in_fold(fault, push),
        Some(push) => push_in_loop(fault, push),
        None => join_afterwards(fault, builder, names),
    }
}

/// The statements of the region that assign to the variable, if nothing else there mentions it but
/// what `is_harmless` allows.
fn updates<'a>(
    whole: Code<'a>,
    region: Code<'a>,
    is_harmless: impl Fn(Code<'a>) -> bool,
) -> Option<Vec<Code<'a>>> {
    let inside: Vec<_> = whole.mentions().filter(|it| region.contains(*it)).collect();
    let updates: Vec<_> = inside.iter().filter_map(|it| it.definer()).collect();
    let is_plain = |update: &Code<'a>| {
        update.is_statement() && inside.iter().filter(|it| update.contains(**it)).count() == 2
    };
    let is_accounted_for =
        |it: &Code<'a>| updates.iter().any(|own| own.contains(*it)) || is_harmless(*it);
    (updates.iter().all(is_plain)
        && inside.iter().all(is_accounted_for)
        && !whole.has_too_many_mentions())
    .then_some(updates)
}

fn join_afterwards(
    fault: &Fault<'_>,
    builder: &Builder,
    names: &mut NewNames,
) -> Option<Vec<Edit>> {
    let (whole, repetition) =
        (fault.operation.subject, fault.outermost().filter(|it| it.form == Form::Loop)?);
    let site = Site::of(fault)
        .filter(|it| it.owns(whole) && it.statement.span().end == repetition.code.span().end)?;
    let (statement, variable, values) = (site.statement, whole.variable()?, whole.values());
    let is_seen_elsewhere = |it: Code<'_>| {
        it.function_id() != variable.owner
            || it.source().before_on_line(it.span().start).ends_with('&')
    };
    let is_literal = |it: &Code<'_>| {
        matches!(
            it.syntax(),
            NodeKind::Constant(_) | NodeKind::Template(_) | NodeKind::Binary(Operator::Add, ..)
        )
    };
    let is_set = match whole.spellings().text_may_be_null {
        true => {
            whole.mentions().filter_map(Code::assigned).all(|it| is_literal(&it) && !it.is_absent())
                && variable.role == Role::Local
        }
        false => !values.is_empty() || whole.annotation().is_some(),
    };
    // The line after the loop must run before anything can read the variable.
    let can_skip_the_end = LABELLED_JUMP.is_match(statement.text())
        || statement.ancestors().any(|it| matches!(it.syntax(), NodeKind::Try { .. }))
        || statement.opening().text().contains("suppress(")
        || statement
            .text_between(statement.span().end, statement.source().text.len() as u32)
            .trim_start()
            .starts_with("else");
    let is_read_later =
        whole.mentions().any(|it| it.key() > statement.key() && !statement.contains(it));
    if !is_set || can_skip_the_end || !is_read_later || whole.mentions().any(is_seen_elsewhere) {
        return None;
    }
    let suffix = if whole.kind() == Some(Kind::Text) { "builder" } else { "parts" };
    let parts = site.new_name(&[variable.name, suffix], names)?;
    let spell = |template: &str, part: &str| {
        fill(template, &[("whole", variable.name), ("parts", &parts), ("part", part)])
    };
    let mut edits = whole.import(&builder.imports)?;
    for update in updates(whole, statement, |_| false)? {
        edits.push(Edit::replace(update.span(), spell(&builder.add, &summand(update)?)));
    }
    edits.extend([
        site.before(&spell(&builder.declare, "")),
        site.after(&spell(&builder.finish, ""))?,
    ]);
    Some(edits)
}

/// `rest` in `whole += rest` and in `whole = whole + rest`.
fn summand(update: Code<'_>) -> Option<String> {
    let (target, value) = update.pair()?;
    let (parts, written) =
        (value.joined(), update.text().strip_prefix(target.text())?.trim_start());
    let rest = match written.strip_prefix("+=") {
        Some(rest) => rest,
        None => {
            // Without the text before them, two numbers would be added.
            let stays_text = parts.len() == 2
                || parts
                    .iter()
                    .skip(1)
                    .take(2)
                    .any(|it| it.kind().is_some_and(|own| own != Kind::Single));
            let is_sum = matches!(
                value.syntax(),
                NodeKind::Binary(Operator::Add, ..) | NodeKind::Template(_)
            );
            written
                .strip_prefix('=')?
                .trim_start()
                .strip_prefix(target.text())?
                .trim_start()
                .strip_prefix('+')
                .filter(|_| stays_text && is_sum)?
        }
    }
    .trim();
    let last = *parts.last()?;
    match last.syntax() {
        // A builder writes an array's characters, and a sum its address.
        _ if target.kind() == Some(Kind::Text) && last.kind() == Some(Kind::List) => None,
        NodeKind::Collection(Shape::Tuple, _)
            if !last.text().ends_with(')') || !last.text().starts_with('(') =>
        {
            Some(format!("({rest})"))
        }
        _ => Some(rest.to_owned()),
    }
}

/// What follows the old value in `[...whole, rest]` and in `format!("{whole}rest")`, as arguments.
pub fn pushed<'a>(whole: Code<'a>, value: Code<'a>) -> Option<String> {
    let name = whole.text();
    if let Some(rest) = value.text().strip_prefix("format!(\"{") {
        let rest = match rest.strip_prefix('}') {
            Some(rest) => {
                let (text, arguments) = rest.split_once(&format!("\", {name}"))?;
                let is_numbered =
                    text.split('{').skip(1).any(|it| it.starts_with(|c: char| c.is_ascii_digit()));
                (!is_numbered && arguments.starts_with([',', ')']))
                    .then(|| format!("{text}\"{arguments}"))?
            }
            None => rest.strip_prefix(name)?.strip_prefix('}')?.to_owned(),
        };
        return Some(format!("format!(\"{rest}"));
    }
    // A long list cannot be spread into arguments.
    let [only] = value.joined()[..] else { return None };
    let (first, last) = (value.child(1)?, value.children().last()?);
    let is_appended = matches!(value.syntax(), NodeKind::Collection(..))
        && only.is_same(whole)
        && only.parent() == value.child(0);
    let rest = value
        .text_between(only.span().end, value.span().end)
        .trim_start()
        .strip_prefix(',')?
        .strip_suffix(']')?;
    (is_appended && !first.is_absent() && !last.is_absent()).then(|| rest.trim().to_owned())
}

fn push_in_loop(fault: &Fault<'_>, push: &str) -> Option<Vec<Edit>> {
    let (whole, region) = (fault.operation.subject, fault.outermost()?.whole());
    let cannot_be_shared = whole.spellings().borrows;
    // Nothing else may hold the list, since it would see the additions.
    let is_fresh = || {
        whole.variable().is_some_and(|it| {
            it.role == Role::Local && it.owner == region.function_id() && it.owner != TOP_LEVEL
        }) && whole.values().iter().all(|it| {
            matches!(it.syntax(), NodeKind::Collection(..))
                && !it.source().whole_lines(it.span()).to_lowercase().contains("readonly")
        }) && whole
            .mentions()
            .filter(|it| it.key() < region.key())
            .all(|it| it.assigned().is_some())
    };
    if !cannot_be_shared && !is_fresh() {
        return None;
    }
    let edit = |update: Code<'_>| {
        let (target, value) = update.pair()?;
        let call = fill(push, &[("whole", target.text()), ("part", &pushed(target, value)?)]);
        Some(Edit::replace(Span::new(update.span().start, value.span().end), call))
    };
    updates(whole, region, |it| cannot_be_shared || it.is_measured())?
        .into_iter()
        .map(edit)
        .collect()
}

/// A callback that is just `[...result, item]`, in a fold that starts from a new list.
fn push_in_fold(fault: &Fault<'_>, push: &str) -> Option<Vec<Edit>> {
    let (whole, value) = (fault.operation.subject, fault.operation.at);
    let is_fresh = matches!(whole.callback_argument()?.syntax(), NodeKind::Collection(..));
    let is_body = value
        .text_between(whole.opening().span().start, value.span().start)
        .trim_end()
        .ends_with("=>")
        && value.span().end == whole.opening().span().end;
    let call = fill(push, &[("whole", whole.text()), ("part", &pushed(whole, value)?)]);
    (is_fresh && is_body && whole.mentions().count() == 1).then(|| {
        vec![Edit::replace(value.span(), format!("{{ {call}; return {}; }}", whole.text()))]
    })
}
