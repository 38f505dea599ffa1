use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "path-traversal",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(22),
    summary: "Request data chooses a path in the file system",
    fixable: true,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "path",
        outcome: "reaches a file path",
        misuse: None,
        help: "Keep only the last part of the name, or resolve the whole path and check that it is \
               still inside the intended directory.",
        fix: Some(crate::fixes::paths::contain),
    }),
};

const EXPLANATION: &str = r#"A name with `../` in it, or an absolute one, leaves the directory that it is joined to. The caller can
then read, overwrite or delete any file that the server can. The names of uploads and of archive entries
are chosen by the sender too.

## Faulty

```python
import os
from flask import request

def read_report():
    name = request.args["name"]
    return open(os.path.join("reports", name)).read()
```

## Good

```python
import os
from flask import request

def read_report():
    name = os.path.basename(request.args["name"])
    return open(os.path.join("reports", name)).read()
```

## When to waive it

When the caller may choose any path, as an administrator does in a file browser, or the router lets no
separator through.
"#;
