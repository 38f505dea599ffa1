//! A new route that checks passwords as fast as it is asked.

use cycle::{Kind, Severity};
use semantic::routes::Endpoint;
use syntax::text::pattern::patterns;

use super::Table;
use super::handling::stages;
use crate::faults::candidate::Candidate;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "unthrottled-login",
    kind: Kind::Security,
    severity: Severity::Warning,
    cwe: Some(307),
    summary: "A new login route has no limit on attempts",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Routes(check),
};

const EXPLANATION: &str = r#"With no limit, a script can try a list of leaked passwords against every account. The rule reports a new route that
logs in by password, if neither its code nor any other file in its language names a rate limit or a lockout.

## Faulty

```js app.js
app.post("/login", async (req, res) => {
  res.json({ ok: await matches(req.body.email, req.body.password) });
});
```

## Good

```js app.js
app.post("/login", rateLimit({ limit: 10 }), async (req, res) => {
  res.json({ ok: await matches(req.body.email, req.body.password) });
});
```

## When to waive it

When a proxy or the identity provider limits the attempts.
"#;

const HELP: &str = "Limit the attempts for each account and each address.";

patterns! {
    LOGIN = r"(?i)(^|/)(log[_-]?in|sign[_-]?in|authenticate|token)$";
    PASSWORD = r"(?i)passw";
    /// The last two hand the password to a service that has its own limit.
    LIMIT = r"(?i)rate.?limit|limiter|throttl|lock.?out|attempts|captcha|bucket4j|httprate|\baxes\b|tower_governor|signInWith|firebase_admin";
}

fn check<'p>(table: &Table<'p>) -> Vec<Candidate<'p>> {
    let project = table.project;
    let is_unlimited = |it: &&Endpoint<'p>| {
        let takes_password =
            |code| stages(project, code).iter().any(|it| PASSWORD.is_match(it.code()));
        let language = it.place.file.language;
        let sources =
            project.tree.paths().iter().filter(|path| {
                syntax::Language::of(path) == Some(language) && !project.is_test(path)
            });
        LOGIN.is_match(&it.path)
            && !it.only_reads()
            && it.code.iter().copied().any(takes_password)
            && !project
                .tree
                .read_many(&Vec::from_iter(sources.map(String::as_str)))
                .iter()
                .flatten()
                .any(|it| LIMIT.is_match(it))
    };
    let describe = |it: &Endpoint<'p>| {
        let message = format!("`{}` checks passwords with no limit on attempts", it.title());
        Candidate::warning(it.place, message, HELP).known_as(it.title())
    };
    table.added().filter(is_unlimited).map(describe).collect()
}
