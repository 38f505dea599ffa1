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

use std::path::PathBuf;
use std::time::Duration;

use cycle::backend::Backend;
use cycle::words::nearest;
use cycle::{Error, Result};
use serde::Deserialize;

pub use agents::is_agent_configuration;
pub use prompt::prompt;
#[cfg(fuzzing)]
pub use reports::read as read_report;

use command::ShellCommand;

/// Where a back end's processes are written down, and for how long one request may take.
#[derive(Clone)]
pub struct Limits {
    pub registry: PathBuf,
    pub timeout: Duration,
}

/// What the user's own configuration says about each back end. A repository has no say in this.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Setups {
    claude: agents::Setup,
    codex: agents::Setup,
    gemini: agents::Setup,
    opencode: agents::Setup,
    anthropic: apis::Setup,
    openai: apis::Setup,
}

const NAMES: [&str; 8] =
    ["builtin", "claude", "codex", "gemini", "opencode", "anthropic", "openai", "cmd"];

pub fn named(name: &str, role: &str, setups: &Setups, limits: Limits) -> Result<Box<dyn Backend>> {
    let (family, rest) = name.split_once(':').map_or((name, None), |(a, b)| (a, Some(b)));
    match (family, rest.filter(|rest| !rest.trim().is_empty())) {
        ("cmd", Some(script)) => Ok(Box::new(ShellCommand::new(name, script, limits))),
        ("claude", model) => agents::open(&agents::Claude, name, model, &setups.claude, limits),
        ("codex", model) => agents::open(&agents::Codex, name, model, &setups.codex, limits),
        ("gemini", model) => agents::open(&agents::Gemini, name, model, &setups.gemini, limits),
        ("opencode", model) => {
            agents::open(&agents::Opencode, name, model, &setups.opencode, limits)
        }
        ("anthropic", Some(model)) => {
            apis::open(&apis::Anthropic, name, model, &setups.anthropic, &limits)
        }
        ("openai", Some(model)) => apis::open(&apis::OpenAi, name, model, &setups.openai, &limits),
        _ => {
            let guess = nearest(family, NAMES).filter(|guess| *guess != family);
            Err(Error::new(
                format!("unknown {role} `{name}`"),
                format!(
                    "{}a {role} is `builtin`, `claude`, `codex`, `gemini`, `opencode`, \
                     `anthropic:MODEL`, `openai:MODEL` or `cmd:COMMAND`",
                    guess.map(|guess| format!("did you mean `{guess}`? ")).unwrap_or_default()
                ),
            ))
        }
    }
}
