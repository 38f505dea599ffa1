use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "xxe",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(611),
    summary: "Request data is parsed as XML with external entities on",
    fixable: true,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "xml",
        outcome: "reaches an XML parser that loads external entities",
        misuse: None,
        help: "Turn off external entities, or document type declarations altogether, on the \
               parser.",
        fix: None,
    }),
};

const EXPLANATION: &str = r#"An XML document can declare an entity whose text is a local file or a URL. A parser that resolves it
gives the sender the server's files, and makes requests for them.

## Faulty

```python
from flask import request
from lxml import etree

def read_order():
    return etree.fromstring(request.data, etree.XMLParser(resolve_entities=True))
```

## Good

```python
from flask import request
from lxml import etree

def read_order():
    return etree.fromstring(request.data, etree.XMLParser(resolve_entities=False))
```

## When to waive it

When entities are turned off somewhere that the reviewer cannot see, such as a system property.
"#;
