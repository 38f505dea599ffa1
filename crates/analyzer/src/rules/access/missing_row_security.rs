//! Supabase tables that its public key can read and write.

use cycle::{Kind, Severity};
use rustc_hash::FxHashSet;
use semantic::sql::{self, Step};
use syntax::Language;
use syntax::file::{File, Place};
use syntax::ir::Span;
use syntax::text::pattern::{patterns, span_of};

use crate::change::scope::Side;
use crate::faults::candidate::Candidate;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "missing-row-security",
    kind: Kind::Security,
    severity: Severity::Warning,
    cwe: Some(862),
    summary: "A Supabase table has no row-level security",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::EachSide(check),
};

const EXPLANATION: &str = r#"Supabase serves every table of the schema `public` to whoever has the project's public key, which is in each browser.
Only row-level security limits that. The rule reads the SQL files in a folder named `supabase`, and reports a table that
they create and never protect, or whose protection they turn off.

## Faulty

```sql supabase/migrations/1_notes.sql
create table notes (id uuid primary key, user_id uuid, body text);
```

## Good

```sql supabase/migrations/1_notes.sql
create table notes (id uuid primary key, user_id uuid, body text);
alter table notes enable row level security;
```

## When to waive it

When the Data API is turned off, or the table's rights are revoked elsewhere.
"#;

const HELP: &str =
    "Run `alter table ... enable row level security`, and add a policy for each kind of access.";

patterns! {
    SWITCH = r#"(?im)^[^-\n]*?\balter\s+table\s+(?:(?:if\s+exists|only)\s+)*(?<table>[\w."%]+)\s+(?<verb>enable|disable)\s+row\s+level\s+security"#;
    UNEXPOSED = r#"(?i)^create\s+(temp\w*\s|table\s+(if\s+not\s+exists\s+)?"?(?<schema>\w+)"?\.)"#;
}

fn is_supabase(path: &str) -> bool {
    Language::of(path) == Some(Language::Sql)
        && cycle::files::folders(path).any(|it| it == "supabase")
}

fn check<'p>(side: &Side<'p>) -> Vec<Candidate<'p>> {
    if !side.files.iter().any(|it| is_supabase(&it.path)) {
        return Vec::new();
    }
    let paths = side
        .project
        .tree
        .paths()
        .iter()
        .map(String::as_str)
        .filter(|it| is_supabase(it) && !side.project.is_test(it));
    let mut open: Vec<(String, Place<'p>)> = Vec::new();
    let mut protected = FxHashSet::default();
    for file in side.project.files(&Vec::from_iter(paths)) {
        for (span, step) in sql::steps(&file.source.text) {
            match step {
                Step::CreateTable(table)
                    if is_exposed(file, span) && !protected.contains(&table) =>
                {
                    open.push((table, Place { file, span }))
                }
                Step::DropTable { table, .. } => open.retain(|it| it.0 != table),
                Step::RenameTable { from, to } => {
                    open.iter_mut().filter(|it| it.0 == from).for_each(|it| it.0.clone_from(&to))
                }
                _ => {}
            }
        }
        for found in SWITCH.captures_iter(file.source.text.as_bytes()) {
            let (table, verb) =
                (sql::plain_name(&String::from_utf8_lossy(&found["table"])), found.name("verb"));
            // A loop protects whichever tables it is given.
            open.retain(|it| it.0 != table && !sql::is_computed(&table));
            match verb.filter(|it| it.as_bytes().eq_ignore_ascii_case(b"disable")) {
                Some(verb) => open.push((table, Place { file, span: span_of(verb) })),
                None => _ = protected.insert(table),
            }
        }
    }
    let describe = |(table, place): (String, Place<'p>)| {
        let message = format!(
            "The table `{table}` has no row-level security, so the public key reaches all of it"
        );
        Candidate::warning(place.first_line(), message, HELP).known_as(table)
    };
    open.into_iter().filter(|it| side.is_changed(&it.1.file.path)).map(describe).collect()
}

fn is_exposed(file: &File, statement: Span) -> bool {
    let found = UNEXPOSED.captures(file.source.code(statement).as_bytes());
    found.is_none_or(|it| {
        it.name("schema").is_some_and(|it| it.as_bytes().eq_ignore_ascii_case(b"public"))
    })
}
