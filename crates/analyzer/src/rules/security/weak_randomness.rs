use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "weak-randomness",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(330),
    summary: "A secret comes from a predictable random generator",
    fixable: true,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "random",
        outcome: "is predictable, so it cannot make a secret",
        misuse: None,
        help: "Use the system's secure generator: `secrets` in Python, `crypto` in JavaScript, \
               `crypto/rand` in Go, `SecureRandom` in Java, `OsRng` in Rust.",
        fix: None,
    }),
};

const EXPLANATION: &str = r#"A few outputs of an ordinary generator give away its state, and with it every token, password and code
that it makes. It remains fine for jitter, sampling and games.

## Faulty

```python
import random

def new_reset_token():
    return "%032x" % random.getrandbits(128)
```

## Good

```python
import secrets

def new_reset_token():
    return secrets.token_hex(16)
```

## When to waive it

When guessing the value gains nothing.
"#;
