//! What a command came to, in each format but text.

mod delivery;
mod document;
mod format;
mod github;
mod gitlab;
mod html;
mod issues;
pub mod json;
pub mod markdown;
mod sarif;
mod wording;
mod workflow_commands;

pub use delivery::{Delivery, print};
pub use document::{Document, Outcome};
pub use format::{Format, OutputArgs};
pub use github::annotations;
pub use workflow_commands::defuse_styled;
