//! The two sides of a change, in memory.

use std::collections::{BTreeMap, BTreeSet};

use cycle::change::{Change, ChangedFile, MemoryTree};
use review_cycle_analyzer::{Fixes, Report, Settings};

pub type Files = BTreeMap<String, Vec<u8>>;

#[derive(Clone, Default)]
pub struct Sides {
    pub old: Files,
    pub new: Files,
    /// Old names by new name.
    pub renames: BTreeMap<String, String>,
    pub settings: Settings,
}

impl Sides {
    pub fn of(old: &[(&str, &str)], new: &[(&str, &str)]) -> Self {
        let files = |files: &[(&str, &str)]| {
            files.iter().map(|(path, text)| (path.to_string(), text.as_bytes().to_vec())).collect()
        };
        Self { old: files(old), new: files(new), ..Self::default() }
    }

    pub fn review(&self) -> Report {
        self.with_change(|change| review_cycle_analyzer::review(change, &self.settings))
    }

    pub fn fix(&self, ids: &[&str]) -> Fixes {
        self.with_change(|change| review_cycle_analyzer::fix(change, &self.settings, ids))
    }

    fn with_change<T>(&self, run: impl FnOnce(Change<'_>) -> T) -> T {
        let paths: BTreeSet<_> = self.old.keys().chain(self.new.keys()).collect();
        let changed = paths.into_iter().filter(|path| {
            self.old.get(*path) != self.new.get(*path)
                && !self.renames.values().any(|old| old == *path)
        });
        let file = |path: &String| ChangedFile {
            old: self.renames.get(path).or(self.old.contains_key(path).then_some(path)).cloned(),
            new: self.new.contains_key(path).then(|| path.clone()),
        };
        let files: Vec<_> = changed.map(file).collect();
        let [old, new] = [&self.old, &self.new].map(|files| MemoryTree::from_iter(files.clone()));
        run(Change { old: &old, new: &new, files: &files })
    }
}
