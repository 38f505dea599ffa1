//! Secrets in the variables that a bundler copies into the page.

use cycle::{Kind, Severity};
use syntax::Language;
use syntax::file::{File, Place};
use syntax::ir::{NodeKind, TOP_LEVEL};
use syntax::text::pattern::patterns;

use crate::faults::candidate::Candidate;
use crate::rules::in_each_file;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "secret-in-browser",
    kind: Kind::Security,
    severity: Severity::Warning,
    cwe: Some(200),
    summary: "A secret is read from a variable that is sent to browsers",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::EachSide(|side| in_each_file(side, |_, file| find(file))),
};

const EXPLANATION: &str = r#"Bundlers copy the value of each variable that starts with `NEXT_PUBLIC_`, `VITE_`, `REACT_APP_` and the like into the
scripts that every visitor downloads. The rule reports one that is named as a secret, or as the key of a service that
has no public keys.

## Faulty

```js client.js
export const key = process.env.NEXT_PUBLIC_OPENAI_API_KEY;
```

## Good

```js client.js
export const key = process.env.OPENAI_API_KEY;
```

## When to waive it

When the value is public in spite of its name.
"#;

const HELP: &str =
    "Use it only on the server, under a name without that prefix. If it has shipped, revoke it.";

patterns! {
    PREFIX = r"\b(NEXT_PUBLIC|NUXT_PUBLIC|EXPO_PUBLIC|VITE|REACT_APP|VUE_APP|GATSBY)_";
    SECRET = r"(?x) _(SECRET|PRIVATE|SERVICE_ROLE|SERVICE|ADMIN|MASTER)_(KEY|TOKEN)$ | _(SECRET|PASSWORD|SECRET_ACCESS_KEY|DATABASE_URL)$
        | _(OPENAI|ANTHROPIC|CLAUDE|GEMINI|GROQ|MISTRAL|DEEPSEEK|OPENROUTER|ELEVENLABS|REPLICATE|SENDGRID|RESEND|TWILIO|GITHUB|SLACK)_(API_|AUTH_|BOT_)?(KEY|TOKEN)$";
}

fn find(file: &File) -> Vec<Candidate<'_>> {
    let mut found: Vec<Candidate<'_>> = Vec::new();
    if file.language != Language::JavaScript || !PREFIX.is_match(file.source.bare_text()) {
        return found;
    }
    file.module.walk_function(TOP_LEVEL, &mut |node| {
        let (NodeKind::Field(outer, _) | NodeKind::Index(outer, _)) = &node.kind else { return };
        let name = node.last_name().filter(|_| outer.last_name().is_some_and(|it| it == "env"));
        if let Some(name) =
            name.filter(|it| PREFIX.is_match(it.as_str()) && SECRET.is_match(it.as_str()))
            && !found.iter().any(|it| it.identity.code == name.as_str())
        {
            let message =
                format!("`{name}` is copied into the scripts that every visitor downloads");
            found.push(
                Candidate::warning(Place { file, span: node.span }, message, HELP)
                    .known_as(name.to_string()),
            );
        }
    });
    found
}
