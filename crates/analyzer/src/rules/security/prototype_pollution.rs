use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "prototype-pollution",
    kind: Kind::Security,
    severity: Severity::Warning,
    cwe: Some(1321),
    summary: "A key such as `__proto__` can change every object",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "prototype",
        outcome: "chooses the object that is written to, which can be the prototype of all objects",
        misuse: Some("writes under any key at any depth, so that `__proto__` changes every object"),
        help: "Refuse the keys `__proto__`, `constructor` and `prototype`, or keep the data in a \
               `Map`.",
        fix: None,
    }),
};

const EXPLANATION: &str = r#"In JavaScript, `a["__proto__"]` is the prototype that all plain objects share, and JSON can hold that key. The
rule reports request data as the first of two computed keys, and a function that copies objects deeply or
writes along a path of keys with no test for it.

## Faulty

```js app.js
const tables = {};

app.post("/cells", (req, res) => {
  tables[req.body.row][req.body.column] = req.body.value;
});
```

## Good

```js app.js
const tables = new Map();

app.post("/cells", (req, res) => {
  tables.get(req.body.row).set(req.body.column, req.body.value);
});
```

## When to waive it

When every key comes from the program's own code.
"#;
