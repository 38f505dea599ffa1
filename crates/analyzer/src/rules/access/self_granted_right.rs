//! A role or an owner that is written as the request gives it.

use cycle::{Kind, Severity};
use semantic::project::Project;
use semantic::routes::Role;
use syntax::file::Place;
use syntax::ir::{Name, Node, NodeKind};
use syntax::text::pattern::patterns;
use syntax::text::words::snake;

use super::Table;
use super::handling::{Stage, stages};
use super::whole_writes::{is_right, right_in};
use crate::faults::candidate::Candidate;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "self-granted-right",
    kind: Kind::Security,
    severity: Severity::Warning,
    cwe: Some(915),
    summary: "The request sets a role or an owner, on a route that asks for no role",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Routes(check),
};

const EXPLANATION: &str = r#"Whoever can call the route can then make themself an administrator, or write in another's name. The rule reports a
user's `role`, `is_admin` and the like, and a new record's owner, if the value comes from the request and nothing on the
way tests the caller's role or that value. That includes a field of a typed body or a serializer which is
written whole.

## Faulty

```js app.js
app.patch("/me", requireLogin, async (req, res) => {
  await prisma.user.update({ where: { id: req.user.id }, data: { role: req.body.role } });
});
```

## Good

```js app.js
app.patch("/me", requireLogin, async (req, res) => {
  await prisma.user.update({ where: { id: req.user.id }, data: { name: req.body.name } });
});
```

## When to waive it

When a schema limits the value to harmless ones, or a guard that the rule cannot see asks for a role.
"#;

const HELP: &str = "Leave the field out, take the owner from the session, or let only administrators reach this route.";

patterns! {
    OWNER = r"^(user|owner|author|creator)_id$";
    USER = r"(?i)(user|account|member|membership|profile|me)s?(model)?$";
}

/// A field and the value that is written to it.
struct Write<'p> {
    model: String,
    field: &'p Name,
    value: &'p Node,
    creates: bool,
}

fn check<'p>(table: &Table<'p>) -> Vec<Candidate<'p>> {
    let mut found: Vec<Candidate<'p>> = Vec::new();
    for endpoint in
        table.endpoints.iter().filter(|it| !it.has(Role::Authorisation) && !it.is_unclear)
    {
        let stages: Vec<_> =
            endpoint.code.iter().flat_map(|it| stages(table.project, *it)).collect();
        let is_tested =
            |word: &str| stages.iter().any(|it| it.conditions().any(|it| snake(it).contains(word)));
        if let Some((field, model, place)) = right_in(table.project, endpoint, &stages)
            && !["role", "admin"].into_iter().any(is_tested)
            && !found.iter().any(|it| it.place == place)
        {
            let message = format!(
                "`{}` lets its caller choose `{field}`, with the rest of `{model}`",
                endpoint.title()
            );
            found.push(Candidate::warning(place, message, HELP));
        }
        for stage in &stages {
            for Write { model, field, value, creates } in writes(table.project, stage) {
                let (name, place) = (snake(field), Place { file: stage.file, span: value.span });
                let is_granted = is_right(field) && USER.is_match(&model)
                    || OWNER.is_match(&name)
                        && creates
                        && endpoint.is_guarded()
                        && !USER.is_match(&model);
                if is_granted
                    && stage.is_input(table.project, value)
                    && !["role", "admin", &name].into_iter().any(is_tested)
                    && !found.iter().any(|it| it.place == place)
                {
                    let message = format!(
                        "`{}` lets its caller choose `{field}` of `{model}`",
                        endpoint.title()
                    );
                    let trace = vec![
                        (endpoint.place, "this route asks for no role".to_owned()),
                        (place, "the request's value is written here".to_owned()),
                    ];
                    found.push(Candidate { trace, ..Candidate::warning(place, message, HELP) });
                }
            }
        }
    }
    found
}

fn writes<'p>(project: &'p Project<'p>, stage: &Stage<'p>) -> Vec<Write<'p>> {
    let mut found = Vec::new();
    for access in
        project.accesses_within(stage.file, stage.id).iter().filter(|it| it.action.writes())
    {
        access.node.walk(&mut |node| {
            let fields = fields(node)
                .into_iter()
                .filter(|it| !access.filter.iter().any(|filter| filter.span.contains(it.1.span)));
            let creates = access.action == semantic::records::Action::Create;
            found.extend(fields.map(|(field, value)| Write {
                model: access.model.clone(),
                field,
                value,
                creates,
            }));
        });
    }
    stage.file.module.walk_function(stage.id, &mut |node| match &node.kind {
        NodeKind::Assign(assign) if let NodeKind::Field(object, field) = &assign.target.kind => {
            found.extend(object.last_name().map(|it| Write {
                model: it.to_string(),
                field,
                value: &assign.value,
                creates: false,
            }));
        }
        // As in `for field in ["name", "role"]: setattr(user, field, data[field])`.
        NodeKind::Loop(repeat) if let Some((_, listed)) = &repeat.each => {
            let fields =
                project.value(stage.file, listed).1.items().iter().filter_map(Node::as_text);
            let mut stores = Vec::new();
            repeat.body.walk(&mut |it| stores.extend(computed_store(it)));
            for field in fields {
                found.extend(stores.iter().map(|&(model, value)| Write {
                    model: model.to_string(),
                    field,
                    value,
                    creates: false,
                }));
            }
        }
        NodeKind::Call(call)
            if let Some(class) =
                call.callee.as_name().filter(|it| it.starts_with(char::is_uppercase)) =>
        {
            found.extend(fields(node).into_iter().map(|(field, value)| Write {
                model: class.to_string(),
                field,
                value,
                creates: true,
            }));
        }
        _ => {}
    });
    found
}

/// The object and the value of a write to a field whose name is a variable.
fn computed_store(node: &Node) -> Option<(&Name, &Node)> {
    match &node.kind {
        NodeKind::Assign(assign) if let NodeKind::Index(object, key) = &assign.target.kind => {
            key.as_name().and(Some((object.last_name()?, &assign.value)))
        }
        NodeKind::Call(call) if call.callee.as_name().is_some_and(|it| it == "setattr") => {
            Some((call.positional(0)?.last_name()?, call.positional(2)?))
        }
        _ => None,
    }
}

fn fields(node: &Node) -> Vec<(&Name, &Node)> {
    match &node.kind {
        NodeKind::Record(entries) => {
            entries.iter().filter_map(|(key, value)| Some((key.as_text()?, value))).collect()
        }
        NodeKind::Call(call) => {
            call.arguments.iter().filter_map(|it| Some((it.keyword.as_ref()?, &it.value))).collect()
        }
        _ => Vec::new(),
    }
}
