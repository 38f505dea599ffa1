//! Responses that hold a password or its hash.

use cycle::{Kind, Severity};
use semantic::project::Project;
use semantic::records::{Access, Action};
use syntax::Language;
use syntax::file::{File, Place};
use syntax::ir::{Call, Chain, FunctionId, Node, NodeKind};
use syntax::text::pattern::patterns;
use syntax::text::words::{has_word, snake};

use crate::faults::candidate::Candidate;
use crate::fixes::imports::uses_library;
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

/// From a handler through a service to a repository.
const CALLS: usize = 2;

patterns! {
    SENDS = r"^(json|jsonify|send|ok|json_response|indented_json|encode)$";
    FIELD = r"^(hashed_)?(password|passwd)(_hash|_digest)?$";
    COLUMN = r"(?i)\b(hashed_?)?password(_?(hash|digest))?\b";
    LISTED = r"(?i):\s*(self|this)\.(hashed_?)?password(_?(hash|digest))?\b";
    CONVERTS = r"^(to_dict|as_dict|to_json|serialize)$";
    INCLUDES_USER = r#"include:\s*\{[^}]*\b(user|author|owner):\s*true|\.populate\(["'](user|author|owner)["']\)"#;
    /// A query that ends with something else than its records.
    PROJECTS = r"\.(map|then|stream|get[A-Z]\w*|is[A-Z]\w*|values\w*|with_entities|Select|Omit)\(|\(\w+\.[a-z]\w*[,)].*\.(filter|all|first)";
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
    let (function, mut found) = (&file.module.functions[id], Vec::new());
    let code = file.source.bare(function.span);
    // Flask and Django refuse a model as it is. FastAPI sends only what a declared result has.
    let is_python = file.language == Language::Python;
    let sends_result = !function.decorators.is_empty()
        && (!is_python || function.returns.is_none() && uses_library(file, "fastapi"));
    file.module.walk_function(id, &mut |node| {
        let (sent, takes_models) = match &node.kind {
            NodeKind::Call(call)
                if call.callee.last_name().is_some_and(|it| SENDS.is_match(snake(it))) =>
            {
                (Vec::from_iter(call.arguments.iter().map(|it| &it.value)), !is_python)
            }
            NodeKind::Return(Some(value))
                if sends_result && file.module.function_at(node.span) == id =>
            {
                (vec![&**value], true)
            }
            _ => return,
        };
        let describe = |part: &'p Node| {
            let is_field = matches!(part.kind, NodeKind::Field(..))
                && part.last_name().is_some_and(|it| FIELD.is_match(snake(it)));
            if is_field {
                return Some("This response holds a password or its hash".to_owned());
            }
            let converted = Some(project.value(file, part))
                .filter(|it| it.0 == file)
                .and_then(|it| it.1.as_call())
                .and_then(|it| it.method())
                .filter(|it| CONVERTS.is_match(it.1.as_str()));
            let access = record_in(project, (file, id), converted.map_or(part, |it| it.0), CALLS)?;
            let model = match converted {
                Some((_, method)) => {
                    Some(&*access.model).filter(|_| lists_password(project, &access, method))
                }
                None => {
                    exposed(project, &access).filter(|_| takes_models && !LEFT_OUT.is_match(code))
                }
            };
            Some(format!("This response holds the whole `{}`, with its password field", model?))
        };
        let message = sent.into_iter().flat_map(|it| parts(project, file, it)).find_map(describe);
        let place = Place { file, span: node.span };
        if let Some(message) =
            message.filter(|_| !found.iter().any(|it: &Candidate<'p>| it.place.contains(place)))
        {
            found.push(Candidate::warning(place, message, HELP));
        }
    });
    found
}

/// The query whose result `value` is, in this function or in one that returns it.
fn record_in<'p>(
    project: &'p Project<'p>,
    (file, id): (&'p File, FunctionId),
    value: &'p Node,
    calls: usize,
) -> Option<Access<'p>> {
    let value = if let NodeKind::Await(inner) = &value.kind { inner } else { value };
    let fills = |it: &Access<'p>| {
        let is_given = |call: &Call| call.positional(0).and_then(Node::as_name) == value.as_name();
        file.language == Language::Go && Chain::of(it.node).calls().any(|it| is_given(it.1))
    };
    let is_it = |it: &Access<'p>| match value.as_name() {
        Some(name) => it.variable == Some(name) || fills(it),
        None => it.place.span.contains(value.span) && value.as_call().is_some(),
    };
    project.accesses_within(file, id).into_iter().find(is_it).or_else(|| {
        let (holder, made) = project.value(file, value);
        let made = if let NodeKind::Await(inner) = &made.kind { inner } else { made };
        let (file, id) = project.likely_callee(holder, made.as_call().filter(|_| calls > 0)?)?;
        let (function, mut results) = (&file.module.functions[id], Vec::new());
        function.walk_own(&mut |it| {
            if let NodeKind::Return(Some(result)) = &it.kind {
                results.push(
                    result
                        .items()
                        .first()
                        .filter(|_| file.language == Language::Go)
                        .unwrap_or(result),
                );
            }
        });
        let is_whole = !LEFT_OUT.is_match(file.source.bare(function.span));
        results
            .into_iter()
            .filter(|_| is_whole)
            .find_map(|it| record_in(project, (file, id), it, calls - 1))
    })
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

/// The query's model or one that it includes, if that has a password which nothing leaves out.
fn exposed<'a, 'p>(project: &'p Project<'p>, access: &'a Access<'p>) -> Option<&'a str> {
    let (file, query) = (access.place.file, access.place.file.source.bare(access.place.span));
    let is_whole = (access.library.is_some() || has_word(query, "*"))
        && !matches!(access.action, Action::Count | Action::Delete)
        && !PROJECTS.is_match(query);
    let exposes = |it: &Place<'p>| {
        let code = it.file.source.bare(it.span);
        // Mongoose's schemas get their methods and plugins after their definition.
        COLUMN.is_match(code)
            && !LEFT_OUT.is_match(code)
            && !it.file.source.bare_text().contains("toJSON")
    };
    let models =
        [&*access.model].into_iter().chain(INCLUDES_USER.is_match(query).then_some("User"));
    models.filter(|_| is_whole).find(|it| project.model_definitions(file, it).iter().any(exposes))
}

/// Whether the model's own `to_dict` gives its password.
fn lists_password<'p>(project: &'p Project<'p>, access: &Access<'p>, method: &str) -> bool {
    project.model_definitions(access.place.file, &access.model).iter().any(|model| {
        let own = model
            .file
            .module
            .functions
            .iter()
            .filter(|it| it.name == method && model.span.contains(it.span));
        own.map(|it| model.file.source.bare(it.span))
            .any(|it| LISTED.is_match(it) && !it.contains("if "))
    })
}
