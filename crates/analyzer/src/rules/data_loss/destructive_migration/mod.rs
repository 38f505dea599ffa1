mod code;
mod sql;

use std::collections::BTreeSet;

use cycle::{Kind, Severity, files};

use crate::candidate::{Candidate, Identity};
use crate::file::{File, Place};
use crate::ir::Span;
use crate::rules::{Check, Rule};
use crate::scope::Side;
use crate::source::{has_word, last_word};

pub static RULE: Rule = Rule {
    name: "destructive-migration",
    kind: Kind::DataLoss,
    severity: Severity::Critical,
    cwe: None,
    summary: "A migration drops a table or a column",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::EachSide(check),
};

const EXPLANATION: &str = r#"A migration runs against production data, and rolling the code back does not bring dropped rows back. Down
migrations, temporary tables, things that the same change creates, and rebuilds that copy the rows are
not reported. Dropping a column whose values were first copied to another is a warning.

## Faulty

```sql
-- migrations/0007_phone.sql
ALTER TABLE customers DROP COLUMN phone;
ALTER TABLE customers ADD COLUMN mobile text;
```

## Good

```sql
-- migrations/0007_phone.sql
ALTER TABLE customers RENAME COLUMN phone TO mobile;
```

## When to waive it

When the data is no longer needed or is kept elsewhere, and no deployed code still reads it. Say which
in the reason.
"#;

const HELP: &str = "If this is a rename, write it as one. Otherwise copy what must be kept, release code \
                    that no longer reads it, and then waive this with the reason.";

/// One thing that a migration does. Names are in lower case, without quotes or a schema.
enum Step {
    CreateTable(String),
    RenameTable {
        from: String,
        to: String,
    },
    CopyRows {
        from: String,
        to: String,
    },
    DropTable {
        table: String,
        if_exists: bool,
    },
    AddColumn(Column),
    /// Its values are written to another column.
    CopyColumn(Column),
    RenameColumnTo(Column),
    DropColumn(Column),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Column {
    table: String,
    name: String,
}

/// What holds no data from before the change.
#[derive(Clone, Default)]
struct Fresh {
    tables: BTreeSet<String>,
    columns: BTreeSet<Column>,
}

fn check<'p>(side: &Side<'p>) -> Vec<Candidate<'p>> {
    let (mut faults, mut shared) = (Vec::new(), Fresh::default());
    for &file in side.files.iter().filter(|file| is_migration(&file.path)) {
        let steps = match files::extension(&file.path) {
            "sql" | "SQL" => sql::steps(&file.source.text),
            _ => code::steps(file),
        };
        let mut fresh = shared.clone();
        faults.extend(losses(side, file, &steps, &mut fresh));
        // A migration that existed has run, so what it creates holds data.
        if side.counterpart(&file.path).is_none() {
            shared = fresh;
        }
    }
    faults
}

fn is_migration(path: &str) -> bool {
    let path = path.to_lowercase();
    let stem = crate::paths::stem(&path);
    let is_numbered = |prefix| {
        stem.strip_prefix(prefix)
            .is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()) && it.contains("__"))
    };
    let is_migration_folder =
        |name: &str| name.contains("migrat") || matches!(name, "alembic" | "changelog" | "drizzle");
    let is_reverse =
        |name: &str| matches!(name, "down" | "downgrade" | "rollback" | "revert" | "undo");
    let is_listed =
        files::folders(&path).any(is_migration_folder) || is_numbered("v") || stem.ends_with(".up");
    is_listed
        && !is_numbered("u")
        && !stem.rsplit(['.', '_', '-']).take(1).chain(files::folders(&path)).any(is_reverse)
}

fn losses<'p>(
    side: &Side<'p>,
    file: &'p File,
    steps: &[(Span, Step)],
    fresh: &mut Fresh,
) -> Vec<Candidate<'p>> {
    let (mut faults, mut copied_tables, mut copied_columns) =
        (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for (index, (span, step)) in steps.iter().enumerate() {
        let mut later = steps[index + 1..].iter().map(|(_, step)| step);
        let place = Place { file, span: *span };
        match step {
            Step::CreateTable(table) => drop(fresh.tables.insert(table.clone())),
            Step::AddColumn(column) => drop(fresh.columns.insert(column.clone())),
            Step::CopyColumn(column) => drop(copied_columns.insert(column)),
            Step::RenameColumnTo(column) => drop(fresh.columns.remove(column)),
            Step::RenameTable { from, to } => {
                fresh.tables.remove(to);
                if fresh.tables.remove(from) {
                    fresh.tables.insert(to.clone());
                }
            }
            Step::CopyRows { from, to } => {
                copied_tables.insert(from);
                if !fresh.tables.contains(from) {
                    fresh.tables.remove(to);
                }
            }
            Step::DropTable { table, if_exists } => {
                let is_made_anew =
                    later.any(|it| matches!(it, Step::CreateTable(made) if made == table));
                let is_harmless = fresh.tables.contains(table)
                    || copied_tables.contains(table)
                    || is_temporary_or_view(table)
                    || (*if_exists && is_made_anew && !is_known_elsewhere(side, file, table));
                faults.extend((!is_harmless).then(|| loss(place, format!("table `{table}`"))));
            }
            Step::DropColumn(column) => {
                let is_copied = copied_columns.contains(column);
                let is_covered = later.any(|it| match it {
                    Step::DropTable { table, .. } => *table == column.table,
                    Step::RenameColumnTo(restored) => is_copied && restored == column,
                    _ => false,
                });
                if !is_covered
                    && !fresh.tables.contains(&column.table)
                    && !fresh.columns.contains(column)
                {
                    let fault =
                        loss(place, format!("column `{}` of `{}`", column.name, column.table));
                    faults.push(if is_copied {
                        Candidate { severity: Severity::Warning, ..fault }
                    } else {
                        fault
                    });
                }
            }
        }
    }
    faults
}

fn loss(place: Place<'_>, what: String) -> Candidate<'_> {
    let message = format!("This migration drops the {what}, and its data with it");
    let identity = Identity { code: what.clone(), cause: what, ..Identity::default() };
    Candidate { identity, ..Candidate::new(place, message, HELP.to_owned()) }
}

/// Some databases drop a view as a table.
fn is_temporary_or_view(table: &str) -> bool {
    let first = table.trim_start_matches('_').split('_').next().unwrap_or_default();
    table.starts_with('#')
        || [first, &last_word(table)].iter().any(|word| matches!(*word, "tmp" | "temp"))
        || matches!(last_word(table).as_str(), "mv" | "view")
}

/// Whether a migration that came before `file` names the table.
fn is_known_elsewhere(side: &Side<'_>, file: &File, table: &str) -> bool {
    let tree = side.project.tree;
    let earlier = tree.paths().iter().map(String::as_str);
    let earlier: Vec<_> = earlier
        .filter(|it| *it != file.path && is_migration(it) && side.counterpart(it).is_some())
        .collect();
    tree.read_many(&earlier)
        .iter()
        .flatten()
        .any(|bytes| has_word(&String::from_utf8_lossy(bytes).to_lowercase(), table))
}
