//! What a run did: its costs, tests, fixes, questions and answers.

use cycle::backend::Errand;
use cycle::{Answer, Reason, Via};
use engine::record::Verdict;
use engine::{Attempt, History, Purpose, Spent, Status, TestRun};
use schemars::JsonSchema;
use serde::Serialize;

use super::{list, require_every_key};

/// What one step of an outside reviewer or fixer used.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(transform = require_every_key)]
pub struct Usage {
    pub cycle: u32,
    pub step: Errand,
    pub by: String,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// In US dollars, if the back end reports it.
    pub cost: Option<f64>,
    pub seconds: f64,
    /// A saved review of the same change stood in for it.
    pub reused: bool,
}

impl From<&Spent> for Usage {
    fn from(step: &Spent) -> Self {
        Self {
            cycle: step.cycle,
            step: step.task,
            by: step.by.clone(),
            input_tokens: step.usage.input_tokens,
            output_tokens: step.usage.output_tokens,
            cost: step.usage.cost,
            seconds: step.usage.seconds,
            reused: step.reused,
        }
    }
}

/// One run of one test command.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(transform = require_every_key)]
pub struct Test {
    pub cycle: u32,
    pub command: String,
    pub passed: bool,
    /// Where it ran, relative to the repository's root.
    pub dir: String,
    pub purpose: Purpose,
    pub seconds: f64,
    /// The command had passed on this tree, and was not run again.
    pub reused: bool,
    /// The tests that failed, as far as the runner named them.
    pub failing: Vec<String>,
    /// The end of what a failed command printed.
    pub output: Option<String>,
    /// Files that changed while the tests ran.
    pub changed_files: Vec<String>,
    /// Which of a fix's lines were run, by this command or another that tested it.
    pub fixed_lines: engine::Reach,
}

impl Test {
    pub(super) fn all(run: &TestRun) -> impl Iterator<Item = Self> {
        run.results.iter().map(|result| Self {
            cycle: run.cycle,
            command: result.command.script.clone(),
            passed: result.passed,
            dir: result.command.dir.clone(),
            purpose: run.purpose,
            seconds: result.seconds,
            reused: result.reused,
            failing: result.tally.failing.iter().cloned().collect(),
            output: (!result.passed).then(|| result.output.clone()),
            changed_files: run.changed_files.clone(),
            fixed_lines: run.reach.clone(),
        })
    }
}

/// One attempt by a fixer.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(transform = require_every_key)]
pub struct Fix {
    pub cycle: u32,
    pub fixer: String,
    /// The ids of the findings that it was to fix.
    pub findings: Vec<String>,
    /// Null while the fix is unfinished.
    pub kept: Option<bool>,
    /// Why it was rolled back.
    pub rejected: Option<String>,
    /// The files that it edited.
    pub paths: Vec<String>,
    /// The ignored files and folders that changed while it ran.
    pub ignored: Vec<String>,
    /// What changed in git while it ran, and was put back.
    pub put_back: Vec<String>,
    /// A unified diff, with secrets masked.
    pub diff: String,
}

impl From<Attempt<'_>> for Fix {
    fn from(attempt: Attempt<'_>) -> Self {
        Self {
            cycle: attempt.cycle,
            fixer: attempt.fixer.to_owned(),
            findings: attempt.findings.to_vec(),
            kept: attempt.verdict.map(Verdict::is_kept),
            rejected: match attempt.verdict {
                Some(Verdict::RolledBack { why, .. }) => Some(why.clone()),
                _ => None,
            },
            paths: list(attempt.paths()),
            ignored: list(attempt.ignored),
            put_back: attempt.put_back.unwrap_or_default().to_vec(),
            diff: attempt.diff.to_owned(),
        }
    }
}

/// An answer, and how it came.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(transform = require_every_key)]
pub struct Decision {
    pub answer: Answer,
    pub via: Via,
    pub reason: Option<String>,
}

impl From<&cycle::Decision> for Decision {
    fn from(decision: &cycle::Decision) -> Self {
        Self { answer: decision.answer, via: decision.via, reason: decision.reason.clone() }
    }
}

/// What a person is asked.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Question {
    pub reason: Reason,
    pub options: Vec<Choice>,
}

impl Question {
    pub(super) fn open_in(history: &History) -> Option<Self> {
        let Status::Waiting(question) = history.status() else { return None };
        let choice = |answer: &Answer| Choice { id: *answer, label: answer.label().to_owned() };
        Some(Self {
            reason: question.reason,
            options: question.options.iter().map(choice).collect(),
        })
    }
}

/// An answer on offer.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Choice {
    /// What `resume --answer` takes.
    pub id: Answer,
    pub label: String,
}
