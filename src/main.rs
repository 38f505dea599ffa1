//! The `review-cycle` command.

mod args;
mod commands;
mod exit;
mod hook;
mod mcp;
mod menu;
mod pull_request;
mod reports;
mod screen;
mod text;

use std::process::ExitCode;

use clap::Parser;
use engine::{interrupt, scratch};

use args::Cli;
use exit::Exit;

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(usage) => return commands::report_usage(&usage).into(),
    };
    interrupt::install(|| {
        menu::restore_terminal();
        scratch::remove();
    });
    let exit = commands::dispatch(cli);
    scratch::remove();
    match exit {
        Exit::Error if interrupt::is_requested() => interrupt::EXIT_CODE.into(),
        exit => exit.into(),
    }
}
