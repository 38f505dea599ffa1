//! A query in application code that drops, empties or overwrites a whole table.

use cycle::{Kind, Severity};
use rayon::prelude::*;
use semantic::records::{Access, Action};
use syntax::file::Place;
use syntax::ir::TOP_LEVEL;

use super::knowledge::KNOWLEDGE;
use super::lost_filter;
use super::queries::{is_application, may_destroy, run_by, users_of_edited_sql};
use super::values::Values;
use crate::change::scope::{Scope, Side};
use crate::faults::candidate::{Candidate, Identity};
use crate::faults::compare::introduced;
use crate::rules::{Check, Rule};
use semantic::sql::{Step, Steps, is_computed};
use syntax::text::words::snake;

pub static RULE: Rule = Rule {
    name: "destructive-query",
    kind: Kind::DataLoss,
    severity: Severity::Critical,
    cwe: None,
    summary: "Application code deletes or overwrites every row of a table",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Change(check),
};

const EXPLANATION: &str = r#"A `DELETE` or an `UPDATE` with no `WHERE` acts on every row, and so do `TRUNCATE` and `DROP TABLE`. The rule reads the
strings that code hands to a database whole, and the calls of ORMs, where an update is a warning. It leaves alone a function whose name says that it means every row
(`delete_all`, `reset`, `clear`), a table or column that the same function creates or fills again, and caches and temporary tables.

## Faulty

```python
def cancel_order(db, order_id):
    db.execute("DELETE FROM orders")
```

## Good

```python
def cancel_order(db, order_id):
    db.execute("DELETE FROM orders WHERE id = ?", (order_id,))
```

## When to waive it

When every row is meant, or the table only ever has one. A name such as `delete_all_orders` says so without a waiver.
"#;

const HELP: &str = "Add a condition that chooses the rows. If every row is meant, say so in the function's \
                    name, as in `delete_all`.";

const MAX_SLIPS: usize = 3;

syntax::patterns! {
MAY_WRITE = r"(delete|destroy|update)\w*\(";
}

fn check<'p>(scope: &Scope<'p>) -> Vec<Candidate<'p>> {
    let users = users_of_edited_sql(scope);
    let faults = |side: &Side<'p>| -> Vec<_> {
        let files = side.files.par_iter().chain(&users);
        let values = files.map(|file| Values { project: side.project, file });
        values.flat_map_iter(|it| faults_in(it).into_iter().chain(built_in(it))).collect()
    };
    let mut new = faults(&scope.new);
    if new.is_empty() {
        return new;
    }
    let widened = lost_filter::check(scope);
    new.retain(|fault| !widened.iter().any(|it| it.place == fault.place));
    introduced(scope, &faults(&scope.old), new)
}

fn faults_in(values: Values<'_>) -> Vec<Candidate<'_>> {
    let (file, mut faults) = (values.file, Vec::new());
    if !may_destroy(file) || !is_application(file) {
        return faults;
    }
    let all: Vec<_> = file.module.functions.iter().map(|it| run_by(&values, it)).collect();
    for (id, steps) in all.iter().enumerate().filter(|(_, steps)| !steps.is_empty()) {
        if KNOWLEDGE.names.deliberate.is_match(snake(&file.module.qualified_name(id))) {
            continue;
        }
        // A callback is part of the work of the function around it.
        let outermost = file.module.outermost(id);
        let related =
            all.iter().enumerate().filter(|(other, _)| file.module.outermost(*other) == outermost);
        let related: Steps = related.flat_map(|(_, steps)| steps.iter().cloned()).collect();
        for group in steps.chunk_by(|a, b| a.0 == b.0) {
            let place = Place { file, span: group[0].0 };
            if let Some(what) = group.iter().find_map(|(_, step)| destroyed(step, &related)) {
                let fault = Candidate::new(place, format!("This query {what}"), HELP.to_owned());
                let identity =
                    Identity { code: what.clone(), cause: what, ..fault.identity.clone() };
                faults.push(Candidate { identity, ..fault });
            }
        }
    }
    faults
}

/// Those that a library builds.
fn built_in(Values { project, file }: Values<'_>) -> Vec<Candidate<'_>> {
    let (module, tables, mut faults) = (&file.module, &KNOWLEDGE.tables, Vec::new());
    if !MAY_WRITE.is_match(file.source.bare_text()) || !is_application(file) {
        return faults;
    }
    for (id, _) in module.entries() {
        let accesses = if id == TOP_LEVEL {
            project.accesses(file, id)
        } else {
            project.accesses_within(file, id)
        };
        let is_total = |it: &&Access<'_>| {
            it.library.is_some()
                && it.action.writes()
                && it.action != Action::Create
                && it.reaches_every_row()
        };
        // To leave a filter out is a slip. To leave out so many is a plan.
        if accesses.iter().filter(is_total).count() > MAX_SLIPS {
            continue;
        }
        for access in accesses.iter().filter(is_total) {
            let (subject, span) = (access.subject(), access.place.span);
            let is_refilled = |it: &Access<'_>| {
                it.subject() == subject
                    && (it.action == Action::Create
                        || it.action.writes() && !it.reaches_every_row())
            };
            // A route's path says what it is for, as a function's name does.
            let lead = module.functions[id]
                .decorators
                .iter()
                .map(|it| file.source.bare(it.span))
                .collect::<String>();
            let purpose = [
                &*file.function_name_at(span),
                &lead,
                file.source.before_on_line(module.functions[id].span.start),
                syntax::text::paths::parent(&file.path),
            ]
            .join(" ");
            let is_meant = KNOWLEDGE.names.deliberate.is_match(snake(&purpose))
                || accesses.iter().any(is_refilled)
                || [&tables.scratch, &tables.derived].iter().any(|it| it.is_match(&subject))
                || access.action == Action::Update && tables.single_row.is_match(&subject);
            // Whoever is handed a statement may still add its condition.
            let is_handed_on = module
                .ancestors(span)
                .iter()
                .rev()
                .nth(1)
                .is_some_and(|it| matches!(it.kind, syntax::ir::NodeKind::Return(_)))
                && access.library.is_some_and(|it| it.named_by.is_some());
            if !is_meant && !is_handed_on {
                let (verb, severity) = if access.action == Action::Delete {
                    ("deletes", Severity::Critical)
                } else {
                    ("overwrites", Severity::Warning)
                };
                let what = format!("{verb} every row of `{}`", access.model);
                let fault =
                    Candidate::new(access.place, format!("This query {what}"), HELP.to_owned());
                faults.push(Candidate { severity, ..fault }.known_as(what));
            }
        }
    }
    faults
}

fn destroyed(step: &Step, related: &Steps) -> Option<String> {
    let tables = &KNOWLEDGE.tables;
    let (table, what) = match step {
        _ if !step.may_lose_data() => return None,
        Step::DropDatabase(name) => (name, "drops the schema"),
        Step::DropTable { table, .. } => (table, "drops the table"),
        Step::Delete { table, .. } => (table, "deletes every row of"),
        // A value that is computed from each row's other columns is meant for each row.
        Step::Update { column, reads, .. }
            if reads.iter().all(|it| *it == column.name || is_computed(it))
                && !tables.single_row.is_match(&column.table) =>
        {
            (&column.table, "overwrites every row of")
        }
        _ => return None,
    };
    let is_managed = related.iter().any(|(_, other)| match other {
        Step::CreateTable(own)
        | Step::CreateView(own)
        | Step::Insert(own)
        | Step::RenameTable { to: own, .. } => own == table,
        Step::Copy(copy) => copy.from == *table,
        Step::AddColumn(column, _) => column.table == *table,
        // A column is cleared, and then set for some rows, as when one of them becomes the default.
        Step::Update { column: set, .. } if !other.may_lose_data() => {
            matches!(step, Step::Update { column, .. } if column == set)
        }
        _ => false,
    });
    let is_harmless = is_managed
        || is_computed(table)
        || tables.scratch.is_match(table)
        || tables.derived.is_match(table);
    (!is_harmless).then(|| format!("{what} `{table}`"))
}
