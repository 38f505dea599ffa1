//! Outside programs as reviewers and fixers, and the readers of their reports.
//!
//! Internal to review-cycle: the command line is the product's only interface.

mod command;
mod native;
mod prompt;

use std::path::PathBuf;
use std::time::Duration;

use cycle::backend::{Fixer, Reviewer};
use cycle::{Error, Result};

use command::ShellCommand;

/// Where and for how long a back end may work.
#[derive(Clone)]
pub struct Limits {
    pub root: PathBuf,
    pub registry: PathBuf,
    pub timeout: Duration,
}

pub fn reviewer(name: &str, limits: Limits) -> Result<Box<dyn Reviewer>> {
    Ok(Box::new(ShellCommand::new(name, script(name, "reviewer")?, limits)))
}

pub fn fixer(name: &str, limits: Limits) -> Result<Box<dyn Fixer>> {
    Ok(Box::new(ShellCommand::new(name, script(name, "fixer")?, limits)))
}

fn script<'a>(name: &'a str, role: &str) -> Result<&'a str> {
    name.strip_prefix("cmd:").filter(|script| !script.trim().is_empty()).ok_or_else(|| {
        Error::new(
            format!("unknown {role} `{name}`"),
            format!("a {role} is `builtin`, or `cmd:` followed by a shell command"),
        )
    })
}
