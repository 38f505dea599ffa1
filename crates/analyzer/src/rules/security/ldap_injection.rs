use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "ldap-injection",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(90),
    summary: "Request data becomes part of an LDAP filter",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "ldap",
        outcome: "reaches the text of an LDAP filter",
        misuse: None,
        help: "Escape the value with the library's function for filters, or pass it as a filter \
               argument.",
        fix: None,
    }),
};

const EXPLANATION: &str = r#"In a filter, `*` matches anything and brackets add conditions. A crafted name can list the directory, or
sign in as someone else.

## Faulty

```python
import ldap
from flask import request

def find_user():
    name = request.form["name"]
    return ldap.initialize("ldaps://directory").search_s("dc=shop", ldap.SCOPE_SUBTREE, f"(uid={name})")
```

## Good

```python
import ldap.filter
from flask import request

def find_user():
    name = ldap.filter.escape_filter_chars(request.form["name"])
    return ldap.initialize("ldaps://directory").search_s("dc=shop", ldap.SCOPE_SUBTREE, f"(uid={name})")
```

## When to waive it

When something that the reviewer cannot see limits the value to letters and digits.
"#;
