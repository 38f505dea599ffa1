use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "permissive-cors",
    kind: Kind::Security,
    severity: Severity::Warning,
    cwe: Some(942),
    summary: "Any site may call the server with its visitor's cookies",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "cors",
        outcome: "becomes the origin that may send credentials",
        misuse: Some("lets any origin send credentials"),
        help: "List the origins that may send credentials.",
        fix: None,
    }),
};

const EXPLANATION: &str = r#"A server that accepts any origin together with credentials lets every page that a user visits read their data
here. Browsers refuse a literal `*` with credentials, so libraries repeat the caller's origin instead.

## Faulty

```python
from flask_cors import CORS

def configure(app):
    CORS(app, supports_credentials=True)
```

## Good

```python
from flask_cors import CORS

def configure(app):
    CORS(app, origins=["https://shop.example"], supports_credentials=True)
```

## When to waive it

When no cookie or client certificate signs anyone in.
"#;
