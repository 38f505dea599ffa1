//! Rights that a caller gets by claiming them.

use cycle::{Kind, Severity};
use syntax::file::Place;
use syntax::ir::NodeKind;
use syntax::text::pattern::patterns;

use super::Table;
use crate::faults::candidate::Candidate;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "forgeable-check",
    kind: Kind::Security,
    severity: Severity::Warning,
    cwe: Some(863),
    summary: "A right depends on a header, a cookie or a parameter that anyone can send",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Routes(check),
};

const EXPLANATION: &str = r#"The sender of a request chooses all of it. The rule reports a handler whose condition reads a role or an
administrator's flag straight from a header or a cookie, or such a flag from the address.

## Faulty

```js app.js
app.delete("/orders", (req, res) => {
  if (req.cookies.role !== "admin") return res.sendStatus(403);
  res.end();
});
```

## Good

```js app.js
app.delete("/orders", (req, res) => {
  if (req.user.role !== "admin") return res.sendStatus(403);
  res.end();
});
```

## When to waive it

When a proxy sets the header, and removes it from what clients send.
"#;

const HELP: &str = "Take the role from the session, or from a token whose signature is checked.";

patterns! {
    CLAIM = r#"(?xi) \b(headers?|cookies?|GetHeader)(\(\))?(\.get\(|\(|\[|\??\.)["']?(x[-_])?(user[-_]?)?(role|(is[-_]?)?admin)(["']|$|\b[^-_(])
        | \b(args|query|searchParams|GET)(\.get\(|\[|\??\.)["']?(is_?)?admin(["']|$|\b[^-_(])"#;
}

fn check<'p>(table: &Table<'p>) -> Vec<Candidate<'p>> {
    let mut found: Vec<Candidate<'p>> = Vec::new();
    for &(file, id) in table.endpoints.iter().flat_map(|it| &it.code) {
        file.module.walk_function(id, &mut |node| {
            let NodeKind::If { condition, .. } = &node.kind else { return };
            let place = Place { file, span: condition.span };
            if table.project.reads_as(place, file.module.function_at(place.span), &CLAIM)
                && !found.iter().any(|it| it.place == place)
            {
                found.push(Candidate::warning(
                    place,
                    "This check trusts what the caller claims to be".to_owned(),
                    HELP,
                ));
            }
        });
    }
    found
}
