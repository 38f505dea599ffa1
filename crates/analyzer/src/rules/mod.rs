//! The built-in rules.

mod committed_secret;
mod destructive_migration;
mod flow;
mod import_cycle;
mod layer_violation;
mod pattern;
mod quadratic_search;
mod removed_guard;
mod removed_public_name;
mod security;
mod words;

pub use committed_secret::mask;
use cycle::{Kind, Severity};

use crate::candidate::Candidate;
use crate::scope::{Scope, Side};

static OTHERS: &[&Rule] = &[
    &committed_secret::RULE,
    &destructive_migration::RULE,
    &import_cycle::RULE,
    &layer_violation::RULE,
    &quadratic_search::RULE,
    &removed_guard::CSRF,
    &removed_guard::ROUTE,
    &removed_public_name::RULE,
];

pub fn all() -> impl Iterator<Item = &'static Rule> {
    security::ALL.iter().chain(OTHERS).copied()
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
