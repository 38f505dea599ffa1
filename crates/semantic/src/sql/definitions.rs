//! `CREATE TABLE` and `ALTER TABLE`.

use super::column_type::ColumnType;
use super::step::{Column, Step, plain_name};
use super::tokens::{bracketed, find, is_name, split};
use super::{rows, without_conditions};

/// What can stand in a table's definition, or follow `ADD` or `DROP`, other than a column.
const NOT_COLUMNS: [&str; 17] = [
    "check",
    "constraint",
    "default",
    "exclude",
    "foreign",
    "fulltext",
    "index",
    "key",
    "like",
    "partition",
    "partitioning",
    "period",
    "primary",
    "projection",
    "spatial",
    "system",
    "unique",
];

pub fn create(words: &[&str]) -> Vec<Step> {
    let Some(kind) = find(&words[..words.len().min(5)], &["table", "view"]) else {
        return Vec::new();
    };
    let [name, rest @ ..] = without_conditions(&words[kind + 1..]) else { return Vec::new() };
    let table = plain_name(name);
    if words[kind] == "view" || words.starts_with(&["virtual"]) {
        return vec![Step::CreateView(table)];
    }
    let definitions =
        bracketed(rest).filter(|it| !it.starts_with(&["select"])).map(|it| split(it, ","));
    let columns = definitions.into_iter().flatten().filter_map(|it| added(&table, it, false));
    let mut steps: Vec<_> = [Step::CreateTable(table.clone())].into_iter().chain(columns).collect();
    if rest.contains(&"select") {
        steps.extend(rows::copies(rest, &table));
    } else if let ["as", "table", from, ..] = rest {
        steps.extend(rows::copies(&["select", "*", "from", from], &table));
    }
    steps
}

pub fn alter(words: &[&str]) -> Vec<Step> {
    let [table, rest @ ..] = without_conditions(words) else { return Vec::new() };
    let rest = if let ["on", "cluster", _, rest @ ..] = rest { rest } else { rest };
    split(rest, ",").into_iter().flat_map(|clause| alteration(table, clause)).collect()
}

fn alteration(table: &str, clause: &[&str]) -> Vec<Step> {
    let Some((verb, rest)) = clause.split_first() else { return Vec::new() };
    let is_explicit = rest.starts_with(&["column"]);
    let rest = without_conditions(&rest[usize::from(is_explicit)..]);
    let column = |name| Column::new(table, name);
    let retype =
        |name, words| Step::Retype { column: column(name), from: None, to: column_type(words) };
    if let Some(list) = bracketed(rest) {
        let each = |item: &[&str]| match item.first() {
            Some(&"(") => Vec::new(),
            _ => alteration(table, &[&[*verb], item].concat()),
        };
        return split(list, ",").into_iter().flat_map(each).collect();
    }
    match (*verb, rest) {
        ("add", _) => {
            let step = added(table, rest, is_explicit);
            let is_filled = |it: &&str| {
                matches!(*it, "default" | "generated" | "identity" | "auto_increment")
                    || it.ends_with("serial")
            };
            let is_required =
                rest.windows(2).any(|it| it == ["not", "null"]) && !rest.iter().any(is_filled);
            let required =
                step.iter().flat_map(Step::required).filter(|_| is_required).collect::<Vec<_>>();
            step.into_iter().chain(required).collect()
        }
        ("rename", ["to" | "as", to] | [to]) => vec![Step::rename_table(table, to)],
        ("rename", [from, "to", to]) => vec![Step::RenameColumn(column(from), plain_name(to))],
        ("drop", [name] | [name, "cascade" | "restrict", ..])
            if is_explicit || *name != "partitioning" =>
        {
            vec![Step::DropColumn(column(name))]
        }
        ("drop", [name, ..]) if is_explicit => vec![Step::DropColumn(column(name))],
        ("alter", [name, "type", ty @ ..] | [name, "set", "data", "type", ty @ ..]) => {
            vec![retype(name, ty)]
        }
        ("alter", [name, ty @ ..]) if column_type(ty).is_some() => vec![retype(name, ty)],
        ("modify", [name, ty @ ..]) => vec![retype(name, ty)],
        ("change", [from, to, ty @ ..]) => {
            vec![Step::RenameColumn(column(from), plain_name(to)), retype(to, ty)]
        }
        _ => Vec::new(),
    }
}

fn added(table: &str, definition: &[&str], is_explicit: bool) -> Option<Step> {
    let (name, rest) = definition.split_first().filter(|(name, _)| is_name(name))?;
    let (column, ty) = (Column::new(table, name), column_type(rest));
    if NOT_COLUMNS.contains(name) && !is_explicit && ty.is_none() {
        return None;
    }
    let is_generated = rest.windows(2).any(|pair| pair == ["as", "("]);
    Some(if is_generated { Step::AddGenerated(column) } else { Step::AddColumn(column, ty) })
}

/// The type that `words` start with.
pub fn column_type(words: &[&str]) -> Option<ColumnType> {
    let (name, rest) = words.split_first()?;
    let rest = rest.strip_prefix(&["varying"]).unwrap_or(rest);
    let arguments = bracketed(rest).map(|it| split(it, ",")).unwrap_or_default();
    let sizes = arguments.iter().filter(|it| **it != ["max"]).map(|it| it.first()?.parse().ok());
    let is_array = find(rest, &["["]) == Some(bracketed(rest).map_or(0, |it| it.len() + 2));
    ColumnType::named(&plain_name(name), &sizes.collect::<Option<Vec<_>>>()?, &[])
        .filter(|_| !is_array)
}
