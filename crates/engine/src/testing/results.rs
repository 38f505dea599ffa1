//! What came of running the tests. Journals hold these types.

use std::collections::BTreeSet;

use cycle::words::some_of;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use worktree::snapshot::Edit;

use super::{Reach, TestCommand};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestRun {
    pub cycle: u32,
    pub purpose: Purpose,
    /// As the tests left it.
    pub tree: String,
    pub results: Vec<TestResult>,
    #[serde(default)]
    pub idle: Vec<Idle>,
    /// Files that changed while the tests ran.
    pub changed_files: Vec<String>,
    /// The same for the paths that fixes wrote, in raw bytes.
    pub(crate) rewrites: Vec<Edit>,
    /// A digest of where code changed while the tests ran, if any did.
    #[serde(default)]
    pub(crate) recoded: Option<String>,
    /// Of the fix that was tested.
    #[serde(default)]
    pub reach: Reach,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Purpose {
    /// Before a first review or an approval, or after a person's edit.
    Change,
    Fix,
    /// To learn whether a failure is the fix's fault.
    WithoutFix,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestResult {
    pub command: TestCommand,
    pub passed: bool,
    /// Completes "the command ...".
    pub ending: String,
    pub seconds: f64,
    /// The end of what a failed command printed.
    pub output: String,
    #[serde(default)]
    pub tally: Tally,
    /// The command had passed on this tree, and was not run again.
    #[serde(default)]
    pub reused: bool,
}

/// What the runner said of single tests.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    /// `None` if it gave no number.
    pub passed: Option<usize>,
    pub failed: usize,
    pub failing: BTreeSet<String>,
    /// It reached every test, and named every failure.
    pub(crate) is_whole: bool,
}

/// A command that executed no test, which is neither a pass nor a failure.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Idle {
    pub command: TestCommand,
    /// Completes "the command ...".
    pub why: String,
}

impl std::fmt::Display for Idle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.command, self.why)
    }
}

impl TestResult {
    pub fn summary(&self) -> String {
        self.summary_of(self.tally.failing.iter().collect())
    }

    fn summary_of(&self, names: Vec<&String>) -> String {
        let names = if names.is_empty() { String::new() } else { format!(": {}", some_of(&names)) };
        format!("{} {}{names}", self.command, self.ending)
    }

    /// What this failure has that the same command's result without the fix has not.
    fn worse_than(&self, without: &Self) -> Option<String> {
        let (now, before) = (&self.tally, &without.tally);
        let new: Vec<&String> = now.failing.difference(&before.failing).collect();
        // After a run that stopped early, a new name may be an old failure that is reached at last.
        let is_worse = without.passed
            || now.passed.unwrap_or(0) < before.passed.unwrap_or(0)
            || (before.is_whole && (!new.is_empty() || !now.is_whole));
        is_worse.then(|| self.summary_of(new))
    }
}

impl TestRun {
    pub fn failures(&self) -> impl Iterator<Item = &TestResult> {
        self.results.iter().filter(|result| !result.passed)
    }

    fn result_of(&self, command: &TestCommand) -> Option<&TestResult> {
        self.results.iter().find(|result| result.command == *command)
    }

    pub(crate) fn covers(&self, commands: &[TestCommand]) -> bool {
        let is_idle = |command: &TestCommand| self.idle.iter().any(|idle| idle.command == *command);
        commands.iter().all(|command| self.result_of(command).is_some() || is_idle(command))
    }

    /// Why these results are the fault of a fix, with the output that shows it.
    pub(crate) fn regression_from(&self, without: &Self) -> Option<(String, String)> {
        let failed = self.failures().find_map(|failure| {
            let before = without.result_of(&failure.command);
            let why = before.map_or(Some(failure.summary()), |it| failure.worse_than(it))?;
            Some((format!("the tests fail: {why}"), failure.output.clone()))
        });
        let silenced = self.idle.iter().find(|idle| without.result_of(&idle.command).is_some());
        failed.or(silenced.map(|idle| (format!("the tests no longer run: {idle}"), String::new())))
    }
}
