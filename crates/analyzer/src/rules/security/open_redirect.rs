use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "open-redirect",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(601),
    summary: "Request data chooses the site that a redirect leads to",
    fixable: true,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "redirect",
        outcome: "chooses where a redirect leads",
        misuse: None,
        help: "Resolve the target against your own origin as a browser does, and accept it only if the origin stays the same. \
               A leading slash or an empty host is not enough: `//host`, `///host` and `/\\host` are other sites.",
        fix: Some(crate::fixes::same_site),
    }),
};

const EXPLANATION: &str = r#"A link that starts on a trusted site and ends on another lends that trust to a phishing page, and can
carry tokens there.

## Faulty

```python
from django.shortcuts import redirect

def after_login(request):
    return redirect(request.GET["next"])
```

## Good

```python
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme

def after_login(request):
    target = request.GET["next"]
    if not url_has_allowed_host_and_scheme(target, allowed_hosts=None):
        target = "/"
    return redirect(target)
```

## When to waive it

When leading elsewhere is the purpose, as in a link shortener, or the target is signed.
"#;
