//! What the engine asks of outside reviewers and fixers.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Dispute, Finding, Mode, Result, Score, Usage};

pub trait Backend: Send + Sync {
    fn reach(&self) -> Reach;

    /// `None` for a command, which is given every change whole and is run every time.
    fn model(&self) -> Option<&Model>;

    /// A review that did not happen is an error, never an empty report. `None` if the reply is
    /// still to come, which only the host's is.
    fn review(&self, brief: &Brief, folder: &Path, watcher: &dyn Watcher)
    -> Result<Option<Report>>;

    /// Tries to refute the brief's one finding. Only a model is asked. `None` as for `review`.
    fn check(&self, brief: &Brief, folder: &Path, watcher: &dyn Watcher) -> Result<Option<Ruling>>;

    /// An error means that the fixer never got to work.
    fn fix(
        &self,
        brief: &Brief,
        folder: &Path,
        watcher: &dyn Watcher,
    ) -> Result<(FixerExit, Vec<Dispute>)>;
}

/// Which files a back end can get at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    WorkingTree,
    /// It reviews a copy of the new side, and fixes in the working tree.
    Copy,
    /// It reads the working tree, and cannot write.
    Reading,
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

/// What one prompt asks for. A check is part of a review.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Errand {
    Review,
    Check,
    Fix,
}

impl Errand {
    pub fn task(self) -> Task {
        if self == Self::Fix { Task::Fix } else { Task::Review }
    }
}

impl From<Task> for Errand {
    fn from(task: Task) -> Self {
        if task == Task::Fix { Self::Fix } else { Self::Review }
    }
}

/// The facts that a reviewer or fixer works from. Commands read it as JSON.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Brief {
    pub mode: Mode,
    pub cycle: u32,
    pub paths: Vec<String>,
    pub diff: String,
    /// Those to fix, or the one to check; empty for a review.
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
    /// The id of the new side.
    #[serde(skip)]
    pub tree: String,
    /// `diff` holds only what was edited since the last review.
    #[serde(skip)]
    pub is_of_edits: bool,
    #[serde(skip)]
    pub background: Background,
}

/// What is known of a change beyond its diff.
#[derive(Clone, Debug, Default)]
pub struct Background {
    /// What people say that it is for, each text after its source.
    pub purpose: Vec<String>,
    /// Code that it uses or that uses it, each piece under a title.
    pub passages: Vec<String>,
    /// Its routes, guards and data accesses.
    pub facts: Vec<String>,
    /// The built-in findings that are reported anyway.
    pub known: Vec<Finding>,
    /// Those that the analyzer is not sure of.
    pub doubts: Vec<Finding>,
    /// The files that the analyzer could not read.
    pub unread: Vec<String>,
    /// What people have let pass in these files, and why.
    pub dismissed: Vec<String>,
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

/// The result of a check.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Ruling {
    pub refuted: bool,
    pub reason: String,
    /// The code that a refutation rests on.
    pub path: Option<String>,
    pub quote: Option<String>,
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
