use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "code-injection",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(94),
    summary: "Request data is run as code",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "code",
        outcome: "is run as code",
        misuse: None,
        help: "Parse the value as data, such as JSON or a number, or look the operation up in a \
               fixed table.",
        fix: Some(crate::fixes::proposals::parsers::as_data),
    }),
};

const EXPLANATION: &str = r#"Text that reaches `eval`, a script engine or an expression language can do whatever the program can.
Removing built-in names or filtering words does not contain it.

## Faulty

```python
from flask import request

def read_limits():
    return eval(request.form["limits"])
```

## Good

```python
import json
from flask import request

def read_limits():
    return json.loads(request.form["limits"])
```

## When to waive it

When the code runs in an isolated process that is meant for untrusted programs.
"#;
