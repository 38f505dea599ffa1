//! Accesses that are written in SQL.

use syntax::file::{File, Place};
use syntax::ir::{Name, WholeChain};
use syntax::text::pattern::patterns;
use syntax::text::words::snake;

use super::knowledge::KNOWLEDGE;
use super::{Access, Action};
use crate::project::Project;

patterns! {
    STATEMENT = r#"(?isx) ^\s*(?: (?<read>select)\s.*?\sfrom | (?<update>update) | (?<delete>delete)\s+from | insert\s+into )
        \s+(?:\w+\.)?["`]?(?<table>\w+)"#;
    CONDITIONS = r"(?is)\swhere\s(.*?)(?:\s(?:order\s+by|group\s+by|limit|returning)\s|$)";
    TOTAL = r"(?is)^\s*select\s+(\d|(count|sum|avg|min|max|exists|coalesce)\s*\()|\sgroup\s+by\s";
    LIMIT = r"(?i)\s(limit|top|fetch\s+(first|next))[\s(]";
    BY_KEY = r"(?i)(^|[\s.(])id\s*=";
}

pub fn access<'p>(
    project: &'p Project<'p>,
    file: &'p File,
    whole: &WholeChain<'p>,
) -> Option<Access<'p>> {
    let (chain, names) = (&whole.chain, &KNOWLEDGE.names);
    let (_, call) = chain.calls().find(|(link, _)| names.runs.is_match(snake(link.name)))?;
    // A context or a destination may come first.
    let (parts, text) = call.arguments.iter().take(3).find_map(|argument| {
        let parts = project.string_parts(file, &argument.value);
        let text: String =
            parts.iter().map(|it| it.1.as_text().map_or("?", Name::as_str)).collect();
        STATEMENT.is_match(&text).then_some((parts, text))
    })?;
    let statement = STATEMENT.captures(text.as_bytes())?;
    let conditions = CONDITIONS.captured(&text).concat();
    let is_single = BY_KEY.is_match(&conditions)
        || chain.links.iter().any(|it| names.single.is_match(snake(it.name)));
    let action = match ["read", "update", "delete"].map(|it| statement.name(it).is_some()) {
        [true, ..] if TOTAL.is_match(&text) => Action::Count,
        [true, ..] if is_single => Action::ReadOne,
        [true, ..] => Action::ReadMany,
        [_, true, _] => Action::Update,
        [.., true] => Action::Delete,
        _ => Action::Create,
    };
    let holes = parts.iter().filter(|it| it.0 == file && it.1.as_text().is_none()).map(|it| it.1);
    let bound = chain.calls().flat_map(|(_, call)| &call.arguments).map(|it| &it.value);
    Some(Access {
        place: Place { file, span: whole.node.span },
        node: whole.node,
        action,
        model: text.get(statement.name("table")?.range())?.to_owned(),
        library: None,
        filter: bound.chain(holes).filter(|_| !conditions.is_empty()).collect(),
        criteria: snake(&conditions),
        // What is computed may add a condition or a limit.
        is_bulk: parts.iter().all(|it| it.1.as_text().is_some()),
        is_limited: LIMIT.is_match(&text),
        variable: whole.variable,
    })
}
