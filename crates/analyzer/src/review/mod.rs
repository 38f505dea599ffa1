//! Runs every rule on a change.

pub mod apply;
pub mod culprit;
mod findings;
mod flows;
pub mod scripts;
mod validators;

use std::collections::HashSet;

use cycle::change::{Change, Tree};
use cycle::files::Role;
use cycle::{Coverage, Kind, Route, Severity, Side};
use rayon::prelude::*;
use semantic::project::Project;
use syntax::file::File;

use self::findings::{Found, identify};
use crate::Settings;
use crate::change::progress::Watcher;
use crate::change::scope::{Scope, is_product};
use crate::faults::compare::introduced;
use crate::rules::{self, Check, Faults, Rule};

pub fn run(
    change: Change<'_>,
    settings: &Settings,
    watcher: Watcher<'_>,
) -> (Vec<Found>, Coverage, Vec<Route>) {
    let new = Project::new(change.new);
    let old = new.before(change.old, change.files);
    let (scope, mut coverage) = Scope::new(change, settings, &old, &new, watcher);
    let (mut faults, (about_routes, routes)) =
        rayon::join(|| faults(&scope, &mut coverage, watcher), || rules::access::review(&scope));
    faults.extend(about_routes.into_iter().chain(rules::house::check(&scope)));
    let found = identify(reported(&scope, faults));
    drop(scope);
    old.discard();
    new.discard();
    (found, coverage, routes)
}

/// Every route of the tree.
pub fn routes(tree: &dyn Tree, settings: &Settings) -> Vec<Route> {
    let project = Project::new(tree);
    let paths =
        tree.paths().iter().map(String::as_str).filter(|it| is_product(settings, &project, it));
    rules::access::Table::of(&project, &project.files(&Vec::from_iter(paths))).rows()
}

/// One rule that reads only text, with no file parsed.
pub fn search(rule: &'static Rule, change: Change<'_>, settings: &Settings) -> Vec<Found> {
    let Check::Change(check) = rule.check else { return Vec::new() };
    let new = Project::new(change.new);
    let old = new.before(change.old, change.files);
    let scope = Scope::unparsed(change, settings, &old, &new);
    identify(reported(&scope, rule.claim(check(&scope))))
}

/// In the order of the rules, whichever thread found them.
fn faults<'p>(scope: &Scope<'p>, coverage: &mut Coverage, watcher: Watcher<'_>) -> Faults<'p> {
    let mut rules: Vec<_> = rules::all().collect();
    let mut joint = HashSet::new();
    rules.retain(|rule| match rule.check {
        Check::Joint(check) => joint.insert(std::ptr::from_ref(check)),
        _ => true,
    });
    let check = |&rule: &&'static Rule| match &rule.check {
        Check::Flow(_) | Check::Routes(_) => Vec::new(),
        Check::EachSide(check) => match check(&scope.new) {
            none if none.is_empty() => Vec::new(),
            found => rule.claim(introduced(scope, &check(&scope.old), found)),
        },
        Check::Change(check) => rule.claim(check(scope)),
        Check::Joint(check) => check.0(scope),
    };
    let ((old_flows, new_flows), mut found) = rayon::join(
        || flows::of_both_sides(scope, coverage, watcher),
        || rules.par_iter().with_max_len(1).map(check).collect::<Vec<_>>(),
    );
    rules.par_iter().zip(&mut found).for_each(|(rule, found)| {
        if let Check::Flow(check) = &rule.check {
            let old = check.candidates(scope.old.project, &old_flows);
            let new = check.candidates(scope.new.project, &new_flows);
            *found = rule.claim(introduced(scope, &old, new));
            found.iter_mut().for_each(|(_, it)| it.severity = it.severity.max(rule.severity));
        }
    });
    found.into_iter().flatten().collect()
}

fn reported<'p>(scope: &Scope<'p>, mut faults: Faults<'p>) -> Faults<'p> {
    // A rule that reads files as plain text chooses them itself.
    let is_plain = |file: &File| file.language.extensions().is_empty();
    let is_open_to = |rule: &Rule, path: &str| {
        scope.reports_on(path) || !rule.kind.always_blocks() && scope.has_test(path)
    };
    faults.retain(|(rule, fault)| {
        fault.side == Side::Old
            || is_plain(fault.place.file)
            || is_open_to(rule, &fault.place.file.path)
    });
    for (rule, fault) in &mut faults {
        // People copy samples, so security faults still block there.
        let is_about_product = rule.kind.always_blocks() && rule.kind != Kind::Security;
        if is_about_product && scope.new.project.role(&fault.place.file.path) == Role::Sample {
            fault.severity = fault.severity.max(Severity::Warning);
        }
        fault.fix.take_if(|fix| fix.path != fault.place.file.path && !is_open_to(rule, &fix.path));
    }
    faults
}
