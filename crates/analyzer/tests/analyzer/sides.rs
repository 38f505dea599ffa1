//! The two sides of a change, in memory.

use std::collections::{BTreeMap, BTreeSet};

use cycle::change::{Change, ChangedFile, MemoryTree};
use globset::{Glob, GlobSet};
use review_cycle_analyzer::{CustomModels, Fixes, ForbiddenImport, Report, Settings};
use toml::Value;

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
        let report =
            self.with_change(|change| review_cycle_analyzer::review(change, &self.settings()));
        assert_eq!(report.crash, None);
        report
    }

    pub fn fix(&self, ids: &[&str]) -> Fixes {
        self.with_change(|change| review_cycle_analyzer::fix(change, &self.settings(), ids))
            .unwrap()
    }

    /// With their proposals accepted.
    pub fn accept(&self, ids: &[&str]) -> Fixes {
        let accepted = ids.iter().map(|it| it.to_string()).collect();
        Self { settings: Settings { accepted, ..self.settings.clone() }, ..self.clone() }.fix(ids)
    }

    /// With the architecture and the models of the new side's `review-cycle.toml`, if it has one.
    fn settings(&self) -> Settings {
        let Some(bytes) = self.new.get("review-cycle.toml") else { return self.settings.clone() };
        let file: toml::Table = String::from_utf8_lossy(bytes).parse().unwrap();
        let entries = |key: &str| list(file.get("architecture").and_then(|it| it.get(key)));
        let layer = |pattern: &Value| (text(pattern), globs(std::slice::from_ref(pattern)));
        let forbidden = |entry: &Value| ForbiddenImport {
            from: globs(list(entry.get("from"))),
            to: globs(list(entry.get("to"))),
            libraries: list(entry.get("libraries")).iter().map(text).collect(),
            except: globs(list(entry.get("except"))),
            reason: entry.get("reason").map(text),
        };
        let models =
            file.get("models").map(|it| CustomModels::read(it.as_table().unwrap()).unwrap());
        Settings {
            layers: entries("layers").iter().map(layer).collect(),
            forbidden: entries("forbidden").iter().map(forbidden).collect(),
            models: models.unwrap_or_default(),
            ..self.settings.clone()
        }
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

pub fn texts(files: &Files) -> impl Iterator<Item = (&str, &str)> {
    files.iter().map(|(path, bytes)| (path.as_str(), str::from_utf8(bytes).unwrap()))
}

fn list(value: Option<&Value>) -> &[Value] {
    value.map_or(&[], |it| it.as_array().unwrap())
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

fn globs(patterns: &[Value]) -> GlobSet {
    GlobSet::new(patterns.iter().map(|it| Glob::new(&text(it)).unwrap())).unwrap()
}
