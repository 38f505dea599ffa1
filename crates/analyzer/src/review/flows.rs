//! Runs the taint engine on as much of each side as the change can affect.

use std::collections::{BTreeMap, BTreeSet};

use cycle::{Coverage, Skipped};
use rayon::prelude::*;
use semantic::project::Project;
use syntax::file::File;
use syntax::ir::FunctionId;
use taint::{Analysis, Defence, Entries, Flow};

use crate::callers;
use crate::change::progress::{Stage, Watcher};
use crate::change::scope::Scope;

/// The files of a group share one engine's summaries, and groups run side by side.
/// Their size is fixed, so that the result does not depend on the number of cores.
const LARGEST_GROUP: usize = 400;
const LARGEST_SINGLE_GROUP: usize = 60;

/// The flows on the old side and on the new.
pub fn of_both_sides<'p>(
    scope: &Scope<'p>,
    coverage: &mut Coverage,
    watcher: Watcher<'_>,
) -> (Vec<Flow<'p>>, Vec<Flow<'p>>) {
    let (old, new) = (&scope.old, &scope.new);
    let both = |old_entries: &[Entries<'p>], new_entries: &[Entries<'p>], suspects: &[Defence]| {
        rayon::join(
            || analyse(scope, old.project, old_entries, suspects, watcher),
            || analyse(scope, new.project, new_entries, suspects, watcher),
        )
    };
    let [old_changed, new_changed] =
        [old, new].map(|side| Vec::from_iter(side.files.iter().copied().map(Entries::all)));
    let ((mut before, mut after), callers) =
        rayon::join(|| both(&old_changed, &new_changed, &[]), || callers::of(scope));
    let suspects = Defence::lost(&before.defences, &after.defences);
    if !suspects.is_empty() {
        (before, after) = both(&old_changed, &new_changed, &suspects);
    }

    // Unchanged code runs on both sides alike, so that its old faults cancel.
    let callers = callers.iter().flat_map(|it| it.functions.iter().map(|id| (it.file, *id)));
    let unchanged = Vec::from_iter(callers.chain(after.involved));
    let run = |project: &'p Project<'p>, functions: &[(&'p File, FunctionId)]| {
        analyse(scope, project, &unchanged_entries(scope, project, functions), &suspects, watcher)
    };
    let later = run(new.project, &unchanged);
    for file in [after.unfinished, later.unfinished].concat() {
        skip(coverage, file);
    }
    // Most changes add no flow, and the few functions that hold one are enough to show it.
    let adds_flow = after.flows.len() > before.flows.len()
        || !are_among(scope, &later.flows, &run(old.project, &later.involved).flows);
    if adds_flow {
        before.flows.extend(run(old.project, &unchanged).flows);
        after.flows.extend(later.flows);
    }
    (before.flows, after.flows)
}

fn unchanged_entries<'p>(
    scope: &Scope<'p>,
    project: &'p Project<'p>,
    functions: &[(&'p File, FunctionId)],
) -> Vec<Entries<'p>> {
    let mut by_path = BTreeMap::<&str, BTreeSet<_>>::new();
    for (file, id) in functions.iter().filter(|it| !scope.new.is_changed(&it.0.path)) {
        by_path.entry(&file.path).or_default().insert(*id);
    }
    let files = project.files(&Vec::from_iter(by_path.keys().copied())).into_iter();
    files.map(|file| Entries { file, functions: by_path[&*file.path].clone() }).collect()
}

/// Whether each of `new` starts and ends in unchanged files, and is just so among `old`.
fn are_among<'p>(scope: &Scope<'p>, new: &[Flow<'p>], old: &[Flow<'p>]) -> bool {
    let key = |it: &Flow<'p>| {
        let places = [it.source, it.site, it.sink].map(|it| (it.file.path.as_str(), it.span));
        (places, it.kind, it.provenance as u8, it.is_doubtful, it.is_vetted, it.steps.len())
    };
    let old = BTreeSet::from_iter(old.iter().map(key));
    new.iter()
        .map(key)
        .all(|it| old.contains(&it) && it.0.iter().all(|it| !scope.new.is_changed(it.0)))
}

fn analyse<'p>(
    scope: &Scope<'p>,
    project: &'p Project<'p>,
    files: &[Entries<'p>],
    suspects: &[Defence],
    watcher: Watcher<'_>,
) -> Analysis<'p> {
    let stage = Stage::new(watcher, "followed data through", files.len());
    let mut files = Vec::from_iter(files);
    files.sort_by_key(|it| (it.file.language, &it.file.path));
    let by_language = files.chunk_by(|a, b| a.file.language == b.file.language);
    let number = |files: usize| {
        files.div_ceil(LARGEST_GROUP).max(if files > LARGEST_SINGLE_GROUP { 2 } else { 1 })
    };
    let groups: Vec<_> =
        by_language.flat_map(|it| it.chunks(it.len().div_ceil(number(it.len())))).collect();
    let models = &scope.settings.models;
    let run = |group| taint::analyse(project, models, group, suspects, || stage.advance());
    let mut all = groups.into_par_iter().with_max_len(1).map(run).reduce(
        Analysis::default,
        |mut all, group| {
            all.flows.extend(group.flows);
            all.defences.extend(group.defences);
            all.involved.extend(group.involved);
            all.unfinished.extend(group.unfinished);
            all
        },
    );
    super::validators::apply(project, &mut all.flows);
    all
}

/// The file may be an unchanged one, from which changed code is reached.
fn skip(coverage: &mut Coverage, file: &File) {
    coverage.reviewed.retain(|path| *path != file.path);
    let reason = "a function in it is over the limit on analysis steps".to_owned();
    coverage.skipped.push(Skipped { path: file.path.clone(), reason, supported: true });
    coverage.skipped.sort_by(|a, b| a.path.cmp(&b.path));
}
