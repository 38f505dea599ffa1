//! What the engine asks of outside reviewers and fixers.

use serde::Serialize;

use crate::{Finding, Mode, Result, Score};

/// The facts that a reviewer or fixer works from.
#[derive(Clone, Debug, Serialize)]
pub struct Brief {
    pub mode: Mode,
    pub cycle: u32,
    pub paths: Vec<String>,
    pub diff: String,
    /// Those to fix; empty for a reviewer.
    pub findings: Vec<Finding>,
    /// Why the last attempt was rolled back.
    pub rejected: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub score: Option<Score>,
    pub findings: Vec<Finding>,
}

/// Called now and then with the latest line that a program printed.
pub type Progress<'a> = &'a dyn Fn(&str);

pub trait Reviewer {
    /// A review that did not happen is an error, never an empty report.
    fn review(&self, brief: &Brief, progress: Progress<'_>) -> Result<Report>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FixerExit {
    Done,
    /// It started, so the cycle is used.
    Failed {
        why: String,
        output: String,
    },
}

pub trait Fixer {
    /// Edits the working tree. An error means that the fixer never got to work.
    fn fix(&self, brief: &Brief, progress: Progress<'_>) -> Result<FixerExit>;
}
