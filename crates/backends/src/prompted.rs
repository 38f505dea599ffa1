//! What agents and model APIs share: a prompt goes in, and the reply must be the JSON asked for.

use std::path::Path;

use cycle::Dispute;
use cycle::backend::{
    Backend, Brief, Errand, FixerExit, Model, Reach, Replacement, Report, Ruling, Watcher,
};
use serde::Deserialize;

use crate::failure::{Failure, Stage, with_one_retry};
use crate::prompt;
use crate::reports::{json_in, native, read_review, read_ruling};

/// About 75,000 tokens, which leaves most models room to read on and to reply.
pub(crate) const DEFAULT_CAPACITY: usize = 300_000;

pub(crate) struct Question<'a> {
    pub errand: Errand,
    pub prompt: &'a str,
    pub folder: &'a Path,
    pub watcher: &'a dyn Watcher,
}

pub(crate) trait Oracle: Send + Sync {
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
    #[serde(default)]
    disputes: Vec<Dispute>,
}

impl<O: Oracle> Prompted<O> {
    fn consult<T>(
        &self,
        question: &Question<'_>,
        read: impl Fn(&str) -> Result<T, String>,
    ) -> cycle::Result<Option<T>> {
        let attempt = || read(&self.oracle.ask(question)?).map(Some).map_err(unreadable);
        with_one_retry(attempt).map_err(|failure| failure.into_error("reviewer", &self.name))
    }
}

impl<O: Oracle> Backend for Prompted<O> {
    fn reach(&self) -> Reach {
        self.reach
    }

    fn model(&self) -> Option<&Model> {
        Some(&self.model)
    }

    fn review(
        &self,
        brief: &Brief,
        folder: &Path,
        watcher: &dyn Watcher,
    ) -> cycle::Result<Option<Report>> {
        let prompt = &prompt(Errand::Review, brief, self.reach);
        let question = Question { errand: Errand::Review, prompt, folder, watcher };
        self.consult(&question, |reply| read_review(reply, &self.name, folder))
    }

    fn check(
        &self,
        brief: &Brief,
        folder: &Path,
        watcher: &dyn Watcher,
    ) -> cycle::Result<Option<Ruling>> {
        let prompt = &prompt(Errand::Check, brief, self.reach);
        let question = Question { errand: Errand::Check, prompt, folder, watcher };
        self.consult(&question, |reply| read_ruling(reply, folder))
    }

    fn fix(
        &self,
        brief: &Brief,
        folder: &Path,
        watcher: &dyn Watcher,
    ) -> cycle::Result<(FixerExit, Vec<Dispute>)> {
        let prompt = &prompt(Errand::Fix, brief, self.reach);
        let reply = self.oracle.ask(&Question { errand: Errand::Fix, prompt, folder, watcher });
        let exit = reply.and_then(|reply| match self.reach {
            Reach::Prompt => native::parse(json_in(&reply))
                .map(|Proposal { edits, disputes }| (FixerExit::Proposed(edits), disputes))
                .map_err(unreadable),
            _ => Ok((FixerExit::Done, Dispute::all_in(&reply))),
        });
        exit.or_else(|failure| Ok((failure.into_exit(&self.name)?, Vec::new())))
    }
}

fn unreadable(cause: String) -> Failure {
    let what = format!("did not reply with the JSON that was asked for: {cause}");
    Failure::new(Stage::Passing, what, "try again, or choose a model that follows a schema")
}
