//! The built-in reviewer and fixer: rules over the model of a program, and their edits.
//!
//! Internal to review-cycle: the command line is the product's only interface.

mod callers;
mod change;
pub mod edits;
mod faults;
mod fixes;
mod review;
mod rules;
pub mod surroundings;

/// Finding and masking secrets, for whatever prints or stores text.
pub mod secrets {
    pub use crate::rules::{Known, is_env_file, mask};
}

use std::collections::BTreeMap;

pub use change::progress::Watcher;
pub use change::settings::{ForbiddenImport, Settings};
use cycle::change::Change;
use review::{culprit, scripts};
pub use rules::Rule;
pub use rules::house::{Demand, HouseRule};
use semantic::workers;
use syntax::Language;
use syntax::file::File;
pub use taint::models::CustomModels;

#[derive(Debug, Default)]
pub struct Report {
    pub findings: Vec<cycle::Finding>,
    pub coverage: cycle::Coverage,
    /// Those that the change adds or opens.
    pub routes: Vec<cycle::Route>,
    pub proposals: Vec<Proposed>,
    /// With this, nothing was reviewed.
    pub crash: Option<cycle::Error>,
}

/// An edit that mends one finding, if what it assumes holds.
#[derive(Debug)]
pub struct Proposed {
    /// The finding's.
    pub id: String,
    pub assumes: String,
    pub path: String,
    /// The file's whole new contents.
    pub bytes: Vec<u8>,
}

#[derive(Debug, Default)]
pub struct Fixes {
    /// The whole new contents of each file.
    pub files: BTreeMap<String, Vec<u8>>,
    /// The ids of the findings that were fixed.
    pub fixed: Vec<String>,
}

/// Reports what the change introduces.
pub fn review(change: Change<'_>, settings: &Settings) -> Report {
    review_watched(change, settings, &drop)
}

/// As [`review`], and tells `watcher` how far it has come.
pub fn review_watched(change: Change<'_>, settings: &Settings, watcher: Watcher<'_>) -> Report {
    let review = |change: Change<'_>| {
        let (found, coverage, routes) = review::run(change, settings, watcher);
        let proposals = review::apply::proposals(change.new, &found);
        let findings = found.into_iter().map(|found| found.finding).collect();
        Report { findings, coverage, routes, proposals, crash: None }
    };
    let mut report = workers::run(|| {
        culprit::guarded("reviewer", change, |it| scripts::with_aliases(it, settings, review))
            .unwrap_or_else(|error| Report { crash: Some(error), ..Report::default() })
    });
    scripts::restore_in_report(&mut report);
    report
}

/// The table of the tree's routes.
pub fn routes(tree: &dyn cycle::change::Tree, settings: &Settings) -> Vec<cycle::Route> {
    workers::run(|| review::routes(tree, settings))
}

/// Reviews `text` as a new file of the tree.
pub fn review_example(
    tree: &dyn cycle::change::Tree,
    path: &str,
    text: &str,
    settings: &Settings,
) -> Report {
    let files = [cycle::change::ChangedFile { old: None, new: Some(path.to_owned()) }];
    review(
        Change { old: tree, new: &rules::house::WithFile::new(tree, path, text), files: &files },
        settings,
    )
}

/// The unresolved merge conflicts alone, which block whoever the reviewers are.
pub fn conflicts(change: Change<'_>, settings: &Settings) -> Vec<cycle::Finding> {
    let files = workers::run(|| rules::quality::conflict_marker::suspects(change, settings));
    if files.is_empty() {
        return Vec::new();
    }
    let files: Vec<_> = files.into_iter().cloned().collect();
    let mut findings = review(Change { files: &files, ..change }, settings).findings;
    findings.retain(|it| it.rule_or_kind() == rules::quality::conflict_marker::RULE.name);
    findings
}

/// The findings of `committed-secret` alone. The trees need hold only the changed files.
pub fn added_secrets(change: Change<'_>, settings: &Settings) -> Vec<cycle::Finding> {
    let search = |change: Change<'_>| review::search(&rules::COMMITTED_SECRET, change, settings);
    let found = workers::run(|| scripts::with_aliases(change, settings, search));
    let findings = found.into_iter().map(|found| found.finding).collect();
    let mut report = Report { findings, ..Report::default() };
    scripts::restore_in_report(&mut report);
    report.findings
}

/// Fixes those of `ids` that have a safe fix or an accepted proposal, in the bytes that `change.new` gives.
pub fn fix(change: Change<'_>, settings: &Settings, ids: &[&str]) -> cycle::Result<Fixes> {
    Ok(fix_in_groups(change, settings, ids, usize::MAX)?.pop().unwrap_or_default())
}

/// As [`fix`], with each finding fixed alone.
pub fn fix_each(
    change: Change<'_>,
    settings: &Settings,
    ids: &[&str],
) -> cycle::Result<Vec<Fixes>> {
    fix_in_groups(change, settings, ids, 1)
}

fn fix_in_groups(
    change: Change<'_>,
    settings: &Settings,
    ids: &[&str],
    size: usize,
) -> cycle::Result<Vec<Fixes>> {
    let fix = |change: Change<'_>| {
        let (mut found, ..) = review::run(change, settings, &drop);
        found.retain(|it| {
            let is_proposal = it.fix.as_ref().is_some_and(|fix| fix.assumes.is_some());
            ids.contains(&it.finding.id.as_str())
                && (!is_proposal || settings.accepted.contains(&it.finding.id))
        });
        let fixes = found.chunks(size).map(|group| review::apply::apply(change.new, group));
        fixes.map(scripts::restored_in_fixes).collect()
    };
    workers::run(|| {
        culprit::guarded("fixer", change, |it| scripts::with_aliases(it, settings, fix))
    })
}

/// Why the file does not parse; `None` if it does, or if its language has no front end.
pub fn syntax_error(path: &str, bytes: &[u8]) -> Option<String> {
    let alias = scripts::alias(path, bytes);
    let path = alias.as_deref().unwrap_or(path);
    let language = Language::of(path)?;
    workers::run(|| File::parse(path, language, bytes).err())
}

/// The name of the front end that reads this file. TypeScript goes by `JavaScript`.
pub fn language_of(path: &str) -> Option<&'static str> {
    Language::of(path).map(|language| language.name())
}

pub fn rules() -> Vec<&'static Rule> {
    let mut all: Vec<_> = rules::all().collect();
    all.sort_by_key(|rule| (rule.kind, rule.name));
    all
}

pub fn rule(name: &str) -> cycle::Result<&'static Rule> {
    rules::all().find(|rule| rule.name == name).ok_or_else(|| {
        let hint = match cycle::words::nearest(name, rules().iter().map(|rule| rule.name)) {
            Some(known) => format!("did you mean `{known}`?"),
            None => "`review-cycle rules` lists them".to_owned(),
        };
        cycle::Error::new(format!("there is no built-in rule `{name}`"), hint)
    })
}
