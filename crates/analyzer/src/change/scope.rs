//! Which changed files are reviewed, on each side, and the account of those that are not.

use std::collections::BTreeMap;

use cycle::change::{Change, ChangedFile, plain_text};
use cycle::{Coverage, Skipped, files};
use semantic::project::Project;
use semantic::workers::read_each;
use syntax::Language;
use syntax::file::{File, TOO_LARGE};

use crate::Settings;
use crate::change::progress::{Stage, Watcher};

/// One side of the change, as rules see it.
pub struct Side<'p> {
    pub project: &'p Project<'p>,
    /// The changed files that parse, without tests, in the order of their paths.
    pub files: Vec<&'p File>,
    /// For each changed path, its name on the other side if it exists there.
    counterparts: BTreeMap<&'p str, Option<&'p str>>,
}

impl<'p> Side<'p> {
    fn unparsed(
        project: &'p Project<'p>,
        names: impl Iterator<Item = (&'p Option<String>, &'p Option<String>)>,
    ) -> Self {
        let names = names.filter_map(|(own, other)| Some((own.as_deref()?, other.as_deref())));
        Self { project, files: Vec::new(), counterparts: names.collect() }
    }

    fn old(
        change: Change<'p>,
        settings: &Settings,
        old: &'p Project<'p>,
        new: &Project<'_>,
    ) -> Self {
        let side = Self::unparsed(old, change.files.iter().map(|it| (&it.old, &it.new)));
        let mut paths: Vec<_> = side.counterparts.keys().copied().collect();
        let is_bundle = |path: &str| {
            path.ends_with("js")
                && change.old.text(path).is_some_and(|it| files::is_bundle(path, &it))
        };
        paths.retain(|path| is_product(settings, new, path) && !is_bundle(path));
        Self { files: old.files(&paths), ..side }
    }

    pub fn counterpart<'a>(&self, path: &'a str) -> Option<&'a str>
    where
        'p: 'a,
    {
        self.counterparts.get(path).copied().unwrap_or(Some(path))
    }

    pub fn changed(&self) -> impl Iterator<Item = &'p str> {
        self.counterparts.keys().copied()
    }

    pub fn is_changed(&self, path: &str) -> bool {
        self.counterparts.contains_key(path)
    }

    /// The files, without those that the other side has with the same text, as after a move.
    pub fn differing_from(&self, other: &Self) -> Vec<&'p File> {
        let differs = |file: &&File| {
            self.counterpart(&file.path).and_then(|path| other.file(path)).is_none_or(|twin| {
                twin.language.name() != file.language.name() || twin.source.text != file.source.text
            })
        };
        self.files.iter().copied().filter(differs).collect()
    }

    fn file(&self, path: &str) -> Option<&'p File> {
        let index = self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?;
        Some(self.files[index])
    }
}

pub struct Scope<'p> {
    pub change: Change<'p>,
    pub settings: &'p Settings,
    pub new: Side<'p>,
    /// The changed tests that parse. Only a rule that cannot block reports on them.
    pub tests: Vec<&'p File>,
    pub old: Side<'p>,
}

impl<'p> Scope<'p> {
    /// A file of the new side as it was, if it existed and parsed.
    pub fn old_version(&self, file: &File) -> Option<&'p File> {
        self.old.project.file(self.new.counterpart(&file.path)?).ok()
    }

    pub fn new(
        change: Change<'p>,
        settings: &'p Settings,
        old: &'p Project<'p>,
        new: &'p Project<'p>,
        watcher: Watcher<'_>,
    ) -> (Self, Coverage) {
        let mut changed: Vec<_> =
            change.files.iter().filter(|it| is_wanted(change, settings, it)).collect();
        changed.sort_by_key(|file| file.path());
        changed.dedup_by_key(|file| file.path());
        let stage = Stage::new(watcher, "parsed", changed.len());
        let paths: Vec<_> = changed.iter().map(|it| it.path()).collect();
        let parse = |index: usize, bytes: Result<Vec<u8>, String>| {
            stage.advance();
            let (path, contents) = (paths[index], bytes.as_deref().unwrap_or_default());
            let is_source = files::holds_source(path, contents);
            if !is_source && Language::of(path).is_none()
                || change.is_generated(changed[index], &plain_text(contents), settings.strict)
            {
                return None;
            }
            Some((path, is_source, bytes.is_ok(), new.parsed(path, || bytes)))
        };
        let (read, old) = rayon::join(
            || read_each(change.new, &paths, parse),
            || Side::old(change, settings, old, new),
        );

        let (mut coverage, mut parsed_files) = (Coverage::default(), Vec::new());
        for (path, is_source, is_at_hand, parsed) in read.into_iter().flatten() {
            match parsed {
                // A front end may read data files too, such as query mappings. They are no source.
                Err(_) if !is_source => {}
                Ok(file) => {
                    match file.module.gap.filter(|_| is_source) {
                        Some(reason) => coverage.skipped.push(Skipped {
                            path: path.to_owned(),
                            reason: reason.to_owned(),
                            supported: false,
                        }),
                        None => coverage.reviewed.extend(is_source.then(|| file.path.clone())),
                    }
                    parsed_files.push(file);
                }
                Err(reason) => {
                    let supported = Language::of(path).is_some();
                    let (path, reason) = (path.to_owned(), reason.to_owned());
                    if supported && is_at_hand && !reason.starts_with(TOO_LARGE) {
                        coverage.unparsed.push(path.clone());
                    }
                    coverage.skipped.push(Skipped { path, reason, supported });
                }
            }
        }
        let names = change.files.iter().map(|it| (&it.new, &it.old));
        let (tests, files) = parsed_files.into_iter().partition(|it| new.is_test(&it.path));
        let new = Side { files, ..Side::unparsed(new, names) };
        (Self { change, settings, new, tests, old }, coverage)
    }

    /// For a rule that reads only text.
    pub fn unparsed(
        change: Change<'p>,
        settings: &'p Settings,
        old: &'p Project<'p>,
        new: &'p Project<'p>,
    ) -> Self {
        let old = Side::unparsed(old, change.files.iter().map(|it| (&it.old, &it.new)));
        let new = Side::unparsed(new, change.files.iter().map(|it| (&it.new, &it.old)));
        Self { change, settings, new, tests: Vec::new(), old }
    }

    /// Whether the file is the project's own code, is no test, and has a front end.
    pub fn is_product(&self, path: &str) -> bool {
        is_product(self.settings, self.new.project, path)
    }

    pub fn has_test(&self, path: &str) -> bool {
        self.tests.binary_search_by(|file| file.path.as_str().cmp(path)).is_ok()
    }

    /// Whether findings in this file of the new side are reported.
    pub fn reports_on(&self, path: &str) -> bool {
        if self.new.is_changed(path) {
            self.new.file(path).is_some()
        } else {
            self.is_product(path)
        }
    }
}

pub fn is_product(settings: &Settings, new: &Project<'_>, path: &str) -> bool {
    Language::of(path).is_some()
        && !new.is_test(path)
        && !files::is_vendored(path)
        && !settings.exclude.is_match(path)
}

fn is_wanted(change: Change<'_>, settings: &Settings, file: &ChangedFile) -> bool {
    let Some(path) = file.new.as_deref() else { return false };
    files::may_hold_source(path)
        && change.new.contains(path)
        && !file.is_vendored(settings.strict)
        && !settings.exclude.is_match(path)
}
