//! Getting a repository ready: what it holds, what is missing, and its git hooks.

mod diagnosis;
mod git_hooks;
mod survey;

pub use diagnosis::{Check, Health};
pub use git_hooks::{GitHook, Installation};
pub use survey::Survey;
