//! What the engine asks of outside reviewers and fixers.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Finding, Mode, Result, Score, Usage};

pub trait Backend: Sync {
    fn reach(&self) -> Reach;

    /// `None` for a command, which is given every change whole and is run every time.
    fn model(&self) -> Option<&Model>;

    /// A review that did not happen is an error, never an empty report.
    fn review(&self, brief: &Brief, folder: &Path, watcher: &dyn Watcher) -> Result<Report>;

    /// An error means that the fixer never got to work.
    fn fix(&self, brief: &Brief, folder: &Path, watcher: &dyn Watcher) -> Result<FixerExit>;
}

/// Which files a back end can get at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    WorkingTree,
    /// It reviews a copy of the new side, and fixes in the working tree.
    Copy,
    /// It sees only its prompt, and proposes edits.
    Prompt,
}

/// What the engine must know of a back end whose work is paid for.
pub struct Model {
    /// Two that share this give reviews that can stand for each other.
    pub identity: String,
    /// The bytes of the repository's text that one prompt may hold.
    pub capacity: usize,
}

pub trait Watcher: Sync {
    /// The latest line that the back end printed.
    fn progress(&self, line: &str);

    /// Told of every attempt, also of one that failed.
    fn spent(&self, usage: Usage);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Task {
    Review,
    Fix,
}

impl Task {
    pub fn name(self) -> &'static str {
        match self {
            Self::Review => "review",
            Self::Fix => "fix",
        }
    }
}

/// The facts that a reviewer or fixer works from. Commands read it as JSON.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Brief {
    pub mode: Mode,
    pub cycle: u32,
    pub paths: Vec<String>,
    pub diff: String,
    /// Those to fix; empty for a reviewer.
    pub findings: Vec<Finding>,
    /// Why the last attempt was rolled back.
    pub rejected: Option<String>,
    /// What this reviewer found the last time.
    pub earlier: Vec<Finding>,
    /// What the user and the project add to the instructions.
    #[serde(skip)]
    pub guidelines: Vec<Document>,
    /// Whole files, for a back end that can open none.
    #[serde(skip)]
    pub files: Vec<Document>,
    /// Changed paths that `diff` has no room for.
    #[serde(skip)]
    pub left_out: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Document {
    pub path: String,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub score: Option<Score>,
    pub findings: Vec<Finding>,
    /// `None` if the report does not speak of the earlier findings, and so replaces them.
    pub earlier: Option<Vec<Status>>,
    /// The files that a linter names. Its findings are about whole files, not about the change.
    pub linted: Option<Vec<String>>,
}

/// What has become of an earlier finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    pub id: String,
    pub fixed: bool,
    /// Where it is now.
    pub line: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FixerExit {
    Done,
    /// Edits for the engine to make.
    Proposed(Vec<Replacement>),
    /// It started, so the cycle is used.
    Failed {
        why: String,
        output: String,
    },
}

/// `old` must stand in the file exactly once. If it is empty, the file is new.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Replacement {
    pub path: String,
    pub old: String,
    pub new: String,
}
