//! What a run asks a person, and what they answer.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub reason: Reason,
    pub options: Vec<Answer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    CycleLimit,
    TestsFailing,
    Disputed,
    NoFix,
    NoProgress,
    Budget,
    NotReviewed,
    MinScore,
    HumanMode,
}

impl Reason {
    pub fn name(self) -> &'static str {
        match self {
            Self::CycleLimit => "cycle-limit",
            Self::TestsFailing => "tests-failing",
            Self::Disputed => "disputed",
            Self::NoFix => "no-fix",
            Self::NoProgress => "no-progress",
            Self::Budget => "budget",
            Self::NotReviewed => "not-reviewed",
            Self::MinScore => "min-score",
            Self::HumanMode => "human-mode",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    FixCritical,
    FixAll,
    FixWarnings,
    FixManually,
    Approve,
    ApproveAnyway,
    Abort,
}

impl Answer {
    pub fn id(self) -> &'static str {
        match self {
            Self::FixCritical => "fix-critical",
            Self::FixAll => "fix-all",
            Self::FixWarnings => "fix-warnings",
            Self::FixManually => "fix-manually",
            Self::Approve => "approve",
            Self::ApproveAnyway => "approve-anyway",
            Self::Abort => "abort",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::FixCritical => "Fix critical issues",
            Self::FixAll => "Fix all issues",
            Self::FixWarnings => "Fix warnings/suggestions",
            Self::FixManually => "Fix manually",
            Self::Approve => "Approve",
            Self::ApproveAnyway => "Approve anyway",
            Self::Abort => "Abort",
        }
    }

    pub fn effect(self) -> &'static str {
        match self {
            Self::FixCritical => "Fix the criticals, run the tests and review again",
            Self::FixAll => "Fix every finding, run the tests and review again",
            Self::FixWarnings => "Fix what was found, run the tests and review again",
            Self::FixManually => "Pause for edits; then the tests and the review run again",
            Self::Approve => "Approve the change as it is",
            Self::ApproveAnyway => "Approve it with these findings open; this is recorded",
            Self::Abort => "Stop without an approval, and leave the files as they are",
        }
    }

    /// Such an answer is void once the files differ from those reviewed.
    pub fn rests_on_review(self) -> bool {
        !matches!(self, Self::FixManually | Self::Abort)
    }
}

/// How a decision reached the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Via {
    Terminal,
    Elicitation,
    Flag,
    Agent,
}

impl Via {
    pub fn name(self) -> &'static str {
        match self {
            Self::Terminal => "terminal",
            Self::Elicitation => "elicitation",
            Self::Flag => "flag",
            Self::Agent => "agent",
        }
    }

    /// A script or an agent can pass a flag, so that proves no person.
    pub fn is_person(self) -> bool {
        matches!(self, Self::Terminal | Self::Elicitation)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    pub answer: Answer,
    pub via: Via,
    pub reason: Option<String>,
}
