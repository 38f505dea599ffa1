//! Responses that hold a password or its hash.

use cycle::{Kind, Severity};
use semantic::project::Project;
use semantic::records::{Access, Action};
use syntax::Language;
use syntax::file::{File, Place};
use syntax::ir::{FunctionId, Node, NodeKind};
use syntax::text::pattern::patterns;
use syntax::text::words::{has_word, snake};

use crate::faults::candidate::Candidate;
use crate::rules::access::Table;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "secret-in-response",
    kind: Kind::Security,
    severity: Severity::Warning,
    cwe: Some(200),
    summary: "A response holds a password or its hash",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Routes(check),
};

const EXPLANATION: &str = r#"Whoever has a hash can try passwords against it at leisure. The rule reports a handler that sends a record's password
field, or a whole record of a model that has one, if neither the query nor the model leaves the field out.

## Faulty

```js app.js
const User = sequelize.define("user", { name: TEXT, passwordHash: TEXT });
app.get("/me", async (req, res) => {
  const user = await User.findByPk(req.user.id);
  res.json(user);
});
```

## Good

```js app.js
const User = sequelize.define("user", { name: TEXT, passwordHash: TEXT });
app.get("/me", async (req, res) => {
  const user = await User.findByPk(req.user.id);
  res.json({ name: user.name });
});
```

## When to waive it

When a serializer or an interceptor removes the field.
"#;

const HELP: &str = "List the fields that the response needs.";

patterns! {
    SENDS = r"^(json|jsonify|send|ok|json_response|indented_json|encode)$";
    FIELD = r"^(hashed_)?(password|passwd)(_hash|_digest)?$";
    COLUMN = r"(?i)\b(hashed_?)?password(_?(hash|digest))?\b";
    /// In the query, the handler or the model.
    LEFT_OUT = r#"(?i)\b(select|omit|attributes|exclude|columns|projection|fields)\b[:(]\s*[^\s)]|\bdelete\s+\w+\.|password\w*\s*=\s*(undefined|null|"")|toJSON|json:"-"|JsonIgnore|WRITE_ONLY|@Exclude|defaultScope|response_model"#;
}

fn check<'p>(table: &Table<'p>) -> Vec<Candidate<'p>> {
    let mut handlers: Vec<_> = table.endpoints.iter().flat_map(|it| it.code.clone()).collect();
    handlers.sort_by_key(|(file, id)| (&file.path, *id));
    handlers.dedup();
    handlers.into_iter().flat_map(|(file, id)| in_handler(table.project, file, id)).collect()
}

fn in_handler<'p>(project: &'p Project<'p>, file: &'p File, id: FunctionId) -> Vec<Candidate<'p>> {
    let (accesses, mut found) = (project.accesses_within(file, id), Vec::new());
    let code = file.source.bare(file.module.functions[id].span);
    // Python's frameworks refuse a model as it is.
    let sends_whole = file.language != Language::Python && !LEFT_OUT.is_match(code);
    file.module.walk_function(id, &mut |node| {
        let Some(call) = node
            .as_call()
            .filter(|it| it.callee.last_name().is_some_and(|it| SENDS.is_match(snake(it))))
        else {
            return;
        };
        for part in call.arguments.iter().flat_map(|it| parts(project, file, &it.value)) {
            let is_it = |it: &&Access<'p>| {
                it.variable.is_some() && it.variable == part.as_name()
                    || part.span.contains(it.place.span)
            };
            let message = match accesses.iter().find(is_it) {
                Some(access) if sends_whole && holds_password(project, access, code) => format!(
                    "This response holds the whole `{}`, with its password field",
                    access.model
                ),
                _ if matches!(part.kind, NodeKind::Field(..))
                    && part.last_name().is_some_and(|it| FIELD.is_match(snake(it))) =>
                {
                    "This response holds a password or its hash".to_owned()
                }
                _ => continue,
            };
            return found.push(Candidate::warning(Place { file, span: node.span }, message, HELP));
        }
    });
    found
}

/// The values that are sent as they are.
fn parts<'p>(project: &'p Project<'p>, file: &'p File, node: &'p Node) -> Vec<&'p Node> {
    let (holder, value) = project.value(file, node);
    let literal = if holder == file && value.span.end <= node.span.start { value } else { node };
    match &literal.kind {
        NodeKind::Record(entries) => {
            entries.iter().flat_map(|it| parts(project, file, &it.1)).collect()
        }
        NodeKind::Spread(inner) => parts(project, file, inner),
        _ => vec![node],
    }
}

fn holds_password<'p>(project: &'p Project<'p>, access: &Access<'p>, handler: &str) -> bool {
    let is_whole = access.library.is_some() || has_word(handler, "*");
    let exposes = |it: &Place<'p>| {
        COLUMN.is_match(it.file.source.bare(it.span))
            && !LEFT_OUT.is_match(it.file.source.bare(it.span))
    };
    is_whole
        && !matches!(access.action, Action::Count | Action::Delete)
        && project.model_definitions(access.place.file, &access.model).iter().any(exposes)
}
