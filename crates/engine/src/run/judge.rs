//! Whether an edit may stay. The cheap checks come first, and the tests last.

use std::collections::HashSet;
use std::rc::Rc;

use cycle::change::Tree;
use cycle::files::extension;
use cycle::words::some_of;
use cycle::{Finding, Result};
use worktree::snapshot::Edit;

use super::Run;
use super::test_step::Reuse;
use crate::config::BUILTIN;
use crate::record::{Overwriter, Verdict};
use crate::secrets::masked;
use crate::sides::Sides;
use crate::testing::{Accepted, Fixed, Purpose, TestCommand, TestResult};
use crate::{cheat, waivers};

impl Run<'_> {
    /// `before` is the change as it was, and `edit` leads from there to the tree as it is.
    pub(super) fn judge(
        &mut self,
        before: &Sides,
        edit: &Sides,
        targets: &[Finding],
    ) -> Result<Verdict> {
        let fix = self.recorder.history.unfinished_fix();
        let written: Vec<String> =
            fix.iter().flat_map(|fix| fix.paths()).map(str::to_owned).collect();
        if written.is_empty() && edit.files.is_empty() {
            return Ok(Verdict::NoEdit);
        }
        let after = Sides::between(&self.old, Rc::clone(&edit.new))?;
        // From the tree before the edit, so that a fixer cannot choose its own tests.
        let commands = self.test_commands(before, &written)?;
        let review = self.last_review()?;
        let case = cheat::Case {
            before,
            after: &after,
            edit,
            written: &written,
            targets,
            findings: &review.findings,
            test_commands: &commands,
            panel: &self.panel,
            files: &self.recorder.files,
            workspace: self.workspace,
            may_hold_other_work: false,
        };
        if let Some(why) = super::merged::why_foreign(&self.workspace.repo, before, edit)? {
            return Ok(Verdict::rolled_back(why));
        }
        if let Some(how) = cheat::check(&case) {
            return Ok(Verdict::rolled_back(format!("the edit cheats: it {how}")));
        }
        if let Some(why) = broken_syntax(edit) {
            return Ok(Verdict::rolled_back(why));
        }
        if let Some(why) = self.new_criticals(before, &after, edit)? {
            return Ok(Verdict::rolled_back(why));
        }
        self.judge_by_tests(&commands, edit)
    }

    fn new_criticals(&self, before: &Sides, after: &Sides, edit: &Sides) -> Result<Option<String>> {
        let mut fresh = Vec::new();
        if self.panel.settings.uses_builtin_reviewer() {
            let earlier = self.panel.analyse(before);
            let known: HashSet<&str> =
                earlier.findings.iter().map(|finding| &*finding.id).collect();
            fresh.extend(
                self.panel
                    .analyse(after)
                    .findings
                    .iter()
                    .filter(|it| !known.contains(&*it.id))
                    .cloned(),
            );
            // A fault that the edit only moved has a new id, but the edit does not introduce it.
            fresh.retain(|finding| {
                let introduced = &self.panel.analyse(edit).findings;
                introduced.iter().any(|it| (&it.rule, &it.path) == (&finding.rule, &finding.path))
            });
        }
        fresh.extend(self.panel.newly_checked(before, after)?);
        let fresh = waivers::open_criticals(self.workspace, &self.panel.settings, after, fresh)?;
        let describe = |finding: &Finding| {
            let place = finding.place().unwrap_or_default();
            format!("{} at {place} ({})", finding.rule_or_kind(), masked(&finding.message))
        };
        let named: Vec<String> = fresh.iter().map(describe).collect();
        Ok((!named.is_empty())
            .then(|| format!("the edit brings a new critical: {}", some_of(&named))))
    }

    fn judge_by_tests(&mut self, commands: &[TestCommand], edit: &Sides) -> Result<Verdict> {
        let fix = self.recorder.history.unfinished_fix();
        let is_builtin = fix.as_ref().is_some_and(|fix| fix.fixer == BUILTIN);
        // A tree says nothing of ignored files.
        let reuse = if fix.is_some_and(|fix| fix.ignored.is_empty()) {
            Reuse::Passes
        } else {
            Reuse::Never
        };
        let Some(with) = self.test(commands, Purpose::Fix, reuse, &Fixed::all(edit))? else {
            return Ok(Verdict::Kept);
        };
        let failures: Vec<TestResult> = with.failures().cloned().collect();
        // An outside fixer may be the reason why no test ran.
        if failures.is_empty() && (is_builtin || with.idle.is_empty()) {
            return Ok(Verdict::Kept);
        }
        let known = (self.recorder.history.test_runs().rev().skip(1))
            .find(|run| run.tree == edit.old.id() && run.covers(commands))
            .cloned();
        let (without, set_aside) = match known {
            Some(run) => (Some(run), Vec::new()),
            None => {
                let set_aside = self.roll_back()?;
                (self.test(commands, Purpose::WithoutFix, Reuse::Never, &[])?, set_aside)
            }
        };
        if let Some((why, output)) = without.and_then(|without| with.regression_from(&without)) {
            return Ok(Verdict::RolledBack { why, output });
        }
        self.reapply(set_aside)?;
        self.workspace.record_failures(&self.workspace.last_look()?.tree, &failures)?;
        let is_strict = self.panel.settings.request.strict;
        let is_accepted = Accepted::of(self.workspace)?.decision_on(&failures, is_strict).is_some();
        Ok(if failures.is_empty() || is_accepted { Verdict::Kept } else { Verdict::KeptFailing })
    }

    fn reapply(&mut self, set_aside: Vec<Edit>) -> Result<()> {
        let mut edits = Vec::new();
        for Edit { path, before: fixed, .. } in set_aside {
            edits.push(Edit { before: self.recorder.files.preserve(&path)?, after: fixed, path });
        }
        self.recorder.overwrite(Overwriter::Reapply, edits)
    }
}

/// A file that did not parse before is not the edit's fault.
fn broken_syntax(edit: &Sides) -> Option<String> {
    edit.files.iter().find_map(|file| {
        let path = file.new.as_deref()?;
        let error = syntax_error(path, &edit.new.read(path).ok()?)?;
        let old = file.old.as_deref().and_then(|old| syntax_error(old, &edit.old.read(old).ok()?));
        old.is_none().then(|| format!("{path} no longer parses: {error}"))
    })
}

fn syntax_error(path: &str, bytes: &[u8]) -> Option<String> {
    let text = cycle::change::plain_text(bytes);
    match extension(path) {
        // Other JSON files, such as tsconfig.json, may hold comments.
        "json" if path.ends_with("package.json") => {
            serde_json::from_str::<serde_json::Value>(&text).err().map(|error| error.to_string())
        }
        "toml" => text.parse::<toml::Table>().err().map(|error| error.message().to_owned()),
        _ => analyzer::syntax_error(path, bytes),
    }
}
