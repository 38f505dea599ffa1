//! A new route with no guard, among routes that have one.

use cycle::{Kind, Severity};
use semantic::routes::{Endpoint, Role, may_guard};
use syntax::text::paths::{ancestors, parent, stem};
use syntax::text::words::words;

use super::Table;
use super::table::name;
use crate::faults::candidate::Candidate;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "unguarded-route",
    kind: Kind::Security,
    severity: Severity::Warning,
    cwe: Some(306),
    summary: "A new route has no guard, unlike the routes beside it",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Routes(check),
};

const EXPLANATION: &str = r#"The rule compares a new route with those nearest to it in path and place. It reports the route if at least two
thirds of them ask who calls, and it does not: through no decorator, middleware, mount, global guard or check in its
own code. One guarded sibling is enough below `/admin`, and behind a middleware that only looks for a cookie. Reads are compared with reads. Routes for logging in, health and the like are left alone, and so is one that
is marked as public. `review-cycle routes` shows what the rule sees.

## Faulty

```js app.js
app.get("/orders", requireLogin, (req, res) => res.json(orders()));
app.get("/orders/late", requireLogin, (req, res) => res.json(late()));
app.get("/orders/export", (req, res) => res.json(everything()));
```

## Good

```js app.js
app.get("/orders", requireLogin, (req, res) => res.json(orders()));
app.get("/orders/late", requireLogin, (req, res) => res.json(late()));
app.get("/orders/export", requireLogin, (req, res) => res.json(everything()));
```

## When to waive it

When the route is meant for everyone, or a gateway guards it.
"#;

const HELP: &str =
    "Give it the same guard. If it is meant for everyone, waive this with the reason.";
/// The files that are read for one route's siblings, nearest first.
const MAX_NEIGHBOURS: usize = 60;

/// How many routes it takes, and which belong to it.
type Circle<'a, 'p> = (usize, &'a dyn Fn(&Endpoint<'p>) -> bool);

fn check<'p>(table: &Table<'p>) -> Vec<Candidate<'p>> {
    let is_bare = |it: &&Endpoint<'p>| {
        let is_vague = |it: &semantic::routes::Layer<'p>| {
            it.role == Role::Unknown && may_guard(table.project, it)
        };
        !it.is_guarded() && is_comparable(it) && !it.layers.iter().any(is_vague)
    };
    let describe = |endpoint: &Endpoint<'p>| {
        let sibling = guarded_sibling(table, endpoint)?;
        let guard = name(sibling.guards().next()?);
        let message = format!(
            "`{}` has no guard, while `{}` has `{guard}`",
            endpoint.title(),
            sibling.title()
        );
        let trace = vec![
            (sibling.place, format!("this route is guarded by `{guard}`")),
            (endpoint.place, "this one is not".to_owned()),
        ];
        let guards: Vec<_> = sibling.guards().map(|it| it.place).collect();
        let fix = crate::fixes::proposals::guards::add(endpoint.place, &guards);
        Some(
            Candidate { trace, fix, ..Candidate::warning(endpoint.place, message, HELP) }
                .known_as(endpoint.title()),
        )
    };
    table.added().filter(is_bare).filter_map(describe).collect()
}

fn is_comparable(endpoint: &Endpoint<'_>) -> bool {
    !endpoint.is_unclear && !endpoint.is_meant_for_everyone()
}

/// The narrowest circle that has enough routes decides.
fn guarded_sibling<'p>(table: &Table<'p>, own: &Endpoint<'p>) -> Option<Endpoint<'p>> {
    let file = own.place.file;
    let mut others = Vec::new();
    for path in neighbours(table, &file.path) {
        others.extend(
            table
                .project
                .file(path)
                .into_iter()
                .flat_map(|it| table.survey.declared_in(it).to_vec()),
        );
    }
    others.retain(|it| is_comparable(it) && it.title() != own.title());
    let is_alike = |it: &Endpoint<'p>| it.only_reads() == own.only_reads();
    let is_for_admins = |it: &Endpoint<'p>| words(&it.path).iter().any(|it| it == "admin");
    let section =
        |it: &Endpoint<'p>| it.path.split('/').find(|it| !is_generic(it)).map(str::to_owned);
    let is_mostly_private =
        others.iter().filter(|it| it.is_guarded()).count() * 10 >= others.len() * 9;
    let circles: [Circle<'_, 'p>; 6] = [
        // A filter shows that the path is private, and does not check who calls.
        (1, &|it| own.filters.iter().any(|it| it.role == Role::Unknown) && it.is_guarded()),
        (1, &|it| {
            is_for_admins(own)
                && (is_for_admins(it) && it.is_guarded() || it.has(Role::Authorisation))
        }),
        // Whoever must log in to read a thing must do so to change it.
        (1, &|it| it.path == own.path && !own.only_reads() && it.is_guarded()),
        (2, &|it| is_alike(it) && section(it) == section(own)),
        (2, &|it| is_alike(it) && it.place.file == file),
        (3, &|it| is_alike(it) && (is_mostly_private || !own.only_reads())),
    ];
    let members = |(least, holds): Circle<'_, 'p>| {
        Some(Vec::from_iter(others.iter().filter(|it| holds(it)))).filter(|it| it.len() >= least)
    };
    let circle = circles.into_iter().find_map(members)?;
    let guarded: Vec<_> = circle.iter().filter(|it| it.is_guarded()).collect();
    (guarded.len() * 3 >= circle.len() * 2).then(|| (**guarded[0]).clone())
}

fn is_generic(segment: &str) -> bool {
    matches!(segment.trim_end_matches(|it: char| it.is_ascii_digit()), "" | "api" | "v")
}

/// The file, and those that are likely to declare routes beside it or under the same name.
fn neighbours<'p>(table: &Table<'p>, path: &'p str) -> Vec<&'p str> {
    let (name, extension) = (cycle::files::file_name(path), cycle::files::extension(path));
    let is_peer = |it: &&str| {
        (cycle::files::file_name(it) == name
            || matches!(stem(it), "route" | "actions") && cycle::files::extension(it) == extension
            || parent(it) == parent(path) && cycle::files::extension(it) == extension)
            && *it != path
            && !table.project.is_test(it)
    };
    let mut found = vec![path];
    for folder in ancestors(path).take(5) {
        let below = semantic::packages::paths_below(table.project.tree, folder).filter(is_peer);
        let fresh: Vec<_> =
            below.filter(|it| !found.contains(it)).take(MAX_NEIGHBOURS - found.len()).collect();
        found.extend(fresh);
    }
    found
}
