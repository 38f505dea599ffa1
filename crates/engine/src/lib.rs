//! Carries out the state machine's steps: reviews, the fix transaction, tests. Never prints.
//!
//! Internal to review-cycle: the command line is the product's only interface.

mod approval;
mod briefing;
mod cheat;
mod config;
mod conversation;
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
mod revisit;
mod run;
mod secrets;
pub mod setup;
mod sides;
mod spending;
mod testing;
mod ui;
mod undo;
mod waivers;
mod workspace;

pub use approval::{Approval, Verification};
pub use config::{Role, configuration_schema};
pub use conversation::{Conversation, Due, Word};
pub use history::{Attempt, History, Status};
pub use request::{Request, Selection};
pub use restore::SavedCopy;
pub use review::{Review, Reviewed};
pub use revisit::{Revisit, Suggestion};
pub use run::{Reply, Started};
pub use sides::Comparison;
pub use spending::Spent;
pub use testing::{Purpose, TestCommand, TestResult, TestRun};
pub use ui::{Recovery, Ui, Unwatched};
pub use waivers::{Source, Waived};
pub use workspace::Workspace;
pub use worktree::{OrFail, interrupt, platform, repo_path, scratch};

/// The name of the analyzer, as a reviewer and as a fixer.
pub const BUILTIN: &str = "builtin";

/// The name of the agent that calls review-cycle, as a fixer.
pub const HOST: &str = "host";

/// For patterns written in this crate, each of which some test compiles.
fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("a built-in pattern is valid")
}
