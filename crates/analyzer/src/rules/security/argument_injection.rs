use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "argument-injection",
    kind: Kind::Security,
    severity: Severity::Warning,
    cwe: Some(88),
    summary: "Outside data can become a program's option",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "argument",
        outcome: "can become an option of the program that is run",
        misuse: None,
        help: "Put `--` before the value, or refuse one that starts with a dash.",
        fix: None,
    }),
};

const EXPLANATION: &str = r#"With no shell, a value is one argument, but one that starts with a dash is read as an option. Git, ssh, curl,
tar, rsync and find each have options that run a command or write a file.

## Faulty

```python
import subprocess

def mirror(request):
    subprocess.run(["git", "clone", request.POST["url"]])
```

## Good

```python
import subprocess

def mirror(request):
    subprocess.run(["git", "clone", "--", request.POST["url"]])
```

## When to waive it

When the value follows an option that takes it, or cannot start with a dash.
"#;
