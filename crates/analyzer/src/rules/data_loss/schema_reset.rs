//! Commands and settings that let a tool drop data without asking.

use cycle::{Kind, Severity};
use syntax::file::Place;
use syntax::text::pattern::{patterns, span_of};

use crate::change::scope::Side;
use crate::faults::candidate::Candidate;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "unattended-schema-reset",
    kind: Kind::DataLoss,
    severity: Severity::Warning,
    cwe: None,
    summary: "A script or a setting lets a tool drop data without asking",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::EachSide(check),
};

const EXPLANATION: &str = r#"`prisma db push --accept-data-loss`, `drizzle-kit push --force`, Sequelize's `sync({ force: true })` and Hibernate's
`ddl-auto=create` make the database match the code at any price. In a build or at start-up, the next renamed field
drops a column in production. Files and scripts that are named for tests, development or a reset are left alone.

## Faulty

```js start.js
await sequelize.sync({ force: true });
```

## Good

```js start.js
await sequelize.sync();
```

## When to waive it

When it only ever meets a database that can be thrown away.
"#;

const HELP: &str = "Write migrations, and run those when you deploy.";

patterns! {
    RUNS = r"(?i)(^|/)(package\.json|vercel\.json|Procfile|Makefile|[^/]*Dockerfile[^/]*|[^/]*\.(sh|toml|ya?ml|properties|[cm]?[jt]s))$";
    RESET = r"(?m)--accept-data-loss|--force-reset|migrate\s+reset[^\n&]*--force|drizzle-kit\s+push[^\n&]*--force|\.sync\(\s*\{\s*force:\s*true|\bdropSchema:\s*true|ddl-auto\s*[=:]\s*create";
    THROWAWAY = r#"(?i)(^|[^a-z])(tests?|e2e|ci|dev|development|local|seeds?|demo|preview|h2|:memory)([^a-z]|$)|reset\w*["':./]|^\s*(#|//|\*)"#;
}

fn check<'p>(side: &Side<'p>) -> Vec<Candidate<'p>> {
    let paths = side.changed().filter(|it| {
        RUNS.is_match(it) && !THROWAWAY.is_match(it) && !cycle::files::is_vendored(it)
    });
    let paths: Vec<_> = paths.collect();
    let holds = semantic::workers::read_each(side.project.tree, &paths, |_, bytes| {
        bytes.is_ok_and(|it| RESET.is_match(it))
    });
    let mut found = Vec::new();
    for file in paths.iter().zip(holds).filter(|it| it.1).filter_map(|it| side.project.plain(it.0))
    {
        for words in RESET.find_iter(file.source.text.as_bytes()) {
            let span = span_of(words);
            if !THROWAWAY.is_match(file.source.before_on_line(span.start)) {
                let code = file.source.code(span);
                let message =
                    format!("`{code}` lets the tool drop tables and columns without asking");
                found.push(
                    Candidate::warning(Place { file, span }, message, HELP)
                        .known_as(format!("{} {code}", file.path)),
                );
            }
        }
    }
    found
}
