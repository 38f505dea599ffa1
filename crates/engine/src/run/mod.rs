//! Drives the state machine: asks it for the next step, does that, and journals the result.

mod approving;
mod builtin_fixes;
mod entry;
mod fix_cycle;
mod host_fix;
mod judge;
mod merged;
mod outside_fix;
mod replacements;
mod test_step;
mod transaction;

use std::rc::Rc;

use cycle::backend::Backend;
use cycle::machine::Step;
use cycle::{Error, Result};
use worktree::git::GitTree;
use worktree::interrupt;

pub(crate) use entry::Begun;
pub use entry::{Reply, Started};

use crate::record::Record;
use crate::recorder::Recorder;
use crate::review::{Guard, Panel, Review, Round};
use crate::sides::Sides;
use crate::ui::Ui;
use crate::workspace::Workspace;

/// How often the files may change under one command before it gives up.
const RESTART_LIMIT: u32 = 3;

pub(crate) struct Run<'a> {
    workspace: &'a Workspace,
    ui: &'a dyn Ui,
    recorder: Recorder<'a>,
    panel: Panel<'a>,
    outside_fixer: Option<Rc<dyn Backend>>,
    old: Rc<GitTree>,
    /// In an agent's later turn, the ids of the criticals that the person was asked about.
    escalated: Option<Vec<String>>,
}

impl Run<'_> {
    /// Goes on until the run ends or needs a person.
    fn drive(&mut self) -> Result<()> {
        let mut restarts = 0;
        loop {
            interrupt::check()?;
            if self.apply_accepted()? {
                continue;
            }
            let step = self.recorder.history.machine.step().clone();
            let rests_on_review = matches!(step, Step::Fix(_)) || step.may_approve();
            if rests_on_review && self.notice_changed_files()? {
                restarts += 1;
                if restarts == RESTART_LIMIT {
                    return Err(Error::new(
                        "the files keep changing while they are reviewed",
                        "stop what writes to them (a reviewer must not) or have git ignore its \
                         output, then `review-cycle resume`",
                    ));
                }
                continue;
            }
            if step.may_approve() && self.test_for_approval()? {
                continue;
            }
            match step {
                Step::Test => self.test_change()?,
                Step::Review => self.review()?,
                Step::Recall => self.recall()?,
                Step::Fix(scope) => {
                    self.fix_cycle(scope)?;
                    if self.recorder.history.handed_over().is_some() {
                        return Ok(());
                    }
                }
                Step::Ask(question) if self.has_outgrown(&question) => {
                    self.recorder.record(Record::Extended)?;
                }
                Step::Ask(question) => return self.recorder.record(Record::Asked(question)),
                Step::Pause => return self.recorder.record(Record::Paused),
                Step::Finish(outcome) => return self.finish(outcome),
            }
        }
    }

    fn sides(&self) -> Result<Sides> {
        Sides::between(&self.old, self.workspace.last_seen_tree()?)
    }

    fn last_review(&self) -> Result<Review> {
        let history = &self.recorder.history;
        history.review().cloned().ok_or_else(|| history.file.damaged("a review is missing"))
    }

    /// Tells the machine if the tree is no longer the one that was reviewed.
    fn notice_changed_files(&mut self) -> Result<bool> {
        let has_changed = self.workspace.last_look()?.tree != self.last_review()?.tree;
        if has_changed {
            self.recorder.record(Record::FilesChanged)?;
        }
        Ok(has_changed)
    }

    fn review(&mut self) -> Result<()> {
        let mut sides = self.sides()?;
        let cheat = self.open_cheat(&sides)?;
        if self.panel.focus.files(&sides).next().is_none() && cheat.is_none() {
            return self.recorder.record(Record::Emptied);
        }
        if self.retest_if_known_to_fail(&sides)? {
            sides = self.sides()?;
        }
        let (history, mut spent) = (&self.recorder.history, Vec::new());
        let round = Round {
            cycle: history.cycles(),
            earlier: history.reviews().next_back(),
            used: history.used(),
        };
        let guard = Guard::before(&self.panel, self.workspace, self.ui);
        let review = self.panel.review(&sides, &round, &mut spent);
        let disturbance = Guard::after(guard)?;
        if !disturbance.replaced.is_empty() {
            self.recorder.record(Record::Replaced { edits: disturbance.replaced.clone() })?;
        }
        spent.into_iter().try_for_each(|step| self.recorder.record(Record::Spent(step)))?;
        disturbance.refuse_moves()?;
        self.conclude(review?.with_cheat(cheat), false)
    }

    /// The machine decides on a review, so it must know of the budget by then.
    fn conclude(&mut self, review: Review, recalled: bool) -> Result<()> {
        let review = self.with_test_failures(review)?;
        let history = &self.recorder.history;
        let spent = self.panel.settings.budget.spent_by(history.used());
        if let Some(limit) = spent.filter(|_| !history.machine.is_over_budget()) {
            self.recorder.record(Record::BudgetSpent { limit })?;
        }
        self.recorder.record(Record::Reviewed { review: Box::new(review), recalled })
    }

    fn recall(&mut self) -> Result<()> {
        let tree = self.workspace.last_look()?.tree.clone();
        let Some(review) = self.recorder.history.reviews().rfind(|review| review.tree == tree)
        else {
            return self.recorder.record(Record::FilesChanged);
        };
        let failures = self.workspace.failures_on(&tree)?;
        // An agent can mend the tests without an edit, by installing what they lacked.
        let is_mended = review.standing().tests_failing && failures.is_empty();
        if is_mended && self.panel.settings.is_fixed_by_host() {
            return self.review();
        }
        self.conclude(review.clone(), true)
    }
}
