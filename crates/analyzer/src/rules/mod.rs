//! The built-in rules.

mod architecture;
mod breaking;
mod committed_secret;
mod data_loss;
mod flow;
mod performance;
mod quality;
mod removed_guard;
mod security;
mod words;

pub use committed_secret::mask;
use cycle::{Kind, Severity};

use crate::candidate::Candidate;
use crate::scope::{Scope, Side};

pub fn all() -> impl Iterator<Item = &'static Rule> {
    let kinds = [security::ALL, architecture::ALL, breaking::ALL, data_loss::ALL, performance::ALL];
    let others = [&committed_secret::RULE, &removed_guard::CSRF, &removed_guard::ROUTE];
    kinds.into_iter().chain([quality::ALL]).flatten().copied().chain(others)
}

pub struct Rule {
    pub name: &'static str,
    pub kind: Kind,
    /// That of a confident finding.
    pub severity: Severity,
    pub cwe: Option<u32>,
    pub summary: &'static str,
    pub fixable: bool,
    /// Markdown: why, a faulty and a good example, and when to waive it.
    pub explanation: &'static str,
    pub(crate) check: Check,
}

pub(crate) enum Check {
    /// Request data reaches a kind of sink, or a library is misused.
    Flow(flow::FlowCheck),
    /// Runs on each side; what only the new side has is reported.
    EachSide(for<'p> fn(&Side<'p>) -> Vec<Candidate<'p>>),
    /// Compares the sides itself.
    Change(for<'p> fn(&Scope<'p>) -> Vec<Candidate<'p>>),
}
