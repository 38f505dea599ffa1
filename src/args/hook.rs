//! The command line of `hook`.

use std::time::Duration;

use clap::builder::PossibleValuesParser;
use clap::{Args, Subcommand, ValueEnum};
use engine::setup::GitHook;

pub const PLUGIN: &str = "Claude Code has a plugin:
  claude plugin marketplace add PATH_OR_URL_OF_THE_REVIEW_CYCLE_REPOSITORY
  claude plugin install review-cycle@review-cycle";

#[derive(Args)]
#[command(after_help = format!("With no command, an agent's event is read from standard input. {PLUGIN}"))]
pub struct HookArgs {
    /// How long an agent's event waits for the tests, which then go on alone
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration, default_value = "45s")]
    pub wait: Duration,
    /// Whose event it is, where the event does not tell
    #[arg(long, value_enum, value_name = "NAME")]
    pub agent: Option<Agent>,
    #[command(subcommand)]
    pub action: Option<HookAction>,
}

#[derive(Subcommand)]
pub enum HookAction {
    /// Review before each commit and push, or after each turn of an agent. Your own hooks are kept
    Install(Which),
    /// Take those hooks out, and put your own back
    Uninstall(Which),
    /// Review what is about to be committed
    PreCommit,
    /// Review what is about to be pushed
    PrePush {
        /// The remote's name and URL, which git passes
        #[arg(hide = true)]
        remote: Vec<String>,
    },
    #[command(hide = true)]
    Work { session: String },
}

#[derive(Args)]
pub struct Which {
    /// One of git's hooks, or an agent [default: both of git's]
    #[arg(value_parser = targets())]
    target: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Agent {
    Claude,
    Codex,
    Copilot,
    Cursor,
    Gemini,
    Opencode,
}

impl Agent {
    pub fn name(self) -> String {
        self.to_possible_value().map(|it| it.get_name().to_owned()).unwrap_or_default()
    }
}

impl Which {
    pub fn agent(&self) -> Option<Agent> {
        Agent::from_str(self.target.as_ref()?, false).ok()
    }

    pub fn git_hooks(&self) -> Vec<GitHook> {
        let is_chosen = |hook: &GitHook| self.target.as_ref().is_none_or(|it| it == hook.name());
        GitHook::ALL.into_iter().filter(is_chosen).collect()
    }
}

fn targets() -> PossibleValuesParser {
    let agents = Agent::value_variants().iter().filter_map(Agent::to_possible_value);
    PossibleValuesParser::new(GitHook::ALL.map(|it| it.name().into()).into_iter().chain(agents))
}
