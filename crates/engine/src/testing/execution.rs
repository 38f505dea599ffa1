//! Running one test command.

use cycle::{Error, Result};
use worktree::child::{self, Ending, Finished, Job};
use worktree::repo_path;

use super::output::Output;
use super::reach::{Fixed, Measured, Probe};
use super::{Idle, Tally, TestCommand, TestResult};
use crate::progress::{Progress, during};
use crate::secrets::masked;
use crate::workspace::Workspace;

pub(crate) enum Outcome {
    Ran(TestResult),
    Idle(Idle),
}

/// Also gives what could be measured of the `fixed` files.
pub(crate) fn run(
    workspace: &Workspace,
    ui: &dyn Progress,
    command: &TestCommand,
    fixed: &[Fixed],
) -> Result<(Outcome, Measured)> {
    // Python would take a rolled-back file of the same size and second for the one it compiled.
    let variables = command.clone().with("PYTHONDONTWRITEBYTECODE", "1").variables;
    let job = Job {
        script: command.as_run(),
        folder: &repo_path::on_disk(workspace.repo.root()?, &command.dir),
        input: "",
        variables: variables.into_iter().map(|(name, value)| (name, value.into())).collect(),
        timeout: command.timeout,
        capture: false,
        registry: &workspace.store.registry(),
    };
    let run = |job: &Job<'_>| {
        let work = || child::run(job, &|line| ui.progress(&masked(line)));
        outcome(command, during(ui, &format!("Testing with {command}"), work)?)
    };
    let root = workspace.repo.root()?;
    let Some(probe) = Probe::new(&job, root, command.coverage.as_deref(), fixed)? else {
        return Ok((run(&job)?, Measured::new()));
    };
    let variables = job.variables.iter().cloned().chain(probe.variable()).collect();
    match run(&Job { script: probe.script.as_deref().unwrap_or(job.script), variables, ..job })? {
        Outcome::Ran(result) if result.passed => Ok((Outcome::Ran(result), probe.measured()?)),
        // Measuring must not be what fails a fix.
        _ if probe.script.is_some() => Ok((run(&job)?, Measured::new())),
        other => Ok((other, Measured::new())),
    }
}

fn outcome(command: &TestCommand, finished: Finished) -> Result<Outcome> {
    let output = Output::read(&finished.log);
    let is_missing = match finished.ending {
        Ending::CouldNotStart => !output.has_results(),
        Ending::Exited(code) => code != 0 && output.lacks_runner(),
        _ => false,
    };
    let idle =
        |why: &str| Ok(Outcome::Idle(Idle { command: command.clone(), why: why.to_owned() }));
    match finished.ending {
        _ if is_missing && command.is_detected => idle("is not installed"),
        _ if is_missing => Err(Error::new(
            format!(
                "the test command {command} could not start\n{}",
                masked(finished.last_lines(5))
            )
            .trim_end(),
            "install what it needs and `review-cycle resume`, or run again with `--test COMMAND` \
             or `--no-tests`",
        )),
        Ending::Exited(code) if output.ran_none(code, command.as_run()) => idle("ran no test"),
        ending => {
            let (passed, tally) = (ending == Ending::Exited(0), output.tally());
            let has_ended = matches!(ending, Ending::Exited(_)) && !command.may_stop_early;
            Ok(Outcome::Ran(TestResult {
                command: command.clone(),
                passed,
                ending: ending.describe(command.timeout),
                seconds: finished.elapsed.as_secs_f64(),
                output: if passed { String::new() } else { masked(&output.bad_news()) },
                tally: match passed {
                    // Such a failure is of a try that was repeated, or of a runner that is under test.
                    true => Tally { passed: tally.passed, ..Tally::default() },
                    false => Tally {
                        failing: tally.failing.iter().map(|name| masked(name)).collect(),
                        is_whole: tally.is_whole && has_ended,
                        ..tally
                    },
                },
                reused: false,
            }))
        }
    }
}
