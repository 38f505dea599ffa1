//! The rules that give warnings and suggestions.

mod complex_function;
pub mod conflict_marker;
mod debugger_statement;
mod focused_test;
mod knowledge;
mod missing_await;
mod outlived_request;
mod skipped_test;
mod statements;
mod swallowed_error;
mod unused_import;

use rayon::prelude::*;
use semantic::project::Project;
use syntax::Language;
use syntax::file::{File, Place};

use super::Rule;
use crate::change::scope::Scope;
use crate::faults::candidate::Candidate;
use crate::faults::compare::introduced;

pub static ALL: &[&Rule] = &[
    &complex_function::RULE,
    &conflict_marker::RULE,
    &debugger_statement::RULE,
    &focused_test::RULE,
    &missing_await::RULE,
    &outlived_request::RULE,
    &skipped_test::RULE,
    &swallowed_error::RULE,
    &unused_import::RULE,
];

/// What `find` reports in the changed files, tests included, and did not before the change.
fn new_in_code_and_tests<'p>(
    scope: &Scope<'p>,
    find: fn(&'p Project<'p>, &'p File) -> Vec<Candidate<'p>>,
) -> Vec<Candidate<'p>> {
    let changed = scope.new.files.par_iter().chain(&scope.tests);
    let new: Vec<_> = changed.flat_map_iter(|file| find(scope.new.project, file)).collect();
    if new.is_empty() {
        return new;
    }
    let project = scope.old.project;
    let paths = scope.change.files.iter().filter_map(|it| it.old.as_deref());
    let paths: Vec<_> = paths.filter(|it| Language::of(it).is_some()).collect();
    let old = project.files(&paths).into_par_iter().flat_map_iter(|file| find(project, file));
    introduced(scope, &old.collect::<Vec<_>>(), new)
}

/// A fault with the rule's own severity.
fn fault<'p>(rule: &Rule, place: Place<'p>, message: String, help: &str) -> Candidate<'p> {
    Candidate { severity: rule.severity, ..Candidate::new(place, message, help.to_owned()) }
}

fn is_written_in(file: &File, extension: &str) -> bool {
    file.language.extensions().contains(&extension)
}
