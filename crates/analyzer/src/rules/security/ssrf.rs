use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "ssrf",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(918),
    summary: "Request data chooses the host that the server calls",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "url",
        outcome: "chooses where the server sends a request",
        misuse: None,
        help: "Keep the scheme and the host constant and put the value in the path or the query, \
               or check the parsed host against a fixed list.",
        fix: Some(crate::fixes::proposals::hosts::allow_listed),
    }),
};

const EXPLANATION: &str = r#"The server can reach what its callers cannot: internal services, administration ports and the
credentials of its cloud account. Whoever chooses the URL borrows that reach.

## Faulty

```python
import requests
from flask import request

def fetch_avatar():
    return requests.get(request.args["url"]).content
```

## Good

```python
import requests
from flask import request

def fetch_avatar():
    return requests.get("https://avatars.example.com/users/" + request.args["user"]).content
```

## When to waive it

When fetching any URL is the feature, and a proxy or a firewall keeps those requests away from internal
addresses.
"#;
