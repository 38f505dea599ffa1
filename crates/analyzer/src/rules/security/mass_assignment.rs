use cycle::{Kind, Severity};

use super::flow::FlowCheck;
use super::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "mass-assignment",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(915),
    summary: "The request chooses which fields of a record are written",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Flow(FlowCheck {
        kind: "fields",
        outcome: "chooses which fields of a record are written",
        misuse: None,
        help: "Copy only the fields that the caller may set, or parse the body with a schema that \
               lists them.",
        fix: None,
    }),
};

const EXPLANATION: &str = r#"A form shows two fields, but a request can hold any. If its body is written to a record as it is, the sender
can also set `role`, `ownerId` or `balance`. It is critical for a record that stands for a user, and a warning
for any other.

## Faulty

```js app.js
app.patch("/me", async (req, res) => {
  await prisma.user.update({ where: { id: req.user.id }, data: req.body });
});
```

## Good

```js app.js
app.patch("/me", async (req, res) => {
  await prisma.user.update({ where: { id: req.user.id }, data: { name: req.body.name } });
});
```

## When to waive it

When a middleware has already cut the body down to its allowed fields, or only administrators reach the route.
"#;
