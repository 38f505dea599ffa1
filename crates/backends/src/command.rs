//! `cmd:COMMAND`: a shell command that reads a prompt and a request file.

use std::path::Path;

use cycle::backend::{Backend, Brief, FixerExit, Model, Reach, Report, Ruling, Task, Watcher};
use cycle::{Dispute, Error, Result};
use worktree::child::{self, Ending, Finished, Job};
use worktree::{OrFail, scratch};

use crate::failure::{self, Failure, Stage, with_one_retry};
use crate::{Limits, prompt, reports};

const HINT: &str = r#"a reviewer exits 0 or 1 and prints SARIF, a Markdown report or {"findings": [{"severity": "warning", "message": "..."}]}"#;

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
        task: Task,
        brief: &Brief,
        root: &Path,
        watcher: &dyn Watcher,
    ) -> Result<Finished> {
        let folder = scratch::folder()?;
        let request = folder.path().join("request.json");
        serde_json::to_vec(brief)
            .map_err(Into::into)
            .and_then(|json| std::fs::write(&request, json))
            .or_fail("write", &request)?;
        let job = Job {
            script: &self.script,
            folder: root,
            input: &prompt(task.into(), brief, self.reach()),
            variables: vec![("REVIEW_CYCLE_REQUEST".to_owned(), request.into())],
            timeout: self.limits.timeout,
            capture: task == Task::Review,
            registry: &self.limits.registry,
        };
        child::run(&job, &|line| watcher.progress(line))
    }
}

impl Backend for ShellCommand {
    fn reach(&self) -> Reach {
        Reach::WorkingTree
    }

    fn model(&self) -> Option<&Model> {
        None
    }

    fn review(&self, brief: &Brief, root: &Path, watcher: &dyn Watcher) -> Result<Option<Report>> {
        let attempt = || {
            let finished = self.run(Task::Review, brief, root, watcher)?;
            if !matches!(finished.ending, Ending::Exited(0 | 1)) {
                return Err(failure::of_process(&finished, self.limits.timeout, HINT));
            }
            reports::read(&finished.captured, &self.name, root).map(Some).map_err(|cause| {
                let what = format!("printed an unreadable report: {cause}");
                Failure::new(Stage::Passing, what, HINT).with_output(&finished.tail)
            })
        };
        with_one_retry(attempt).map_err(|failure| failure.into_error("reviewer", &self.name))
    }

    fn check(&self, _: &Brief, _: &Path, _: &dyn Watcher) -> Result<Option<Ruling>> {
        Err(Error::new("a command checks no finding", "its findings stand as given"))
    }

    fn fix(
        &self,
        brief: &Brief,
        root: &Path,
        watcher: &dyn Watcher,
    ) -> Result<(FixerExit, Vec<Dispute>)> {
        let finished = self.run(Task::Fix, brief, root, watcher)?;
        if finished.ending == Ending::Exited(0) {
            return Ok((FixerExit::Done, Dispute::all_in(&finished.log)));
        }
        let failure = failure::of_process(&finished, self.limits.timeout, "");
        Ok((failure.into_exit(&self.name)?, Vec::new()))
    }
}
