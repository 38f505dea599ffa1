//! Getting a repository ready: what it holds, what is missing, its baseline and its git hooks.

mod baseline;
mod diagnosis;
mod git_hooks;
mod house_rules;
mod survey;
mod tools;

pub use baseline::{BASELINE, Stock};
pub use diagnosis::{Check, Health};
pub use git_hooks::{GitHook, Installation};
pub use house_rules::Trial;
pub use survey::Survey;
pub use tools::UsedTool;
