//! The project's own tests: which commands to run.

mod detect;
mod execution;
mod memory;
mod output;
mod reach;
mod results;

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::path::Path;
use std::time::Duration;

use cycle::change::Tree;
use cycle::files::is_prose;
use serde::{Deserialize, Serialize};

pub(crate) use detect::{path_with, upward};
pub(crate) use execution::{Outcome, run};
pub(crate) use memory::Accepted;
pub(crate) use reach::Fixed;
pub use reach::Reach;
pub use results::{Idle, Purpose, Tally, TestResult, TestRun};

use crate::config::{Settings, TestEntry};

#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
pub struct TestCommand {
    pub script: String,
    /// Relative to the root, which is the empty string.
    pub dir: String,
    timeout: Duration,
    variables: BTreeMap<String, String>,
    is_detected: bool,
    /// What is run in the script's place, so that the runner reports on every test and then ends.
    #[serde(default)]
    instead: Option<String>,
    /// A failure may keep later tests from running, with no word of that in the output.
    #[serde(default)]
    may_stop_early: bool,
    /// The LCOV or Cobertura file that it writes, relative to `dir`.
    #[serde(default)]
    coverage: Option<String>,
}

/// The same tests, whatever the shell that started the run had in its environment.
impl PartialEq for TestCommand {
    fn eq(&self, other: &Self) -> bool {
        (&self.script, &self.dir) == (&other.script, &other.dir)
    }
}

impl Hash for TestCommand {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.script, &self.dir).hash(state);
    }
}

impl TestCommand {
    fn new(script: impl Into<String>, dir: &str) -> Self {
        Self {
            script: script.into(),
            dir: dir.to_owned(),
            timeout: Duration::ZERO,
            variables: BTreeMap::new(),
            is_detected: false,
            instead: None,
            may_stop_early: false,
            coverage: None,
        }
    }

    fn as_run(&self) -> &str {
        self.instead.as_ref().unwrap_or(&self.script)
    }

    fn with(mut self, variable: &str, value: &str) -> Self {
        self.variables.insert(variable.to_owned(), value.to_owned());
        self
    }

    fn with_flag(self, flag: &str) -> Self {
        Self { instead: Some(format!("{} {flag}", self.script)), ..self }
    }
}

impl std::fmt::Display for TestCommand {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.dir.as_str() {
            "" => write!(f, "`{}`", self.script),
            dir => write!(f, "`{}` in {dir}", self.script),
        }
    }
}

/// From `--test`, else from the configuration, else from what the project looks like.
pub(crate) fn commands(
    settings: &Settings,
    root: &Path,
    tree: &dyn Tree,
    touched: &[&str],
) -> Vec<TestCommand> {
    let (request, timeout) = (&settings.request, settings.test_timeout);
    let commands: Vec<TestCommand> = if request.no_tests {
        Vec::new()
    } else if !request.tests.is_empty() {
        let command = |script: &String| TestCommand { timeout, ..TestCommand::new(script, "") };
        request.tests.iter().map(command).collect()
    } else if let Some(entries) = &settings.tests {
        let command = |entry: &TestEntry| TestCommand {
            timeout: entry.timeout.as_ref().map_or(timeout, |own| own.0),
            coverage: entry.coverage.clone(),
            ..TestCommand::new(&entry.command.0, entry.dir.as_deref().unwrap_or_default())
        };
        let is_touched = |entry: &&TestEntry| entry.paths.is_none() || names_any(entry, touched);
        entries.iter().filter(is_touched).map(command).collect()
    } else {
        let found = detect::commands(root, tree, touched).into_iter();
        found.map(|command| TestCommand { timeout, is_detected: true, ..command }).collect()
    };
    commands.into_iter().map(|command| detect::unattended(root, tree, command)).collect()
}

fn names_any(entry: &TestEntry, touched: &[&str]) -> bool {
    entry.paths.as_ref().is_some_and(|paths| touched.iter().any(|path| paths.0.is_match(path)))
}

/// Prose needs tests only if an entry of the configuration names its paths.
pub(crate) fn are_needed(settings: &Settings, touched: &[&str]) -> bool {
    !touched.iter().all(|path| is_prose(path))
        || settings.tests.iter().flatten().any(|entry| names_any(entry, touched))
}

pub(crate) fn why_none(settings: &Settings) -> &'static str {
    match (settings.request.no_tests, &settings.tests) {
        (true, _) => "`--no-tests` was given",
        (false, Some(_)) => "no [[tests]] entry covers the changed files",
        (false, None) => "no test command was found (name one with `--test` or [[tests]])",
    }
}
