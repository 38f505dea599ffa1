//! What the analyzer knows of the code around some lines, for a model that reviews or fixes them.

mod passage;
mod records;
#[cfg(test)]
mod tests;
mod uses;

use std::collections::HashMap;
use std::ops::RangeInclusive;

use cycle::change::{Change, Tree};
use cycle::{Route, Side};
use rustc_hash::FxHashSet;
use semantic::names::Symbol;
use semantic::project::Project;
use semantic::workers;
use syntax::crash::caught;
use syntax::file::File;

pub use self::passage::{Bond, Passage};
use self::passage::{Unit, lines_of};
use crate::Settings;
use crate::rules::access::Table;

/// A prompt has no room for the callers of more, and each takes a search.
const MAX_UNITS_FOLLOWED: usize = 60;

/// Lines that a change wrote or removed, or that a finding points at.
#[derive(Clone, Debug)]
pub struct Spot {
    pub side: Side,
    pub path: String,
    pub lines: RangeInclusive<u32>,
}

#[derive(Debug, Default)]
pub struct Surroundings {
    /// Of the new side, the closest bond first.
    pub passages: Vec<Passage>,
    /// Those that the spots' functions or their callers answer.
    pub routes: Vec<Route>,
    /// What those functions and their callees do to stored records, in words.
    pub accesses: Vec<String>,
}

/// Empty if the analyzer crashes, as a review can do without.
pub fn of(change: Change<'_>, settings: &Settings, spots: &[Spot]) -> Surroundings {
    let survey = || {
        let new = Project::new(change.new);
        let old = new.before(change.old, change.files);
        let mut found = survey(&old, &new, settings, spots);
        found.passages.retain(|it| !settings.exclude.is_match(&it.path));
        found.routes.retain(|it| !settings.exclude.is_match(&it.file));
        found.passages.sort_by_key(|it| it.bond);
        found
    };
    workers::run(|| caught(survey).unwrap_or_default())
}

/// The pairs of positions in `paths` of which the first imports the second.
pub fn imports_among(tree: &dyn Tree, paths: &[&str]) -> Vec<(usize, usize)> {
    let pairs = || {
        let project = Project::new(tree);
        let positions: HashMap<&str, usize> = paths.iter().copied().zip(0..).collect();
        let mut pairs = Vec::new();
        for file in project.files(paths) {
            let imported = project.imported_paths(file).filter_map(|it| positions.get(it));
            pairs.extend(imported.map(|to| (positions[file.path.as_str()], *to)));
        }
        pairs
    };
    workers::run(|| caught(pairs).unwrap_or_default())
}

fn survey<'p>(
    old: &'p Project<'p>,
    new: &'p Project<'p>,
    settings: &Settings,
    spots: &[Spot],
) -> Surroundings {
    let (mut units, mut seen) = (Vec::new(), FxHashSet::default());
    let mut near: Vec<(Bond, Unit<'p>, String)> = Vec::new();
    for group in spots.chunk_by(|a, b| (a.side, &a.path) == (b.side, &b.path)) {
        let project = if group[0].side == Side::New { new } else { old };
        let Ok(file) = project.file(&group[0].path) else { continue };
        let ranges = passage::joined(group.iter().map(|spot| spot.lines.clone()).collect());
        let used = uses::used_on(project, file, &ranges).into_iter();
        if group[0].side == Side::New {
            units
                .extend(Unit::around(file, &ranges).into_iter().filter(|it| seen.insert(it.key())));
            near.extend(used.map(|it| (Bond::UsedThere, it, "used by the change".to_owned())));
        } else {
            let kept = used.filter_map(|it| it.counterpart_in(new));
            near.extend(kept.map(|it| (Bond::UsedThere, it, "used by removed code".to_owned())));
        }
    }
    let mut passages: Vec<_> = units.iter().map(|it| it.passage(Bond::Holds, "")).collect();
    units.retain(|it| !new.is_test(&it.file.path));
    units.truncate(MAX_UNITS_FOLLOWED);

    let mut uses = Vec::new();
    for unit in &units {
        for (user, line) in uses::users_of(new, *unit) {
            passages.push(user.passage_about(line, Bond::Uses, &format!("uses `{}`", unit.name())));
            uses.push((user.file, line));
        }
        let role = format!("called by `{}`", unit.name());
        near.extend(
            uses::called_by(new, *unit).into_iter().map(|it| (Bond::Called, it, role.clone())),
        );
    }
    let table = routes_to(new, &units, &uses);
    for endpoint in &table.endpoints {
        let guards = endpoint.guards().filter_map(|guard| match guard.symbol {
            Symbol::Function(file, id) => Some(Unit::of_function(file, id)),
            _ => None,
        });
        near.extend(guards.map(|it| (Bond::Guards, it, format!("guards {}", endpoint.title()))));
    }
    passages.extend(near.iter().map(|(bond, unit, role)| unit.passage(*bond, role)));

    let callees = near.iter().filter(|it| it.0 == Bond::UsedThere).map(|it| it.1);
    let read = units.iter().copied().chain(callees);
    let accesses =
        records::described(new, read.filter(|it| !settings.exclude.is_match(&it.file.path)));
    Surroundings { passages, routes: table.rows(), accesses }
}

/// The routes that one of `units` declares or answers, and those with one of `uses`, which are lines.
fn routes_to<'p>(
    project: &'p Project<'p>,
    units: &[Unit<'p>],
    uses: &[(&'p File, u32)],
) -> Table<'p> {
    let mut files =
        Vec::from_iter(units.iter().map(|it| it.file).chain(uses.iter().map(|it| it.0)));
    files.sort_by_key(|file| &file.path);
    files.dedup();
    let mut table = Table::of(project, &files);
    table.endpoints.retain(|endpoint| {
        let handlers =
            endpoint.code.iter().map(|(file, id)| (*file, file.module.functions[*id].span));
        handlers.chain([(endpoint.place.file, endpoint.place.span)]).any(|(file, span)| {
            units.iter().any(|unit| unit.file == file && unit.span.contains(span))
                || uses
                    .iter()
                    .any(|(own, line)| *own == file && lines_of(file, span).contains(line))
        })
    });
    table
}
