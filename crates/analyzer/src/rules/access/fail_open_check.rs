//! Checks that let everyone in when a setting is missing or something fails.

use cycle::{Kind, Severity};
use semantic::project::Project;
use semantic::routes::{KNOWLEDGE, Role};
use syntax::file::{File, Place};
use syntax::ir::*;
use syntax::text::pattern::{Pattern, patterns};

use crate::faults::candidate::Candidate;
use crate::rules::in_each_file;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "fail-open-check",
    kind: Kind::Security,
    severity: Severity::Warning,
    cwe: Some(636),
    summary: "A check passes if its secret is not set, or if it fails to run",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::EachSide(|side| in_each_file(side, find)),
};

const EXPLANATION: &str = r#"A variable that is forgotten in one environment then opens the route, and nothing shows it. The rule reports a refusal
that depends on a secret from the environment being set, a guard that passes when it is not or when it catches an
error, and a comparison in which a missing header equals a missing secret.

## Faulty

```js app.js
app.post("/cron", (req, res) => {
  const secret = process.env.CRON_SECRET;
  if (secret && req.get("x-secret") !== secret) return res.sendStatus(401);
  res.end();
});
```

## Good

```js app.js
app.post("/cron", (req, res) => {
  const secret = process.env.CRON_SECRET;
  if (!secret || req.get("x-secret") !== secret) return res.sendStatus(401);
  res.end();
});
```

## When to waive it

When running without the check is a documented choice, as for a tool on the user's own machine.
"#;

const HELP: &str = "Refuse the request in that case, or refuse to start without the setting.";

patterns! {
SETTING = r"(?i)(env|settings|config)[^\n]*(secret|token|key|password)";
    OPTIONAL_SETTING = r#"(?i)^(os\.(environ\.get|getenv)\(["']|process\.env\.)\w*(secret|token|key|password)\w*(["']\))?$"#;
    /// Not `request.headers.get` of JavaScript, whose `null` is not `undefined`.
    OPTIONAL_HEADER = r#"^(?:req(uest)?\.(headers\[[^\]]*\]|(query|body|headers)\.\w+|(get|header)\([^,]*\))|\w+\.(Header\.Get|GetHeader)\([^,]*\))$"#;
    PYTHON_HEADER = r"^request\.(headers|args|GET|META|query_params)\.get\([^,]*\)$";
    PASSES = r"(?i)^[\s{]*((logger|log|console)\.[^\n]*\n\s*)*(return\s+true|(return\s+)?(await\s+)?(\w+\.)?next\(\);?(\s*return)?)[\s;}]*$";
DECIDES = r"(?i)^(is_?allowed|can_?(access|edit|view|delete)|may_?(access|edit|view|delete))";
}

fn find<'p>(project: &'p Project<'p>, file: &'p File) -> Vec<Candidate<'p>> {
    let (guards, source, mut found) = (&KNOWLEDGE.guards, &file.source, Vec::new());
    let refuses = |span| {
        [&guards.unauthenticated, &guards.forbidden].iter().any(|it| it.is_match(source.bare(span)))
    };
    let passes = |it: &Node| PASSES.is_match(source.bare(it.span));
    let is_secret = |it: &'p Node| {
        let (file, value) = project.value(file, it);
        it.last_name().is_some()
            && (SETTING.is_match(file.source.bare(value.span))
                || SETTING.is_match(project.dotted(file, value)))
    };
    for function in file.module.functions.iter().skip(1) {
        let is_guard = || Role::of(&function.name).is_guard() || refuses(function.span);
        function.walk_own(&mut |node| {
            let (at, when) = match &node.kind {
                NodeKind::If { condition, then, otherwise: None } => {
                    let is_open = match presence(condition) {
                        _ if refuses(then.span) && both_may_be_absent(project, file, condition) => {
                            true
                        }
                        // The rest of the condition, or the one within, compares the secret.
                        (secret, true) => {
                            refuses(then.span)
                                && is_secret(secret)
                                && source.bare(node.span).matches(source.bare(secret.span)).count()
                                    > 1
                        }
                        (secret, false) => passes(then) && is_secret(secret) && is_guard(),
                    };
                    (is_open.then_some(condition.span), "its secret is not set")
                }
                NodeKind::Try { handlers, .. } => {
                    let is_only_guard = || {
                        Role::of(&function.name).is_guard()
                            || DECIDES.is_match(function.name.as_str())
                    };
                    (
                        handlers.iter().find(|it| passes(it) && is_only_guard()).map(|it| it.span),
                        "it fails to run",
                    )
                }
                _ => return,
            };
            found.extend(at.map(|span| {
                Candidate::warning(
                    Place { file, span },
                    format!("This check lets everyone in if {when}"),
                    HELP,
                )
            }));
        });
    }
    found
}

/// Whether it compares a header with a variable of the environment, and never asks if either is there.
fn both_may_be_absent<'p>(project: &'p Project<'p>, file: &'p File, condition: &'p Node) -> bool {
    let NodeKind::Binary(Operator::NotEqual, left, right) = &condition.kind else { return false };
    let is = |node: &'p Node, pattern: &Pattern| {
        let ((holder, value), own) = (project.value(file, node), file.source.bare(node.span));
        let tests = [
            format!("!{own}"),
            format!("not {own}"),
            format!("{own} is None"),
            format!("{own} == \"\""),
        ];
        project.reads_as(
            Place { file: holder, span: value.span },
            holder.module.function_at(value.span),
            pattern,
        ) && !tests
            .iter()
            .any(|it| [file, holder].iter().any(|own| own.source.bare_text().contains(it)))
    };
    let header =
        if file.language == syntax::Language::Python { &PYTHON_HEADER } else { &OPTIONAL_HEADER };
    [(left, right), (right, left)]
        .iter()
        .any(|(sent, set)| is(sent, header) && is(set, &OPTIONAL_SETTING))
}

/// What a condition tests first, and whether it wants that to be set.
fn presence(condition: &Node) -> (&Node, bool) {
    let is_empty = |it: &Node| {
        matches!(it.kind, NodeKind::Constant(Constant::Null))
            || it.as_text().is_some_and(|it| it.is_empty())
    };
    match &condition.kind {
        NodeKind::Binary(Operator::And, first, _) if presence(first).1 => presence(first),
        NodeKind::Binary(Operator::NotEqual, value, empty) if is_empty(empty) => (value, true),
        NodeKind::Binary(Operator::Equal, value, empty) if is_empty(empty) => (value, false),
        NodeKind::Not(value) => (value, false),
        _ => (condition, true),
    }
}
