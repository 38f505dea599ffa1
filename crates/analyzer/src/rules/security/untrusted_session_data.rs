use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "untrusted-session-data",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(501),
    summary: "Request data is stored in the session unchecked",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "session",
        outcome: "is stored in the session unchecked",
        misuse: None,
        help: "Parse the value, or check it against a fixed list, before storing it. Keep the \
               session's keys constant.",
        fix: None,
    }),
};

const EXPLANATION: &str = r#"Code that reads a session takes it for the server's own word. Request data stored there skips the checks
that input gets, and a caller who chooses the key can overwrite who they are signed in as.

## Faulty

```python
from flask import request, session

def save_preferences():
    session.update(request.form)
```

## Good

```python
from flask import request, session

def save_preferences():
    session["page_size"] = int(request.form["page_size"])
```

## When to waive it

When everything that reads the value treats it as input.
"#;
