use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "insecure-cookie",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(614),
    summary: "A cookie may be sent without TLS",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "cookie",
        outcome: "lets a cookie travel without TLS, or be read by scripts",
        misuse: None,
        help: "Set the cookie's `Secure` flag, and `HttpOnly` unless scripts must read it. For \
               local work without TLS, take the flag from a setting.",
        fix: Some(crate::fixes::proposals::settings::secure_cookie),
    }),
};

const EXPLANATION: &str = r#"A browser sends a cookie that lacks the `Secure` flag over plain HTTP too, where anyone on the network
path can copy it and take over the session.

## Faulty

```python
def sign_in(response, token):
    response.set_cookie("session", token, httponly=True, secure=False)
```

## Good

```python
def sign_in(response, token):
    response.set_cookie("session", token, httponly=True, secure=True)
```

## When to waive it

When the cookie holds nothing private, or a proxy adds the flag.
"#;
