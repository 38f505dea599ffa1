//! The exit codes.

use std::process::ExitCode;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Passed = 0,
    Blocked = 1,
    Error = 2,
    Waiting = 3,
}

impl Exit {
    /// An agent takes a hook's exit 2 as an order to go on, and would be held for ever.
    pub fn of_failure(is_hook: bool) -> Self {
        if is_hook { Self::Blocked } else { Self::Error }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}
