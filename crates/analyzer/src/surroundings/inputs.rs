//! The other request data that reaches a finding's place. A finding shows one path, and a fix must
//! end them all.

use std::collections::BTreeSet;

use cycle::change::Change;
use cycle::{Finding, TraceStep};
use semantic::project::Project;
use semantic::workers;
use syntax::crash::caught;
use syntax::file::Place;
use taint::Entries;

use crate::change::scope::Scope;
use crate::rules::Check;
use crate::{Settings, callers};

/// For each of `findings`, the paths other than its trace. They are empty if the analyzer crashes.
pub fn other_inputs(
    change: Change<'_>,
    settings: &Settings,
    findings: &[&Finding],
) -> Vec<Vec<Vec<TraceStep>>> {
    let check_of = |finding: &Finding| match &crate::rule(finding.rule.as_ref()?).ok()?.check {
        Check::Flow(check) if !finding.trace.is_empty() => Some(check),
        _ => None,
    };
    let follow = || {
        let new = Project::new(change.new);
        let old = new.before(change.old, change.files);
        let (scope, _) = Scope::new(change, settings, &old, &new, &drop);
        let changed = scope.new.files.iter().map(|file| file.path.as_str());
        let whole: BTreeSet<&str> =
            changed.chain(findings.iter().flat_map(|it| it.paths())).collect();
        let mut entries = callers::of(&scope);
        entries.retain(|it| !whole.contains(it.file.path.as_str()));
        entries.extend(new.files(&Vec::from_iter(whole)).into_iter().map(Entries::all));
        let mut entries = Vec::from_iter(&entries);
        entries.sort_by_key(|it| (it.file.language, &it.file.path));
        let groups = entries.chunk_by(|a, b| a.file.language == b.file.language);
        let flows: Vec<_> = groups
            .flat_map(|it| taint::analyse(&new, &settings.models, it, &[], || ()).flows)
            .collect();

        let paths_to = |finding: &&Finding| {
            let faults = check_of(finding).into_iter().flat_map(|it| it.candidates(&new, &flows));
            let mut paths: Vec<Vec<TraceStep>> = faults
                .filter(|fault| is_at(fault.place, finding))
                .map(|fault| fault.trace.into_iter().map(|it| step(it, finding)).collect())
                .collect();
            paths.retain(|path| !path.is_empty() && *path != finding.trace);
            paths
        };
        findings.iter().map(paths_to).collect()
    };
    let has_flow = findings.iter().any(|it| check_of(it).is_some());
    let found = has_flow.then(|| workers::run(|| caught(follow).ok())).flatten();
    found.unwrap_or_else(|| vec![Vec::new(); findings.len()])
}

fn is_at(Place { file, span }: Place<'_>, finding: &Finding) -> bool {
    finding.path.as_ref() == Some(&file.path)
        && finding.line == Some(file.source.line(span.start))
        && finding.column == Some(file.source.column(span.start))
}

fn step((place, message): (Place<'_>, String), finding: &Finding) -> TraceStep {
    let line = Some(place.file.source.line(place.span.start));
    TraceStep { path: place.file.path.clone(), side: finding.side, line, message }
}
