use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "sql-injection",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(89),
    summary: "Request data becomes part of the text of a SQL query",
    fixable: true,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "sql",
        outcome: "reaches the text of a SQL query",
        misuse: None,
        help: "Write a placeholder in the query and pass the value as a bound parameter. A table, a \
               column or a sort order cannot be bound: pick it from a fixed list.",
        fix: Some(crate::fixes::bind_or_test),
    }),
};

const EXPLANATION: &str = r#"Whoever controls part of a query's text controls the query: one quote ends the string that the value
was meant to fill, and the rest runs as SQL. A bound parameter travels apart from the text and stays data.

## Faulty

```python
from flask import request

def find_orders(cursor):
    cursor.execute(f"SELECT id FROM orders WHERE buyer = '{request.args['buyer']}'")
```

## Good

```python
from flask import request

def find_orders(cursor):
    cursor.execute("SELECT id FROM orders WHERE buyer = ?", (request.args["buyer"],))
```

A value that is parsed as a number, or checked against a fixed list, is safe too.

## When to waive it

When something that the reviewer cannot see, such as a schema in a middleware, limits the value to
harmless text.
"#;
