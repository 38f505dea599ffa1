//! Follows request data to sinks, by the models of libraries.
//!
//! Internal to review-cycle: the command line is the product's only interface.

mod engine;
pub mod models;
mod regexes;
mod values;

pub use engine::*;
pub use regexes::{Growth, growth};
pub use values::{Step, StepKind};
