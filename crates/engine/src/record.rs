//! What a journal holds. This is a stored format: add to it, and change nothing that is here.

use std::time::SystemTime;

use cycle::machine::{Outcome, Scope};
use cycle::{Decision, Dispute, Error, Finding, Policy, Question, digest};
use serde::{Deserialize, Serialize};
use worktree::snapshot::Edit;

use crate::config::Role;
use crate::request::Request;
use crate::review::{Review, Ticket};
use crate::sides::Comparison;
use crate::spending::Spent;
use crate::testing::TestRun;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Record {
    Started(Box<Start>),
    Tested(TestRun),
    Untested {
        why: String,
        /// Set if this stands in for the tests before that tree's approval.
        #[serde(default)]
        tree: Option<String>,
    },
    Reviewed {
        review: Box<Review>,
        /// No reviewer was asked, as this tree had a review already.
        recalled: bool,
    },
    Emptied,
    CycleStarted {
        cycle: u32,
        scope: Scope,
        issues: usize,
    },
    /// From here until `FixEnded`, the working tree may hold unchecked edits.
    FixStarted {
        fixer: String,
        findings: Vec<String>,
        /// The built-in fixer needs none: it names its edits before it makes them.
        snapshot: Option<String>,
    },
    /// Git's state is as it was before the outside fixer. These are the changes that were undone.
    PutBack {
        changes: Vec<String>,
    },
    Edited {
        edits: Vec<Edit>,
        /// Of ignored files that were saved.
        #[serde(default)]
        ignored: Vec<Edit>,
        /// Other ignored files and folders that changed.
        #[serde(default)]
        unsaved: Vec<String>,
    },
    /// Files changed while a command reviewer ran. They stay, and each `before` is in the vault.
    Replaced {
        edits: Vec<Edit>,
    },
    /// Written before the files are, with each `before` safe in the vault.
    Overwriting {
        by: Overwriter,
        edits: Vec<Edit>,
    },
    FixEnded {
        verdict: Verdict,
        diff: String,
    },
    /// The run stops here, so that the agent that called it can fix these findings.
    HandedOver(Handed),
    /// What that agent did. It is never rolled back.
    HandedBack {
        diff: String,
    },
    /// The run stops here, so that the host's subagents can answer these.
    Briefed {
        briefs: Vec<Ticket>,
        /// In an agent's later turn, the ids of the criticals that the person was asked about.
        escalated: Option<Vec<String>>,
    },
    /// The next review takes these up.
    Disputed {
        by: String,
        disputes: Vec<Dispute>,
    },
    /// A later turn of the agent has brought other findings, which get cycles of their own.
    Extended,
    CycleEnded {
        tree: String,
        tests_fail_regardless: bool,
    },
    NoFix,
    Spent(Spent),
    BudgetSpent {
        limit: String,
    },
    Asked(Question),
    Decided(Decision),
    /// A review without that finding follows.
    Dismissed {
        finding: String,
        decision: Decision,
        /// What would carry it to CI.
        waiver: String,
    },
    FilesChanged,
    Paused,
    ManualFixDone,
    Finished {
        outcome: Outcome,
        /// What would carry an "Approve anyway" to CI.
        waivers: Option<String>,
        /// Files whose version in the index still holds a fault that the run fixed.
        #[serde(default)]
        unstaged: Vec<String>,
    },
    Failed(Error),
    Undone,
}

impl Record {
    pub(crate) fn edited(edits: Vec<Edit>) -> Self {
        Self::Edited { edits, ignored: Vec::new(), unsaved: Vec::new() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Start {
    /// RFC 3339, in UTC.
    pub time: String,
    pub branch: Option<String>,
    pub request: Request,
    pub policy: Policy,
    pub comparison: Comparison,
    pub has_default_base: bool,
    /// What `--trust` accepted, so that `resume` accepts that and no more.
    pub trusted: Vec<Role>,
}

impl Start {
    pub(crate) fn now() -> String {
        humantime::format_rfc3339_seconds(SystemTime::now()).to_string()
    }
}

/// `20270104-101500-3f2a`, from `2027-01-04T10:15:00Z`.
pub(crate) fn run_id(time: &str) -> String {
    let salt = format!("{:?} {}", SystemTime::now(), std::process::id());
    format!("{}-{}", time.replace(['-', ':', 'Z'], "").replace('T', "-"), &digest(&[&salt])[..4])
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Handed {
    pub tree: String,
    /// Where on the shelf the tree's objects are, as the repository does not have them.
    pub pack: String,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "result", rename_all = "kebab-case")]
pub enum Verdict {
    Kept,
    /// The tests fail without the fix too.
    KeptFailing,
    /// An interrupted fix that a person chose to keep as their own edit.
    Adopted,
    NoEdit,
    RolledBack {
        why: String,
        output: String,
    },
    /// Rolled back before it could be judged. It uses no cycle.
    Abandoned,
}

impl Verdict {
    pub(crate) fn rolled_back(why: impl Into<String>) -> Self {
        Self::RolledBack { why: why.into(), output: String::new() }
    }

    pub fn is_kept(&self) -> bool {
        matches!(self, Self::Kept | Self::KeptFailing | Self::Adopted)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Overwriter {
    Rollback,
    /// Putting a fix back after testing without it.
    Reapply,
    /// Rolling back a fix that was interrupted.
    Recovery,
    Undo,
    Restore,
    /// Of an ignored file.
    Fixer,
    Reviewer,
}

impl Overwriter {
    pub fn name(self) -> &'static str {
        match self {
            Self::Rollback => "rollback",
            Self::Reapply => "reapply",
            Self::Recovery => "recovery",
            Self::Undo => "undo",
            Self::Restore => "restore",
            Self::Fixer => "fixer",
            Self::Reviewer => "reviewer",
        }
    }
}
