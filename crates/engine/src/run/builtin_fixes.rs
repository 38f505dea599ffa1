//! The built-in fixes, of which only those that fail are given up.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use analyzer::Fixes;
use cycle::backend::FixerExit;
use cycle::change::{Change, Tree};
use cycle::{Finding, Result};
use worktree::git::GitTree;
use worktree::snapshot::{Edit, Entry, Files};

use super::Run;
use super::transaction::Work;
use crate::config::BUILTIN;
use crate::progress::during;
use crate::record::Verdict;
use crate::sides::Sides;

pub(super) struct Plan {
    findings: Vec<Finding>,
    edits: Vec<Edit>,
}

impl Plan {
    fn work(&self) -> Work<'_> {
        Work::Planned { fixer: BUILTIN.to_owned(), edits: &self.edits, exit: FixerExit::Done }
    }
}

impl Run<'_> {
    /// `None` if no target has a fix that has not been rejected already.
    pub(super) fn plan_builtin_fixes(
        &self,
        sides: &Sides,
        targets: &[Finding],
    ) -> Result<Option<Plan>> {
        let attempts = self.recorder.history.attempts();
        let was_rejected = |id: &str| {
            let is_its_own = |attempt: &&crate::history::Attempt<'_>| {
                attempt.fixer == BUILTIN && attempt.findings == [id]
            };
            let mut verdicts = attempts.iter().filter(is_its_own).map(|attempt| attempt.verdict);
            verdicts.any(|verdict| matches!(verdict, Some(Verdict::RolledBack { .. })))
        };
        let ids = targets.iter().map(|finding| finding.id.as_str());
        let ids: Vec<&str> = ids.filter(|id| !was_rejected(id)).collect();

        let files = &self.recorder.files;
        let disk = OnDisk { tree: &sides.new, files, seen: Mutex::default() };
        let change = Change { new: &disk, ..sides.change() };
        let settings = &self.panel.settings.analyzer;
        // A sparse checkout leaves files off the disk, and a fix of one must stop no other.
        let is_on_disk = |fixes: &Fixes| fixes.files.iter().all(|(path, _)| files.exists(path));
        let fixes = during(self.ui, "Looking for built-in fixes", || {
            let all = analyzer::fix(change, settings, &ids)?;
            if is_on_disk(&all) {
                return Ok(all);
            }
            let singles = analyzer::fix_each(change, settings, &ids)?;
            let ids = singles.iter().filter(|it| is_on_disk(it)).flat_map(|it| &it.fixed);
            analyzer::fix(change, settings, &Vec::from_iter(ids.map(String::as_str)))
        })?;

        let seen = disk.seen.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut edits = Vec::new();
        for (path, bytes) in fixes.files {
            let (Some(read), Some(Entry::File { mode, .. })) =
                (seen.get(&path), files.preserve(&path)?)
            else {
                return Ok(None);
            };
            let entry =
                |bytes| files.keep(bytes).map(|content| Some(Entry::File { mode, content }));
            edits.push(Edit { before: entry(read)?, after: entry(&bytes)?, path });
        }
        let findings = targets.iter().filter(|finding| fixes.fixed.contains(&finding.id));
        Ok((!edits.is_empty()).then(|| Plan { findings: findings.cloned().collect(), edits }))
    }

    /// All together first: that usually holds, and costs one run of the tests.
    pub(super) fn apply_builtin_fixes(&mut self, plan: Plan, sides: &Sides) -> Result<Verdict> {
        let verdict = self.transact(plan.work(), sides, &plan.findings)?;
        if verdict.is_kept() || plan.findings.len() == 1 {
            return Ok(verdict);
        }
        Ok(self.bisect(&plan.findings)?.unwrap_or(verdict))
    }

    /// For fixes that fail together. Gives the verdict on the last attempt, if there was one.
    fn bisect(&mut self, findings: &[Finding]) -> Result<Option<Verdict>> {
        let (first, second) = findings.split_at(findings.len() / 2);
        let (mut last, mut is_culprit_found) = (None, false);
        for half in [first, second] {
            // If the first half holds, the second is known to fail.
            if half.len() > 1 && last.is_some() && !is_culprit_found {
                return Ok(self.bisect(half)?.or(last));
            }
            let sides = self.sides()?;
            let Some(plan) = self.plan_builtin_fixes(&sides, half)? else { continue };
            let mut verdict = self.transact(plan.work(), &sides, &plan.findings)?;
            is_culprit_found = !verdict.is_kept();
            if is_culprit_found && plan.findings.len() > 1 {
                verdict = self.bisect(&plan.findings)?.unwrap_or(verdict);
            }
            if last.insert(verdict) == &Verdict::KeptFailing {
                break;
            }
        }
        Ok(last)
    }
}

/// The reviewed tree with the disk's own bytes, since git may have changed the line endings.
struct OnDisk<'a> {
    tree: &'a GitTree,
    files: &'a Files,
    /// What was first read, so that an edit made meanwhile is noticed and not overwritten.
    seen: Mutex<BTreeMap<String, Vec<u8>>>,
}

impl Tree for OnDisk<'_> {
    fn paths(&self) -> &[String] {
        self.tree.paths()
    }

    fn is_bulky(&self, path: &str) -> bool {
        self.tree.is_bulky(path)
    }

    fn read(&self, path: &str) -> std::result::Result<Vec<u8>, String> {
        // What is read stays in memory, and no fix is made in data.
        if analyzer::language_of(path).is_none() {
            let stored = self.tree.read(path)?;
            if cycle::files::interpreter(&stored).is_none() {
                return Ok(stored);
            }
        }
        match self.files.read(path) {
            Ok(Some(bytes)) if self.tree.contains(path) => {
                let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
                Ok(seen.entry(path.to_owned()).or_insert(bytes).clone())
            }
            // A sparse checkout leaves files off the disk.
            _ => self.tree.read(path),
        }
    }
}
