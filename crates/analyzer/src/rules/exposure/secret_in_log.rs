//! Passwords, keys and tokens that are written to a log.

use cycle::{Kind, Severity};
use semantic::project::Project;
use syntax::file::{File, Place};
use syntax::ir::{Node, NodeKind, Operator, TOP_LEVEL};
use syntax::text::pattern::patterns;
use syntax::text::words::snake;

use crate::faults::candidate::Candidate;
use crate::rules::excerpt::excerpt;
use crate::rules::in_each_file;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "secret-in-log",
    kind: Kind::Security,
    severity: Severity::Warning,
    cwe: Some(532),
    summary: "A password, a key or a token is written to a log",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::EachSide(|side| in_each_file(side, find)),
};

const EXPLANATION: &str = r#"Logs are kept longer, copied further and read by more people than the database. The rule reports a logger that is given
a value which is named as a secret, whole. A part of it, its length or a test of it is left alone.

## Faulty

```python
def sign_in(name, password):
    logger.info("sign-in of %s with %s", name, password)
```

## Good

```python
def sign_in(name, password):
    logger.info("sign-in of %s", name)
```

## When to waive it

When the name misleads, or showing the value once is the purpose of a script.
"#;

const HELP: &str = "Leave the value out, or log only whether it is set.";

patterns! {
    LOGGER = r"(?i)(^|\.)_?(log|logger|logging|console|slog|logrus|tracing)\.";
    LEVEL = r"(?i)^(log|info|debug|trace|warn|error|exception|print|fatal)";
    SECRET = r"(^|_)(password|passwd|secret|(secret|api|private)_key|(access|refresh|auth|bearer|reset|session|api|jwt)_token)$";
    NO_VALUE = r"^(has|is|no|needs?|use|show|requires?|with|missing|masked|redacted|hashed)_";
    BODY = r"^(req|request|ctx\.request)\.(body|form|json|data|POST)$";
    MAY_LOG = r"(?i)passw|secret|_?key|_?token";
}

fn find<'p>(project: &'p Project<'p>, file: &'p File) -> Vec<Candidate<'p>> {
    let mut found = Vec::new();
    if !MAY_LOG.is_match(file.source.bare_text()) {
        return found;
    }
    file.module.walk_function(TOP_LEVEL, &mut |node| {
        let Some(call) = node.as_call() else { return };
        if !call.callee.last_name().is_some_and(|it| LEVEL.is_match(it.as_str()))
            || !semantic::names::spelled(node).is_some_and(|it| LOGGER.is_match(it))
        {
            return;
        }
        let built = |it: &'p Node| {
            Some(project.value(file, it))
                .filter(|it| it.0 == file && it.1.last_name().is_none())
                .and_then(|it| secret_in(it.1))
        };
        if let Some(secret) = call.arguments.iter().find_map(|it| {
            secret_in(&it.value)
                .or_else(|| built(&it.value))
                .or_else(|| body_with_password(file, &it.value))
        }) {
            let message = format!("`{}` is written to the log", excerpt(&file.source, secret.span));
            found.push(Candidate::warning(Place { file, span: node.span }, message, HELP));
        }
    });
    found
}

/// A request's whole body, in a function that reads a password from it.
fn body_with_password<'p>(file: &File, node: &'p Node) -> Option<&'p Node> {
    let code = file.source.bare(node.span);
    let function =
        BODY.is_match(code).then(|| &file.module.functions[file.module.function_at(node.span)])?;
    let mut lines = file.source.bare(function.span).lines();
    lines.any(|it| it.contains(code) && it.contains("password")).then_some(node)
}

fn secret_in(node: &Node) -> Option<&Node> {
    match &node.kind {
        NodeKind::Template(parts) | NodeKind::Collection(_, parts) => {
            parts.iter().find_map(secret_in)
        }
        NodeKind::Binary(Operator::Add | Operator::Remainder, left, right) => {
            secret_in(left).or_else(|| secret_in(right))
        }
        NodeKind::Record(entries) => entries.iter().find_map(|it| secret_in(&it.1)),
        _ => {
            let name = snake(node.last_name()?);
            (SECRET.is_match(&name) && !NO_VALUE.is_match(&name)).then_some(node)
        }
    }
}
