//! What makes data safe, and the loss of it.

mod backtracking;
mod defences;
mod guards;
mod helpers;
mod inspection;
mod patterns;
mod prototypes;
mod sanitizers;
mod schemas;
mod trust;

pub use defences::{Defence, UNSEEN_SINK};
pub use inspection::Inspection;
