//! A route that loads a whole table.

use cycle::{Kind, Severity};
use semantic::records::{Access, Action};
use syntax::text::pattern::patterns;

use crate::faults::candidate::Candidate;
use crate::rules::access::{Table, stages};
use crate::rules::excerpt::Excerpt;
use crate::rules::performance::is_few;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "unbounded-query",
    kind: Kind::Performance,
    severity: Severity::Warning,
    cwe: Some(770),
    summary: "A route loads a table with no limit",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Routes(check),
};

const EXPLANATION: &str = r#"Such a route is quick on the day that it ships, and takes more time and memory with each row. The rule reports a query
that a route runs with no limit and no condition on a key. Tables that are named as short lists, such as roles and
categories, are left alone.

## Faulty

```js app.js
app.get("/orders", async (req, res) => {
  res.json(await prisma.order.findMany());
});
```

## Good

```js app.js
app.get("/orders", async (req, res) => {
  res.json(await prisma.order.findMany({ take: 100 }));
});
```

## When to waive it

When the table cannot grow, or the route is an export that must hold all of it.
"#;

const HELP: &str = "Read one page at a time. To add rows up or count them, let the database do it.";

patterns! {
    NARROWS = r"(^|_)(ids?|pk|uuid|in|user|owner|slug|email|key|token|name|between|gte?|since|from)(_|$)";
}

fn check<'p>(table: &Table<'p>) -> Vec<Candidate<'p>> {
    let mut found: Vec<Candidate<'p>> = Vec::new();
    for endpoint in &table.endpoints {
        for stage in endpoint.code.iter().flat_map(|it| stages(table.project, *it)) {
            let is_unbounded = |it: &Access<'p>| {
                // A filter that is built apart shows its conditions in the same function.
                let is_built = it.filter.iter().any(|it| {
                    it.as_name().is_some() || stage.file.source.bare(it.span).contains("(...")
                });
                let is_narrowed = NARROWS.is_match(&it.criteria)
                    || is_built
                        && NARROWS.is_match(syntax::text::words::snake(stage.code()))
                        && !is_optional(stage.code());
                it.action == Action::ReadMany
                    && it.is_bulk
                    && !it.is_limited
                    && !is_narrowed
                    && !it.model.is_empty()
                    && !is_few(&it.subject())
            };
            for access in
                table.project.accesses_within(stage.file, stage.id).into_iter().filter(is_unbounded)
            {
                if !found.iter().any(|it| it.place == access.place) {
                    let message = format!(
                        "`{}` has no limit, so `{}` loads more with each `{}`",
                        access.place.excerpt(),
                        endpoint.title(),
                        access.model
                    );
                    let trace = vec![
                        (endpoint.place, "the route is declared here".to_owned()),
                        (access.place, "it runs this query".to_owned()),
                    ];
                    found.push(Candidate {
                        trace,
                        ..Candidate::warning(access.place, message, HELP)
                    });
                }
            }
        }
    }
    found
}

/// Whether the conditions start out empty.
fn is_optional(code: &str) -> bool {
    ["= {};", "= [];", "= {}\n", "= []\n"].iter().any(|it| code.contains(it))
}
