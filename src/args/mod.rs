//! The command line.

mod hook;

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use cycle::backend::Task;
use cycle::{Dispute, Mode, Score};

use crate::reports::OutputArgs;
pub use hook::{Agent, HookAction, HookArgs, PLUGIN, Which};

pub const EXIT_CODES: &str = "Exit codes:
  0  approved, passed, or nothing to review
  1  blocked, aborted, or not approved
  2  could not do the job
  3  waiting for a person or the calling agent: continue with `resume`";

/// Reviews a git change, fixes what is critical, re-runs the tests, and approves or asks.
#[derive(Parser)]
#[command(version, after_help = EXIT_CODES, max_term_width = 100)]
pub struct Cli {
    /// Work as if started in this folder
    #[arg(
        short = 'C',
        value_name = "DIR",
        global = true,
        default_value = ".",
        hide_default_value = true,
        display_order = 99
    )]
    pub folder: PathBuf,

    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Review, fix, test and review again, then approve or ask
    Run(RunArgs),
    /// Review once; changes no file and runs no tests
    Review(ReviewArgs),
    /// Answer a waiting run, or continue an interrupted one
    Resume(ResumeArgs),
    /// Go through the findings one by one: fix, skip or dismiss each
    Decide(DecideArgs),
    /// Take back a run's fixes
    Undo {
        /// The run's id [default: the latest]
        run: Option<String>,
        /// Also overwrite files that were edited since; `restore` gives them back
        #[arg(long)]
        force: bool,
    },
    /// List or give back what a rollback or `undo` overwrote
    Restore {
        /// The run's id [default: the latest that saved something]
        run: Option<PathBuf>,
        /// The file or folder to give back; without it, the copies are listed
        path: Option<PathBuf>,
        /// The copy with this number in the list, in place of the newest
        #[arg(long, value_name = "N")]
        copy: Option<usize>,
    },
    /// List past runs, newest first
    Log {
        /// List no more than this many
        #[arg(short = 'n', long, value_name = "N")]
        limit: Option<usize>,
    },
    /// Show one run's reviews, fixes, test results and decisions
    Show {
        /// The run's id [default: the latest]
        run: Option<String>,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// Exit 0 only if exactly this tree was approved
    Verify {
        /// The revision [default: the working tree]
        rev: Option<String>,
        /// Accept only a strict run with the default old side and the configured reviewers
        #[arg(long)]
        strict: bool,
    },
    /// List the application's routes and their guards
    Routes {
        /// The commit to read [default: the working tree]
        rev: Option<String>,
        /// The form of the table
        #[arg(long, value_enum, default_value = "text")]
        format: TableFormat,
    },
    /// List the built-in rules and the project's own
    Rules {
        /// Check the examples of the project's own rules
        #[arg(long)]
        test: bool,
    },
    /// Explain one rule
    Explain { rule: String },
    /// Print what an outside reviewer or fixer would be told about the change
    Prompt {
        #[arg(value_parser = tasks(), default_value = "review")]
        task: Task,
        /// `quick` adds its focus
        #[arg(long, value_parser = modes())]
        mode: Option<Mode>,
        /// What the change is for
        #[arg(long, value_name = "TEXT")]
        intent: Option<String>,
        /// Take the project's guidelines from the old side
        #[arg(long)]
        strict: bool,
    },
    /// Let the reviewers, the fixer and the checks that review-cycle.toml names run on this machine
    Trust {
        /// Accept those of the old side's file, which `--strict` goes by
        #[arg(long)]
        strict: bool,
        /// Withdraw all trust given in this repository
        #[arg(long, conflicts_with = "strict")]
        revoke: bool,
    },
    /// Write a short configuration, and offer the project's own tools, a baseline and the git hooks
    Init(InitArgs),
    /// Record today's findings so that only new ones block; later, drop those that are fixed
    Baseline {
        /// Also add the open findings to a baseline that exists; asks on a terminal
        #[arg(long)]
        add: bool,
    },
    /// Say what is missing, and how to mend it
    Doctor,
    /// Install the hooks of git or of an agent, or answer one
    Hook(HookArgs),
    /// Serve the Model Context Protocol on standard input and output
    Mcp,
    /// Print a waiting run's question as the input of Claude Code's AskUserQuestion
    Question {
        /// The run's id [default: the latest]
        run: Option<String>,
    },
    /// Print a brief that a run has for the host's subagent, or list the open ones
    Brief { id: Option<String> },
    /// Take the reply to a brief from standard input. Under `--strict` it approves nothing
    HandIn { id: String },
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
    /// Print a JSON Schema
    Schema { of: Described },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Described {
    /// review-cycle.toml
    Config,
    /// What `--format json` prints
    Output,
}

#[derive(Args)]
pub struct RunArgs {
    /// `autonomous` fixes criticals unasked, `human` always asks, `quick` has one cycle
    #[arg(long, value_parser = modes())]
    pub mode: Option<Mode>,
    /// As for `--reviewer`, or `host` for the agent that calls this. Built-in fixes go first, but
    /// before a command or `host` only if both are named
    #[arg(long = "fixer", value_name = "NAME")]
    pub fixers: Vec<String>,
    /// Test with this shell command in place of the configured or detected ones (repeatable)
    #[arg(long = "test", value_name = "COMMAND", value_parser = NonEmptyStringValueParser::new())]
    pub tests: Vec<String>,
    /// Keep fixes without testing them
    #[arg(long, conflicts_with_all = ["tests", "test_first"])]
    pub no_tests: bool,
    /// Also run the tests before the first review
    #[arg(long)]
    pub test_first: bool,
    /// Apply and test the edit that is proposed for this finding (repeatable)
    #[arg(long = "accept", value_name = "ID")]
    pub accepted: Vec<String>,
    /// The score that approves at once [default: 9.5, in quick mode 8.5]
    #[arg(long, value_name = "N", value_parser = bar)]
    pub threshold: Option<Score>,
    /// The most cycles before the run asks [default: 3, in quick mode 1]
    #[arg(long, value_name = "N")]
    pub max_cycles: Option<u32>,
    #[command(flatten)]
    pub shared: SharedArgs,
}

#[derive(Args)]
pub struct ReviewArgs {
    /// `quick` reports only criticals, correctness, security and regressions
    #[arg(long, value_parser = modes())]
    pub mode: Option<Mode>,
    /// Compare HEAD with the index
    #[arg(long, conflicts_with_all = ["base", "all", "from", "to"], help_heading = WHICH)]
    pub staged: bool,
    /// Compare exactly this revision with `--to`
    #[arg(long, value_name = "A", requires = "to", group = "old", conflicts_with = "base", help_heading = WHICH)]
    pub from: Option<String>,
    /// Review this revision in place of the working tree, with `--from` or `--all`
    #[arg(long, value_name = "B", requires = "old", help_heading = WHICH)]
    pub to: Option<String>,
    /// Print the built-in fixes of the criticals as a patch for `git apply`, and change nothing
    #[arg(long, conflicts_with = "format")]
    pub diff: bool,
    /// In a job of GitHub or GitLab, comment on its pull request with the token in REVIEW_CYCLE_TOKEN
    #[arg(long)]
    pub comment: bool,
    /// Add the edit that is proposed for this finding to the patch (repeatable)
    #[arg(long = "accept", value_name = "ID", requires = "diff")]
    pub accepted: Vec<String>,
    #[command(flatten)]
    pub shared: SharedArgs,
}

#[derive(Args)]
pub struct InitArgs {
    /// Install the git hooks without asking
    #[arg(long)]
    pub hooks: bool,
    /// Do not offer them
    #[arg(long, conflicts_with = "hooks")]
    pub no_hooks: bool,
    /// Add and trust the linters and type checkers that the project uses, without asking
    #[arg(long)]
    pub checks: bool,
    /// Record a baseline without asking
    #[arg(long)]
    pub baseline: bool,
}

#[derive(Args)]
pub struct DecideArgs {
    /// A waiting run's id [default: the latest, or else a new run in human mode]
    pub run: Option<String>,
    /// Fix this finding, or accept its proposal (repeatable)
    #[arg(long, value_name = "ID")]
    pub fix: Vec<String>,
    /// Dismiss this finding on this branch, until its code changes (repeatable)
    #[arg(long, value_name = "ID", requires = "reason")]
    pub dismiss: Vec<String>,
    /// Why those are acceptable
    #[arg(long, value_name = "TEXT", requires = "dismiss")]
    pub reason: Option<String>,
    /// Record that an agent passes the decisions on
    #[arg(long)]
    pub relayed: bool,
    #[command(flatten)]
    pub output: OutputArgs,
}

const WHICH: &str = "Which change";
const COST: &str = "Cost";

#[derive(Args)]
pub struct SharedArgs {
    /// `builtin`, `claude`, `codex`, `gemini`, `opencode` (each of the four with an optional
    /// `:MODEL`), `anthropic:MODEL`, `openai:MODEL`, `cmd:COMMAND`, or in a run `host` for a
    /// subagent of the agent that calls this (repeatable)
    #[arg(long = "reviewer", value_name = "NAME")]
    pub reviewers: Vec<String>,
    /// What the change is for, which outside reviewers and fixers are told
    #[arg(long, value_name = "TEXT")]
    pub intent: Option<String>,
    /// Pass no score under this one
    #[arg(long, value_name = "N", value_parser = bar)]
    pub min_score: Option<Score>,
    /// Go by the old side's configuration and waivers, so that a change cannot excuse itself
    #[arg(long)]
    pub strict: bool,
    /// With `--strict`, honour and list the change's own waivers all the same
    #[arg(long)]
    pub accept_new_waivers: bool,
    /// Run the commands that review-cycle.toml names without `trust`, as in CI
    #[arg(long)]
    pub trust: bool,
    #[command(flatten)]
    pub output: OutputArgs,
    /// Start no more work once agents and models have used this many tokens
    #[arg(long, value_name = "N", help_heading = COST)]
    pub max_tokens: Option<NonZeroU64>,
    /// The same for their reported cost, in US dollars
    #[arg(long, value_name = "AMOUNT", value_parser = amount, help_heading = COST)]
    pub max_cost: Option<f64>,
    /// The same for the time that outside reviewers, fixers and tests have taken, such as `15m`
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration, help_heading = COST)]
    pub max_time: Option<Duration>,
    /// Ask agents and models again, even if they have reviewed this very change
    #[arg(long, help_heading = COST)]
    pub no_cache: bool,
    /// Compare with the merge base of HEAD and this revision [default: the default branch]
    #[arg(long, value_name = "REV", conflicts_with = "all", help_heading = WHICH)]
    pub base: Option<String>,
    /// Treat every file as new
    #[arg(long, group = "old", help_heading = WHICH)]
    pub all: bool,
    /// Narrow the report to these paths; such a run records no approval
    #[arg(last = true, value_name = "PATH", help_heading = WHICH)]
    pub paths: Vec<PathBuf>,
}

#[derive(Args)]
pub struct ResumeArgs {
    /// The run's id [default: the latest]
    pub run: Option<String>,
    /// One of the ids that the question offered
    #[arg(long, value_name = "ID")]
    pub answer: Option<String>,
    /// Why, for the record
    #[arg(long, value_name = "TEXT", requires = "answer")]
    pub reason: Option<String>,
    /// Record that an agent passes the answer on
    #[arg(long, requires = "answer")]
    pub relayed: bool,
    /// As the fixer `host`, say why a finding is wrong in place of fixing it (repeatable)
    #[arg(long = "dispute", value_name = "ID: REASON", value_parser = dispute, conflicts_with = "answer")]
    pub disputes: Vec<Dispute>,
    #[command(flatten)]
    pub output: OutputArgs,
}

fn modes() -> impl TypedValueParser<Value = Mode> {
    PossibleValuesParser::new(Mode::ALL.map(Mode::name))
        .map(|name| Mode::ALL.into_iter().find(|mode| mode.name() == name).unwrap_or_default())
}

fn bar(text: &str) -> Result<Score, String> {
    Score::reaching(text.parse().map_err(|_| "this is not a number from 0 to 10")?)
}

fn tasks() -> impl TypedValueParser<Value = Task> {
    PossibleValuesParser::new([Task::Review, Task::Fix].map(Task::name))
        .map(|name| if name == Task::Fix.name() { Task::Fix } else { Task::Review })
}

fn dispute(text: &str) -> Result<Dispute, &'static str> {
    Dispute::read(text).ok_or("give the finding's id, a colon, and why it is wrong")
}

fn amount(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim_start_matches('$').parse::<f64>().ok();
    amount.filter(|it| it.is_finite() && *it > 0.0).ok_or("this is not an amount above 0")
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum TableFormat {
    Text,
    Json,
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_flags_are_consistent() {
        super::Cli::command().debug_assert();
    }
}
