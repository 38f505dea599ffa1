use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "xpath-injection",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(643),
    summary: "Request data becomes part of an XPath expression",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "xpath",
        outcome: "reaches the text of an XPath expression",
        misuse: None,
        help: "Write a variable such as `$name` in the expression and bind the value to it, or \
               pick the value from a fixed list.",
        fix: None,
    }),
};

const EXPLANATION: &str = r#"One quote ends the string that the value was meant to fill, and the rest can select any node of the
document.

## Faulty

```python
from flask import request
from lxml import etree

def find_user():
    return etree.parse("users.xml").xpath("//user[@name='" + request.args["name"] + "']")
```

## Good

```python
from flask import request
from lxml import etree

def find_user():
    return etree.parse("users.xml").xpath("//user[@name=$name]", name=request.args["name"])
```

## When to waive it

When the caller may read the whole document anyway.
"#;
