use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "disabled-signature-check",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(347),
    summary: "A token is accepted without checking its signature",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "signature",
        outcome: "accepts a token without checking its signature",
        misuse: None,
        help: "Verify the token with the key and a fixed list of algorithms before using any of \
               its claims.",
        fix: Some(crate::fixes::proposals::tokens::verify),
    }),
};

const EXPLANATION: &str = r#"Anyone can write a token. Only the signature shows who did, so without the check a caller can claim to
be any user.

## Faulty

```python
import jwt

def current_user(token, key):
    return jwt.decode(token, key, options={"verify_signature": False})["sub"]
```

## Good

```python
import jwt

def current_user(token, key):
    return jwt.decode(token, key, algorithms=["HS256"])["sub"]
```

## When to waive it

When the claims only choose the key for a full check that follows, or the token came straight from its
issuer over TLS.
"#;
