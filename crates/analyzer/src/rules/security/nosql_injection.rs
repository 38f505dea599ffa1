use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "nosql-injection",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(943),
    summary: "Request data can become an operator of a NoSQL query",
    fixable: true,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "nosql",
        outcome: "can become an operator of a database query",
        misuse: None,
        help: "Convert the value to a string, or compare it with `$eq`, so that it cannot be an \
               object. Never put request data in `$where`.",
        fix: Some(crate::fixes::compare_only),
    }),
};

const EXPLANATION: &str = r#"A JSON body can hold an object where the code expects a string. In a MongoDB filter, `{"$ne": null}`
then matches every document, whatever token or password was asked for.

## Faulty

```python
import pymongo
from flask import request

def find_session():
    sessions = pymongo.MongoClient().shop.sessions
    return sessions.find_one({"token": request.json["token"]})
```

## Good

```python
import pymongo
from flask import request

def find_session():
    sessions = pymongo.MongoClient().shop.sessions
    return sessions.find_one({"token": str(request.json["token"])})
```

## When to waive it

When a schema or a middleware that the reviewer cannot see rejects objects or strips their operators.
"#;
