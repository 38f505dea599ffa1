//! Tables and columns that leave `schema.prisma` with no migration to say what becomes of them.

use std::collections::{BTreeMap, BTreeSet};

use cycle::Side;
use syntax::Language;
use syntax::file::{File, Place};
use syntax::ir::Span;
use syntax::text::pattern::patterns;

use crate::change::scope::Scope;
use crate::faults::candidate::Candidate;

const HELP: &str = "If this is a rename, keep the stored name with `@map`, or write a migration that renames it. Otherwise waive this with the reason.";

patterns! {
    MODEL = r"(?ms)^\s*model\s+(?<name>\w+)\s*\{(?<body>.*?)^\s*\}";
    FIELD = r"(?m)^[ \t]*(?<name>\w+)[ \t]+(?<type>\w+)(?<rest>[^\n]*)";
    TABLE_NAME = r#"@@map\((?:name:\s*)?"([^"]+)"#;
    COLUMN_NAME = r#"@map\((?:name:\s*)?"([^"]+)"#;
}

/// By table and column. A table itself has an empty column.
type Stored<'p> = BTreeMap<(&'p str, &'p str), Place<'p>>;

pub fn losses<'p>(scope: &Scope<'p>) -> Vec<Candidate<'p>> {
    let old = stored(&scope.old.files);
    // A migration that comes with the change is judged by what it does.
    if old.is_empty()
        || scope.new.files.iter().any(|it| it.language == Language::Sql && super::is_migration(it))
    {
        return Vec::new();
    }
    let new = stored(&scope.new.files);
    let lost = old.into_iter().filter(|((table, column), _)| {
        !new.contains_key(&(table, column)) && (column.is_empty() || new.contains_key(&(table, "")))
    });
    let describe = |((table, column), place): ((&str, &str), Place<'p>)| {
        let subject = if column.is_empty() {
            format!("table `{table}`")
        } else {
            format!("column `{column}` of `{table}`")
        };
        let message =
            format!("The schema loses the {subject}, so Prisma will drop it with its data");
        Candidate { side: Side::Old, ..Candidate::warning(place, message, HELP) }.known_as(subject)
    };
    lost.map(describe).collect()
}

fn stored<'p>(files: &[&'p File]) -> Stored<'p> {
    let schemas = || files.iter().copied().filter(|it| it.language == Language::Prisma);
    let models = |file: &'p File| {
        MODEL
            .captures_iter(file.source.text.as_bytes())
            .filter_map(|it| Some((it.name("name")?.range(), it.name("body")?.range())))
    };
    let names: BTreeSet<_> =
        schemas().flat_map(|file| models(file).map(|it| &file.source.text[it.0])).collect();
    let mut all = Stored::new();
    for file in schemas() {
        let text = file.source.text.as_str();
        let place = |start: usize, length: usize| Place {
            file,
            span: Span::new(start as u32, (start + length) as u32),
        };
        for (name, body) in models(file) {
            let table =
                TABLE_NAME.captured(&text[body.clone()]).pop().unwrap_or(&text[name.clone()]);
            all.insert((table, ""), place(name.start, name.len()));
            for field in FIELD.captures_iter(text[body.clone()].as_bytes()) {
                let part = |group| {
                    field
                        .name(group)
                        .map_or("", |it| &text[body.start + it.start()..body.start + it.end()])
                };
                // A relation is no column. Its model may be in a file that has not changed.
                let is_relation = names.contains(part("type"))
                    || part("rest").contains("@relation")
                    || part("rest").starts_with("[]") && part("type") != "String";
                let (column, start) = (
                    COLUMN_NAME.captured(part("rest")).pop().unwrap_or(part("name")),
                    field.name("name").map_or(0, |it| it.start()),
                );
                all.extend(
                    (!is_relation)
                        .then(|| ((table, column), place(body.start + start, part("name").len()))),
                );
            }
        }
    }
    all
}
