//! Accounts for every changed file: who read it, or why nobody did.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use cycle::change::{ChangedFile, Tree};
use cycle::{Coverage, Omitted, Skipped, files};

use super::checks::Checked;
use super::outsider::{Outsider, Reading};
use crate::briefing::why_dull;
use crate::config::Settings;
use crate::sides::{Focus, Sides};

/// What the reviewers say of their own reading, by path.
#[derive(Default)]
struct Claims<'a> {
    builtin: HashSet<&'a str>,
    models: HashSet<&'a str>,
    /// These count only for source.
    commands: HashSet<&'a str>,
    checks: HashSet<&'a str>,
    refused_by_builtin: HashMap<&'a str, &'a Skipped>,
    kept_from_outsiders: HashMap<&'a str, String>,
}

enum Account {
    Read { is_source: bool, gap: Option<String> },
    Skipped { reason: String, supported: bool },
    Omitted(&'static str),
}

pub(super) fn of(
    settings: &Settings,
    focus: &Focus,
    sides: &Sides,
    builtin: Option<&Coverage>,
    readings: &[(&Outsider, Reading)],
    checked: &[Checked],
) -> Coverage {
    let mut claims = Claims::of(builtin, readings);
    claims.checks.extend(checked.iter().flat_map(|it| &it.read).map(String::as_str));
    let paths = || sides.files.iter().map(ChangedFile::path).collect();
    let nested = LazyCell::new(|| sides.new.own_repositories(&paths()));
    let mut changed: Vec<_> = focus.files(sides).collect();
    changed.sort_by_key(|file| (file.path(), file.new.is_none()));
    changed.dedup_by_key(|file| file.path());

    let mut coverage = Coverage::default();
    for file in changed {
        let path = file.path().to_owned();
        let account = if file.new.is_none() {
            Account::Omitted("it is deleted")
        } else if settings.exclude().is_match(&path) {
            Account::Omitted("it is excluded")
        } else if sides.new.contains(&path) {
            claims.account(settings, sides, file)
        } else if nested.contains(&path) {
            let reason = "it is a git repository of its own, whose files are not in this one";
            Account::Skipped { reason: reason.to_owned(), supported: false }
        } else {
            Account::Omitted("it is a symbolic link or a submodule")
        };
        match account {
            Account::Read { is_source, gap } => {
                if is_source && !files::is_source(&path) {
                    coverage.other_source.push(path.clone());
                }
                coverage.partial.extend(gap.map(|reason| Omitted { path: path.clone(), reason }));
                coverage.reviewed.push(path);
            }
            Account::Skipped { reason, supported } => {
                coverage.skipped.push(Skipped { path, reason, supported });
            }
            Account::Omitted(why) => coverage.omitted.push(Omitted { path, reason: why.into() }),
        }
    }
    for check in checked {
        let read = check.read.iter().filter(|it| focus.covers(it)).cloned();
        coverage.checked.entry(check.name.clone()).or_default().extend(read);
    }
    let unparsed = builtin.iter().flat_map(|it| &it.unparsed);
    coverage.unparsed = unparsed.filter(|path| focus.covers(path)).cloned().collect();
    coverage
}

impl<'a> Claims<'a> {
    fn of(builtin: Option<&'a Coverage>, readings: &'a [(&Outsider, Reading)]) -> Self {
        let mut claims = Self::default();
        if let Some(Coverage { reviewed, skipped, .. }) = builtin {
            claims.builtin.extend(reviewed.iter().map(String::as_str));
            claims.refused_by_builtin.extend(skipped.iter().map(|it| (it.path.as_str(), it)));
        }
        let has_only_linters =
            builtin.is_none() && readings.iter().all(|it| it.1.report.linted.is_some());
        for (outsider, reading) in readings {
            // A linter does not say which languages it knows, so it vouches only for what it names.
            let vouched = reading.report.linted.as_ref().filter(|_| !has_only_linters);
            let read = vouched.unwrap_or(&reading.given).iter().map(String::as_str);
            match outsider.backend.model() {
                Some(_) => claims.models.extend(read),
                None => claims.commands.extend(read),
            }
            for file in &reading.unread {
                let why = format!("`{}` was not given it: {}", outsider.name, file.reason);
                claims.kept_from_outsiders.insert(&file.path, why);
            }
        }
        claims
    }

    fn account(&self, settings: &Settings, sides: &Sides, file: &ChangedFile) -> Account {
        let path = file.path();
        let kept_back = self.kept_from_outsiders.get(path).cloned();
        if self.builtin.contains(path) {
            return Account::Read { is_source: true, gap: kept_back };
        }
        let contents = files::may_hold_source(path).then(|| sides.new.read(path));
        let (bytes, missing) = match contents {
            Some(Ok(bytes)) => (bytes, None),
            unread => (Vec::new(), unread.and_then(Result::err)),
        };
        let is_source = files::holds_source(path, &bytes);
        let refused = self.refused_by_builtin.get(path);
        // A linter that passes a file says nothing of the faults that the built-in reviewer could not look for.
        let is_checked = self.checks.contains(path) && !refused.is_some_and(|it| it.supported);
        let is_read =
            is_checked || self.models.contains(path) || is_source && self.commands.contains(path);
        if is_read && missing.is_none() {
            let refused = refused.filter(|it| it.supported);
            let refusal = refused.map(|it| format!("`builtin` could not: {}", it.reason));
            Account::Read { is_source, gap: kept_back.or(refusal) }
        } else if let Some(Skipped { reason, supported, .. }) = refused {
            let reasons: Vec<_> =
                [missing.unwrap_or(reason.clone())].into_iter().chain(kept_back).collect();
            Account::Skipped { reason: reasons.join("; "), supported: *supported }
        } else if !is_source && kept_back.is_none() {
            Account::Omitted("it is not source code")
        } else if let Some(reason) = why_dull(settings, sides, file) {
            Account::Omitted(reason)
        } else {
            let reason = kept_back.or(missing).unwrap_or_else(|| "no reviewer named it".to_owned());
            Account::Skipped { reason, supported: is_source }
        }
    }
}
