//! What a verdict rests on: the files that were read, the tests and the waivers.

use cycle::words::{count, some_of};
use serde::{Deserialize, Serialize};

use crate::history::History;
use crate::record::{Record, Verdict};
use crate::review::{Hosted, Review};
use crate::testing::{Purpose, TestRun};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grounds {
    pub files: usize,
    pub read: usize,
    /// Source files that no reviewer could read.
    pub unread: Vec<String>,
    pub reviewers: Vec<String>,
    /// Set if the host is among them.
    #[serde(default)]
    pub host: Option<Hosted>,
    /// `None` if tests were not due: in a single review, in quick mode, or with a critical open.
    pub testing: Option<Testing>,
    pub waivers: usize,
}

/// The tests on the reviewed tree.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Testing {
    /// Whether every command that executed a test passed. `None` if none did.
    pub has_passed: Option<bool>,
    /// The numbers of single tests, if every runner gave them.
    pub passed: Option<usize>,
    pub failed: Option<usize>,
    /// Why all or some of the commands executed no test.
    pub untested: Option<String>,
    /// The places of kept fixes that no test ran.
    #[serde(default)]
    pub missed: Vec<String>,
}

impl Review {
    pub fn grounds(&self) -> Grounds {
        let coverage = &self.coverage;
        Grounds {
            files: coverage.reviewed.len() + coverage.skipped.len() + coverage.omitted.len(),
            read: coverage.reviewed.len(),
            unread: coverage.skipped.iter().map(|file| file.path.clone()).collect(),
            reviewers: self.reviewers.clone(),
            host: self.host,
            testing: None,
            waivers: self.waived.len(),
        }
    }
}

impl History {
    pub fn grounds(&self) -> Option<Grounds> {
        let review = self.review()?;
        Some(Grounds { testing: self.testing_of(&review.tree), ..review.grounds() })
    }

    pub(crate) fn testing_of(&self, tree: &str) -> Option<Testing> {
        self.records.iter().rev().find_map(|record| match record {
            Record::Tested(run) if run.tree == tree => {
                Some(Testing { missed: self.missed_fixes(), ..Testing::from(run) })
            }
            Record::Untested { why, tree: Some(own) } if own == tree => {
                Some(Testing { untested: Some(why.clone()), ..Testing::default() })
            }
            _ => None,
        })
    }

    fn missed_fixes(&self) -> Vec<String> {
        let (mut kept, mut last) = (Vec::new(), &[][..]);
        for record in &self.records {
            match record {
                Record::FixStarted { .. } => last = &[],
                Record::Tested(run) if run.purpose == Purpose::Fix => last = &run.reach.missed,
                Record::FixEnded { verdict: Verdict::Kept, .. } => kept.extend_from_slice(last),
                _ => {}
            }
        }
        kept
    }
}

impl From<&TestRun> for Testing {
    fn from(run: &TestRun) -> Self {
        let has_passed = (!run.results.is_empty()).then(|| run.failures().next().is_none());
        let failed = run.failures().map(|it| Some(it.tally.failed).filter(|failed| *failed > 0));
        let idle: Vec<String> = run.idle.iter().map(ToString::to_string).collect();
        Self {
            has_passed,
            passed: has_passed.and(run.results.iter().map(|it| it.tally.passed).sum()),
            failed: has_passed.and(failed.sum()),
            untested: (!idle.is_empty()).then(|| some_of(&idle)),
            missed: Vec::new(),
        }
    }
}

impl std::fmt::Display for Testing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let tests =
            |number: Option<usize>| number.map_or("tests".to_owned(), |it| count(it, "test"));
        match (self.has_passed, self.passed) {
            (None, _) => {}
            (Some(true), passed) => write!(f, "{} passed", tests(passed))?,
            (Some(false), None) => write!(f, "{} failed", tests(self.failed))?,
            (Some(false), Some(passed)) => {
                write!(f, "{} failed, {passed} passed", tests(self.failed))?
            }
        }
        if !self.missed.is_empty() {
            write!(f, "; no test ran the fix at {}", some_of(&self.missed))?;
        }
        let lead = if self.has_passed.is_some() { "; partly untested" } else { "untested" };
        self.untested.iter().try_for_each(|why| write!(f, "{lead}: {why}"))
    }
}

/// `Read 12 of 14 files (builtin); 48 tests passed; 1 waiver`. It holds the user's text.
impl std::fmt::Display for Grounds {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (files, reviewers) = (count(self.files, "file"), self.reviewers.join(", "));
        write!(f, "Read {} of {files} ({reviewers}); ", self.read)?;
        match &self.testing {
            Some(testing) => write!(f, "{testing}")?,
            None => write!(f, "no tests run")?,
        }
        match self.host {
            Some(Hosted::Subagent) => write!(f, "; a subagent of the host reviewed")?,
            Some(Hosted::HandedIn) => write!(f, "; the host's report was handed in")?,
            None => {}
        }
        if self.waivers > 0 {
            write!(f, "; {}", count(self.waivers, "waiver"))?;
        }
        if !self.unread.is_empty() {
            write!(f, "; not read: {}", some_of(&self.unread))?;
        }
        Ok(())
    }
}
