//! Which changed files are reviewed, on each side, and the account of those that are not.

use std::collections::BTreeMap;

use cycle::change::{Change, ChangedFile};
use cycle::{Coverage, Skipped, files};
use rayon::prelude::*;

use crate::file::File;
use crate::project::Project;
use crate::{Settings, languages};

/// One side of the change, as rules see it.
pub struct Side<'p> {
    pub project: &'p Project<'p>,
    /// The changed files that parse, without tests, in the order of their paths.
    pub files: Vec<&'p File>,
    /// For each changed path, its name on the other side if it exists there.
    counterparts: BTreeMap<&'p str, Option<&'p str>>,
}

impl<'p> Side<'p> {
    pub fn counterpart<'a>(&self, path: &'a str) -> Option<&'a str>
    where
        'p: 'a,
    {
        self.counterparts.get(path).copied().unwrap_or(Some(path))
    }

    pub fn is_changed(&self, path: &str) -> bool {
        self.counterparts.contains_key(path)
    }
}

pub struct Scope<'p> {
    pub change: Change<'p>,
    pub settings: &'p Settings,
    pub new: Side<'p>,
    /// The changed tests that parse. Only a rule that cannot block reports on them.
    pub tests: Vec<&'p File>,
    old_project: &'p Project<'p>,
    old: std::sync::OnceLock<Side<'p>>,
}

impl<'p> Scope<'p> {
    pub fn new(
        change: Change<'p>,
        settings: &'p Settings,
        old: &'p Project<'p>,
        new: &'p Project<'p>,
    ) -> (Self, Coverage) {
        let mut changed: Vec<_> =
            change.files.iter().filter(|it| is_wanted(change, settings, it)).collect();
        changed.sort_by_key(|file| file.path());
        changed.dedup_by_key(|file| file.path());
        let contents =
            change.new.read_many(&changed.iter().map(|it| it.path()).collect::<Vec<_>>());
        let read = changed.par_iter().zip(contents).filter_map(|(&file, bytes)| {
            let path = file.path();
            let parsed = match bytes {
                Ok(bytes)
                    if change.is_generated(
                        file,
                        &String::from_utf8_lossy(&bytes),
                        settings.strict,
                    ) =>
                {
                    return None;
                }
                Ok(bytes) => new
                    .file_from(path, &bytes)
                    .map_or_else(|| new.file(path), Ok)
                    .map_err(str::to_owned),
                Err(reason) => Err(reason),
            };
            Some((path, parsed))
        });

        let (mut coverage, mut parsed_files) = (Coverage::default(), Vec::new());
        for (path, parsed) in read.collect::<Vec<_>>() {
            match parsed {
                // A front end may read data files too, such as query mappings. They are no source.
                Err(_) if !files::is_source(path) => {}
                Ok(file) => {
                    coverage.reviewed.extend(files::is_source(path).then(|| path.to_owned()));
                    parsed_files.push(file);
                }
                Err(reason) => {
                    let supported = languages::of(path).is_some();
                    coverage.skipped.push(Skipped { path: path.to_owned(), reason, supported });
                }
            }
        }
        let names =
            change.files.iter().filter_map(|it| Some((it.new.as_deref()?, it.old.as_deref())));
        let (tests, files) = parsed_files.into_iter().partition(|it| new.is_test(&it.path));
        let new = Side { project: new, files, counterparts: names.collect() };
        (Self { change, settings, new, tests, old_project: old, old: Default::default() }, coverage)
    }

    /// Parsed on first use, which must not be from inside a parallel loop.
    pub fn old(&self) -> &Side<'p> {
        self.old.get_or_init(|| {
            let names = self
                .change
                .files
                .iter()
                .filter_map(|it| Some((it.old.as_deref()?, it.new.as_deref())));
            let counterparts: BTreeMap<_, _> = names.collect();
            let paths: Vec<_> =
                counterparts.keys().copied().filter(|path| self.is_product(path)).collect();
            Side { project: self.old_project, files: self.old_project.files(&paths), counterparts }
        })
    }

    /// Whether the file is the project's own code, is no test, and has a front end.
    pub fn is_product(&self, path: &str) -> bool {
        languages::of(path).is_some()
            && !self.new.project.is_test(path)
            && !files::is_vendored(path)
            && !self.settings.exclude.is_match(path)
    }

    /// Whether findings in this file of the new side are reported.
    pub fn reports_on(&self, path: &str) -> bool {
        if self.new.is_changed(path) {
            self.new.files.binary_search_by(|file| file.path.as_str().cmp(path)).is_ok()
        } else {
            self.is_product(path)
        }
    }
}

fn is_wanted(change: Change<'_>, settings: &Settings, file: &ChangedFile) -> bool {
    let Some(path) = file.new.as_deref() else { return false };
    (files::is_source(path) || languages::of(path).is_some())
        && change.new.contains(path)
        && !file.is_vendored(settings.strict)
        && !settings.exclude.is_match(path)
}
