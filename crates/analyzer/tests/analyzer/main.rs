//! The analyzer's tests, as one binary.

#![allow(clippy::unwrap_used)]

mod callers;
mod coverage;
mod edits;
mod findings;
mod flows;
mod forms;
mod markdown;
mod reference;
mod rewrites;
mod robustness;
mod routes;
mod rules;
mod secrets;
mod sides;
