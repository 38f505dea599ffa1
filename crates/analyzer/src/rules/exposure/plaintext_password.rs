//! Routes that store a password, or check one against what is stored, with no hash.

use cycle::{Kind, Severity};
use semantic::project::Project;
use semantic::records::Action;
use syntax::file::Place;
use syntax::ir::{Node, NodeKind, Operator};
use syntax::text::pattern::patterns;

use crate::faults::candidate::Candidate;
use crate::rules::access::{Stage, Table, stages};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "plaintext-password",
    kind: Kind::Security,
    severity: Severity::Warning,
    cwe: Some(256),
    summary: "A password is stored or looked up as it was typed",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Routes(check),
};

const EXPLANATION: &str = r#"Whoever reads the table or a backup then has every user's password, for other sites too. The rule reports a route that
saves a user with the request's password, finds one by it, or compares it with a user's field, if neither its code nor
the model's file speaks of hashing.

## Faulty

```js app.js
app.post("/join", async (req, res) => {
  await prisma.user.create({ data: { email: req.body.email, password: req.body.password } });
});
```

## Good

```js app.js
app.post("/join", async (req, res) => {
  await prisma.user.create({ data: { email: req.body.email, password: await argon2.hash(req.body.password) } });
});
```

## When to waive it

When a hook that the rule cannot see hashes it.
"#;

const HELP: &str =
    "Store a hash from Argon2, scrypt or bcrypt, and check it with that library's own function.";

patterns! {
    HASHES = r"(?i)hash|crypt|argon|digest|md5|sha\d|pbkdf|encode|(set|make)_password|AbstractUser|contrib\.auth";
    PASSWORD = r"(?i)\b(password|passwd)\b";
    USER = r"(?i)(^|_)(user|account|member|admin|customer)s?(model)?$";
}

fn check<'p>(table: &Table<'p>) -> Vec<Candidate<'p>> {
    let mut found: Vec<Candidate<'p>> = Vec::new();
    for &code in table.endpoints.iter().flat_map(|it| &it.code) {
        let stages = stages(table.project, code);
        if stages.iter().any(|it| HASHES.is_match(it.code())) {
            continue;
        }
        for (place, verb) in stages
            .iter()
            .filter(|it| PASSWORD.is_match(it.code()))
            .flat_map(|it| uses(table.project, it))
        {
            if !found.iter().any(|it| it.place.contains(place) || place.contains(it.place)) {
                found.push(Candidate::warning(
                    place,
                    format!("This {verb} a password with no hash"),
                    HELP,
                ));
            }
        }
    }
    found
}

fn uses<'p>(project: &'p Project<'p>, stage: &Stage<'p>) -> Vec<(Place<'p>, &'static str)> {
    let file = stage.file;
    let has_password =
        |node: &Node| stage.has_input(node) && PASSWORD.is_match(file.source.bare(node.span));
    let is_plain_user = |model: &str| {
        USER.is_match(model)
            && !project
                .model_definitions(file, model)
                .iter()
                .any(|it| HASHES.is_match(it.file.source.bare_text()))
    };
    let mut found = Vec::new();
    for access in project
        .accesses_within(file, stage.id)
        .iter()
        .filter(|it| has_password(it.node) && is_plain_user(&it.model))
    {
        match access.action {
            Action::Create | Action::Update => found.push((access.place, "stores")),
            _ => found
                .extend(access.criteria.contains("passw").then_some((access.place, "looks up"))),
        }
    }
    let is_stored = |it: &Node| {
        it.last_name().is_some_and(|it| PASSWORD.is_match(it.as_str()))
            && it.root_name().is_some_and(|it| is_plain_user(it))
    };
    file.module.walk_function(stage.id, &mut |node| {
        let verb = match &node.kind {
            NodeKind::Binary(Operator::Equal | Operator::NotEqual, left, right)
                if is_stored(left) && has_password(right)
                    || is_stored(right) && has_password(left) =>
            {
                "compares"
            }
            NodeKind::Call(call)
                if call.keyword("password").is_some_and(|it| stage.has_input(it))
                    && call.callee.as_name().is_some_and(|it| {
                        is_plain_user(it) && !project.model_definitions(file, it).is_empty()
                    }) =>
            {
                "stores"
            }
            _ => return,
        };
        found.push((Place { file, span: node.span }, verb));
    });
    found
}
