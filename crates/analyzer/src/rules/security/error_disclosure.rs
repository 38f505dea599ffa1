use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "error-disclosure",
    kind: Kind::Security,
    severity: Severity::Warning,
    cwe: Some(209),
    summary: "An unexpected error's text is sent to the caller",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "disclosure",
        outcome: "is sent in a response",
        misuse: None,
        help: "Log the error, and answer with a fixed message.",
        fix: None,
    }),
};

const EXPLANATION: &str = r#"The message of an error that nobody expected may quote a query, a path or a connection string. The rule
follows the error from a handler that catches everything, or a database's errors, to a response. An error that
the program raised for its caller is not reported.

## Faulty

```python
from flask import jsonify

def total(order):
    try:
        return jsonify(order.total())
    except Exception as error:
        return jsonify(error=str(error)), 500
```

## Good

```python
from flask import jsonify

def total(order):
    try:
        return jsonify(order.total())
    except LookupError:
        return jsonify(error="no such order"), 404
```

## When to waive it

When only the operators can reach the route.
"#;
