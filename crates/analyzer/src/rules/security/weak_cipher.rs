use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "weak-cipher",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(327),
    summary: "Data is encrypted with a broken cipher or mode",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "cipher",
        outcome: "uses a broken cipher or mode",
        misuse: None,
        help: "Use AES-GCM or ChaCha20-Poly1305, with a new nonce for each message.",
        fix: None,
    }),
};

const EXPLANATION: &str = r#"DES keys can be searched, RC4 leaks its input, and the small blocks of Triple DES and Blowfish collide.
ECB mode shows which blocks are equal, whatever the cipher.

## Faulty

```python
from Crypto.Cipher import AES

def cipher_for(key):
    return AES.new(key, AES.MODE_ECB)
```

## Good

```python
from Crypto.Cipher import AES

def cipher_for(key):
    return AES.new(key, AES.MODE_GCM)
```

## When to waive it

When a protocol or old data fixes the cipher.
"#;
