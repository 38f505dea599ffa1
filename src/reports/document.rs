//! The facts that every format is drawn from.

use cycle::{Coverage, Error, Finding, Policy, Result, Score, machine};
use engine::record::{Record, Start};
use engine::{
    Comparison, Grounds, History, Request, Review, Reviewed, Revisit, Spent, Status, Waived,
    Workspace,
};
use schemars::JsonSchema;
use serde::Serialize;

use crate::text::staging_advice;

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
    AwaitingReview,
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
            Status::Briefed(_) => Self::AwaitingReview,
            Status::Failed(_) => Self::Error,
            Status::Unfinished => Self::Unfinished,
            Status::Superseded => Self::Superseded,
        }
    }
}

/// Whether something is good news.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Good,
    Caution,
    Bad,
}

#[derive(Default)]
pub struct Document<'a> {
    pub(super) outcome: Outcome,
    pub(super) policy: Option<Policy>,
    pub(super) comparison: Option<&'a Comparison>,
    request: Option<&'a Request>,
    /// With this, a report can look at the change again.
    workspace: Option<&'a Workspace>,
    pub review: Option<&'a Review>,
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
            policy: Some(reviewed.policy),
            comparison: Some(&reviewed.comparison),
            request: Some(&reviewed.request),
            review: reviewed.review.as_ref(),
            spent: reviewed.spent.iter().collect(),
            ..Self::default()
        }
    }

    pub fn of_empty_run(start: &'a Start) -> Self {
        Self {
            outcome: Outcome::NothingToReview,
            policy: Some(start.policy),
            comparison: Some(&start.comparison),
            request: Some(&start.request),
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

    pub fn within(self, workspace: &'a Workspace) -> Self {
        Self { workspace: Some(workspace), ..self }
    }

    pub(super) fn base_commit(&self) -> Option<&'a str> {
        self.comparison?.base.commit.as_deref()
    }

    pub(super) fn score(&self) -> Option<Score> {
        self.review.map(|review| review.score)
    }

    pub(super) fn grounds(&self) -> Option<Grounds> {
        self.history.map_or(self.review.map(Review::grounds), History::grounds)
    }

    /// Files whose version in the index still holds a fault that the run fixed.
    pub(super) fn unstaged(&self) -> &'a [String] {
        let mut records = self.history.into_iter().flat_map(|history| &history.records);
        let unstaged = records.find_map(|record| match record {
            Record::Finished { unstaged, .. } => Some(&unstaged[..]),
            _ => None,
        });
        unstaged.unwrap_or_default()
    }

    /// The lines that follow the verdict, not yet made safe.
    pub(super) fn small_print(&self) -> impl Iterator<Item = String> {
        let grounds = self.grounds().map(|grounds| grounds.to_string());
        grounds.into_iter().chain(staging_advice(self.unstaged()))
    }

    pub fn findings(&self) -> &'a [Finding] {
        self.review.map_or(&[], |review| &review.findings)
    }

    pub(super) fn waived(&self) -> &'a [Waived] {
        self.review.map_or(&[], |review| &review.waived)
    }

    /// Oldest first.
    pub(super) fn reviews(&self) -> impl DoubleEndedIterator<Item = &'a Review> + use<'a> {
        let single = self.review.filter(|_| self.history.is_none());
        self.history.into_iter().flat_map(History::reviews).chain(single)
    }

    /// Each source file that some reviewer did not read, and why.
    pub(super) fn unread(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        self.review.into_iter().flat_map(|review| {
            let Coverage { skipped, partial, .. } = &review.coverage;
            let skipped = skipped.iter().map(|file| (&*file.path, &*file.reason));
            skipped.chain(partial.iter().map(|file| (&*file.path, &*file.reason)))
        })
    }

    /// Whether every changed file that can be read was, so that a finding which is missing is gone.
    pub fn is_whole(&self) -> bool {
        self.request.is_some_and(|it| it.paths.is_empty())
            && self.review.is_none_or(|it| {
                it.coverage.partial.is_empty() && it.coverage.skipped.iter().all(|it| !it.supported)
            })
    }

    pub(super) fn tone(&self) -> Tone {
        use Outcome::*;
        match self.outcome {
            _ if self.history.is_some_and(History::is_undone) => Tone::Caution,
            Passed | AutoApproved | ApprovedWithWarnings | Approved | NothingToReview => Tone::Good,
            ApprovedAnyway | AwaitingDecision | AwaitingManualFix | AwaitingReview | Superseded => {
                Tone::Caution
            }
            Blocked | Aborted | Unfinished | Error => Tone::Bad,
        }
    }

    /// `None` if no finding needs it, or the reviewed tree is gone.
    pub fn revisit(&self) -> Result<Option<Revisit>> {
        let has_findings = !self.findings().is_empty() || !self.waived().is_empty();
        match (self.workspace, self.request, self.comparison, self.review) {
            (Some(workspace), Some(request), Some(comparison), Some(review)) if has_findings => {
                workspace.revisit(request, &comparison.base, review)
            }
            _ => Ok(None),
        }
    }
}
