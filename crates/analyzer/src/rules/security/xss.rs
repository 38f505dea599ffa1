use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "xss",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(79),
    summary: "Request data is written into HTML without escaping",
    fixable: true,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "html",
        outcome: "reaches an HTML response unescaped",
        misuse: Some("writes a value into the page unescaped"),
        help: "Escape the value where it enters the HTML, or pass it to a template that escapes. If \
               the response is not HTML, set its content type.",
        fix: Some(crate::fixes::escape_output),
    }),
};

const EXPLANATION: &str = r#"A browser runs any script in a page with the rights of whoever is signed in. If the page repeats part of
the request, a crafted link is enough to put a script there. Flask, Django and Express send a plain
string as HTML unless told otherwise.

## Faulty

```python
from django.http import HttpResponse

def search(request):
    return HttpResponse(f"<p>Nothing found for {request.GET['q']}</p>")
```

## Good

```python
from django.http import HttpResponse
from django.utils.html import escape

def search(request):
    return HttpResponse(f"<p>Nothing found for {escape(request.GET['q'])}</p>")
```

## When to waive it

When something that the reviewer cannot see, such as a middleware, cleans the value or sets a content
type that is not HTML.
"#;
