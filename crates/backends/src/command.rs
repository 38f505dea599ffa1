//! `cmd:COMMAND`: a shell command that reads a prompt and a request file.

use cycle::backend::{Brief, Fixer, FixerExit, Progress, Report, Reviewer};
use cycle::{Error, Result};
use worktree::child::{self, Ending, Finished, Job};
use worktree::{OrFail, scratch};

use crate::{Limits, native, prompt};

pub(crate) struct ShellCommand {
    name: String,
    script: String,
    limits: Limits,
}

impl ShellCommand {
    pub(crate) fn new(name: &str, script: &str, limits: Limits) -> Self {
        Self { name: name.to_owned(), script: script.to_owned(), limits }
    }

    fn run(
        &self,
        brief: &Brief,
        prompt: &str,
        capture: bool,
        say: Progress<'_>,
    ) -> Result<Finished> {
        let folder = scratch::folder()?;
        let request = folder.path().join("request.json");
        serde_json::to_vec(brief)
            .map_err(Into::into)
            .and_then(|json| std::fs::write(&request, json))
            .or_fail("write", &request)?;
        let job = Job {
            script: &self.script,
            folder: &self.limits.root,
            input: prompt,
            variables: vec![("REVIEW_CYCLE_REQUEST".to_owned(), request.into())],
            timeout: self.limits.timeout,
            capture,
            registry: &self.limits.registry,
        };
        child::run(&job, say)
    }

    fn failure(&self, role: &str, what: &str, finished: &Finished) -> Error {
        let hint = match finished.ending {
            Ending::CouldNotStart => "check that the program is installed, on PATH and executable",
            Ending::TimedOut => "raise `reviewer-timeout` in review-cycle.toml if it needs longer",
            Ending::Exited(_) | Ending::TooMuchOutput => {
                r#"a reviewer exits 0 or 1 and prints {"findings": [{"severity": "warning", "message": "..."}]}"#
            }
        };
        let message = format!("the {role} `{}` {what}\n{}", self.name, finished.last_lines(10));
        Error::new(message.trim_end(), hint)
    }

    fn report_of(&self, finished: &Finished) -> Result<Report> {
        let what = match finished.ending {
            Ending::Exited(0 | 1) => {
                match native::read(&finished.captured, &self.name, &self.limits.root) {
                    Ok(report) => return Ok(report),
                    Err(cause) => format!("printed an unreadable report: {cause}"),
                }
            }
            other => other.describe(self.limits.timeout),
        };
        Err(self.failure("reviewer", &what, finished))
    }
}

impl Reviewer for ShellCommand {
    fn review(&self, brief: &Brief, progress: Progress<'_>) -> Result<Report> {
        let prompt = prompt::review(brief);
        let first = self.run(brief, &prompt, true, progress)?;
        match self.report_of(&first) {
            Err(_) if matches!(first.ending, Ending::Exited(_) | Ending::TimedOut) => {
                self.report_of(&self.run(brief, &prompt, true, progress)?)
            }
            settled => settled,
        }
    }
}

impl Fixer for ShellCommand {
    fn fix(&self, brief: &Brief, progress: Progress<'_>) -> Result<FixerExit> {
        let finished = self.run(brief, &prompt::fix(brief), false, progress)?;
        let what = finished.ending.describe(self.limits.timeout);
        match finished.ending {
            Ending::Exited(0) => Ok(FixerExit::Done),
            Ending::CouldNotStart => Err(self.failure("fixer", &what, &finished)),
            _ => Ok(FixerExit::Failed { why: format!("the fixer {what}"), output: finished.tail }),
        }
    }
}
