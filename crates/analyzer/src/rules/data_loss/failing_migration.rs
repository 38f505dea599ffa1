//! Migrations that work on an empty database, or on their own branch, and fail on deployment.

use cycle::{Kind, Severity};
use rustc_hash::FxHashSet;
use semantic::packages::paths_below;
use semantic::sql::Step;
use syntax::file::{File, Place};
use syntax::ir::Span;
use syntax::text::paths::{parent, stem};
use syntax::text::pattern::patterns;

use super::destructive_migration::layout;
use crate::change::scope::Side;
use crate::faults::candidate::Candidate;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "failing-migration",
    kind: Kind::Correctness,
    severity: Severity::Warning,
    cwe: None,
    summary: "A migration will fail on a database that is in use",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::EachSide(check),
};

const EXPLANATION: &str = r#"Tests start from an empty database, so they pass. The rule reports a column that is added to an old table as `NOT NULL`
with no default, which fails once the table has a row. It also reports a second head: two migrations of Alembic or Django
that nothing follows, or two of Flyway with one version.

## Faulty

```sql migrations/0007_kind.sql
ALTER TABLE bills ADD COLUMN kind integer NOT NULL;
```

## Good

```sql migrations/0007_kind.sql
ALTER TABLE bills ADD COLUMN kind integer NOT NULL DEFAULT 0;
```

## When to waive it

When the table is empty wherever this runs, or the database fills in a value, as MySQL does.
"#;

const FILL: &str = "Give it a default. Or add it as nullable, fill it in, and then require it.";
const MERGE: &str = "Make the new migration follow the other, or add one that merges them.";

patterns! {
    REVISION = r#"(?m)^revision\b[^=\n]*=\s*["']([^"']+)"#;
    PARENTS = r"(?ms)^down_revision\b[^=\n]*=\s*(\([^)]*|\[[^\]]*|[^\n]*)|^    (?:dependencies|replaces) = \[(.*?)\]";
    QUOTED = r#"["']([^"']+)["']"#;
    BRANCHED = r#"(?m)^branch_labels\b[^=\n]*=\s*[("'\[]+\w"#;
    FLYWAY = r"^(V[\d._]+?)__";
}

fn check<'p>(side: &Side<'p>) -> Vec<Candidate<'p>> {
    let added: Vec<_> = side
        .files
        .iter()
        .copied()
        .filter(|it| side.counterpart(&it.path).is_none() && layout::runs_forward(it))
        .collect();
    let steps: Vec<_> = added
        .iter()
        .flat_map(|&file| {
            layout::steps(side.project, file)
                .into_iter()
                .map(move |(span, step)| (Place { file, span }, step))
        })
        .collect();
    let fresh: FxHashSet<_> = steps
        .iter()
        .filter_map(|(_, step)| match step {
            Step::CreateTable(table)
            | Step::RenameTable { to: table, .. }
            | Step::Delete { table, .. } => Some(table),
            _ => None,
        })
        .collect();
    let required = steps.iter().filter_map(|(place, step)| match step {
        Step::Require(column) if !fresh.contains(&column.table) => {
            let message = format!("The new column `{}` of `{}` is NOT NULL with no default, so this fails if the table has rows", column.name, column.table);
            Some(Candidate::warning(*place, message, FILL))
        }
        _ => None,
    });
    let mut folders = Vec::from_iter(added.iter().map(|it| parent(&it.path)));
    folders.dedup();
    required.chain(folders.into_iter().filter_map(|it| second_head(side, it, &added))).collect()
}

fn second_head<'p>(side: &Side<'p>, folder: &str, added: &[&'p File]) -> Option<Candidate<'p>> {
    let is_own =
        |it: &&str| parent(it) == folder && (it.ends_with(".py") || FLYWAY.is_match(stem(it)));
    let files: Vec<_> = paths_below(side.project.tree, folder)
        .filter(is_own)
        .filter_map(|it| side.project.plain(it))
        .collect();
    let text = |file: &'p File| file.source.text.as_str();
    let is_added = |file: &File| added.iter().any(|it| it.path == file.path);
    let version = |file: &'p File| FLYWAY.captured(stem(&file.path)).pop();
    let clash = |new: &&'p File| {
        Some((
            *new,
            *files.iter().find(|it| {
                it.path != new.path && version(it).is_some() && version(it) == version(new)
            })?,
        ))
    };
    let (new, other) = files.iter().filter(|it| is_added(it)).find_map(clash).or_else(|| {
        let followed: FxHashSet<_> = files
            .iter()
            .flat_map(|it| PARENTS.captured(text(it)))
            .flat_map(|it| QUOTED.captured(it))
            .collect();
        let name = |file: &'p File| REVISION.captured(text(file)).pop().unwrap_or(stem(&file.path));
        let heads: Vec<_> = files
            .iter()
            .copied()
            .filter(|it| PARENTS.is_match(text(it)) && !followed.contains(name(it)))
            .collect();
        let new = heads.iter().copied().rfind(|it| is_added(it)).filter(|_| {
            !files.iter().any(|it| BRANCHED.is_match(text(it)) || text(it).contains("replaces = "))
        })?;
        Some((new, heads.into_iter().find(|it| *it != new)?))
    })?;
    let message = format!(
        "This migration and `{}` are both the latest, so neither will run",
        cycle::files::file_name(&other.path)
    );
    let start = PARENTS.find(text(new).as_bytes()).map_or(0, |it| it.start() as u32);
    Some(
        Candidate::warning(
            Place { file: new, span: Span::new(start, new.source.line_end(start)) },
            message,
            MERGE,
        )
        .known_as(new.path.clone()),
    )
}
