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
mod review_step;
mod single_findings;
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
pub use single_findings::{Choices, Dismissal};

use crate::record::Record;
use crate::recorder::Recorder;
use crate::review::{Panel, Review};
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
            if !self.panel.awaited().is_empty() {
                let (briefs, escalated) = (self.panel.awaited(), self.escalated.take());
                return self.recorder.record(Record::Briefed { briefs, escalated });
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
}
