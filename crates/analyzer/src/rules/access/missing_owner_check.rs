//! A record that a request names by its id, and that nothing ties to the sender.

use cycle::{Kind, Severity};
use semantic::project::Project;
use semantic::records::{Access, Action};
use semantic::routes::{Endpoint, KNOWLEDGE, Layer, Role, code_of};
use syntax::file::Place;
use syntax::ir::{Constant, Node, NodeKind, Operator};
use syntax::text::pattern::patterns;
use syntax::text::words::snake;

use super::Table;
use super::generic_views::GenericView;
use super::handling::{Stage, stages};
use super::owners::{is_keyed, is_owned, names_owner};
use crate::faults::candidate::Candidate;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "missing-owner-check",
    kind: Kind::Security,
    severity: Severity::Warning,
    cwe: Some(639),
    summary: "A record is reached by an id from the request, whoever owns it",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Routes(check),
};

const EXPLANATION: &str = r#"A login says who calls, not what is theirs. The rule reports a change to a record that has an owner or a tenant, if
the request chooses it and the caller's identity reaches no filter, comparison or call on the way. Many reads are
public, so a read is reported only if the same model is elsewhere read by its owner. Any check of a role clears it.

## Faulty

```js app.js
const Note = sequelize.define("note", { userId: INTEGER, text: TEXT });
app.delete("/notes/:id", requireLogin, async (req, res) => {
  await Note.destroy({ where: { id: req.params.id } });
});
```

## Good

```js app.js
const Note = sequelize.define("note", { userId: INTEGER, text: TEXT });
app.delete("/notes/:id", requireLogin, async (req, res) => {
  await Note.destroy({ where: { id: req.params.id, userId: req.user.id } });
});
```

## When to waive it

When every user may reach every such record, or a default scope or a row-level policy adds the condition.
"#;

const HELP: &str =
    "Add the caller's id or tenant to the filter, or compare it with the record's owner.";

patterns! {
    ASKS_FOR_ROLE = r"(?i)is_?(admin|staff|superuser)|\broles?\b|permission|\bcan\w*\(|authori[sz]e\(|policy";
    /// Who holds the server's own key may reach every record.
    SHARED_KEY = r"(?i)[!=]=.*\b(env|environ|settings)\W+\w*(secret|key|token)";
    SAVES = r"(?i)\.(save|commit|delete|destroy|remove|update)\w*\(";
    /// Calls that only show or record who called.
    TELLS = r"(^|_)(log\w*|info|debug|warn\w*|error|print\w*|render\w*|audit|track|flash|json\w*|send|redirect)(_|$)";
}

fn check<'p>(table: &Table<'p>) -> Vec<Candidate<'p>> {
    let mut found: Vec<Candidate<'p>> = Vec::new();
    let is_judged = |it: &&Endpoint<'p>| {
        let checks_owner = |layer: &Layer<'p>| {
            let mut parts =
                code_of(table.project, layer).into_iter().map(|it| it.file.source.bare(it.span));
            layer.role == Role::Unknown
                && parts.any(|it| KNOWLEDGE.guards.identity.is_match(it) && it.contains("params"))
        };
        !it.has(Role::Authorisation)
            && !it.is_meant_for_everyone()
            && !it.is_unclear
            && !it.layers.iter().any(checks_owner)
    };
    for endpoint in table.endpoints.iter().filter(is_judged) {
        for fault in endpoint
            .code
            .iter()
            .filter_map(|it| fault(table.project, endpoint, &stages(table.project, *it)))
            .chain(inherited(table.project, endpoint))
        {
            if !found.iter().any(|it| it.place == fault.place) {
                found.push(fault);
            }
        }
    }
    found
}

fn fault<'p>(
    project: &'p Project<'p>,
    endpoint: &Endpoint<'p>,
    stages: &[Stage<'p>],
) -> Option<Candidate<'p>> {
    let accesses: Vec<_> =
        stages.iter().map(|it| project.accesses_within(it.file, it.id)).collect();
    let all = || stages.iter().zip(&accesses);
    if all().any(|(stage, accesses)| consults_caller(stage, accesses)) {
        return None;
    }
    all().flat_map(|(stage, accesses)| accesses.iter().map(move |it| (stage, it))).find_map(
        |(stage, access)| {
            let is_chosen = is_keyed(access) && access.filter.iter().any(|it| stage.has_input(it));
            let writes = match access.action {
                _ if !is_chosen => return None,
                Action::Update | Action::Delete => true,
                Action::ReadMany if names_owner(&access.criteria) && endpoint.is_guarded() => false,
                Action::ReadOne => !endpoint.only_reads() && SAVES.is_match(stage.code()),
                _ => return None,
            };
            let sibling = sibling(project, access, endpoint.is_guarded());
            let is_another_user = || {
                access.subject() == "user"
                    && access.filter.iter().any(|it| stage.is_input(project, it))
            };
            if sibling.is_none()
                && !(writes
                    && (is_owned(project, access.place.file, &access.model) || is_another_user()))
            {
                return None;
            }
            let verb = if writes { "changes" } else { "reads" };
            let message = format!(
                "`{}` {verb} the `{}` that the request names, whoever owns it",
                endpoint.title(),
                access.model
            );
            let mut trace = vec![(endpoint.place, "the route is declared here".to_owned())];
            trace.extend(
                sibling.map(|it| (it, "this query of the same model names its owner".to_owned())),
            );
            trace.push((access.place, "nothing ties this record to the caller".to_owned()));
            Some(Candidate { trace, ..Candidate::warning(access.place, message, HELP) })
        },
    )
}

/// The lookup by id that a generic view inherits.
fn inherited<'p>(project: &'p Project<'p>, endpoint: &Endpoint<'p>) -> Option<Candidate<'p>> {
    let view =
        GenericView::of(endpoint).filter(|it| it.changes_records() && !it.chooses_records())?;
    let (place, model) = view.whole_table()?;
    let message = format!(
        "`{}` changes the `{model}` that the request names, whoever owns it",
        endpoint.title()
    );
    is_owned(project, place.file, model).then(|| Candidate::warning(place, message, HELP))
}

/// Whether who calls bears on what the stage does. A call that is told is taken to check it.
fn consults_caller<'p>(stage: &Stage<'p>, accesses: &[Access<'p>]) -> bool {
    let is_null =
        |it: &Node| matches!(it.kind, NodeKind::Constant(Constant::Null | Constant::Text(_)));
    let mut found = ASKS_FOR_ROLE.is_match(stage.code())
        || stage.conditions().any(|it| SHARED_KEY.is_match(it))
        || accesses.iter().flat_map(|it| &it.filter).any(|it| stage.names_caller(it));
    stage.file.module.walk_function(stage.id, &mut |node| {
        found = found
            || match &node.kind {
                NodeKind::Binary(
                    Operator::Equal | Operator::NotEqual | Operator::In,
                    left,
                    right,
                ) => !is_null(left) && !is_null(right) && stage.names_caller(node),
                NodeKind::Call(call)
                    if !accesses.iter().any(|it| it.place.span.contains(node.span)) =>
                {
                    let is_named = call.arguments.iter().any(|it| stage.names_caller(&it.value))
                        || call.method().is_some_and(|it| {
                            stage.names_caller(it.0)
                                && call.arguments.iter().any(|it| stage.has_input(&it.value))
                        });
                    is_named && !call.callee.last_name().is_some_and(|it| TELLS.is_match(snake(it)))
                }
                _ => false,
            };
    });
    found
}

/// A like access to the same model that names its owner. Behind a login, a list of one's own is like enough.
fn sibling<'p>(
    project: &'p Project<'p>,
    access: &Access<'p>,
    is_private: bool,
) -> Option<Place<'p>> {
    let (own, subject) = (access.place.file, access.subject());
    if names_owner(&subject) || subject.is_empty() {
        return None;
    }
    let others = project
        .mentioning(&own.path, &access.model)
        .into_iter()
        .filter_map(|it| project.file_of(it));
    let functions = [own]
        .into_iter()
        .chain(others)
        .flat_map(|file| (0..file.module.functions.len()).map(move |id| (file, id)));
    let is_scoped = |it: &Access<'p>| {
        let words: Vec<_> = it.criteria.split('_').collect();
        let is_own_key = |at: usize| {
            matches!(words[at], "id" | "pk") && (at == 0 || !names_owner(words[at - 1]))
        };
        let is_alike = match access.action {
            Action::ReadMany => {
                it.action == Action::ReadMany
                    && KNOWLEDGE.guards.identity.is_match(it.place.normalised())
            }
            _ if it.action == Action::ReadMany => is_private,
            _ => it.action != Action::Count && (0..words.len()).any(is_own_key),
        };
        it.subject() == subject
            && names_owner(&it.criteria)
            && it.criteria != access.criteria
            && is_alike
    };
    functions.flat_map(|(file, id)| project.accesses(file, id)).find(is_scoped).map(|it| it.place)
}
