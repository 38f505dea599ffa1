//! What a command came to, in each format but text.

mod document;
mod format;
pub mod json;

pub use document::Document;
pub use format::{Format, OutputArgs};
