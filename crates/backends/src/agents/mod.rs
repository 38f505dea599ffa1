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

use crate::Limits;
use crate::failure::{self, Failure, Stage};
use crate::prompted::{DEFAULT_CAPACITY, Oracle, Prompted, Question};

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

    fn read(&self, task: Task, finished: &Finished) -> Transcript;
}

pub(crate) struct Site<'a> {
    task: Task,
    folder: &'a Path,
    scratch: &'a Path,
}

impl Site<'_> {
    /// Writes a file for the agent to read, and returns its path.
    fn provide(&self, name: &str, text: &str) -> cycle::Result<String> {
        let path = self.scratch.join(name);
        std::fs::write(&path, text).or_fail("write", &path)?;
        Ok(path.to_string_lossy().into_owned())
    }
}

#[derive(Default)]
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
        let Question { task, prompt, folder, watcher } = *question;
        let scratch = scratch::folder()?;
        let invocation =
            self.dialect.invocation(&Site { task, folder, scratch: scratch.path() })?;
        let Invocation { arguments, variables } =
            self.model.iter().fold(invocation, |it, model| it.option("--model", model));
        let program = platform::program_for_shell(&self.program).to_owned();
        let job = Job {
            script: &shell_words::join([program].into_iter().chain(arguments)),
            folder,
            input: prompt,
            variables: variables
                .into_iter()
                .map(|(name, it)| (name.to_owned(), it.into()))
                .collect(),
            timeout: self.limits.timeout,
            capture: true,
            registry: &self.limits.registry,
        };
        let finished = child::run(&job, &|line| watcher.progress(line))?;
        let Transcript { usage, end } = self.dialect.read(task, &finished);
        watcher.spent(usage);

        let hint =
            format!("check that `{}` works on its own, and that it is up to date", self.program);
        match (finished.ending, end) {
            (Ending::Exited(0), Some(Ok(reply))) => Ok(reply),
            (Ending::Exited(_), Some(Err(cause))) => Err(self.reported(&cause, usage, hint)),
            (Ending::Exited(0), None) => {
                let failure = Failure::new(Stage::Passing, "ended with no finished reply", hint);
                Err(failure.with_output(&finished.tail))
            }
            (ending, _) => {
                let mut failure = failure::of_process(&finished, self.limits.timeout, &hint);
                if ending == Ending::CouldNotStart {
                    failure.hint = how_to_install(self.dialect);
                }
                Err(failure)
            }
        }
    }
}

impl Agent {
    /// The agent has done its own retrying by now.
    fn reported(&self, cause: &str, usage: Usage, hint: String) -> Failure {
        let words = cause.to_lowercase();
        let is_about_login = ["401", "403", "login", "log in", "auth", "api key"]
            .iter()
            .any(|it| words.contains(it));
        let hint = if is_about_login {
            format!("start `{}` yourself and log in", self.program)
        } else {
            hint
        };
        let stage = if usage.tokens() == 0 { Stage::NotStarted } else { Stage::Final };
        Failure::new(stage, format!("failed: {}", cause.trim()), hint)
    }
}

/// The JSON values in output that may also hold lines of log.
fn values_in(output: &[u8]) -> Vec<Value> {
    let (text, mut values) = (String::from_utf8_lossy(output), Vec::new());
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        if line.starts_with('{') {
            values.extend(
                serde_json::Deserializer::from_str(&text[offset..])
                    .into_iter()
                    .next()
                    .and_then(Result::ok),
            );
        }
        offset += line.len();
    }
    values
}

fn text_of(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
