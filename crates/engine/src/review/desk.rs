//! The host as a reviewer. A run leaves its prompts here and stops, and the host's subagents answer.
//!
//! The review is then done again from its start, and finds the answers. A brief is named by the tree
//! and the prompt, so an answer can serve for no other.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use cycle::backend::{Backend, Brief, Errand, FixerExit, Model, Reach, Report, Ruling, Watcher};
use cycle::{Dispute, Error, Result, Usage, digest};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use worktree::store::Facts;

use crate::config::{HOST, Settings};
use crate::secrets::{self, masked};
use crate::sides::Sides;
use crate::workspace::Workspace;

/// How the host's report reached the run.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Hosted {
    /// The host's own event shows that a fresh subagent was given the brief, and replied so.
    Subagent,
    /// Anyone could have written it.
    HandedIn,
}

/// A brief that waits for its answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Ticket {
    pub id: String,
    /// `review`, or `check` for the attempt to refute one finding.
    pub task: Errand,
}

#[derive(Serialize, Deserialize)]
struct Slot {
    tree: String,
    prompt: String,
    answer: Option<Answer>,
}

#[derive(Serialize, Deserialize)]
struct Answer {
    reply: String,
    how: Hosted,
    /// Until the run has counted it.
    usage: Usage,
}

/// What one pass over a review has come upon.
#[derive(Clone, Default)]
pub(super) struct Pass {
    pub awaited: Vec<Ticket>,
    /// Of the answer that deserves the least trust.
    pub how: Option<Hosted>,
}

pub(super) struct Desk {
    slots: Facts,
    model: Model,
    pass: Mutex<Pass>,
}

impl Desk {
    pub fn new(workspace: &Workspace, settings: &Settings) -> Self {
        let model =
            Model { identity: HOST.to_owned(), capacity: settings.backends.host_capacity() };
        Self { slots: workspace.store.briefs(), model, pass: Mutex::default() }
    }

    pub fn pass(&self) -> MutexGuard<'_, Pass> {
        self.pass.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// No answer outlives its review.
    pub fn clear(&self) -> Result<()> {
        *self.pass() = Pass::default();
        self.slots.keys()?.iter().try_for_each(|id| self.slots.remove(id))
    }

    fn reply_to(
        &self,
        task: Errand,
        brief: &Brief,
        root: &Path,
        watcher: &dyn Watcher,
    ) -> Result<Option<String>> {
        let prompt = backends::prompt(task, brief, self.reach());
        let prompt = format!("The repository's root is {root:?}.\n\n{prompt}");
        let (tree, id) = (brief.tree.clone(), digest(&[&brief.tree, &prompt]));
        let known =
            self.slots.get::<Slot>(&id)?.filter(|it| it.tree == tree && it.prompt == prompt);
        let mut slot = known.unwrap_or(Slot { tree, prompt, answer: None });
        let reply = match &mut slot.answer {
            Some(Answer { reply, how, usage }) => {
                watcher.spent(std::mem::take(usage));
                let mut pass = self.pass();
                pass.how = pass.how.max(Some(*how));
                Some(reply.clone())
            }
            None => {
                self.pass().awaited.push(Ticket { id: id.clone(), task });
                None
            }
        };
        self.slots.put(&id, &slot).map(|()| reply)
    }
}

impl Backend for Desk {
    fn reach(&self) -> Reach {
        Reach::Reading
    }

    fn model(&self) -> Option<&Model> {
        Some(&self.model)
    }

    fn review(&self, brief: &Brief, root: &Path, watcher: &dyn Watcher) -> Result<Option<Report>> {
        let reply = self.reply_to(Errand::Review, brief, root, watcher)?;
        reply.map(|it| backends::read_review(&it, HOST, root).map_err(unreadable)).transpose()
    }

    fn check(&self, brief: &Brief, root: &Path, watcher: &dyn Watcher) -> Result<Option<Ruling>> {
        let reply = self.reply_to(Errand::Check, brief, root, watcher)?;
        reply.map(|it| backends::read_ruling(&it, root).map_err(unreadable)).transpose()
    }

    fn fix(&self, _: &Brief, _: &Path, _: &dyn Watcher) -> Result<(FixerExit, Vec<Dispute>)> {
        Err(Error::new("a subagent that reviews fixes nothing", "name `host` as the fixer"))
    }
}

fn unreadable(cause: String) -> Error {
    Error::new(
        format!("the reply is not the JSON that the brief asks for: {}", masked(&cause)),
        "the brief is still open, so have it answered again",
    )
}

impl Workspace {
    /// The briefs that the latest run waits for, each with its text.
    pub fn open_briefs(&self) -> Result<Vec<(Ticket, String)>> {
        Ok(self.open_slots()?.into_iter().map(|(ticket, slot)| (ticket, slot.prompt)).collect())
    }

    /// The text of one of them.
    pub fn brief(&self, id: &str) -> Result<String> {
        Ok(self.open_slot(id)?.1.prompt)
    }

    /// The first readable reply stands, so that nobody can ask until one suits.
    pub fn answer_brief(&self, id: &str, reply: &str, how: Hosted, usage: Usage) -> Result<()> {
        let ((ticket, mut slot), root) = (self.open_slot(id)?, self.repo.home());
        if slot.tree != self.working_tree_id()? {
            return Err(Error::new(
                format!("the files have changed since the brief `{id}` was written"),
                "`review-cycle resume` writes a new one",
            ));
        }
        match ticket.task {
            Errand::Check => backends::read_ruling(reply, root).map(drop),
            _ => backends::read_review(reply, HOST, root).map(drop),
        }
        .map_err(unreadable)?;
        // The subagent reads the files as they are.
        let base = self.history(None)?.start.comparison.base;
        let sides = Sides::between(&self.repo.old_side(&base)?.into(), self.last_seen_tree()?)?;
        secrets::learn(self, &sides);
        slot.answer = Some(Answer { reply: masked_json(reply), how, usage });
        self.store.briefs().put(id, &slot)
    }

    fn open_slots(&self) -> Result<Vec<(Ticket, Slot)>> {
        let Some(latest) = self.histories()?.next().transpose()? else { return Ok(Vec::new()) };
        let mut open = Vec::new();
        for ticket in latest.briefs() {
            let slot = self.store.briefs().get::<Slot>(&ticket.id)?;
            open.extend(slot.filter(|it| it.answer.is_none()).map(|it| (ticket.clone(), it)));
        }
        Ok(open)
    }

    fn open_slot(&self, id: &str) -> Result<(Ticket, Slot)> {
        let open = self.open_slots()?;
        let ids = Vec::from_iter(open.iter().map(|(ticket, _)| ticket.id.as_str())).join(", ");
        let hint = match ids.is_empty() {
            true => {
                "none is open: `review-cycle resume` goes on with a run whose briefs are answered"
                    .to_owned()
            }
            false => format!("the open ones are {ids}"),
        };
        let found = open.into_iter().find(|(ticket, _)| ticket.id == id);
        found.ok_or_else(|| Error::new(format!("no run waits for a brief `{id}`"), hint))
    }
}

/// String by string, as stars in place of an escape would break the JSON.
fn masked_json(reply: &str) -> String {
    fn mask(value: &mut Value) {
        match value {
            Value::String(text) => *text = masked(text),
            Value::Array(items) => items.iter_mut().for_each(mask),
            Value::Object(fields) => fields.values_mut().for_each(mask),
            _ => {}
        }
    }
    let mut value = serde_json::from_str(backends::json_in(reply)).unwrap_or_default();
    mask(&mut value);
    value.to_string()
}
