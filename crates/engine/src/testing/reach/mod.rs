//! Whether the tests ran the lines that a fix wrote.

mod probe;
mod reports;

use std::collections::BTreeMap;

use cycle::change::Tree;
use cycle::files::{is_source, is_test};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) use probe::Probe;

use crate::diff::Lines;
use crate::sides::Sides;

/// For each line that starts a statement, whether it ran. Empty for a file that was never loaded.
type Executed = BTreeMap<usize, bool>;
/// By path. A file of which nothing is known is missing.
pub(crate) type Measured = BTreeMap<String, Executed>;

/// The places that a fix edited, as `path:line`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Reach {
    /// A test ran these.
    pub ran: Vec<String>,
    /// The tests were measured, and none ran these.
    pub missed: Vec<String>,
    /// Nothing measured these.
    pub unknown: Vec<String>,
}

/// A file that a fix edited.
pub(crate) struct Fixed {
    path: String,
    text: String,
    /// The first and last line of each edit, counted from 1.
    edits: Vec<(usize, usize)>,
}

impl Fixed {
    pub fn all(edit: &Sides) -> Vec<Self> {
        let fixed = edit.files.iter().filter_map(|file| {
            let path = file.new.clone().filter(|it| is_source(it) && !is_test(it))?;
            let (old, new) = edit.texts(file);
            let hunks = Lines::compare(&old, &new).hunks;
            // Where lines were only removed, the one that follows stands for them.
            let edits = hunks.iter().map(|it| (it.new.start + 1, it.new.end.max(it.new.start + 1)));
            Some(Self { text: edit.new.verbatim(&path)?, edits: edits.collect(), path })
        });
        fixed.collect()
    }
}

impl Reach {
    /// `measured` has an entry for each test command.
    pub(crate) fn of(fixed: &[Fixed], measured: &[Measured]) -> Self {
        let mut reach = Self::default();
        for Fixed { path, edits, .. } in fixed {
            for &(first, last) in edits {
                let verdicts = measured
                    .iter()
                    .filter_map(|it| it.get(path))
                    .map(|it| has_run(it, first, last));
                let list = match verdicts.max() {
                    Some(true) => &mut reach.ran,
                    Some(false) => &mut reach.missed,
                    None => &mut reach.unknown,
                };
                list.push(format!("{path}:{first}"));
            }
        }
        reach
    }
}

fn has_run(executed: &Executed, first: usize, last: usize) -> bool {
    let own = executed.range(first..=last).map(|(_, ran)| *ran).max();
    // An edit may lie inside a statement that starts above it, or among imports, which have no counter.
    let above = || executed.range(..first).next_back().map(|(_, ran)| *ran);
    own.or_else(above).unwrap_or_else(|| executed.values().any(|ran| *ran))
}
