use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "command-injection",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(78),
    summary: "Request data becomes part of a shell command",
    fixable: true,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "command",
        outcome: "reaches a command line",
        misuse: None,
        help: "Run a fixed program with a list of arguments and no shell. If a shell is needed, \
               quote each value for it, or pick the value from a fixed list.",
        fix: None,
    }),
};

const EXPLANATION: &str = r#"A shell reads `;`, `|` and `$(...)` in a value as further commands, and runs them with the server's
rights. An argument list goes to the program as it is.

## Faulty

```python
import subprocess
from flask import request

def ping():
    subprocess.run(f"ping -c 1 {request.args['host']}", shell=True)
```

## Good

```python
import subprocess
from flask import request

def ping():
    subprocess.run(["ping", "-c", "1", request.args["host"]])
```

The program still reads a value that starts with `-` as an option. Put `--` before it where the program
allows that.

## When to waive it

When running the caller's commands is the purpose of the route, and only those who may do so can reach
it.
"#;
