use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "weakened-header",
    kind: Kind::Security,
    severity: Severity::Warning,
    cwe: Some(693),
    summary: "A header turns off one of the browser's protections",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "header",
        outcome: "turns off one of the browser's protections",
        misuse: None,
        help: "Remove the header, or give it a strict value.",
        fix: None,
    }),
};

const EXPLANATION: &str = r#"`Strict-Transport-Security: max-age=0` allows plain HTTP again, and a content security policy that admits
every source or inline scripts stops no injected script.

## Faulty

```python
def relax(response):
    response.headers.set("Strict-Transport-Security", "max-age=0")
```

## Good

```python
def tighten(response):
    response.headers.set("Strict-Transport-Security", "max-age=31536000")
```

## When to waive it

When the site is moving off HTTPS on purpose, or the policy only reports.
"#;
