//! A query for one record that no longer names its owner.

use cycle::{Kind, Severity};
use semantic::records::{Access, Action};
use semantic::routes::{Role, checks};
use syntax::file::File;
use syntax::ir::{FunctionId, NodeKind, Operator};
use syntax::text::words::{snake, words};

use super::owners::{is_keyed, names_owner};
use crate::change::scope::Scope;
use crate::faults::candidate::Candidate;
use crate::rules::excerpt::Excerpt;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "lost-owner-check",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(639),
    summary: "A query by id no longer names the owner or the tenant",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Change(check),
};

const EXPLANATION: &str = r#"The old query reached a record only if it was the caller's. Without that condition, anyone who can guess an id reaches
it. A new refusal that compares the owner clears it. It is a warning if the function still names the owner elsewhere
as often as before, or if the change adds some other check.

## Faulty

```diff shop/bills.py
 def bill(user, id):
-    return Bill.objects.get(id=id, owner=user)
+    return Bill.objects.get(id=id)
```

## Good

```diff shop/bills.py
 def bill(user, id):
-    return Bill.objects.get(id=id, owner=user)
+    return Bill.objects.get(id=id, owner=user, is_draft=False)
```

## When to waive it

When the record is now meant for every user, or the check has moved to a caller or a policy. Say where.
"#;

const HELP: &str =
    "Restore the condition, or compare the record's owner with the caller before it is used.";

syntax::patterns! {
    REFUSES = r"(?i)\b(abort|not_?found|forbidden|redirect)\(";
}

fn check<'p>(scope: &Scope<'p>) -> Vec<Candidate<'p>> {
    let mut found = Vec::new();
    for &file in &scope.new.files {
        let Some(before) = scope.old_version(file) else { continue };
        for id in 0..file.module.functions.len() {
            let accesses = scope.new.project.accesses(file, id);
            if accesses.is_empty() {
                continue;
            }
            let Some(twin) = twin(file, id, before) else { continue };
            let earlier = scope.old.project.accesses(before, twin);
            if compares_owner_anew((file, id), (before, twin)) {
                continue;
            }
            // A view of Django's looks each record up in this.
            let is_base_query = file.module.functions[id].name == "get_queryset";
            let is_bare = |it: &&Access<'p>| {
                (is_keyed(it) || is_base_query && it.action == Action::ReadMany)
                    && !names_owner(&it.criteria)
                    && !matches!(it.action, Action::Create | Action::Count)
            };
            for access in accesses.iter().filter(is_bare) {
                let is_scoped = |it: &&Access<'p>| {
                    it.subject() == access.subject() && names_owner(&it.criteria)
                };
                let was_bare = earlier
                    .iter()
                    .filter(is_bare)
                    .any(|it| it.subject() == access.subject() && it.action == access.action);
                let was = earlier.iter().filter(is_scoped).find(|it| it.action == access.action);
                let Some(was) =
                    was.filter(|_| !was_bare && !accesses.iter().any(|it| is_scoped(&it)))
                else {
                    continue;
                };
                let message = format!(
                    "`{}` no longer names the owner, so it reaches anyone's `{}`",
                    access.place.excerpt(),
                    access.model
                );
                let has_moved = owners_named(file, id, access) > owners_named(before, twin, was)
                    || gains_checks(scope);
                let severity = if has_moved { Severity::Warning } else { Severity::Critical };
                found.push(Candidate {
                    severity,
                    ..Candidate::new(access.place, message, HELP.to_owned())
                });
            }
        }
    }
    found
}

/// The function of the same name, or with none, the one that starts on the same line of code.
fn twin(file: &File, id: FunctionId, before: &File) -> Option<FunctionId> {
    let label = |file: &File, id: FunctionId| {
        let function = &file.module.functions[id];
        let lead = if function.name.is_empty() {
            file.source.before_on_line(function.span.start).trim()
        } else {
            ""
        };
        (file.module.qualified_name(id), lead.to_owned())
    };
    let own = label(file, id);
    let mut alike = (0..before.module.functions.len()).filter(|it| label(before, *it) == own);
    alike.next().filter(|_| alike.next().is_none())
}

/// Whether the function has gained a refusal that compares an owner, or asks a function about one.
fn compares_owner_anew(
    (file, id): (&File, FunctionId),
    (before, twin): (&File, FunctionId),
) -> bool {
    let (earlier, mut found) = (before.source.bare(before.module.functions[twin].span), false);
    file.module.walk_function(id, &mut |node| {
        if let Some(call) = node.as_call().filter(|it| it.arguments.len() > 1) {
            let demands =
                call.callee.last_name().is_some_and(|it| Role::of(it) == Role::Authorisation);
            found |= demands
                && file.source.starts_line(node.span.start)
                && !earlier.contains(file.source.bare(node.span));
        }
        let NodeKind::If { condition, then, .. } = &node.kind else { return };
        let (mut compares, mut leaves) = (false, REFUSES.is_match(file.source.bare(then.span)));
        condition.walk(&mut |it| {
            let relates = match &it.kind {
                NodeKind::Binary(Operator::Equal | Operator::NotEqual, _, right) => {
                    !matches!(right.kind, NodeKind::Constant(_))
                }
                NodeKind::Call(call) => {
                    call.arguments.len() + usize::from(call.method().is_some()) > 1
                }
                _ => false,
            };
            compares |= relates && names_owner(&snake(file.source.bare(it.span)));
        });
        then.walk(&mut |it| leaves |= matches!(it.kind, NodeKind::Return(_) | NodeKind::Throw(_)));
        found |= compares && leaves && !earlier.contains(file.source.bare(condition.span));
    });
    found
}

/// How often the function names an owner, apart from that access.
fn owners_named(file: &File, id: FunctionId, access: &Access<'_>) -> usize {
    let count = |span| words(file.source.bare(span)).iter().filter(|it| names_owner(it)).count();
    count(file.module.functions[id].span).saturating_sub(count(access.place.span))
}

fn gains_checks(scope: &Scope<'_>) -> bool {
    let count = |file: &File| checks(file.source.bare_text());
    scope.new.files.iter().any(|file| count(file) > scope.old_version(file).map_or(0, count))
}
