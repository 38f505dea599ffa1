//! Routes that lose their guard because a new rule for paths, such as Spring's `permitAll`, comes first.

use cycle::Severity;
use semantic::project::Project;
use semantic::routes::{Endpoint, Form, Route, Routes, Survey};

use super::texts::Concern;
use crate::change::scope::Scope;
use crate::faults::candidate::Candidate;

pub fn of<'p>(
    scope: &Scope<'p>,
    concern: &Concern,
    old: &Routes<'p>,
    new: &Routes<'p>,
) -> Vec<Candidate<'p>> {
    let is_new_exemption = |it: &&Route<'p>| {
        it.form == Form::PathRule
            && it.layers.iter().any(|it| it.role == concern.exemption)
            && !old.routes.iter().any(|was| was.address == it.address)
    };
    let mut rules = Vec::from_iter(new.routes.iter().filter(is_new_exemption).map(|it| it.place));
    rules.dedup();
    let Some(first) = rules.first() else { return Vec::new() };
    let endpoints = |project: &'p Project<'p>| {
        let texts = project.mentioning_in(first.file.language, "RequestMapping").into_iter();
        let texts = texts.chain(project.mentioning_in(first.file.language, "RestController"));
        let mut files = Vec::from_iter(
            texts.filter(|it| !project.is_test(&it.path)).filter_map(|it| project.file_of(it)),
        );
        files.sort_by_key(|it| &it.path);
        files.dedup();
        Survey::new(project).endpoints(&files)
    };
    let (before, after) = (endpoints(scope.old.project), endpoints(scope.new.project));
    let was_guarded =
        |own: &&Endpoint<'p>| before.iter().any(|it| it.title() == own.title() && it.is_guarded());
    let describe = |rule| {
        let is_opened =
            |it: &&Endpoint<'p>| !it.is_guarded() && it.layers.iter().any(|it| it.place == rule);
        let endpoint = after
            .iter()
            .filter(is_opened)
            .filter(was_guarded)
            .min_by_key(|it| it.is_named_for_everyone())?;
        let message =
            format!("The route `{}` {}, through this rule", endpoint.title(), concern.outcome);
        let severity =
            if endpoint.is_named_for_everyone() { Severity::Warning } else { Severity::Critical };
        Some(Candidate { severity, ..Candidate::new(rule, message, concern.help.to_owned()) })
    };
    rules.into_iter().filter_map(describe).collect()
}
