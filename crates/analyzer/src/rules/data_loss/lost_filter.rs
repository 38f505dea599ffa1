//! A bulk delete or update that has fewer conditions than it had.

use cycle::{Kind, Severity};

use syntax::file::{File, Place};
use syntax::ir::{Span, WholeChain};
use syntax::text::pattern::patterns;

use super::knowledge::KNOWLEDGE;
use super::queries::{is_application, may_destroy, run_by, users_of_edited_sql};
use super::selection::Selection;
use super::values::Values;
use crate::change::scope::Scope;
use crate::faults::candidate::Candidate;
use crate::rules::{Check, Rule};
use semantic::sql;
use semantic::sql::{Conditions, Step, Steps};
use syntax::text::words::snake;

pub static RULE: Rule = Rule {
    name: "lost-filter",
    kind: Kind::DataLoss,
    severity: Severity::Critical,
    cwe: None,
    summary: "A bulk delete loses a condition that it had",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Change(check),
};

const EXPLANATION: &str = r#"A delete that loses a condition removes rows that it used to spare. The rule compares each delete, in SQL or through a
query builder, with the one that the same function had before; it does the same for an `UPDATE` in SQL. It is critical
if no condition is left, or if the lost one told whose rows they are. Any other lost condition is a warning.

## Faulty

```diff shop/carts.py
 def empty_cart(user):
-    Item.objects.filter(user=user).delete()
+    Item.objects.all().delete()
```

## Good

```diff shop/carts.py
 def empty_cart(user):
-    Item.objects.filter(user=user).delete()
+    Item.objects.filter(user=user, is_saved=False).delete()
```

## When to waive it

When the further rows are meant to go, or the condition now lies elsewhere, such as in a default scope or a row-level
policy. Say where.
"#;

patterns! {
    MAY_DELETE = r"(?i)delete|destroy|\bdel\(|update\s";
}

struct Deletion {
    function: String,
    verb: &'static str,
    selection: Selection,
    span: Span,
}

impl Deletion {
    fn is_like(&self, other: &Self) -> bool {
        (&self.function, self.verb, &self.selection.target)
            == (&other.function, other.verb, &other.selection.target)
    }
}

pub fn check<'p>(scope: &Scope<'p>) -> Vec<Candidate<'p>> {
    let mut faults = Vec::new();
    let may_delete = |it: &&File| MAY_DELETE.is_match(it.source.bare_text()) || may_destroy(it);
    let files = scope.new.files.iter().copied().chain(users_of_edited_sql(scope));
    for file in files.filter(|it| may_delete(it) && is_application(it)) {
        let Some(path) = scope.new.counterpart(&file.path) else { continue };
        let mut new = deletions(Values { project: scope.new.project, file });
        let Some(old) = (!new.is_empty()).then(|| scope.old.project.file(path).ok()).flatten()
        else {
            continue;
        };
        let mut old = deletions(Values { project: scope.old.project, file: old });
        new.retain(|it| {
            let same = old.iter().position(|was| {
                was.is_like(it) && was.selection.conditions == it.selection.conditions
            });
            same.map(|at| old.remove(at)).is_none()
        });
        for now in &new {
            let kept = &now.selection.conditions;
            if let Some(was) =
                old.iter().find(|was| was.is_like(now) && kept.is_subset(&was.selection.conditions))
            {
                faults.extend(describe(
                    Place { file, span: now.span },
                    now,
                    &(&was.selection.conditions - kept),
                ));
            }
        }
    }
    faults
}

fn describe<'p>(place: Place<'p>, now: &Deletion, lost: &Conditions) -> Option<Candidate<'p>> {
    let (deletes, kept) = (&KNOWLEDGE.deletes, &now.selection.conditions);
    if lost.is_empty() || kept.iter().any(|it| deletes.keys.is_match(it)) {
        return None;
    }
    let is_grave = kept.is_empty() || lost.iter().any(|it| deletes.owners.is_match(snake(it)));
    let listed = lost.iter().map(|it| format!("`{it}`")).collect::<Vec<_>>().join(" and ");
    let reach = if kept.is_empty() { "every row" } else { "rows that it used to spare" };
    let message = format!("This {} no longer filters by {listed}, so it reaches {reach}", now.verb);
    let help = "Restore the condition, or waive this with the reason why it is not needed.";
    let severity = if is_grave { Severity::Critical } else { Severity::Warning };
    Some(Candidate { severity, ..Candidate::new(place, message, help.to_owned()) })
}

fn deletions(values: Values<'_>) -> Vec<Deletion> {
    let (file, mut all) = (values.file, Vec::new());
    if file.language.name() == "SQL" {
        return written_in_sql("", sql::steps(&file.source.text));
    }
    for (id, function) in file.module.functions.iter().enumerate() {
        let name = file.module.qualified_name(id);
        all.extend(written_in_sql(&name, run_by(&values, function)));
        let chains = function.chains();
        for WholeChain { node, variable, chain, .. } in &chains {
            let Some(mut selection) = Selection::deleted_by(&values, chain) else { continue };
            // A statement that is kept in a variable may get its filter later.
            let later = chains
                .iter()
                .filter(|it| variable.is_some() && it.chain.root.as_name() == *variable);
            later.for_each(|it| selection.add_filters(&values, &it.chain));
            all.push(Deletion {
                function: name.clone(),
                verb: "delete",
                selection,
                span: node.span,
            });
        }
    }
    all
}

fn written_in_sql(function: &str, mut steps: Steps) -> Vec<Deletion> {
    steps.retain(|(_, step)| matches!(step, Step::Delete { .. } | Step::Update { .. }));
    // An update is known by the first column that it sets.
    steps.dedup_by_key(|(span, _)| *span);
    let deletion = |(span, step)| {
        let (verb, target, conditions) = match step {
            Step::Delete { table, conditions } => ("delete", vec![table], conditions),
            Step::Update { column, conditions, .. } => {
                ("update", vec![column.table, column.name], conditions)
            }
            _ => return None,
        };
        Some(Deletion {
            function: function.to_owned(),
            verb,
            selection: Selection::new(target, conditions),
            span,
        })
    };
    steps.into_iter().filter_map(deletion).collect()
}
