use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "disabled-tls-check",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(295),
    summary: "A TLS connection accepts any certificate",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "tls",
        outcome: "turns off the check of the server's certificate",
        misuse: None,
        help: "Leave the check on. For a private authority or a self-signed server, give the \
               client that certificate to trust.",
        fix: Some(crate::fixes::proposals::settings::check_certificates),
    }),
};

const EXPLANATION: &str = r#"Without the check, anyone on the network path can pose as the server, and read or change the traffic,
with its passwords and tokens.

## Faulty

```python
import requests

def fetch_rates():
    return requests.get("https://rates.example.com", verify=False)
```

## Good

```python
import requests

def fetch_rates():
    return requests.get("https://rates.example.com", verify="company-ca.pem")
```

## When to waive it

When the user asked for it through a setting that is off by default, or the certificate is pinned in
another way.
"#;
