//! What a review found, and what it read.

use std::collections::BTreeMap;

use cycle::{Kind, Severity, Side};
use engine::Source;
use schemars::JsonSchema;
use serde::Serialize;

use super::{list, require_every_key};

/// One problem. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(transform = require_every_key)]
pub struct Finding {
    /// Survives edits elsewhere in the file.
    pub id: String,
    pub severity: Severity,
    pub kind: Kind,
    pub rule: Option<String>,
    /// Its number in the Common Weakness Enumeration.
    pub cwe: Option<u32>,
    /// Relative to the repository's root.
    pub path: Option<String>,
    pub line: Option<u32>,
    pub end_line: Option<u32>,
    pub column: Option<u32>,
    /// Exclusive.
    pub end_column: Option<u32>,
    pub side: Side,
    /// What is wrong.
    pub message: String,
    /// An input or a sequence that goes wrong, if a model gave one.
    pub scenario: Option<String>,
    /// What checks and the fixer have said of it, the oldest first.
    pub opinions: Vec<cycle::Opinion>,
    /// What to do.
    pub help: Option<String>,
    pub reviewer: String,
    /// The other reviewers that found the same.
    pub also_by: Vec<String>,
    /// The steps from the cause to the finding.
    pub trace: Vec<TraceStep>,
    /// An edit that `run --accept` applies, given this finding's id.
    pub proposal: Option<cycle::Proposal>,
}

impl From<&cycle::Finding> for Finding {
    fn from(finding: &cycle::Finding) -> Self {
        let finding = finding.clone();
        Self {
            id: finding.id,
            severity: finding.severity,
            kind: finding.kind,
            rule: finding.rule,
            cwe: finding.cwe,
            path: finding.path,
            line: finding.line,
            end_line: finding.end_line,
            column: finding.column,
            end_column: finding.end_column,
            side: finding.side,
            message: finding.message,
            scenario: finding.scenario,
            opinions: finding.opinions,
            help: finding.help,
            reviewer: finding.reviewer,
            also_by: finding.also_by,
            trace: list(finding.trace),
            proposal: finding.proposal,
        }
    }
}

/// One stop on the way from a cause to a finding.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(transform = require_every_key)]
pub struct TraceStep {
    pub path: String,
    pub line: Option<u32>,
    pub side: Side,
    pub message: String,
}

impl From<cycle::TraceStep> for TraceStep {
    fn from(step: cycle::TraceStep) -> Self {
        Self { path: step.path, line: step.line, side: step.side, message: step.message }
    }
}

/// A finding and its waiver.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(transform = require_every_key)]
pub struct Waived {
    #[serde(flatten)]
    pub finding: Finding,
    pub reason: String,
    pub waived_by: Source,
    /// The change itself brings the waiver, and a strict review accepted that.
    pub new_waiver: bool,
}

impl From<&engine::Waived> for Waived {
    fn from(waived: &engine::Waived) -> Self {
        Self {
            finding: Finding::from(&waived.finding),
            reason: waived.reason.clone(),
            waived_by: waived.source,
            new_waiver: waived.is_new,
        }
    }
}

/// Which changed files were read.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Coverage {
    pub reviewed: Vec<String>,
    /// Source that no reviewer could read.
    pub skipped: Vec<Unread>,
    /// Reviewed, but not by every agent or model.
    pub partial: Vec<Unread>,
    /// Files that need no review.
    pub omitted: Vec<Unread>,
    /// By the name of a check, the files that it read.
    pub checked: BTreeMap<String, Vec<String>>,
}

impl From<&cycle::Coverage> for Coverage {
    fn from(coverage: &cycle::Coverage) -> Self {
        let cycle::Coverage { reviewed, skipped, partial, omitted, checked, .. } = coverage.clone();
        Self {
            reviewed,
            skipped: list(skipped),
            partial: list(partial),
            omitted: list(omitted),
            checked,
        }
    }
}

/// A file, and why it was not read.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Unread {
    pub path: String,
    pub reason: String,
}

impl From<cycle::Skipped> for Unread {
    fn from(file: cycle::Skipped) -> Self {
        Self { path: file.path, reason: file.reason }
    }
}

impl From<cycle::Omitted> for Unread {
    fn from(file: cycle::Omitted) -> Self {
        Self { path: file.path, reason: file.reason }
    }
}
