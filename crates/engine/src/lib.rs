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
mod grounds;
mod history;
mod lexer;
mod patterns;
mod progress;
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
pub use config::{BUILTIN, HOST, Role, configuration_schema};
pub use conversation::{Conversation, Due, Word};
pub use grounds::{Grounds, Testing};
pub use history::{Attempt, History, Status};
pub use progress::Progress;
pub use request::{Request, Selection};
pub use restore::SavedCopy;
pub use review::{Hosted, Review, Reviewed, Ticket};
pub use revisit::{Head, Revisit, Rewrite, Suggestion};
pub use run::{Choices, Dismissal, Reply, Started};
pub use sides::Comparison;
pub use spending::Spent;
pub use testing::{Idle, Purpose, Reach, Tally, TestCommand, TestResult, TestRun};
pub use ui::{Recovery, Ui, Unwatched};
pub use waivers::{Source, Waived};
pub use workspace::Workspace;
pub use worktree::child::HOST_TOKEN;
pub use worktree::snapshot::Edit;
pub use worktree::{OrFail, interrupt, platform, repo_path, scratch};
