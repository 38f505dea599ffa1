//! New routes and applications that are exempt from the check for forged requests.

use cycle::{Kind, Severity};
use rustc_hash::FxHashSet;
use semantic::routes::{Form, KNOWLEDGE, Role, Route};
use syntax::Language;
use syntax::text::pattern::patterns;

use crate::change::scope::Scope;
use crate::faults::candidate::Candidate;
use crate::rules::excerpt::Excerpt;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "disabled-csrf-check",
    kind: Kind::Security,
    severity: Severity::Warning,
    cwe: Some(352),
    summary: "A new route or application turns the check for forged requests off",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Change(check),
};

const EXPLANATION: &str = r#"A browser sends its cookies with a form that another site submits. The rule reports an exemption on a new route that reads a form or a session, and
a new file that turns the check off for all. It leaves alone code that speaks of a signature, a token in a header or
stateless sessions. For a route that was protected before, see `removed-csrf-guard`.

## Faulty

```python
@csrf_exempt
def rename(request):
    request.user.rename(request.POST["name"])
```

## Good

```python
def rename(request):
    request.user.rename(request.POST["name"])
```

## When to waive it

When no cookie says who calls this route.
"#;

const HELP: &str = "Keep the check, and send its token with the form or in a header.";

patterns! {
    NO_COOKIE = r"(?i)signature|hmac|webhook|bearer|authorization|api_?key|jwt|oauth2ResourceServer";
    USES_COOKIE = r"request\.(user|COOKIES|cookies|POST|form)|current_user|\bsession\b|(?i:login_?required)";
    MAY_EXEMPT = r"(?i)[cx]srf";
}

fn check<'p>(scope: &Scope<'p>) -> Vec<Candidate<'p>> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    for &file in scope.new.files.iter().filter(|it| MAY_EXEMPT.is_match(it.source.bare_text())) {
        let before = scope.old_version(file);
        let old = scope.old.project.routes(before.as_slice()).routes;
        let is_old = |it: &Route<'p>| {
            let is_moved = || {
                !it.handler.is_empty()
                    && scope.old.files.iter().any(|file| {
                        file.module.functions.iter().any(|own| own.name == it.function())
                    })
            };
            old.iter().any(|was| {
                (was.form, &was.handler, &was.address) == (it.form, &it.handler, &it.address)
            }) || is_moved()
        };
        for route in
            scope.new.project.routes(&[file]).routes.iter().filter(|it| it.form != Form::Definition)
        {
            let Some(layer) = route.layers.iter().find(|it| it.role == Role::CsrfExempt) else {
                continue;
            };
            let code = match route.form {
                Form::Application => file.source.bare_text(),
                _ => file.source.bare(route.place.span),
            };
            let is_excused = match route.form {
                // Spring's guides turn it off wherever a token logs in.
                Form::Application => {
                    file.language == Language::Java
                        && (NO_COOKIE.is_match(code) || KNOWLEDGE.routes.stateless.is_match(code))
                }
                _ => !USES_COOKIE.is_match(code) || NO_COOKIE.is_match(code),
            };
            if !is_excused && !is_old(route) && seen.insert(layer.place.key()) {
                let message = format!(
                    "{} takes requests that other sites forge, through `{}`",
                    route.title(),
                    layer.place.excerpt()
                );
                found.push(Candidate::warning(layer.place, message, HELP));
            }
        }
    }
    found
}
