use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "template-injection",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(1336),
    summary: "Request data becomes the source of a template",
    fixable: true,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "template",
        outcome: "is compiled as a template",
        misuse: None,
        help: "Keep the template's text constant, and pass the value to it as a variable.",
        fix: None,
    }),
};

const EXPLANATION: &str = r#"A template is a program. In most engines an expression such as `{{ ... }}` can reach the objects of the
server and run commands, and escaping for HTML leaves the braces in place.

## Faulty

```python
from flask import render_template_string, request

def greet():
    return render_template_string("Hello, " + request.args["name"])
```

## Good

```python
from flask import render_template_string, request

def greet():
    return render_template_string("Hello, {{ name }}", name=request.args["name"])
```

## When to waive it

When users are meant to write templates, and the engine runs them in a sandbox.
"#;
