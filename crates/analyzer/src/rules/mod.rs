//! The built-in rules.

pub mod access;
mod architecture;
mod breaking;
mod committed_secret;
mod data_loss;
mod excerpt;
mod exposure;
mod flow;
pub mod house;
mod performance;
pub mod quality;
mod records;
mod removed_guard;
mod security;

pub use committed_secret::{Known, RULE as COMMITTED_SECRET, is_env_file, mask};
use cycle::{Kind, Severity};
use rayon::prelude::*;
use semantic::project::Project;
use syntax::file::File;

use crate::change::scope::{Scope, Side};
use crate::faults::candidate::Candidate;

pub fn all() -> impl Iterator<Item = &'static Rule> {
    let kinds = [security::ALL, architecture::ALL, breaking::ALL, data_loss::ALL, performance::ALL];
    let others = [&committed_secret::RULE, &removed_guard::CSRF, &removed_guard::ROUTE];
    kinds
        .into_iter()
        .chain([access::ALL, exposure::ALL, records::ALL, quality::ALL])
        .flatten()
        .copied()
        .chain(others)
}

/// What `find` reports in each file, in parallel.
fn in_each_file<'p>(
    side: &Side<'p>,
    find: fn(&'p Project<'p>, &'p File) -> Vec<Candidate<'p>>,
) -> Vec<Candidate<'p>> {
    side.files.par_iter().flat_map_iter(|file| find(side.project, file)).collect()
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

impl Rule {
    pub(crate) fn claim<'p>(&'static self, found: Vec<Candidate<'p>>) -> Faults<'p> {
        found.into_iter().map(|fault| (self, fault)).collect()
    }
}

pub(crate) enum Check {
    /// Request data reaches a kind of sink, or a library is misused.
    Flow(flow::FlowCheck),
    /// Runs on each side; what only the new side has is reported.
    EachSide(for<'p> fn(&Side<'p>) -> Vec<Candidate<'p>>),
    /// Runs on each side's table of routes; what only the new side has is reported.
    Routes(for<'p> fn(&access::Table<'p>) -> Vec<Candidate<'p>>),
    /// Compares the sides itself.
    Change(for<'p> fn(&Scope<'p>) -> Vec<Candidate<'p>>),
    /// As `Change`, for rules that would otherwise each do the same work.
    Joint(&'static JointCheck),
}

pub(crate) type Faults<'p> = Vec<(&'static Rule, Candidate<'p>)>;

/// Runs once, however many rules name it.
pub(crate) struct JointCheck(pub for<'p> fn(&Scope<'p>) -> Faults<'p>);
