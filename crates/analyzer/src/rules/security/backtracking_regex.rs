use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "backtracking-regex",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(1333),
    summary: "A crafted text can keep a regular expression busy",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "backtracking",
        outcome: "is matched against a pattern that can backtrack for a long time",
        misuse: Some("can backtrack for a long time on a crafted text"),
        help: "Rewrite the pattern so that each character can be read in one way only, anchor it, \
               or limit the length of the text first.",
        fix: None,
    }),
};

const EXPLANATION: &str = r#"The engines of JavaScript, Python and Java try every way in which a pattern can read a text. If there are
exponentially many, forty characters stop a server. The rule decides by the pattern's automaton. Request data
in an exponential pattern is critical. An exponential pattern is a warning wherever else it stands. In a
published package or on request data, so is a polynomial one, or a search that is quadratic because it starts
again at each character.

## Faulty

```python
import re

def greet(request):
    return re.match(r"(\w+\s?)*$", request.GET["name"])
```

## Good

```python
import re

def greet(request):
    return re.match(r"[\w\s]*$", request.GET["name"])
```

## When to waive it

When the text is short, or never comes from a stranger.
"#;
