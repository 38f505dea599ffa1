//! The command line of `hook`.

use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use engine::setup::GitHook;

const PLUGIN: &str =
    "With no command, an agent's event is read from standard input. For Claude Code:
  claude plugin marketplace add PATH_OR_URL_OF_THE_REVIEW_CYCLE_REPOSITORY
  claude plugin install review-cycle@review-cycle";

#[derive(Args)]
#[command(after_help = PLUGIN)]
pub struct HookArgs {
    /// How long an agent's event waits for the tests, which then go on alone
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration, default_value = "45s")]
    pub wait: Duration,
    #[command(subcommand)]
    pub action: Option<HookAction>,
}

#[derive(Subcommand)]
pub enum HookAction {
    /// Review before each commit and push. Your own hooks are kept, and run first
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
    /// One hook alone [default: both]
    #[arg(value_parser = hooks())]
    hook: Option<GitHook>,
}

impl Which {
    pub fn chosen(&self) -> Vec<GitHook> {
        self.hook.map_or(GitHook::ALL.to_vec(), |hook| vec![hook])
    }
}

fn hooks() -> impl TypedValueParser<Value = GitHook> {
    PossibleValuesParser::new(GitHook::ALL.map(GitHook::name))
        .try_map(|name| GitHook::ALL.into_iter().find(|it| it.name() == name).ok_or("no such hook"))
}
