//! One function for each command.

mod generated;
mod past;
mod reviewing;
pub mod rules;
pub mod setup;
mod usage;

use std::process::ExitCode;

use cycle::{Error, Result};
use engine::{Request, Workspace};

use crate::args::{Cli, Command};
use crate::reports::OutputArgs;
use crate::screen::Screen;
use crate::{hook, mcp, text};
pub use usage::report_usage;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Passed = 0,
    Blocked = 1,
    Error = 2,
    Waiting = 3,
}

impl Exit {
    /// An agent takes a hook's exit 2 as an order to go on, and would be held for ever.
    fn of_failure(is_hook: bool) -> Self {
        if is_hook { Self::Blocked } else { Self::Error }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

pub fn dispatch(cli: Cli) -> Exit {
    let output = match &cli.command {
        Command::Run(args) => args.shared.output.clone(),
        Command::Review(args) => args.shared.output.clone(),
        Command::Resume(args) => args.output.clone(),
        Command::Show { output, .. } => output.clone(),
        _ => OutputArgs::default(),
    };
    let screen = Screen::new(&output, &cli.folder);
    let failure = Exit::of_failure(matches!(cli.command, Command::Hook(_)));
    execute(cli, &output, &screen).unwrap_or_else(|error| {
        screen.complain(&error);
        screen.publish_error(&error);
        failure
    })
}

fn execute(cli: Cli, output: &OutputArgs, screen: &Screen) -> Result<Exit> {
    let open = || {
        screen.prepare_reports()?;
        let workspace = Workspace::open(&cli.folder)?;
        let mut files = output.output.iter().chain(output.reports.iter().map(|(_, path)| path));
        files.try_for_each(|path| workspace.claim_output(path))?;
        Ok::<_, Error>(workspace)
    };
    match cli.command {
        Command::Run(args) => reviewing::run(&open()?, args, screen),
        Command::Review(args) => reviewing::review(&open()?, args, screen),
        Command::Resume(args) => reviewing::resume(&open()?, args, screen),
        Command::Undo { run, force } => past::undo(&open()?, run.as_deref(), force, screen),
        Command::Restore { run, path, copy } => past::restore(&open()?, run, path, copy, screen),
        Command::Log { limit } => past::log(&open()?, limit, screen),
        Command::Show { run, .. } => past::show(&open()?, run.as_deref(), screen),
        Command::Verify { rev, strict } => past::verify(&open()?, rev.as_deref(), strict, screen),
        Command::Rules => Ok(rules::list(screen)),
        Command::Explain { rule } => rules::explain(&rule, screen),
        Command::Prompt { task, mode, strict } => {
            let request = Request { mode, strict, ..Request::default() };
            let prompt = open()?.prompt(task, &request, screen)?;
            screen.say(&text::Page::new(None).wrap(&prompt, ""));
            Ok(Exit::Passed)
        }
        Command::Question { run } => reviewing::question(&open()?, run.as_deref()),
        Command::Trust { strict, revoke } => setup::trust(&open()?, strict, revoke, screen),
        Command::Init { hooks, no_hooks } => {
            setup::init(&open()?, (hooks || no_hooks).then_some(hooks), screen)
        }
        Command::Doctor => Ok(setup::doctor(&cli.folder, screen)),
        Command::Hook(args) => hook::run(&cli.folder, args, screen),
        Command::Mcp => mcp::serve(&cli.folder),
        Command::Completions { shell } => generated::completions(shell),
        Command::Man => generated::man(),
        Command::Schema { of } => generated::schema(of),
    }
}
