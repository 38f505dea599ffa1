//! The project's own tests: which commands, running them, and remembering failures.

mod detect;

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::path::Path;
use std::time::Duration;

use cycle::change::Tree;
use cycle::{Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use worktree::child::{self, Ending, Finished, Job};
use worktree::repo_path;
use worktree::snapshot::Edit;

use crate::config::{Settings, TestEntry};
use crate::progress::{Progress, during};
use crate::secrets::masked;
use crate::workspace::Workspace;

const FAILURES: &str = "failing-trees";

#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
pub struct TestCommand {
    pub script: String,
    /// Relative to the root, which is the empty string.
    pub dir: String,
    timeout: Duration,
    variables: BTreeMap<String, String>,
    is_detected: bool,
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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestResult {
    pub command: TestCommand,
    pub passed: bool,
    /// Completes "the command ...".
    pub ending: String,
    pub seconds: f64,
    /// The end of what a failed command printed.
    pub output: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestRun {
    pub cycle: u32,
    pub purpose: Purpose,
    /// As the tests left it.
    pub tree: String,
    pub results: Vec<TestResult>,
    /// Files that changed while the tests ran.
    pub changed_files: Vec<String>,
    /// The same for the paths that fixes wrote, in raw bytes.
    pub(crate) rewrites: Vec<Edit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Purpose {
    /// Before a first review, or after a person's edit.
    Change,
    Fix,
    /// To learn whether a failure is the fix's fault.
    WithoutFix,
}

impl TestCommand {
    fn new(script: impl Into<String>, dir: &str) -> Self {
        Self {
            script: script.into(),
            dir: dir.to_owned(),
            timeout: Duration::ZERO,
            variables: BTreeMap::new(),
            is_detected: false,
        }
    }

    fn with(mut self, variable: &str, value: &str) -> Self {
        self.variables.insert(variable.to_owned(), value.to_owned());
        self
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

impl TestResult {
    pub fn summary(&self) -> String {
        format!("{} {}", self.command, self.ending)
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
    if request.no_tests {
        Vec::new()
    } else if !request.tests.is_empty() {
        let command = |script: &String| TestCommand { timeout, ..TestCommand::new(script, "") };
        request.tests.iter().map(command).collect()
    } else if let Some(entries) = &settings.tests {
        let is_touched = |entry: &&TestEntry| {
            entry
                .paths
                .as_ref()
                .is_none_or(|paths| touched.iter().any(|path| paths.0.is_match(path)))
        };
        let command = |entry: &TestEntry| TestCommand {
            timeout: entry.timeout.as_ref().map_or(timeout, |own| own.0),
            ..TestCommand::new(&entry.command.0, entry.dir.as_deref().unwrap_or_default())
        };
        entries.iter().filter(is_touched).map(command).collect()
    } else {
        let found = detect::commands(root, tree, touched).into_iter();
        found.map(|command| TestCommand { timeout, is_detected: true, ..command }).collect()
    }
}

pub(crate) fn why_none(settings: &Settings) -> &'static str {
    match (settings.request.no_tests, &settings.tests) {
        (true, _) => "`--no-tests` was given",
        (false, Some(_)) => "no [[tests]] entry covers the changed files",
        (false, None) => {
            "no test command was found; name one with `--test` or in review-cycle.toml"
        }
    }
}

/// A detected runner that finds no tests gives no result, as that is neither a pass nor a failure.
pub(crate) fn run_all(
    workspace: &Workspace,
    ui: &dyn Progress,
    commands: &[TestCommand],
) -> Result<Vec<TestResult>> {
    let mut results = Vec::new();
    for command in commands {
        let finished =
            during(ui, &format!("Testing with {command}"), || run(workspace, ui, command))?;
        if command.is_detected && detect::found_no_tests(&finished) {
            continue;
        }
        let passed = finished.ending == Ending::Exited(0);
        results.push(TestResult {
            command: command.clone(),
            passed,
            ending: finished.ending.describe(command.timeout),
            seconds: finished.elapsed.as_secs_f64(),
            output: if passed { String::new() } else { masked(&finished.tail) },
        });
    }
    Ok(results)
}

fn run(workspace: &Workspace, ui: &dyn Progress, command: &TestCommand) -> Result<Finished> {
    // Python would take a rolled-back file of the same size and second for the one it compiled.
    let variables = command.clone().with("PYTHONDONTWRITEBYTECODE", "1").variables;
    let job = Job {
        script: &command.script,
        folder: &repo_path::on_disk(workspace.repo.root()?, &command.dir),
        input: "",
        variables: variables.into_iter().map(|(name, value)| (name, value.into())).collect(),
        timeout: command.timeout,
        capture: false,
        registry: &workspace.store.registry(),
    };
    let finished = child::run(&job, &|line| ui.progress(&masked(line)))?;
    if finished.ending == Ending::CouldNotStart || detect::lacks_runner(&finished) {
        return Err(Error::new(
            format!(
                "the test command {command} could not start\n{}",
                masked(finished.last_lines(5))
            )
            .trim_end(),
            "install what it needs and `review-cycle resume`, or run again with `--test COMMAND` \
             or `--no-tests`",
        ));
    }
    Ok(finished)
}

impl Workspace {
    /// How the tests failed when they last ran on this tree, in any run.
    pub(crate) fn failures_on(&self, tree: &str) -> Result<Vec<TestResult>> {
        Ok(self.store.shared_facts(FAILURES).get(tree)?.unwrap_or_default())
    }

    pub(crate) fn record_failures(&self, tree: &str, failures: &[TestResult]) -> Result<()> {
        let facts = self.store.shared_facts(FAILURES);
        if failures.is_empty() {
            return facts.remove(tree);
        }
        facts.put(tree, &failures)?;
        facts.trim()
    }
}
