//! Running the tests within a run, and accounting for what they do to the tree.

use std::collections::BTreeMap;
use std::rc::Rc;

use cycle::change::ChangedFile;
use cycle::files::is_source;
use cycle::{Error, Result, digest};
use worktree::snapshot::Edit;

use super::{RESTART_LIMIT, Run};
use crate::diff::Lines;
use crate::footprint::Footprint;
use crate::lexer::lex;
use crate::record::Record;
use crate::secrets;
use crate::sides::Sides;
use crate::testing::{
    self, Accepted, Fixed, Outcome, Purpose, Reach, TestCommand, TestResult, TestRun,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reuse {
    /// A command that has passed on this tree is not run again.
    Passes,
    Never,
}

impl Run<'_> {
    pub(super) fn test_commands(
        &self,
        sides: &Sides,
        also_touched: &[String],
    ) -> Result<Vec<TestCommand>> {
        let touched: Vec<&str> =
            sides.paths().chain(also_touched.iter().map(String::as_str)).collect();
        Ok(testing::commands(
            &self.panel.settings,
            self.workspace.repo.root()?,
            &*sides.new,
            &touched,
        ))
    }

    pub(super) fn test_change(&mut self) -> Result<()> {
        let commands = self.test_commands(&self.sides()?, &[])?;
        self.test_until_still(&commands, Purpose::Change, Reuse::Never, &[])
    }

    /// A person or an agent may be back at work before slow tests end, and their edits need tests too.
    pub(super) fn test_until_still(
        &mut self,
        commands: &[TestCommand],
        purpose: Purpose,
        reuse: Reuse,
        fixed: &[Fixed],
    ) -> Result<()> {
        for _ in 0..RESTART_LIMIT {
            match self.test(commands, purpose, reuse, fixed)? {
                Some(run) if !self.vouches_for(&run.tree, commands) => {}
                _ => return Ok(()),
            }
        }
        Err(Error::new(
            "the source files keep changing while they are tested",
            "stop what writes to them or have git ignore its output, then `review-cycle resume`",
        ))
    }

    /// Whether this run has tested the tree, and not another that turned into it meanwhile.
    pub(super) fn vouches_for(&self, tree: &str, commands: &[TestCommand]) -> bool {
        let mut runs = self.recorder.history.test_runs().rev().skip_while(|run| run.tree != tree);
        runs.next().is_some_and(|run| run.covers(commands) && self.was_still(run, runs.next()))
    }

    /// Code that changes in the same places twice running is the tests' own output.
    fn was_still(&self, run: &TestRun, previous: Option<&TestRun>) -> bool {
        match self.panel.settings.is_fixed_by_host() {
            true => !run.changed_files.iter().any(|path| is_source(path)),
            false => run.recoded.is_none() || previous.is_some_and(|it| it.recoded == run.recoded),
        }
    }

    /// Tests a tree that failed in an earlier run, and says whether it did so.
    pub(super) fn retest_if_known_to_fail(&mut self, sides: &Sides) -> Result<bool> {
        let failures = self.workspace.failures_on(sides.new.id())?;
        let is_tested = self.recorder.history.test_runs().any(|run| run.tree == sides.new.id());
        if failures.is_empty() || is_tested || self.panel.settings.request.no_tests {
            return Ok(false);
        }
        let mut commands = self.test_commands(sides, &[])?;
        if commands.is_empty() {
            commands = failures.into_iter().map(|failure| failure.command).collect();
        }
        self.test(&commands, Purpose::Change, Reuse::Passes, &[])?;
        Ok(true)
    }

    /// `None` if there is no command.
    pub(super) fn test(
        &mut self,
        commands: &[TestCommand],
        purpose: Purpose,
        reuse: Reuse,
        fixed: &[Fixed],
    ) -> Result<Option<TestRun>> {
        if commands.is_empty() {
            let why = testing::why_none(&self.panel.settings).to_owned();
            return self.recorder.record(Record::Untested { why, tree: None }).map(|()| None);
        }
        let before = Rc::new(self.workspace.last_seen_tree()?);
        let known = match reuse == Reuse::Passes && !self.panel.settings.request.no_cache {
            true => self.workspace.passes_on(before.id())?,
            false => Vec::new(),
        };
        let (kept, open) = Footprint::of(&self.recorder.history);
        let files = &self.recorder.files;
        let mut rewrites = Vec::new();
        for path in kept.paths().chain(open.paths()) {
            rewrites.push(Edit { path: path.clone(), before: files.preserve(path)?, after: None });
        }

        secrets::learn(self.workspace, &Sides::between(&self.old, Rc::clone(&before))?);
        let outcome =
            |command: &TestCommand| match known.iter().find(|pass| pass.command == *command) {
                Some(pass) => {
                    let result = TestResult { seconds: 0.0, reused: true, ..pass.clone() };
                    Ok((Outcome::Ran(result), BTreeMap::new()))
                }
                None => testing::run(self.workspace, self.ui, command, fixed),
            };
        let outcomes: Result<(Vec<_>, Vec<_>)> = commands.iter().map(outcome).collect();

        let changes = Sides::between(&before, self.workspace.working_tree()?)?;
        let created = changes.files.iter().filter(|file| file.old != file.new);
        self.workspace.leave_out(created.filter_map(|file| file.new.clone()))?;
        for edit in &mut rewrites {
            edit.after = files.preserve(&edit.path)?;
        }
        rewrites.retain(|edit| edit.before != edit.after);

        let (outcomes, measured) = outcomes?;
        let mut run = TestRun {
            reach: Reach::of(fixed, &measured),
            cycle: self.recorder.history.cycles() + u32::from(purpose != Purpose::Change),
            purpose,
            tree: self.workspace.last_look()?.tree.clone(),
            results: Vec::new(),
            idle: Vec::new(),
            changed_files: changes.files.iter().map(ChangedFile::path).map(str::to_owned).collect(),
            rewrites,
            recoded: where_recoded(&changes),
        };
        for outcome in outcomes {
            match outcome {
                Outcome::Ran(result) => run.results.push(result),
                Outcome::Idle(idle) => run.idle.push(idle),
            }
        }
        self.remember(&run, before.id())?;
        self.recorder.record(Record::Tested(run.clone()))?;
        Ok(Some(run))
    }

    fn remember(&self, run: &TestRun, tree_before: &str) -> Result<()> {
        if run.results.is_empty() {
            return Ok(());
        }
        for tree in [tree_before, &run.tree] {
            self.workspace.record_failures(tree, &run.results)?;
        }
        if self.was_still(run, self.recorder.history.test_runs().next_back()) {
            self.workspace.record_passes(&run.tree, &run.results)?;
        }
        // A fix may yet be rolled back.
        if run.purpose != Purpose::Fix {
            Accepted::of(self.workspace)?.forget_mended(&run.results)?;
        }
        Ok(())
    }
}

/// Each place is known by the line that follows it. Comments and new files are left out.
fn where_recoded(changes: &Sides) -> Option<String> {
    let mut places = Vec::new();
    for file in changes.files.iter().filter(|file| file.old.is_some() && is_source(file.path())) {
        let (old, new) = changes.texts(file);
        let [old, new] = [old, new].map(|text| {
            let code = lex(file.path(), &text).code;
            let lines = code.lines().map(str::trim_end).filter(|line| !line.is_empty());
            lines.collect::<Vec<_>>().join("\n")
        });
        if old != new {
            let lines = Lines::compare(&old, &new);
            let following = lines.hunks.iter().filter_map(|hunk| lines.new.get(hunk.new.end));
            places.push(digest(&Vec::from_iter(following.copied().chain([file.path()]))));
        }
    }
    (!places.is_empty()).then(|| digest(&[&places.concat()]))
}
