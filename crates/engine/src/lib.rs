//! Carries out the state machine's steps: reviews, the fix transaction, tests. Never prints.
//!
//! Internal to review-cycle: the command line is the product's only interface.

mod approval;
mod briefing;
mod cheat;
mod config;
mod diff;
mod footprint;
#[cfg(fuzzing)]
pub mod fuzzing;
mod history;
mod lexer;
mod pruning;
pub mod record;
mod recorder;
mod request;
mod restore;
mod review;
mod run;
mod secrets;
mod sides;
mod spending;
mod testing;
mod ui;
mod undo;
mod waivers;
mod workspace;

pub use approval::{Approval, Verification};
pub use config::Role;
pub use history::{Attempt, History, Status};
pub use request::{Request, Selection};
pub use restore::SavedCopy;
pub use review::{Review, Reviewed};
pub use run::{Reply, Started};
pub use sides::Comparison;
pub use spending::Spent;
pub use testing::{Purpose, TestResult, TestRun};
pub use ui::{Recovery, Ui};
pub use waivers::{Source, Waived};
pub use workspace::Workspace;
pub use worktree::{OrFail, interrupt, platform, repo_path, scratch};

/// The name of the analyzer, as a reviewer and as a fixer.
pub const BUILTIN: &str = "builtin";

/// For patterns written in this crate, each of which some test compiles.
fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("a built-in pattern is valid")
}
