//! Makes MongoDB compare a value from the request, where it would read an object as operators.

use semantic::project::Project;
use syntax::Language;
use syntax::ir::*;
use syntax::text::pattern::patterns;
use taint::Flow;

use super::layout::quoted_like;
use super::{Edit, Fix};

patterns! {
    CREDENTIAL = r"(?i)token|passw|secret|session|(key|code|hash|otp|nonce)$";
}

pub fn compare_only(project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let flow = flows.first().filter(|it| it.site == it.sink)?;
    let (file, call) = (flow.sink.file, flow.sink.call()?);
    let NodeKind::Record(entries) = &call.positional(0)?.kind else { return None };
    let is_read = |code: &Node, flow: &Flow<'_>| {
        let is_lookup = matches!(
            code.kind,
            NodeKind::Field(..) | NodeKind::Index(..) | NodeKind::Call(_) | NodeKind::Await(_)
        );
        is_lookup && flow.source.file == file && code.span.contains(flow.source.span)
    };
    // Through variables that hold nothing else, since the program's own operators must stay.
    let comes_by = |value: &Node, flow: &Flow<'_>| {
        let definition = |it: &Node| match project
            .local(file, file.module.function_at(it.span), it.root_name()?)?
            .definitions
        {
            [Definition::Assigned(_, assign)] => Some(&assign.value),
            _ => None,
        };
        let first = definition(value);
        is_read(value, flow)
            || std::iter::successors(first, |it| definition(it)).take(3).any(|it| is_read(it, flow))
    };
    let is_plain = |(key, it): &(Node, Node)| {
        key.as_text().is_some_and(|key| !key.starts_with('$') && key != "where")
            && !matches!(it.kind, NodeKind::Spread(_))
    };
    let is_found = |flow: &&Flow<'_>| entries.iter().any(|it| comes_by(&it.1, flow));
    if !entries.iter().all(is_plain) || !flows.iter().all(is_found) {
        return None;
    }
    let (before, not_null, close) = match file.language {
        Language::JavaScript => ("{ $eq: ".to_owned(), ", $ne: null".to_owned(), " }"),
        Language::Python => {
            (quoted_like(file, "{\"$eq\": "), quoted_like(file, ", \"$ne\": None"), "}")
        }
        _ => return None,
    };
    let values: Vec<_> =
        entries.iter().filter(|it| flows.iter().any(|flow| comes_by(&it.1, flow))).collect();
    let edits = values.iter().flat_map(|(key, value)| {
        // A null equals the credential of everyone who has none.
        let is_credential = key.as_text().is_some_and(|it| CREDENTIAL.is_match(it.as_str()));
        let after = format!("{}{close}", if is_credential { &not_null } else { "" });
        match key.span.start == value.span.start {
            true => Edit::wrap(
                value.span,
                format!("{}: {before}", file.source.code(value.span)),
                &after,
            ),
            false => Edit::wrap(value.span, &before, &after),
        }
    });
    // Mongoose reads a list as any of its items.
    let is_single = values
        .iter()
        .all(|it| it.1.last_name().is_none_or(|name| !name.ends_with('s') || name.ends_with("ss")));
    Some(
        Fix::to(file, edits.collect())
            .unless(is_single, "callers send one value, never a list or an operator"),
    )
}
