//! Accounts for every changed file: who read it, or why nobody did.

use std::collections::{HashMap, HashSet};

use cycle::change::Tree;
use cycle::files::is_source;
use cycle::{Coverage, Omitted, Skipped};

use super::outsider::{Outsider, Reading};
use crate::briefing::why_dull;
use crate::config::Settings;
use crate::sides::{Focus, Sides};

pub(super) fn of(
    settings: &Settings,
    focus: &Focus,
    sides: &Sides,
    builtin: Option<&Coverage>,
    readings: &[(&Outsider, Reading)],
) -> Coverage {
    let mut read: HashSet<&str> =
        builtin.iter().flat_map(|it| &it.reviewed).map(String::as_str).collect();
    let refused: HashMap<&str, &Skipped> =
        builtin.iter().flat_map(|it| &it.skipped).map(|it| (it.path.as_str(), it)).collect();
    let mut unread: HashMap<&str, String> = HashMap::new();
    let has_only_linters =
        builtin.is_none() && readings.iter().all(|it| it.1.report.linted.is_some());
    for (outsider, reading) in readings {
        // A linter does not say which languages it knows, so it vouches only for what it names.
        let vouched = reading.report.linted.as_ref().filter(|_| !has_only_linters);
        let counts = |path: &&str| is_source(path) || outsider.backend.model().is_some();
        read.extend(vouched.unwrap_or(&reading.given).iter().map(String::as_str).filter(counts));
        let why = |file: &Omitted| format!("`{}` was not given it: {}", outsider.name, file.reason);
        unread.extend(reading.unread.iter().map(|file| (file.path.as_str(), why(file))));
    }

    let mut files: Vec<_> = focus.files(sides).collect();
    files.sort_by_key(|file| file.path());
    files.dedup_by_key(|file| file.path());
    let mut coverage = Coverage::default();
    for file in files {
        let (name, path) = (file.path(), file.path().to_owned());
        let outside_gap = unread.remove(name);
        let is_missing = || !readings.is_empty() && sides.new.read(name).is_err();
        let reason = if file.new.is_none() {
            "it is deleted"
        } else if !sides.new.contains(name) {
            "it is a symbolic link or a submodule"
        } else if settings.exclude().is_match(name) {
            "it is excluded"
        } else if read.contains(name) && !is_missing() {
            let partial = outside_gap.map(|reason| Omitted { path: path.clone(), reason });
            coverage.partial.extend(partial);
            coverage.reviewed.push(path);
            continue;
        } else if let Some(skipped) = refused.get(name) {
            let reasons = [skipped.reason.clone()].into_iter().chain(outside_gap);
            let reason = reasons.collect::<Vec<_>>().join("; ");
            coverage.skipped.push(Skipped { path, reason, supported: skipped.supported });
            continue;
        } else if !is_source(name) {
            outside_gap.as_deref().unwrap_or("it is not source code")
        } else if let Some(reason) = why_dull(settings, sides, file) {
            reason
        } else {
            let reason = outside_gap.or(sides.new.read(name).err());
            let reason = reason.unwrap_or_else(|| "no reviewer named it".to_owned());
            coverage.skipped.push(Skipped { path, reason, supported: true });
            continue;
        };
        coverage.omitted.push(Omitted { path, reason: reason.to_owned() });
    }
    coverage
}
