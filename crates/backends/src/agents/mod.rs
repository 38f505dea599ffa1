//! Coding agents, run without a terminal on the user's own login.

mod claude;
mod codex;
mod gemini;
mod opencode;

use std::num::NonZeroUsize;
use std::path::Path;

use cycle::backend::{Backend, Model, Reach, Task};
use cycle::{Error, Usage};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use worktree::child::{self, Ending, Finished, Job};
use worktree::{OrFail, platform, scratch};

pub(crate) use claude::Claude;
pub(crate) use codex::Codex;
pub(crate) use gemini::Gemini;
pub(crate) use opencode::Opencode;

use crate::failure::{self, Failure, Stage};
use crate::prompted::{DEFAULT_CAPACITY, Oracle, Prompted, Question};
use crate::{Limits, schemas};

/// Files and folders from which some agent takes instructions, settings or code to run.
const CONFIGURATION: [&str; 17] = [
    ".agents",
    ".claude",
    ".codex",
    ".env",
    ".gemini",
    ".geminiignore",
    ".ignore",
    ".mcp.json",
    ".opencode",
    "AGENTS.md",
    "AGENTS.override.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    "CONTEXT.md",
    "GEMINI.md",
    "opencode.json",
    "opencode.jsonc",
];

pub fn is_agent_configuration(path: &str) -> bool {
    path.split('/').any(|part| CONFIGURATION.iter().any(|name| name.eq_ignore_ascii_case(part)))
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[schemars(rename = "Agent")]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Setup {
    /// Its name on PATH, or its path.
    program: Option<String>,
    /// A larger change is sent in parts.
    max_input_bytes: Option<NonZeroUsize>,
}

impl Setup {
    fn program(&self, dialect: &dyn Dialect) -> String {
        self.program.clone().unwrap_or_else(|| dialect.program().to_owned())
    }
}

pub(crate) fn find(dialect: &dyn Dialect, setup: &Setup) -> cycle::Result<()> {
    let program = setup.program(dialect);
    let missing = || Error::new(format!("`{program}` cannot be found"), how_to_install(dialect));
    platform::find_program(&program).map(drop).ok_or_else(missing)
}

fn how_to_install(dialect: &dyn Dialect) -> String {
    let package = dialect.package();
    format!(
        "install it with `npm install -g {package}`, or give its `program` in your own configuration"
    )
}

/// One agent's command line and output.
pub(crate) trait Dialect: Sync {
    fn program(&self) -> &'static str;

    fn package(&self) -> &'static str;

    /// Fails if the agent cannot be kept from running the folder's own code.
    fn invocation(&self, site: &Site<'_>) -> cycle::Result<Invocation>;

    /// The prompt, in the form in which the agent takes it as plain text.
    fn input(&self, prompt: &str) -> String {
        prompt.to_owned()
    }

    /// For an agent that may finish its reply and not exit.
    fn has_said_all(&self, _output: &[u8]) -> bool {
        false
    }

    fn read(&self, task: Task, finished: &Finished) -> Transcript;
}

pub(crate) struct Site<'a> {
    task: Task,
    /// Of the reply, for an agent that takes one.
    schema: String,
    folder: &'a Path,
    scratch: &'a Path,
    agent: &'a Agent,
}

impl Site<'_> {
    /// What the agent prints about itself.
    fn ask(&self, invocation: Invocation) -> cycle::Result<Vec<u8>> {
        let finished = self.agent.run(invocation, "", self.folder, &|_| {})?;
        if finished.ending == Ending::Exited(0) {
            return Ok(finished.captured);
        }
        Err(self.agent.crash(&finished).into_error("program", &self.agent.program))
    }

    /// Writes a file for the agent to read, and returns its path.
    fn provide(&self, name: &str, text: &str) -> cycle::Result<String> {
        let path = self.scratch.join(name);
        std::fs::write(&path, text).or_fail("write", &path)?;
        Ok(path.to_string_lossy().into_owned())
    }
}

#[derive(Clone, Default)]
pub(crate) struct Invocation {
    arguments: Vec<String>,
    variables: Vec<(&'static str, String)>,
}

impl Invocation {
    /// Adds flags that hold no blank.
    fn flags(mut self, flags: &str) -> Self {
        self.arguments.extend(flags.split_whitespace().map(str::to_owned));
        self
    }

    fn option(mut self, flag: &str, value: impl Into<String>) -> Self {
        self.arguments.extend([flag.to_owned(), value.into()]);
        self
    }

    fn variable(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.variables.push((name, value.into()));
        self
    }

    fn and(mut self, more: Self) -> Self {
        self.arguments.extend(more.arguments);
        self.variables.extend(more.variables);
        self
    }
}

#[derive(Default)]
pub(crate) struct Transcript {
    usage: Usage,
    /// The last reply, or the error that the agent reports. `None` if it did not get that far.
    end: Option<Result<String, String>>,
}

struct Agent {
    dialect: &'static dyn Dialect,
    program: String,
    model: Option<String>,
    limits: Limits,
}

pub(crate) fn open(
    dialect: &'static dyn Dialect,
    name: &str,
    model: Option<&str>,
    setup: &Setup,
    limits: Limits,
) -> cycle::Result<Box<dyn Backend>> {
    if model.is_some_and(|model| model.starts_with('-')) {
        return Err(Error::new(
            format!("`{name}` names no model"),
            "a model's name follows the colon",
        ));
    }
    let program = setup.program(dialect);
    let capacity = setup.max_input_bytes.map_or(DEFAULT_CAPACITY, NonZeroUsize::get);
    Ok(Box::new(Prompted {
        name: name.to_owned(),
        reach: Reach::Copy,
        model: Model { identity: format!("{name} {program}"), capacity },
        oracle: Agent { dialect, program, model: model.map(str::to_owned), limits },
    }))
}

impl Oracle for Agent {
    fn ask(&self, question: &Question<'_>) -> Result<String, Failure> {
        let Question { errand, prompt, folder, watcher } = *question;
        let (task, schema) = (errand.task(), schemas::of(errand).to_string());
        let scratch = scratch::folder()?;
        let site = Site { task, schema, folder, scratch: scratch.path(), agent: self };
        let invocation = self.dialect.invocation(&site)?;
        let invocation = self.model.iter().fold(invocation, |it, name| it.option("--model", name));
        let input = self.dialect.input(prompt);
        let finished = self.run(invocation, &input, folder, &|line| watcher.progress(line))?;
        let Transcript { usage, end } = self.dialect.read(task, &finished);
        watcher.spent(usage);

        match (finished.ending, end) {
            (Ending::Exited(0), Some(Ok(reply))) => Ok(reply),
            (Ending::Exited(_), Some(Err(cause))) => Err(self.reported(&cause, usage)),
            (Ending::Exited(0), None) => {
                let what = "ended with no finished reply";
                Err(Failure::new(Stage::Passing, what, self.hint()).with_output(&finished.tail))
            }
            _ => Err(self.crash(&finished)),
        }
    }
}

impl Agent {
    fn run(
        &self,
        Invocation { arguments, variables }: Invocation,
        input: &str,
        folder: &Path,
        progress: &dyn Fn(&str),
    ) -> cycle::Result<Finished> {
        let program = platform::program_for_shell(&self.program).to_owned();
        let job = Job {
            script: &shell_words::join([program].into_iter().chain(arguments)),
            folder,
            input,
            variables: variables
                .into_iter()
                .map(|(name, it)| (name.to_owned(), it.into()))
                .collect(),
            timeout: self.limits.timeout,
            capture: true,
            registry: &self.limits.registry,
        };
        child::run_until(&job, progress, &|output| self.dialect.has_said_all(output))
    }

    fn hint(&self) -> String {
        format!("check that `{}` works on its own, and that it is up to date", self.program)
    }

    fn crash(&self, finished: &Finished) -> Failure {
        let mut failure = failure::of_process(finished, self.limits.timeout, &self.hint());
        if finished.ending == Ending::CouldNotStart {
            failure.hint = how_to_install(self.dialect);
        }
        failure
    }

    /// The agent has done its own retrying by now.
    fn reported(&self, cause: &str, usage: Usage) -> Failure {
        let words = cause.to_lowercase();
        let is_about_login = ["401", "403", "login", "log in", "auth", "api key"]
            .iter()
            .any(|it| words.contains(it));
        let hint = if is_about_login {
            format!("start `{}` yourself and log in", self.program)
        } else {
            self.hint()
        };
        let stage = if usage.tokens() == 0 { Stage::NotStarted } else { Stage::Final };
        Failure::new(stage, format!("failed: {}", cause.trim()), hint)
    }
}

/// The JSON values in output that may also hold lines of log. A list counts as its items.
fn values_in(output: &[u8]) -> Vec<Value> {
    let (text, mut values) = (String::from_utf8_lossy(output), Vec::new());
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        if line.starts_with(['{', '[']) {
            match serde_json::Deserializer::from_str(&text[offset..]).into_iter().next() {
                Some(Ok(Value::Array(items))) => values.extend(items),
                Some(Ok(value @ Value::Object(_))) => values.push(value),
                _ => {}
            }
        }
        offset += line.len();
    }
    values
}

fn text_of(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
