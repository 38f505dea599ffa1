use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "regex-injection",
    kind: Kind::Security,
    severity: Severity::Warning,
    cwe: Some(1333),
    summary: "Request data becomes a regular expression",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "pattern",
        outcome: "is compiled as a regular expression",
        misuse: None,
        help: "Escape the value before it goes into the pattern, or search for it as plain text.",
        fix: Some(crate::fixes::proposals::parsers::as_plain_text),
    }),
};

const EXPLANATION: &str = r#"Whoever writes the pattern can write one that never ends, or one that tests stored text a character at a time.
Go and Rust match in linear time, and are not reported.

## Faulty

```python
import re

def search(request, text):
    return re.search(request.GET["q"], text)
```

## Good

```python
import re

def search(request, text):
    return re.search(re.escape(request.GET["q"]), text)
```

## When to waive it

When patterns are a feature for trusted users, and the engine has a time limit.
"#;
