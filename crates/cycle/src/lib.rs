//! Findings, scores, modes and the state machine. No I/O and no clock.
//!
//! Internal to review-cycle: the command line is the product's only interface.

pub mod backend;
pub mod change;
mod error;
pub mod files;
mod finding;
pub mod machine;
mod mode;
mod opinion;
mod question;
mod route;
mod score;
mod usage;
pub mod words;

pub use error::{Error, Result};
pub use finding::{
    Coverage, Finding, Kind, Omitted, Proposal, Severity, Side, Skipped, TraceStep, digest,
};
pub use mode::{Mode, Policy};
pub use opinion::{Dispute, Opinion, Stance};
pub use question::{Answer, Decision, Question, Reason, Via};
pub use route::Route;
pub use score::Score;
pub use usage::{Budget, Usage};
