//! Reads the steps of a migration that is written in SQL, in any of the usual dialects.

use std::sync::LazyLock;

use regex::Regex;

use super::{Column, Step};
use crate::ir::Span;
use crate::models::fixed_regex;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    fixed_regex(
        r#"(?s)--[^\n]*|#\s[^\n]*|/\*.*?\*/|'(?:[^']|'')*'|\$\w*\$|(?:(?:"[^"]*"|`[^`]*`|\[[^\]]*\]|[\w#]+)\.?)+|[;,()=]"#,
    )
});
/// The comment by which a migration tool starts the up or the down part of a file.
static DIRECTION: LazyLock<Regex> = LazyLock::new(|| {
    fixed_regex(
        r"(?i)^--+\s*(?:\+\w+\s+|migrate:|//@|!)?(up|ups|down|downs|undo)(?:\s+migration|\s+\w*transaction\S*)?\s*$",
    )
});

/// What can follow `DROP` or `ADD` in `ALTER TABLE` other than a column.
const NOT_COLUMNS: [&str; 16] = [
    "constraint",
    "index",
    "key",
    "primary",
    "foreign",
    "unique",
    "check",
    "default",
    "not",
    "identity",
    "expression",
    "partition",
    "partitioning",
    "trigger",
    "period",
    "system",
];

struct Token {
    /// In lower case, with any quotes.
    text: String,
    span: Span,
}

pub fn steps(sql: &str) -> Vec<(Span, Step)> {
    let (mut steps, mut statement) = (Vec::new(), Vec::<Token>::new());
    let (mut is_down, mut routine_quote) = (false, None);
    for found in TOKEN.find_iter(sql) {
        let text = found.as_str();
        if let Some(direction) = DIRECTION.captures(text) {
            read(&std::mem::take(&mut statement), &mut steps);
            is_down = !direction[1].to_lowercase().starts_with("up");
        } else if routine_quote.is_some() {
            routine_quote = routine_quote.filter(|quote| *quote != text);
        } else if text.starts_with('$') && statement.first().is_some_and(|it| it.text == "create") {
            // A routine's body does not run when the routine is created.
            routine_quote = Some(text);
        } else if text == ";" || text.eq_ignore_ascii_case("go") {
            read(&std::mem::take(&mut statement), &mut steps);
        } else if !is_down && !["--", "/*", "# "].iter().any(|start| text.starts_with(start)) {
            let span = Span::new(found.start() as u32, found.end() as u32);
            statement.push(Token { text: text.to_lowercase(), span });
        }
    }
    read(&statement, &mut steps);
    steps
}

pub fn plain_name(name: &str) -> String {
    name.rsplit('.').next().unwrap_or(name).trim_matches(['"', '`', '[', ']', '\'']).to_lowercase()
}

fn read(statement: &[Token], steps: &mut Vec<(Span, Step)>) {
    // In a procedural block, a statement may follow a condition.
    let opens_block = |it: &Token| matches!(it.text.as_str(), "do" | "begin" | "if" | "else");
    let last_opening =
        statement.iter().rposition(|it| matches!(it.text.as_str(), "begin" | "then" | "else"));
    let start =
        last_opening.filter(|_| statement.first().is_some_and(opens_block)).map_or(0, |at| at + 1);
    let (Some(first), Some(last)) = (statement.get(start), statement.last()) else { return };
    let span = Span::new(first.span.start, last.span.end);
    let all: Vec<_> = statement[start..].iter().map(|it| it.text.as_str()).collect();
    let is_filler =
        |word: &&str| matches!(*word, "if" | "not" | "exists" | "only" | "unlogged" | "virtual");
    let words: Vec<_> = all.iter().copied().filter(|word| !is_filler(word)).collect();
    let mut add = |step| steps.push((span, step));
    let copies = |to: &str| {
        let sources = words.windows(2).filter(|pair| matches!(pair[0], "from" | "join"));
        sources
            .map(|pair| Step::CopyRows { from: plain_name(pair[1]), to: plain_name(to) })
            .collect::<Vec<_>>()
    };
    match words[..] {
        ["create", "temp" | "temporary", "table", table, ..] => {
            // The rows may be on their way back, but this table is no place to keep them.
            copies("").into_iter().chain([Step::CreateTable(plain_name(table))]).for_each(add);
        }
        ["create", "view", view, ..] | ["create", "materialized", "view", view, ..] => {
            add(Step::CreateTable(plain_name(view)))
        }
        ["create", "table", table, ..] => {
            [Step::CreateTable(plain_name(table))].into_iter().chain(copies(table)).for_each(add);
        }
        ["insert", "into", table, ..]
        | ["insert", _, "into", table, ..]
        | ["insert", "or", _, "into", table, ..] => {
            copies(table).into_iter().for_each(add);
        }
        ["rename", "table", from, "to", to, ..] | ["alter", "table", from, "rename", "to", to] => {
            add(Step::RenameTable { from: plain_name(from), to: plain_name(to) });
        }
        ["drop", "table", ref tables @ ..] => {
            for table in tables.split(|word| *word == ",").filter_map(|it| it.first()) {
                add(Step::DropTable {
                    table: plain_name(table),
                    if_exists: all.contains(&"exists"),
                });
            }
        }
        ["update", table, ref rest @ ..] => {
            let values =
                rest.iter().take_while(|word| **word != "where").skip_while(|word| **word != "=");
            values.for_each(|name| add(Step::CopyColumn(column(table, name))));
        }
        ["alter", "table", table, ..] => {
            let clauses =
                all.iter().skip_while(|word| **word != table).skip(1).copied().collect::<Vec<_>>();
            clauses
                .split(|word| *word == ",")
                .filter_map(|clause| alteration(table, clause))
                .for_each(add);
        }
        _ => {}
    }
}

fn alteration(table: &str, clause: &[&str]) -> Option<Step> {
    let (verb, rest) = clause.split_first()?;
    let is_explicit = rest.first() == Some(&"column");
    let rest = &rest[usize::from(is_explicit)..];
    let rest = rest
        .strip_prefix(&["if", "exists"])
        .or(rest.strip_prefix(&["if", "not", "exists"]))
        .unwrap_or(rest);
    match (*verb, rest) {
        (_, [word, ..]) if !is_explicit && NOT_COLUMNS.contains(word) => None,
        // A second name shows that the first word is a kind of object, as in `DROP INDEX name`.
        ("drop", [_, next, ..]) if !is_explicit && !matches!(*next, "cascade" | "restrict") => None,
        ("drop", [name, ..]) => Some(Step::DropColumn(column(table, name))),
        ("add", [name, ..]) => Some(Step::AddColumn(column(table, name))),
        ("rename", [_, "to", name]) | ("change", [_, name, ..]) => {
            Some(Step::RenameColumnTo(column(table, name)))
        }
        _ => None,
    }
}

pub fn column(table: &str, name: &str) -> Column {
    Column { table: plain_name(table), name: plain_name(name) }
}
