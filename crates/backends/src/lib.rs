//! Outside programs and models as reviewers and fixers, and the readers of their reports.
//!
//! Internal to review-cycle: the command line is the product's only interface.

mod agents;
mod apis;
mod command;
mod failure;
mod prompt;
mod prompted;
mod reports;
mod schemas;
mod usage;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use cycle::backend::Backend;
use cycle::words::nearest;
use cycle::{Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;

pub use agents::is_agent_configuration;
pub use prompt::prompt;
#[cfg(fuzzing)]
pub use reports::read as read_report;
pub use reports::{json_in, read_diagnostics, read_review, read_ruling};

use agents::Dialect;
use command::ShellCommand;

/// Where a back end's processes are written down, and for how long one request may take.
#[derive(Clone)]
pub struct Limits {
    pub registry: PathBuf,
    pub timeout: Duration,
}

/// What the user's own configuration says about each back end. A repository has no say in this.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Setups {
    claude: agents::Setup,
    codex: agents::Setup,
    gemini: agents::Setup,
    opencode: agents::Setup,
    anthropic: apis::Setup,
    openai: apis::Setup,
    host: Host,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Host {
    /// A larger change is handed out in parts.
    max_input_bytes: Option<NonZeroUsize>,
}

impl Setups {
    fn agents(&self) -> [(&'static dyn Dialect, &agents::Setup); 4] {
        [
            (&agents::Claude, &self.claude),
            (&agents::Codex, &self.codex),
            (&agents::Gemini, &self.gemini),
            (&agents::Opencode, &self.opencode),
        ]
    }

    fn agent(&self, family: &str) -> Option<(&'static dyn Dialect, &agents::Setup)> {
        self.agents().into_iter().find(|(dialect, _)| dialect.program() == family)
    }

    /// The bytes that one brief for the host's subagent may hold.
    pub fn host_capacity(&self) -> usize {
        self.host.max_input_bytes.map_or(prompted::DEFAULT_CAPACITY, NonZeroUsize::get)
    }

    /// Those whose program can be found. None is started.
    pub fn installed_agents(&self) -> Vec<&'static str> {
        let found =
            self.agents().into_iter().filter(|(it, setup)| agents::find(*it, setup).is_ok());
        found.map(|(dialect, _)| dialect.program()).collect()
    }
}

const NAMES: [&str; 9] =
    ["builtin", "host", "claude", "codex", "gemini", "opencode", "anthropic", "openai", "cmd"];

/// The family, and the model or command after the colon.
fn parts(name: &str) -> (&str, Option<&str>) {
    let (family, rest) = name.split_once(':').unwrap_or((name, ""));
    (family, Some(rest).filter(|rest| !rest.trim().is_empty()))
}

/// Whether the back end has what it needs, as far as that shows without starting it.
pub fn check(name: &str, role: &str, setups: &Setups) -> Result<()> {
    named(name, role, setups, Limits { registry: PathBuf::new(), timeout: Duration::ZERO })?;
    setups.agent(parts(name).0).map_or(Ok(()), |(dialect, setup)| agents::find(dialect, setup))
}

pub fn named(name: &str, role: &str, setups: &Setups, limits: Limits) -> Result<Box<dyn Backend>> {
    let (family, rest) = parts(name);
    if let Some((dialect, setup)) = setups.agent(family) {
        return agents::open(dialect, name, rest, setup, limits);
    }
    match (family, rest) {
        ("cmd", Some(script)) => Ok(Box::new(ShellCommand::new(name, script, limits))),
        ("anthropic", Some(model)) => {
            apis::open(&apis::Anthropic, name, model, &setups.anthropic, &limits)
        }
        ("openai", Some(model)) => apis::open(&apis::OpenAi, name, model, &setups.openai, &limits),
        _ => {
            let guess = nearest(family, NAMES).filter(|guess| *guess != family);
            Err(Error::new(
                format!("unknown {role} `{name}`"),
                format!(
                    "{}a {role} is `builtin`, `host`, `claude`, `codex`, `gemini`, `opencode`, \
                     `anthropic:MODEL`, `openai:MODEL` or `cmd:COMMAND`",
                    guess.map(|guess| format!("did you mean `{guess}`? ")).unwrap_or_default()
                ),
            ))
        }
    }
}
