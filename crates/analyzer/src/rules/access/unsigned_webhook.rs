//! A route for another service's events that takes them from anyone.

use cycle::{Kind, Severity};
use semantic::routes::{Endpoint, Role};
use syntax::text::pattern::patterns;

use super::Table;
use super::handling::stages;
use crate::faults::candidate::Candidate;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "unsigned-webhook",
    kind: Kind::Security,
    severity: Severity::Warning,
    cwe: Some(345),
    summary: "A webhook acts on its body without checking who sent it",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Routes(check),
};

const EXPLANATION: &str = r#"A webhook has no login, so whoever learns its address can report a payment or a push. The rule reports a route for
`POST` that is named as a webhook, has no guard, and whose code speaks of no signature, secret or token.

## Faulty

```js app.js
app.post("/webhooks/billing", (req, res) => {
  markPaid(req.body.invoice);
  res.end();
});
```

## Good

```js app.js
app.post("/webhooks/billing", (req, res) => {
  const event = stripe.webhooks.constructEvent(req.body, req.get("stripe-signature"), process.env.HOOK_SECRET);
  markPaid(event.data.object.id);
  res.end();
});
```

## When to waive it

When the route only prompts the server to fetch the event from its source, or a gateway checks it.
"#;

const HELP: &str = "Check the sender's signature over the raw body before anything else, and refuse if the secret is not set.";

patterns! {
    WEBHOOK = r"(?i)(^|[/_-])(web-?_?hooks?|ipn)([/_-][^:<\[{]*)?$";
    PROOF = r"(?i)signature|hmac|verif|construct_?event|svix|compare_digest|timingSafeEqual|webhook_?secret|header[^\n]*(secret|token|key|auth)|(secret|token)[^\n]*[!=]=|[!=]=[^\n]*(secret|token)";
}

fn check<'p>(table: &Table<'p>) -> Vec<Candidate<'p>> {
    let is_unsigned = |it: &&Endpoint<'p>| {
        let proves = |code| stages(table.project, code).iter().any(|it| PROOF.is_match(it.code()));
        WEBHOOK.is_match(&it.path)
            && matches!(it.method.as_str(), "POST" | "ANY")
            && !it.is_guarded()
            && !it.is_unclear
            && !it.layers.iter().any(|it| {
                it.role == Role::Unknown && !it.is_decorator() || PROOF.is_match(it.name.as_str())
            })
            && !it.code.iter().copied().any(proves)
    };
    let describe = |it: &Endpoint<'p>| {
        let message = format!("`{}` takes events from anyone: it checks no signature", it.title());
        Candidate::warning(it.place, message, HELP).known_as(it.title())
    };
    table.endpoints.iter().filter(is_unsigned).map(describe).collect()
}
