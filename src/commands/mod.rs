//! One function for each command.

mod briefs;
mod deciding;
mod generated;
mod hooks;
mod init;
mod past;
mod reviewing;
mod routes;
mod rules;
mod setup;
mod usage;

use cycle::{Error, Result};
use engine::{Request, Workspace};

use crate::args::{Cli, Command, HookAction};
use crate::exit::Exit;
use crate::reports::OutputArgs;
use crate::screen::Screen;
use crate::{hook, mcp, text};
pub use usage::report_usage;

pub fn dispatch(cli: Cli) -> Exit {
    let output = match &cli.command {
        Command::Run(args) => args.shared.output.clone(),
        Command::Review(args) => args.shared.output.clone(),
        Command::Resume(args) => args.output.clone(),
        Command::Decide(args) => args.output.clone(),
        Command::Show { output, .. } => output.clone(),
        _ => OutputArgs::default(),
    };
    let prints_patch = matches!(&cli.command, Command::Review(args) if args.diff);
    let screen = Screen::new(&output, &cli.folder).beside_data(prints_patch);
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
        Command::Decide(args) => deciding::decide(&open()?, args, screen),
        Command::Undo { run, force } => past::undo(&open()?, run.as_deref(), force, screen),
        Command::Restore { run, path, copy } => past::restore(&open()?, run, path, copy, screen),
        Command::Log { limit } => past::log(&open()?, limit, screen),
        Command::Show { run, .. } => past::show(&open()?, run.as_deref(), screen),
        Command::Verify { rev, strict } => past::verify(&open()?, rev.as_deref(), strict, screen),
        Command::Routes { rev, format } => routes::list(&open()?, rev.as_deref(), format, screen),
        Command::Rules { test: true } => rules::test(&open()?, screen),
        Command::Rules { test: false } => rules::list(&cli.folder, screen),
        Command::Explain { rule } => rules::explain(&rule, &cli.folder, screen),
        Command::Prompt { task, mode, intent, strict } => {
            let request =
                Request { mode, strict, intent: Vec::from_iter(intent), ..Request::default() };
            let prompt = open()?.prompt(task, &request, screen)?;
            screen.say(&text::Page::new(None).wrap(&prompt, ""));
            Ok(Exit::Passed)
        }
        Command::Question { run } => reviewing::question(&open()?, run.as_deref()),
        Command::Brief { id } => briefs::print(&open()?, id.as_deref(), screen),
        Command::HandIn { id } => briefs::hand_in(&open()?, &id, screen),
        Command::Trust { strict, revoke } => setup::trust(&open()?, strict, revoke, screen),
        Command::Init(args) => init::init(&open()?, &args, screen),
        Command::Baseline { add } => init::baseline(&open()?, add, screen),
        Command::Doctor => Ok(setup::doctor(&cli.folder, screen)),
        Command::Hook(args) => match args.action {
            None => hook::agent::answer_event(&cli.folder, args.agent, args.wait),
            Some(HookAction::Work { session }) => hook::agent::work(&open()?, &session, args.wait),
            Some(HookAction::PreCommit) => hook::git::pre_commit(&open()?, screen),
            Some(HookAction::PrePush { .. }) => hook::git::pre_push(&open()?, screen),
            Some(HookAction::Install(it)) => hooks::install(&open()?, &it, screen),
            Some(HookAction::Uninstall(it)) => hooks::uninstall(&open()?, &it, screen),
        },
        Command::Mcp => mcp::serve(&cli.folder),
        Command::Completions { shell } => generated::completions(shell),
        Command::Man => generated::man(),
        Command::Schema { of } => generated::schema(of),
    }
}
