//! The facts that every format is drawn from.

use cycle::{Error, Mode, machine};
use engine::record::Start;
use engine::{History, Review, Reviewed, Spent, Status};
use schemars::JsonSchema;
use serde::Serialize;

/// How a review or a run stands. Only `review` is `passed` or `blocked`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Passed,
    Blocked,
    AutoApproved,
    ApprovedWithWarnings,
    Approved,
    ApprovedAnyway,
    Aborted,
    AwaitingDecision,
    AwaitingManualFix,
    NothingToReview,
    Unfinished,
    Superseded,
    #[default]
    Error,
}

impl From<&Status<'_>> for Outcome {
    fn from(status: &Status<'_>) -> Self {
        match status {
            Status::Ended(machine::Outcome::AutoApproved) => Self::AutoApproved,
            Status::Ended(machine::Outcome::ApprovedWithWarnings) => Self::ApprovedWithWarnings,
            Status::Ended(machine::Outcome::Approved) => Self::Approved,
            Status::Ended(machine::Outcome::ApprovedAnyway) => Self::ApprovedAnyway,
            Status::Ended(machine::Outcome::Aborted) => Self::Aborted,
            Status::Ended(machine::Outcome::NothingToReview) => Self::NothingToReview,
            Status::Waiting(_) => Self::AwaitingDecision,
            Status::Paused => Self::AwaitingManualFix,
            Status::Failed(_) => Self::Error,
            Status::Unfinished => Self::Unfinished,
            Status::Superseded => Self::Superseded,
        }
    }
}

#[derive(Default)]
pub struct Document<'a> {
    pub(super) outcome: Outcome,
    pub(super) mode: Option<Mode>,
    pub(super) base: Option<&'a str>,
    pub(super) review: Option<&'a Review>,
    pub(super) history: Option<&'a History>,
    pub(super) spent: Vec<&'a Spent>,
    pub(super) error: Option<&'a Error>,
}

impl<'a> Document<'a> {
    pub fn of_error(error: &'a Error) -> Self {
        Self { outcome: Outcome::Error, error: Some(error), ..Self::default() }
    }

    pub fn of_review(reviewed: &'a Reviewed) -> Self {
        Self {
            outcome: match (&reviewed.review, reviewed.is_blocked()) {
                (None, _) => Outcome::NothingToReview,
                (_, true) => Outcome::Blocked,
                (_, false) => Outcome::Passed,
            },
            mode: Some(reviewed.policy.mode),
            base: reviewed.comparison.base.commit.as_deref(),
            review: reviewed.review.as_ref(),
            spent: reviewed.spent.iter().collect(),
            ..Self::default()
        }
    }

    pub fn of_empty_run(start: &'a Start) -> Self {
        Self {
            outcome: Outcome::NothingToReview,
            mode: Some(start.policy.mode),
            base: start.comparison.base.commit.as_deref(),
            ..Self::default()
        }
    }

    pub fn of_run(history: &'a History) -> Self {
        let status = history.status();
        Self {
            outcome: Outcome::from(&status),
            review: history.review(),
            history: Some(history),
            spent: history.spent().collect(),
            error: if let Status::Failed(error) = status { Some(error) } else { None },
            ..Self::of_empty_run(&history.start)
        }
    }
}
