//! HTTP routes that a change stops answering.

use cycle::{Kind, Severity, Side, files};
use semantic::packages::read_text;
use semantic::routes::{Address, KNOWLEDGE};
use syntax::Language;
use syntax::declarations::marks::is_deprecation_notice;
use syntax::file::File;
use syntax::text::pattern::patterns;
use syntax::text::words::snake;

use super::notice::{self, Notices};
use crate::change::scope::Scope;
use crate::faults::candidate::{Candidate, Identity};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "removed-route",
    kind: Kind::Breaking,
    severity: Severity::Critical,
    cwe: None,
    summary: "A service no longer answers an HTTP route",
    fixable: false,
    explanation: r#"Clients that are deployed apart from the service, such as apps, scripts and other services, get an error as
soon as it ships. A route that only moves between files, or whose prefix moves to a router, is no break. A
removal has its migration if the route was marked deprecated, if the change's changelog or upgrade notes name
its path and the repository no longer calls it, or if the change bumps the major version. It is a warning if the same change also edits a client
in the repository that used the path, since that may have been the only one.

## Faulty

```diff
# server.js
 const app = express();
-app.get('/api/orders', listOrders);
+app.get('/api/purchases', listOrders);
```

## Good

```diff
# server.js
 const app = express();
+// Deprecated: use /api/purchases.
 app.get('/api/orders', listOrders);
+app.get('/api/purchases', listOrders);
```

## When to waive it

When the route was never deployed, or its logs show that nobody calls it.
"#,
    check: Check::Change(check),
};

const HELP: &str = "Keep the route and mark it as deprecated, or redirect it. If the break is intended, \
                    name its path in the changelog or bump the major version.";

patterns! {
    /// Routes that no client depends on.
    PRIVATE = r"(?i)(^|/)(_|(debug|dev|test|internal|pprof|example|demo|hello|tmp)(\b|_))";
    REQUEST = r#"(\b(fetch|useSWR|axios(\.\w+)?|(api|client|http)\.\w+)(<[^(]*>)?\(\s*|\b(action|hx-\w+)=)["'`](\$\{\w+\}|/api)?$"#;
    RETIRED = r"(?i)deprecat|sunset|\b410\b";
}

fn check<'p>(scope: &Scope<'p>) -> Vec<Candidate<'p>> {
    let mut gone = Address::all(scope.old.project, &scope.old.files);
    if gone.is_empty() {
        return Vec::new();
    }
    let mut added = Address::all(scope.new.project, &scope.new.files);
    let quoted = |files: &[&File], routes: &[Address<'_>], path: &str| {
        let count = |text: &str| {
            ['"', '\'', '`'].map(|it| text.matches(&format!("{it}{path}{it}")).count())
        };
        let all: usize = files.iter().flat_map(|it| count(it.source.bare_text())).sum();
        all.saturating_sub(routes.iter().filter(|it| it.path.as_deref() == Some(path)).count())
    };
    // A path that is now written elsewhere has gone to a constant, a table or a redirect.
    let is_moved = |old: &Address<'p>, path: &str| {
        !added.iter().any(|it| it.path == old.path && it.method == old.method)
            && path.len() > 1
            && quoted(&scope.new.files, &added, path) > quoted(&scope.old.files, &gone, path)
    };
    let is_kept: Vec<_> =
        gone.iter().map(|it| it.path.as_deref().is_none_or(|path| is_moved(it, path))).collect();
    let (mut is_kept, mut served) = (is_kept.into_iter(), Vec::new());
    gone.retain(|old| {
        let file = scope.old.counterpart(&old.place.file.path);
        let is_same = |new: &Address<'_>| {
            (Some(new.place.file.path.as_str()), new.method, &new.path)
                == (file, old.method, &old.path)
        };
        let same = added.iter().position(is_same).map(|index| added.swap_remove(index));
        let is_copy = |it: &Address<'_>| is_same(it) && it.handler == old.handler;
        let is_served = same.is_some() || served.iter().any(is_copy);
        served.extend(same);
        // A file that is not reviewed may still hold the route.
        let is_readable = file.is_none_or(|it| scope.reports_on(it));
        is_kept.next() == Some(false) && !is_served && is_readable
    });
    gone.retain(|old| !added.iter().any(|new| new.may_serve(old)) && !is_retired(old));
    // What was a router's place is now the start of its routes' paths.
    gone.retain(|old| {
        let start =
            old.path.as_ref().filter(|_| KNOWLEDGE.routes.adders.is_match(snake(&old.handler)));
        !start.is_some_and(|start| {
            added.iter().flat_map(|it| &it.path).any(|it| it.starts_with(start))
        })
    });
    if gone.is_empty() || notice::bumps_major_version(scope.change) {
        return Vec::new();
    }
    let notices = Notices::of(scope.change);
    gone.iter().filter_map(|it| describe(scope, &notices, it)).collect()
}

fn is_retired(route: &Address<'_>) -> bool {
    let source = &route.place.file.source;
    RETIRED.is_match(source.bare(route.extent)) || is_deprecation_notice(source.code(route.extent))
}

fn describe<'p>(
    scope: &Scope<'p>,
    notices: &Notices,
    route: &Address<'p>,
) -> Option<Candidate<'p>> {
    let path = route.path.as_deref().filter(|it| !PRIVATE.is_match(it))?;
    let segments = route.segments();
    let fixed = segments
        .split(|it| *it == "{}")
        .rfind(|it| !it.is_empty())
        .map(|it| format!("/{}", it.join("/")));
    let is_announced = fixed.as_deref().is_some_and(|it| notices.quote(it))
        || (route.handler.len() > 6 && notices.quote(&route.handler));
    let client =
        fixed.as_deref().filter(|_| is_announced).and_then(|it| remaining_client(scope, it));
    if is_announced && client.is_none() {
        return None;
    }
    let method = route.method.map(|it| it.to_uppercase() + " ").unwrap_or_default();
    let title = match (segments.is_empty(), route.handler.as_str()) {
        (true, handler) if !handler.is_empty() => format!("The {method}route of `{handler}`"),
        _ => format!("The route `{method}{path}`"),
    };
    let rest = client.map(|it| format!(", and {it} still calls it")).unwrap_or_default();
    let has_own_client =
        client.is_none() && fixed.is_some_and(|it| edits_client(scope, route, &it));
    Some(Candidate {
        side: Side::Old,
        severity: if has_own_client { Severity::Warning } else { Severity::Critical },
        identity: Identity {
            function: route.handler.clone(),
            code: format!("{method}{path}"),
            ..Identity::default()
        },
        ..Candidate::new(
            route.place,
            format!("{title} is no longer answered{rest}"),
            HELP.to_owned(),
        )
    })
}

/// A page or a script that asks for the path, if no route of the changed files has it any more.
fn remaining_client<'p>(scope: &Scope<'p>, path: &str) -> Option<&'p str> {
    let project = scope.new.project;
    if Address::all(project, &scope.new.files)
        .iter()
        .any(|it| it.path.as_deref().is_some_and(|it| it.contains(path)))
    {
        return None;
    }
    let asks = |file: &&File| {
        let code = file.source.bare_text();
        code.match_indices(path).any(|(at, _)| {
            let rest = &code[at + path.len()..];
            (rest.starts_with(['"', '\'', '`', '?']) || rest.starts_with("/${"))
                && REQUEST.is_match(file.source.before_on_line(at as u32))
        })
    };
    let word = path.rsplit(['/', '-', '.']).next()?;
    let texts = [Language::JavaScript, Language::Template]
        .into_iter()
        .flat_map(|it| project.mentioning_in(it, word));
    texts.filter_map(|it| project.file_of(it)).find(asks).map(|it| it.path.as_str())
}

/// Whether the change edits a use of the path in a page or a script of the same repository.
fn edits_client(scope: &Scope<'_>, route: &Address<'_>, path: &str) -> bool {
    const CLIENTS: [&str; 7] = ["html", "js", "jsx", "svelte", "ts", "tsx", "vue"];
    scope.change.files.iter().any(|file| {
        let Some(old) = file.old.as_deref().filter(|it| CLIENTS.contains(&files::extension(it)))
        else {
            return false;
        };
        if old == route.place.file.path || scope.old.project.is_test(old) {
            return false;
        }
        let [before, after] =
            [(scope.change.old, Some(old)), (scope.change.new, file.new.as_deref())]
                .map(|(tree, file)| file.and_then(|it| read_text(tree, it)).unwrap_or_default());
        before.lines().any(|line| line.contains(path) && !after.contains(line.trim()))
    })
}
