//! Why a back end gave no usable reply.

use cycle::Error;
use cycle::backend::FixerExit;

#[derive(Debug)]
pub(crate) struct Failure {
    /// Completes "the reviewer `NAME` ...".
    pub what: String,
    /// What it printed or replied.
    pub output: String,
    pub hint: String,
    pub stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    /// It never got to work: it is missing, refused the key or could not be reached.
    NotStarted,
    /// Another try may go better.
    Passing,
    /// Another try would end the same.
    Final,
}

impl Failure {
    pub fn new(stage: Stage, what: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { what: what.into(), output: String::new(), hint: hint.into(), stage }
    }

    pub fn with_output(self, output: &str) -> Self {
        Self { output: output.trim_end().to_owned(), ..self }
    }

    pub fn into_error(self, role: &str, name: &str) -> Error {
        let output = cycle::words::last_lines(&self.output, 10);
        Error::new(format!("the {role} `{name}` {}\n{output}", self.what).trim_end(), self.hint)
    }

    /// A fixer that got to work has used its cycle.
    pub fn into_exit(self, name: &str) -> cycle::Result<FixerExit> {
        match self.stage {
            Stage::NotStarted => Err(self.into_error("fixer", name)),
            _ => Ok(FixerExit::Failed {
                why: format!("the fixer {}", self.what),
                output: self.output,
            }),
        }
    }
}

/// The tool's own trouble, such as an interruption or a full disk.
impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new(Stage::NotStarted, format!("was stopped: {}", error.message), error.hint)
    }
}

pub(crate) const TIMEOUT_HINT: &str =
    "raise `reviewer-timeout` or `fixer-timeout` in review-cycle.toml if it needs longer";

/// Tries a second time where that can help.
pub(crate) fn with_one_retry<T>(attempt: impl Fn() -> Result<T, Failure>) -> Result<T, Failure> {
    attempt().or_else(|failure| match failure.stage {
        Stage::Passing => attempt(),
        Stage::NotStarted | Stage::Final => Err(failure),
    })
}

/// For a process that did not exit as it should.
pub(crate) fn of_process(
    finished: &worktree::child::Finished,
    timeout: std::time::Duration,
    hint: &str,
) -> Failure {
    use worktree::child::Ending;
    let (stage, hint) = match finished.ending {
        Ending::CouldNotStart => {
            (Stage::NotStarted, "check that the program is installed, on PATH and executable")
        }
        Ending::TimedOut => (Stage::Passing, TIMEOUT_HINT),
        Ending::Exited(_) => (Stage::Passing, hint),
        Ending::TooMuchOutput => (Stage::Final, hint),
    };
    Failure::new(stage, finished.ending.describe(timeout), hint).with_output(&finished.tail)
}
