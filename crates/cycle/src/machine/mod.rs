//! The loop as a pure state machine: events go in through `apply`, and `step` says what is next.

mod tables;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use crate::{Answer, Finding, Policy, Question, Score};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Test,
    Review,
    /// The tree has been reviewed in this run, and that review stands.
    Recall,
    Fix(Scope),
    Ask(Question),
    Pause,
    Finish(Outcome),
}

impl Step {
    /// Whether it approves, or offers to with nothing said against it.
    pub fn may_approve(&self) -> bool {
        match self {
            Self::Finish(outcome) => outcome.is_approval(),
            Self::Ask(question) => question.options.contains(&Answer::Approve),
            _ => false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Tested,
    Reviewed(Standing),
    /// The sides no longer differ.
    Emptied,
    CycleEnded {
        tree: String,
        tests_fail_regardless: bool,
    },
    /// No fixer has anything to try, so no cycle was used.
    NoFix,
    /// It takes effect at the next decision, and lasts until a manual fix.
    BudgetSpent,
    Answered(Answer),
    /// Someone other than a fixer changed the files.
    FilesChanged,
    ManualFixDone,
    /// The run may use this many cycles from now on.
    Extended(u32),
}

/// Which findings a cycle is to fix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    Critical,
    All,
}

impl Scope {
    pub fn covers(self, finding: &Finding) -> bool {
        (self == Self::All || finding.is_critical()) && !finding.is_disputed()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    AutoApproved,
    ApprovedWithWarnings,
    Approved,
    ApprovedAnyway,
    Aborted,
    NothingToReview,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::AutoApproved => "auto-approved",
            Self::ApprovedWithWarnings => "approved-with-warnings",
            Self::Approved => "approved",
            Self::ApprovedAnyway => "approved-anyway",
            Self::Aborted => "aborted",
            Self::NothingToReview => "nothing-to-review",
        }
    }

    pub fn is_approval(self) -> bool {
        !matches!(self, Self::Aborted | Self::NothingToReview)
    }
}

/// As much of a review as the tables look at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Standing {
    pub tree: String,
    pub score: Score,
    pub criticals: usize,
    /// Those of them whose dispute only a person can settle.
    pub disputed: usize,
    /// Warnings and suggestions.
    pub lesser: usize,
    pub read: Read,
    pub tests_failing: bool,
}

/// How many of the changed source files some reviewer read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Read {
    All,
    Enough,
    /// The run asks.
    TooLittle,
}

/// Why another cycle would not help.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Stuck {
    tests_fail_regardless: bool,
    no_fix: bool,
    no_progress: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Machine {
    policy: Policy,
    cycle: u32,
    standing: Option<Standing>,
    reviewed_trees: Vec<String>,
    stuck: Stuck,
    is_over_budget: bool,
    step: Step,
}

impl Machine {
    pub fn new(policy: Policy, test_first: bool) -> Self {
        Self {
            policy,
            cycle: 0,
            standing: None,
            reviewed_trees: Vec::new(),
            stuck: Stuck::default(),
            is_over_budget: false,
            step: if test_first { Step::Test } else { Step::Review },
        }
    }

    pub fn step(&self) -> &Step {
        &self.step
    }

    /// The number of cycles used so far.
    pub fn cycle(&self) -> u32 {
        self.cycle
    }

    pub fn cycle_limit(&self) -> u32 {
        self.policy.max_cycles
    }

    pub fn is_over_budget(&self) -> bool {
        self.is_over_budget
    }

    /// An answer that is not on offer changes nothing.
    pub fn apply(&mut self, event: Event) {
        self.step = match event {
            Event::Tested => Step::Review,
            Event::Reviewed(standing) => {
                self.reviewed_trees.push(standing.tree.clone());
                self.standing = Some(standing);
                self.decide()
            }
            Event::Emptied => Step::Finish(Outcome::NothingToReview),
            Event::CycleEnded { tree, tests_fail_regardless } => {
                self.cycle += 1;
                self.stuck = Stuck { tests_fail_regardless, ..Stuck::default() };
                self.after_cycle(&tree)
            }
            Event::NoFix => {
                self.stuck.no_fix = true;
                self.decide()
            }
            Event::BudgetSpent => {
                self.is_over_budget = true;
                return;
            }
            Event::Answered(answer) => match &self.step {
                Step::Ask(question) if question.options.contains(&answer) => step_for(answer),
                _ => return,
            },
            Event::FilesChanged => {
                // An edit alone must not clear failing tests.
                let retest = self.step == Step::Test
                    || self.stuck.tests_fail_regardless
                    || self.standing.as_ref().is_some_and(|standing| standing.tests_failing);
                self.stuck = Stuck::default();
                if retest { Step::Test } else { Step::Review }
            }
            Event::ManualFixDone => {
                (self.stuck, self.is_over_budget) = (Stuck::default(), false);
                Step::Test
            }
            Event::Extended(cycles) => {
                self.policy.max_cycles = self.cycle.saturating_add(cycles);
                self.stuck = Stuck::default();
                self.decide()
            }
        };
    }

    fn after_cycle(&mut self, tree: &str) -> Step {
        if !self.reviewed_trees.iter().any(|earlier| earlier == tree) {
            return Step::Review;
        }
        self.stuck.no_progress = self.standing.as_ref().is_some_and(|last| last.tree != tree);
        Step::Recall
    }

    fn decide(&self) -> Step {
        match &self.standing {
            Some(standing) => tables::decide(self, standing),
            None => Step::Review,
        }
    }
}

fn step_for(answer: Answer) -> Step {
    match answer {
        Answer::FixCritical => Step::Fix(Scope::Critical),
        Answer::FixAll | Answer::FixWarnings => Step::Fix(Scope::All),
        Answer::FixManually => Step::Pause,
        Answer::Approve => Step::Finish(Outcome::Approved),
        Answer::ApproveAnyway => Step::Finish(Outcome::ApprovedAnyway),
        Answer::Abort => Step::Finish(Outcome::Aborted),
    }
}
