//! Runs every rule on a change.

use std::collections::{BTreeSet, HashMap, HashSet};

use cycle::change::Change;
use cycle::{Coverage, Finding, Kind, Severity, Side, Skipped, digest, files};
use rayon::prelude::*;

use crate::candidate::Candidate;
use crate::compare::introduced;
use crate::file::File;
use crate::fixes::Fix;
use crate::project::Project;
use crate::rules::{self, Check, Rule};
use crate::scope::Scope;
use crate::taint::{self, Flow};
use crate::{Settings, callers};

pub struct Found {
    pub finding: Finding,
    pub fix: Option<Fix>,
}

pub fn run(change: Change<'_>, settings: &Settings) -> (Vec<Found>, Coverage) {
    let (old, new) =
        (Project::new(change.old, &settings.models), Project::new(change.new, &settings.models));
    let (scope, mut coverage) = Scope::new(change, settings, &old, &new);
    let (old_flows, new_flows) = flows(&scope, &mut coverage);
    let mut faults = Vec::new();
    for rule in rules::all() {
        let found = match &rule.check {
            Check::Flow(check) => introduced(
                &scope,
                &check.candidates(&old, &old_flows),
                check.candidates(&new, &new_flows),
            ),
            Check::EachSide(check) => match check(&scope.new) {
                none if none.is_empty() => none,
                found => introduced(&scope, &check(scope.old()), found),
            },
            Check::Change(check) => check(&scope),
        };
        faults.extend(found.into_iter().map(|fault| (rule, fault)));
    }
    // A rule that reads files as plain text chooses them itself.
    let is_plain = |file: &File| file.language.extensions().is_empty();
    faults.retain(|(_, fault)| {
        fault.side == Side::Old
            || is_plain(fault.place.file)
            || scope.reports_on(&fault.place.file.path)
    });
    for (rule, fault) in &mut faults {
        if rule.kind != Kind::Security && is_sample(&fault.place.file.path) {
            fault.severity = fault.severity.max(Severity::Warning);
        }
        fault.fix.take_if(|fix| !scope.reports_on(&fix.path));
    }
    (identify(faults), coverage)
}

/// Code that only shows or exercises the product. People copy it, so security faults still block.
fn is_sample(path: &str) -> bool {
    const FOLDERS: [&str; 7] =
        ["benchmarks", "demos", "docs", "examples", "fixtures", "playground", "samples"];
    files::folders(path).any(|folder| FOLDERS.contains(&folder))
}

/// The flows on the old side and on the new.
fn flows<'p>(scope: &Scope<'p>, coverage: &mut Coverage) -> (Vec<Flow<'p>>, Vec<Flow<'p>>) {
    let project = scope.new.project;
    let mut entries = scope.new.files.clone();
    entries.extend(callers::of(scope));
    let analyses: Vec<_> = entries.par_iter().map(|file| taint::analyse(project, file)).collect();

    // Unchanged code that leads to a fault now is run on the old side too.
    let (mut new, mut involved) = (Vec::new(), BTreeSet::new());
    for (file, analysis) in entries.iter().zip(analyses) {
        if !analysis.is_complete {
            skip(coverage, file);
        }
        involved
            .extend(analysis.flows.iter().flat_map(|flow| [&file.path, &flow.source.file.path]));
        new.extend(analysis.flows);
    }
    if new.is_empty() {
        return (Vec::new(), new);
    }
    let old = scope.old();
    let unchanged =
        involved.into_iter().map(String::as_str).filter(|path| !scope.new.is_changed(path));
    let entries = [old.files.clone(), old.project.files(&unchanged.collect::<Vec<_>>())].concat();
    (
        entries.par_iter().flat_map_iter(|file| taint::analyse(old.project, file).flows).collect(),
        new,
    )
}

fn skip(coverage: &mut Coverage, file: &File) {
    if let Ok(index) = coverage.reviewed.binary_search(&file.path) {
        let path = coverage.reviewed.remove(index);
        let reason = "a function in it is over the limit on analysis steps".to_owned();
        coverage.skipped.push(Skipped { path, reason, supported: true });
        coverage.skipped.sort_by(|a, b| a.path.cmp(&b.path));
    }
}

/// Sorts the faults, makes one finding of those that say the same, and gives each its id.
fn identify(mut faults: Vec<(&Rule, Candidate<'_>)>) -> Vec<Found> {
    faults.sort_by_key(|(rule, fault)| (fault.place.key(), rule.name, fault.severity));
    faults.dedup_by(|(rule, fault), (earlier_rule, earlier)| {
        (rule.name, fault.place, &fault.identity.code)
            == (earlier_rule.name, earlier.place, &earlier.identity.code)
    });
    faults.sort_by_key(|(_, fault)| fault.severity);
    let (mut copies, mut ids) = (HashMap::<_, usize>::new(), HashSet::new());
    let identified = faults.into_iter().map(|(rule, fault)| {
        let identity = &fault.identity;
        let base = digest(&[rule.name, &fault.place.file.path, &identity.function, &identity.code]);
        let copy = copies.entry(base.clone()).or_default();
        let id = loop {
            *copy += 1;
            let id = digest(&[&base, &copy.to_string()]);
            if ids.insert(id.clone()) {
                break id;
            }
        };
        Found { finding: fault.to_finding(rule, id), fix: fault.fix }
    });
    identified.collect()
}
