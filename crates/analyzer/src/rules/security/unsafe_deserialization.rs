use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "unsafe-deserialization",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(502),
    summary: "Untrusted data is read by a loader that can build any object",
    fixable: true,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "deserialization",
        outcome: "reaches a loader that can run code",
        misuse: Some("can build any object, and so run code, if its input is ever a stranger's"),
        help: "Use a format that holds only data, such as JSON, or the library's safe loader.",
        fix: Some(crate::fixes::proposals::parsers::as_data),
    }),
};

const EXPLANATION: &str = r#"Pickle, Java serialization and the full YAML loaders build whichever objects the data names, and
building them runs code. Checking the result comes too late.

## Faulty

```python
import yaml
from flask import request

def read_settings():
    return yaml.load(request.data, Loader=yaml.Loader)
```

## Good

```python
import yaml
from flask import request

def read_settings():
    return yaml.safe_load(request.data)
```

## When to waive it

When the data is signed with a key that only the server has, and the signature is checked first.
"#;
