use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "weak-hash",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(328),
    summary: "A broken hash protects a password or a signature",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "hash",
        outcome: "uses a hash that is broken, or too quick for a password",
        misuse: None,
        help: "Use Argon2, scrypt or bcrypt for passwords, and SHA-256 or an HMAC of it for \
               anything else.",
        fix: Some(crate::fixes::proposals::settings::stronger_hash),
    }),
};

const EXPLANATION: &str = r#"Collisions can be made for MD5 and SHA-1, and both are so fast that most leaked passwords are guessed in
hours. They remain fine for cache keys and checksums.

## Faulty

```python
import hashlib

def hash_password(password, salt):
    return hashlib.md5(salt + password).hexdigest()
```

## Good

```python
import hashlib

def hash_password(password, salt):
    return hashlib.scrypt(password, salt=salt, n=2**17, r=8, p=1, maxmem=2**28).hex()
```

## When to waive it

When a protocol fixes the hash, or it only checks old records so that they can be upgraded.
"#;
