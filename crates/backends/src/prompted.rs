//! What agents and model APIs share: a prompt goes in, and the reply must be the JSON asked for.

use std::path::Path;

use cycle::backend::{Backend, Brief, FixerExit, Model, Reach, Replacement, Report, Task, Watcher};
use serde::Deserialize;

use crate::failure::{Failure, Stage, with_one_retry};
use crate::prompt;
use crate::reports::{json_in, native};

/// About 75,000 tokens, which leaves most models room to read on and to reply.
pub(crate) const DEFAULT_CAPACITY: usize = 300_000;

pub(crate) struct Question<'a> {
    pub task: Task,
    pub prompt: &'a str,
    pub folder: &'a Path,
    pub watcher: &'a dyn Watcher,
}

pub(crate) trait Oracle: Sync {
    /// The text of a finished reply.
    fn ask(&self, question: &Question<'_>) -> Result<String, Failure>;
}

pub(crate) struct Prompted<O> {
    pub name: String,
    pub reach: Reach,
    pub model: Model,
    pub oracle: O,
}

#[derive(Deserialize)]
struct Proposal {
    edits: Vec<Replacement>,
}

impl<O: Oracle> Backend for Prompted<O> {
    fn reach(&self) -> Reach {
        self.reach
    }

    fn model(&self) -> Option<&Model> {
        Some(&self.model)
    }

    fn review(&self, brief: &Brief, folder: &Path, watcher: &dyn Watcher) -> cycle::Result<Report> {
        let prompt = &prompt(Task::Review, brief, self.reach);
        let question = Question { task: Task::Review, prompt, folder, watcher };
        let attempt = || {
            let reply = self.oracle.ask(&question)?;
            native::read_reply(json_in(&reply), &self.name, folder).map_err(unreadable)
        };
        with_one_retry(attempt).map_err(|failure| failure.into_error("reviewer", &self.name))
    }

    fn fix(&self, brief: &Brief, folder: &Path, watcher: &dyn Watcher) -> cycle::Result<FixerExit> {
        let prompt = &prompt(Task::Fix, brief, self.reach);
        let reply = self.oracle.ask(&Question { task: Task::Fix, prompt, folder, watcher });
        let exit = reply.and_then(|reply| match self.reach {
            Reach::Prompt => native::parse(json_in(&reply))
                .map(|Proposal { edits }| FixerExit::Proposed(edits))
                .map_err(unreadable),
            Reach::Copy | Reach::WorkingTree => Ok(FixerExit::Done),
        });
        exit.or_else(|failure| failure.into_exit(&self.name))
    }
}

fn unreadable(cause: String) -> Failure {
    let what = format!("did not reply with the JSON that was asked for: {cause}");
    Failure::new(Stage::Passing, what, "try again, or choose a model that follows a schema")
}
