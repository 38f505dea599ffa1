use cycle::{Kind, Severity};

use super::flow::{CUSTOM_KINDS, FlowCheck};
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "custom-sink",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(74),
    summary: "Request data reaches a kind of sink that the project's own models define",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: CUSTOM_KINDS,
        outcome: "reaches a sink of the project's own kind `KIND`",
        misuse: None,
        help: "Check the value against a fixed list, or pass it through a function that the models \
               list as a sanitizer for this kind.",
        fix: None,
    }),
};

const EXPLANATION: &str = r#"A project can define a kind of sink under `[models]` in `review-cycle.toml`, for an interpreter that no
built-in rule knows. Request data that reaches such a sink is reported by this rule.

## Faulty

```toml
# review-cycle.toml
[[models.python.kind]]
name = "printer"

[[models.python.sink]]
on = ["labels.send"]
kind = "printer"
```

```python
import labels
from flask import request

def print_label():
    labels.send("^XA^FD" + request.form["text"] + "^XZ")
```

## Good

```python
import labels
from flask import request

def print_label():
    labels.send(f"^XA^FD{int(request.form['number'])}^XZ")
```

## When to waive it

When only trusted people can send the request. If a function makes the value safe, list it as a sanitizer instead.
"#;
