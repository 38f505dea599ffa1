//! One problem in a change, and the account of which files were read.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Opinion, Stance};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Critical,
    Warning,
    Suggestion,
}

impl Severity {
    pub const ALL: [Self; 3] = [Self::Critical, Self::Warning, Self::Suggestion];

    pub fn name(self) -> &'static str {
        match self {
            Self::Critical => "critical",
            Self::Warning => "warning",
            Self::Suggestion => "suggestion",
        }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Security,
    Performance,
    Architecture,
    DataLoss,
    Breaking,
    Correctness,
    Maintainability,
}

impl Kind {
    pub const ALL: [Self; 7] = [
        Self::Security,
        Self::Performance,
        Self::Architecture,
        Self::DataLoss,
        Self::Breaking,
        Self::Correctness,
        Self::Maintainability,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Security => "security",
            Self::Performance => "performance",
            Self::Architecture => "architecture",
            Self::DataLoss => "data-loss",
            Self::Breaking => "breaking",
            Self::Correctness => "correctness",
            Self::Maintainability => "maintainability",
        }
    }

    pub fn always_blocks(self) -> bool {
        !matches!(self, Self::Correctness | Self::Maintainability)
    }
}

/// Which tree a line number refers to. Removed code exists only on the old side.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    Old,
    #[default]
    New,
}

/// Lines and columns count from 1. Columns count characters, and `end_column` is exclusive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// Eight hex digits that survive edits elsewhere in the file.
    pub id: String,
    pub severity: Severity,
    pub kind: Kind,
    pub rule: Option<String>,
    pub cwe: Option<u32>,
    pub path: Option<String>,
    pub side: Side,
    pub line: Option<u32>,
    pub end_line: Option<u32>,
    pub column: Option<u32>,
    pub end_column: Option<u32>,
    pub message: String,
    pub help: Option<String>,
    pub reviewer: String,
    /// The other reviewers that found the same.
    pub also_by: Vec<String>,
    pub trace: Vec<TraceStep>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proposal: Option<Proposal>,
    /// The code that a model says it is about, until that has set its place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
    /// An input or a sequence that goes wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scenario: Option<String>,
    /// The steps of the paths to the same place that `trace` does not show, one path after another.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_paths: Vec<TraceStep>,
    /// The oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub opinions: Vec<Opinion>,
}

/// An edit that would mend a finding, and that only its author can judge.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Proposal {
    /// What must hold for the edit to be right.
    pub assumes: String,
    /// A unified diff, with secrets masked.
    pub diff: String,
}

impl Finding {
    /// For a fixer, who must end them all.
    pub fn with_every_path(mut self) -> Self {
        self.trace.append(&mut self.other_paths);
        self
    }

    /// A finding with no place; callers fill in the rest with struct update syntax.
    pub fn new(severity: Severity, kind: Kind, reviewer: &str, message: String) -> Self {
        Self {
            id: digest(&[&message]),
            severity,
            kind,
            rule: None,
            cwe: None,
            path: None,
            side: Side::New,
            line: None,
            end_line: None,
            column: None,
            end_column: None,
            message,
            help: None,
            reviewer: reviewer.to_owned(),
            also_by: Vec::new(),
            trace: Vec::new(),
            other_paths: Vec::new(),
            proposal: None,
            quote: None,
            scenario: None,
            opinions: Vec::new(),
        }
    }

    pub fn is_critical(&self) -> bool {
        self.severity == Severity::Critical
    }

    /// The last word on it.
    pub fn stance(&self) -> Option<Stance> {
        self.opinions.iter().map(|it| it.stance).rfind(|it| *it != Stance::Unchecked)
    }

    /// Whether it blocks, and its fixer's objection is not settled.
    pub fn is_disputed(&self) -> bool {
        self.is_critical() && self.stance() == Some(Stance::Disputes)
    }

    /// What speaks for it and against it, each with its label.
    pub fn arguments(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let opinions = self.opinions.iter().map(|it| (it.stance.label(), it.reason.as_str()));
        self.scenario.iter().map(|it| ("scenario", it.as_str())).chain(opinions)
    }

    /// What a waiver calls this finding: its rule, or its kind if the reviewer named no rule.
    pub fn rule_or_kind(&self) -> &str {
        self.rule.as_deref().unwrap_or(self.kind.name())
    }

    /// `path:line`, as far as they are known.
    pub fn place(&self) -> Option<String> {
        Some(place(self.path.as_ref()?, self.line))
    }

    /// Every line that the finding or its trace points at.
    pub fn lines(&self) -> impl Iterator<Item = (Side, &str, RangeInclusive<u32>)> {
        let own = self.path.as_deref().zip(self.line);
        let own = own.map(|(path, line)| (self.side, path, line..=self.end_line.unwrap_or(line)));
        let steps = self.trace.iter();
        own.into_iter()
            .chain(steps.filter_map(|step| Some((step.side, &*step.path, step.line?..=step.line?))))
    }

    /// Its own file and those on its trace.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.path.as_deref().into_iter().chain(self.trace.iter().map(|step| step.path.as_str()))
    }
}

fn place(path: &str, line: Option<u32>) -> String {
    line.map_or_else(|| path.to_owned(), |line| format!("{path}:{line}"))
}

/// One stop on the way from a cause to a finding, such as from request data to a query.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TraceStep {
    pub path: String,
    pub side: Side,
    pub line: Option<u32>,
    pub message: String,
}

impl TraceStep {
    pub fn place(&self) -> String {
        place(&self.path, self.line)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    pub reviewed: Vec<String>,
    pub skipped: Vec<Skipped>,
    /// Those of `reviewed` that some reviewer could not read.
    pub partial: Vec<Omitted>,
    /// The other changed files, which need no review.
    pub omitted: Vec<Omitted>,
    /// Those of `skipped` and `partial` that the parser of their language rejects.
    #[serde(default)]
    pub unparsed: Vec<String>,
    /// Those of `reviewed` that are source though their extension is no language's.
    #[serde(default)]
    pub other_source: Vec<String>,
    /// By the name of a check, the files that it read.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub checked: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Omitted {
    pub path: String,
    pub reason: String,
}

/// A changed file that needs a review and could not be read in full.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
    /// Its language has a front end, so the cause lies in the file.
    pub supported: bool,
}

/// Eight hex digits that are the same on every machine and in every release.
pub fn digest(parts: &[&str]) -> String {
    let mut hash = sha1_smol::Sha1::new();
    for part in parts {
        hash.update(part.as_bytes());
        hash.update(&[0]);
    }
    hash.digest().to_string()[..8].to_owned()
}
