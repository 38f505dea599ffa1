//! A run's reviews. One that waits for the host records nothing but its cost, and is done again.

use std::collections::HashSet;

use cycle::{Dispute, Finding, Result};

use super::Run;
use crate::history::History;
use crate::record::Record;
use crate::review::{Guard, Review, Round, TOOL};
use crate::secrets::masked;
use crate::spending::Spent;

/// Of a dispute's reason.
const MAX_REASON_BYTES: usize = 2000;

fn round(history: &History) -> Round<'_> {
    Round {
        cycle: history.cycles(),
        earlier: history.reviews().next_back(),
        approved: None,
        used: history.used(),
        disputes: history.open_disputes(),
    }
}

impl Run<'_> {
    pub(super) fn review(&mut self) -> Result<()> {
        let mut sides = self.sides()?;
        let cheat = self.open_cheat(&sides)?;
        if self.panel.focus.files(&sides).next().is_none() && cheat.is_none() {
            return self.recorder.record(Record::Emptied);
        }
        if self.retest_if_known_to_fail(&sides)? {
            sides = self.sides()?;
        }
        let (guard, mut spent) = (Guard::before(&self.panel, self.workspace, self.ui), Vec::new());
        let history = &self.recorder.history;
        let approved =
            history.reviews().next().is_none().then(|| self.last_turns_review()).flatten();
        let round = Round { approved: approved.as_ref(), ..round(history) };
        let review = self.panel.review(&sides, &round, &mut spent);
        let disturbance = Guard::after(guard)?;
        if !disturbance.replaced.is_empty() {
            self.recorder.record(Record::Replaced { edits: disturbance.replaced.clone() })?;
        }
        self.record_cost(spent)?;
        disturbance.refuse_moves()?;
        let Some(mut review) = review? else { return Ok(()) };
        if self.panel.has_model() {
            review.pack = Some(self.shelve(&sides, &format!("read-{}", sides.new.id()))?);
        }
        approved
            .iter()
            .flat_map(|it| &it.pack)
            .for_each(|it| self.workspace.store.shelf().discard(it));
        self.conclude(review.with_cheat(cheat), false)
    }

    /// Each of an agent's turns is a run, and a model should not read all the earlier ones again.
    fn last_turns_review(&self) -> Option<Review> {
        let own = &self.recorder.history.start;
        let before =
            self.panel.has_model().then(|| self.workspace.histories().ok()?.nth(1)?.ok())??;
        let is_alike = own.request.is_of_conversation()
            && before.start.policy == own.policy
            && before.start.comparison.base.is_same(&own.comparison.base);
        before.review_to_build_on().filter(|_| is_alike).cloned()
    }

    /// The machine decides on a review, so it must know of the budget by then.
    pub(super) fn conclude(&mut self, review: Review, recalled: bool) -> Result<()> {
        let review = self.with_test_failures(review)?;
        let history = &self.recorder.history;
        let spent = self.panel.settings.budget.spent_by(history.used());
        if let Some(limit) = spent.filter(|_| !history.machine.is_over_budget()) {
            self.recorder.record(Record::BudgetSpent { limit })?;
        }
        self.recorder.record(Record::Reviewed { review: Box::new(review), recalled })
    }

    pub(super) fn recall(&mut self) -> Result<()> {
        let (tree, history) = (self.workspace.last_look()?.tree.clone(), &self.recorder.history);
        let Some(review) = history.reviews().rfind(|review| review.tree == tree).cloned() else {
            // What the agent edits while a check is open is still part of its fix.
            return match history.records.last() {
                Some(Record::Briefed { .. }) => self.review(),
                _ => self.recorder.record(Record::FilesChanged),
            };
        };
        let failures = self.workspace.failures_on(&tree)?;
        // An agent can mend the tests without an edit, by installing what they lacked.
        let is_mended = review.standing().tests_failing && failures.is_empty();
        if is_mended && self.panel.settings.is_fixed_by_host() {
            return self.review();
        }
        if history.open_disputes().is_empty() {
            return self.conclude(review, true);
        }
        let (sides, mut spent) = (self.sides()?, Vec::new());
        let checked = self.panel.check(review, &sides, &round(history), &mut spent);
        self.record_cost(spent)?;
        checked?.map_or(Ok(()), |review| self.conclude(review, true))
    }

    fn record_cost(&mut self, spent: Vec<Spent>) -> Result<()> {
        spent.into_iter().try_for_each(|step| self.recorder.record(Record::Spent(step)))
    }

    /// Records those that are about one of `targets`.
    pub(super) fn dispute(
        &mut self,
        by: &str,
        mut disputes: Vec<Dispute>,
        targets: &[Finding],
    ) -> Result<()> {
        let ids = disputable(targets);
        disputes.retain(|dispute| ids.contains(dispute.id.as_str()));
        for Dispute { reason, .. } in &mut disputes {
            *reason = masked(reason);
            reason.truncate(reason.floor_char_boundary(MAX_REASON_BYTES));
        }
        if disputes.is_empty() {
            return Ok(());
        }
        self.recorder.record(Record::Disputed { by: by.to_owned(), disputes })
    }
}

/// Failing tests and a cheat are facts of the run, and no reviewer's opinion.
pub(super) fn disputable(targets: &[Finding]) -> HashSet<&str> {
    targets.iter().filter(|it| it.reviewer != TOOL).map(|it| it.id.as_str()).collect()
}
