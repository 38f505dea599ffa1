//! What the outcome rests on.

use schemars::JsonSchema;
use serde::Serialize;

use super::require_every_key;

/// What the outcome rests on. `coverage` names the files.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(transform = require_every_key)]
pub struct Grounds {
    /// The line that follows the status line.
    pub summary: String,
    /// How many files changed.
    pub files: usize,
    /// How many of them a reviewer read.
    pub read: usize,
    pub reviewers: Vec<String>,
    /// How the report of the reviewer `host` came.
    pub host: Option<engine::Hosted>,
    pub tests: Tests,
    /// How many tests passed, if every runner said.
    pub tests_passed: Option<usize>,
    /// How many tests failed, if every runner said.
    pub tests_failed: Option<usize>,
    /// Why all or some of the test commands executed no test.
    pub untested: Option<String>,
    pub waivers: usize,
}

/// How the tests stand on the reviewed tree. They are `not-run` where none were due.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Tests {
    Passed,
    Failed,
    Untested,
    NotRun,
}

impl From<engine::Grounds> for Grounds {
    fn from(grounds: engine::Grounds) -> Self {
        let summary = grounds.to_string();
        let tests = match grounds.testing.as_ref().map(|testing| testing.has_passed) {
            Some(Some(true)) => Tests::Passed,
            Some(Some(false)) => Tests::Failed,
            Some(None) => Tests::Untested,
            None => Tests::NotRun,
        };
        let testing = grounds.testing.unwrap_or_default();
        Self {
            summary,
            files: grounds.files,
            read: grounds.read,
            reviewers: grounds.reviewers,
            host: grounds.host,
            tests,
            tests_passed: testing.passed,
            tests_failed: testing.failed,
            untested: testing.untested,
            waivers: grounds.waivers,
        }
    }
}
