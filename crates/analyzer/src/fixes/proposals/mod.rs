//! Edits that may change what a program is meant to do, each with what it assumes.

pub mod guards;
pub mod hosts;
pub mod parsers;
pub mod secrets;
pub mod settings;
pub mod tokens;
