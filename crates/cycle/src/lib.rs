//! Findings, scores, modes and the state machine. No I/O and no clock.
//!
//! Internal to review-cycle: the command line is the product's only interface.

pub mod change;
pub mod files;
mod finding;

pub use finding::{Coverage, Finding, Kind, Severity, Side, Skipped, TraceStep, digest};
