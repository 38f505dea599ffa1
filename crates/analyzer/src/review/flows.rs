//! Runs the taint engine on as much of each side as the change can affect.

use std::collections::{BTreeMap, BTreeSet};

use cycle::{Coverage, Skipped};
use rayon::prelude::*;
use semantic::project::Project;
use syntax::file::File;
use taint::{Analysis, Defence, Entries, Flow};

use crate::callers;
use crate::change::progress::{Stage, Watcher};
use crate::change::scope::Scope;

/// The files of a group share one engine's summaries, and groups run side by side.
/// Their size is fixed, so that the result does not depend on the number of cores.
const LARGEST_GROUP: usize = 400;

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
    let mut unchanged = BTreeMap::<&str, BTreeSet<_>>::new();
    for (file, id) in callers.chain(after.involved).filter(|it| !new.is_changed(&it.0.path)) {
        unchanged.entry(&file.path).or_default().insert(id);
    }
    let [old_unchanged, new_unchanged] = [old, new].map(|side| {
        let files = side.project.files(&Vec::from_iter(unchanged.keys().copied())).into_iter();
        Vec::from_iter(
            files.map(|file| Entries { file, functions: unchanged[&*file.path].clone() }),
        )
    });
    let (mut earlier, mut later) = both(&old_unchanged, &new_unchanged, &suspects);
    for file in [after.unfinished, later.unfinished].concat() {
        skip(coverage, file);
    }
    before.flows.append(&mut earlier.flows);
    after.flows.append(&mut later.flows);
    (before.flows, after.flows)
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
    let groups: Vec<_> = by_language
        .flat_map(|it| it.chunks(it.len().div_ceil(it.len().div_ceil(LARGEST_GROUP))))
        .collect();
    let models = &scope.settings.models;
    let run = |group| taint::analyse(project, models, group, suspects, || stage.advance());
    groups.into_par_iter().with_max_len(1).map(run).reduce(Analysis::default, |mut all, group| {
        all.flows.extend(group.flows);
        all.defences.extend(group.defences);
        all.involved.extend(group.involved);
        all.unfinished.extend(group.unfinished);
        all
    })
}

/// The file may be an unchanged one, from which changed code is reached.
fn skip(coverage: &mut Coverage, file: &File) {
    coverage.reviewed.retain(|path| *path != file.path);
    let reason = "a function in it is over the limit on analysis steps".to_owned();
    coverage.skipped.push(Skipped { path: file.path.clone(), reason, supported: true });
    coverage.skipped.sort_by(|a, b| a.path.cmp(&b.path));
}
