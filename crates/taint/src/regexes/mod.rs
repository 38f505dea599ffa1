//! What a regular expression matches, and how long a backtracking engine can take to find out.

mod ambiguity;
mod automaton;
mod dialect;
mod expression;

pub use ambiguity::{Growth, growth};
pub use expression::Expression;
