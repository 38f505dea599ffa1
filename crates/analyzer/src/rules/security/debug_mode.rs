use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "debug-mode",
    kind: Kind::Security,
    severity: Severity::Warning,
    cwe: Some(489),
    summary: "A server runs with its debugger or its tracing on",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "debug",
        outcome: "turns on debugging, which shows code and data to whoever meets an error",
        misuse: None,
        help: "Take the setting from the environment, with off as its default.",
        fix: Some(crate::fixes::proposals::settings::stop_debugging),
    }),
};

const EXPLANATION: &str = r#"In debug mode Flask offers a console to anyone who can cause an error, and Django shows its settings and code.
A file whose name says that it is for development or tests is not reported.

## Faulty

```python
from flask import Flask

app = Flask(__name__)
app.run(debug=True)
```

## Good

```python
from flask import Flask

app = Flask(__name__)
app.run()
```

## When to waive it

When the file is never run in production.
"#;
