//! One function for each command.

mod past;
mod reviewing;
mod rules;

use std::path::Path;
use std::process::ExitCode;

use cycle::{Error, Result};
use engine::{Request, Workspace};

use crate::args::{Cli, Command};
use crate::reports::{Document, Format, OutputArgs};
use crate::screen::Screen;
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Passed = 0,
    Blocked = 1,
    Error = 2,
    Waiting = 3,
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
    let screen = Screen::new(output.format);
    execute(cli, output.output.as_deref(), &screen).unwrap_or_else(|error| {
        screen.complain(&error);
        // The error is on the screen already, should the report's place be what is broken.
        let _ = screen.publish(&Document::of_error(&error));
        Exit::Error
    })
}

fn execute(cli: Cli, report: Option<&Path>, screen: &Screen) -> Result<Exit> {
    let open = || {
        report.map(|path| screen.report_to(&cli.folder.join(path))).transpose()?;
        let workspace = Workspace::open(&cli.folder)?;
        report.map(|path| workspace.claim_output(path)).transpose()?;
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
        Command::Trust { strict, revoke } => trust(&open()?, strict, revoke, screen),
    }
}

fn trust(workspace: &Workspace, strict: bool, revoke: bool, screen: &Screen) -> Result<Exit> {
    if revoke {
        workspace.revoke_trust()?;
        screen.say("Nothing that review-cycle.toml names is trusted any longer.");
        return Ok(Exit::Passed);
    }
    let roles: Vec<String> = workspace.trust(strict)?.iter().map(ToString::to_string).collect();
    screen.say(match roles.is_empty() {
        true => "review-cycle.toml names no reviewer or fixer that needs trust.",
        false => "Trusted in this repository, and free to run on any of its branches:",
    });
    screen.say(&text::list(roles.iter().map(String::as_str)));
    Ok(Exit::Passed)
}

/// Prints help or a usage error. A script that asked for JSON gets its document too.
pub fn report_usage(usage: &clap::Error) -> Exit {
    let _ = usage.print();
    if !usage.use_stderr() {
        return Exit::Passed;
    }
    let words: Vec<_> = std::env::args_os().collect();
    let wants_json = words.iter().any(|word| word == "--format=json")
        || words.windows(2).any(|pair| pair[0] == "--format" && pair[1] == "json");
    if wants_json {
        let rendered = usage.render().to_string();
        let message =
            rendered.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let error = Error::new(message, "`review-cycle help COMMAND` lists a command's flags");
        let _ = Screen::new(Format::Json).publish(&Document::of_error(&error));
    }
    Exit::Error
}
