//! `hook`: an agent's events and git's.

mod agent;
mod args;
mod git;
mod replies;

use std::path::Path;

use cycle::Result;
use engine::Workspace;

use crate::commands::{Exit, setup};
use crate::screen::Screen;
use args::HookAction;
pub use args::HookArgs;

pub fn run(folder: &Path, args: HookArgs, screen: &Screen) -> Result<Exit> {
    let open = || Workspace::open(folder);
    match args.action {
        None => agent::answer_event(folder, args.wait),
        Some(HookAction::Work { session }) => agent::work(&open()?, &session, args.wait),
        Some(HookAction::PreCommit) => git::pre_commit(&open()?, screen),
        Some(HookAction::PrePush { .. }) => git::pre_push(&open()?, screen),
        Some(HookAction::Install(which)) => setup::install_hooks(&open()?, &which.chosen(), screen),
        Some(HookAction::Uninstall(which)) => {
            setup::uninstall_hooks(&open()?, &which.chosen(), screen)
        }
    }
}
