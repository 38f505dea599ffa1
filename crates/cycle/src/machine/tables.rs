//! What follows a review, in each mode.

use super::{Machine, Outcome, Read, Scope, Standing, Step, Stuck};
use crate::Answer::{Abort, Approve, ApproveAnyway, FixAll, FixCritical, FixManually, FixWarnings};
use crate::{Mode, Policy, Question, Reason};

pub(super) fn decide(machine: &Machine, review: &Standing) -> Step {
    let (policy, escalation) = (&machine.policy, escalation(machine, review));
    match policy.mode {
        Mode::Human => Step::Ask(human_question(review, escalation)),
        Mode::Autonomous | Mode::Quick => unattended_step(policy, review, escalation),
    }
}

fn unattended_step(policy: &Policy, review: &Standing, escalation: Option<Reason>) -> Step {
    let is_good = review.score >= policy.threshold && !policy.is_under_floor(review.score);
    if is_good && review.criticals == 0 && review.read == Read::All {
        Step::Finish(Outcome::AutoApproved)
    } else if let Some(reason) = escalation {
        Step::Ask(Question { reason, options: vec![FixManually, ApproveAnyway, Abort] })
    } else if review.criticals > 0 {
        Step::Fix(Scope::Critical)
    } else {
        Step::Finish(Outcome::ApprovedWithWarnings)
    }
}

fn human_question(review: &Standing, escalation: Option<Reason>) -> Question {
    let options = match (escalation, review.criticals > 0) {
        (None, true) => vec![FixCritical, FixAll, ApproveAnyway, Abort],
        (None, false) if review.lesser > 0 => vec![Approve, FixWarnings, Abort],
        (None, false) => vec![Approve, Abort],
        (Some(_), true) => vec![FixManually, ApproveAnyway, Abort],
        (Some(_), false) => vec![Approve, FixManually, Abort],
    };
    Question { reason: escalation.unwrap_or(Reason::HumanMode), options }
}

/// The first reason why the run can neither fix nor settle for what it has.
fn escalation(machine: &Machine, review: &Standing) -> Option<Reason> {
    let Machine { policy, cycle, stuck, is_over_budget, .. } = *machine;
    let could_fix = review.criticals > 0 || (policy.mode == Mode::Human && review.lesser > 0);
    let is_stuck = stuck != Stuck::default();
    let would_settle = review.criticals == 0;
    [
        (cycle >= policy.max_cycles, Reason::CycleLimit),
        (stuck.tests_fail_regardless || (is_stuck && review.tests_failing), Reason::TestsFailing),
        (stuck.no_fix, Reason::NoFix),
        (stuck.no_progress, Reason::NoProgress),
        (is_over_budget && (could_fix || review.read != Read::All), Reason::Budget),
        (would_settle && review.read == Read::TooLittle, Reason::NotReviewed),
        (would_settle && policy.is_under_floor(review.score), Reason::MinScore),
        (!would_settle && review.disputed == review.criticals, Reason::Disputed),
    ]
    .into_iter()
    .find_map(|(applies, reason)| applies.then_some(reason))
}
