//! One outside reviewer's work on a change: part by part, within the budget, never paid for twice.

use std::path::Path;
use std::sync::Arc;

use cycle::backend::{Backend, Errand, Reach, Report};
use cycle::change::{Change, Tree};
use cycle::words::some_of;
use cycle::{Budget, Error, Omitted, Result, Usage};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use worktree::Export;
use worktree::store::Facts;

use super::desk::{Desk, Hosted};
use crate::briefing::Parts;
use crate::secrets::{mask_finding, masked, masked_error};
use crate::spending::Meter;

/// Files are copied in batches, to bound the memory that they take.
const BATCH: usize = 500;

pub(super) struct Outsider {
    pub name: String,
    pub backend: Arc<dyn Backend>,
    /// The same, if it is the host.
    pub desk: Option<Arc<Desk>>,
}

/// What all outsiders of one review share.
pub(super) struct Assignment<'a> {
    pub change: Change<'a>,
    pub trees: [&'a str; 2],
    pub root: &'a Path,
    pub saved: Facts,
    pub may_reuse: bool,
    pub budget: Budget,
    /// By the steps before this one.
    pub used: Usage,
}

impl Assignment<'_> {
    /// The limit, if it is reached.
    pub fn spent_budget(&self, meter: &Meter) -> Option<String> {
        let limit = self.budget.spent_by([self.used, meter.usage()].into_iter().sum());
        limit.map(|limit| format!("the budget of {limit} is spent"))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Reading {
    pub report: Report,
    pub given: Vec<String>,
    pub unread: Vec<Omitted>,
    /// Some part was not asked about, or is not answered yet.
    #[serde(skip)]
    pub is_unfinished: bool,
    #[serde(skip)]
    pub has_paid: bool,
}

impl Outsider {
    pub fn is_model(&self) -> bool {
        self.backend.model().is_some()
    }

    /// The report holds what is new, and what the reviewer says of the earlier findings.
    pub fn review(&self, parts: Parts, job: &Assignment<'_>, meter: &Meter) -> Result<Reading> {
        let mut reading = Reading { unread: parts.too_large, ..Reading::default() };
        let (mut copy, is_split) = (None, parts.briefs.len() > 1);
        for brief in parts.briefs {
            // So that a review which is cut short does not begin anew.
            let about =
                is_split.then(|| backends::prompt(Errand::Review, &brief, self.backend.reach()));
            let saved = about.as_ref().and_then(|about| self.recall(job, about));
            // The first part is always read, so that a fix never goes without a review.
            let part: Option<Report> =
                match (saved, job.spent_budget(meter).filter(|_| reading.has_paid)) {
                    (Some(saved), _) => Some(saved),
                    (None, Some(reason)) => {
                        let omit =
                            |path: &String| Omitted { path: path.clone(), reason: reason.clone() };
                        reading.unread.extend(brief.paths.iter().map(omit));
                        None
                    }
                    (None, None) => {
                        reading.has_paid = true;
                        let mut part = self.ask(job, &mut copy, |folder| {
                            self.backend.review(&brief, folder, meter)
                        })?;
                        part.iter_mut().flat_map(|it| &mut it.findings).for_each(mask_finding);
                        about
                            .iter()
                            .zip(&part)
                            .for_each(|(about, part)| self.save(job, about, part));
                        part
                    }
                };
            let Some(part) = part else {
                reading.is_unfinished = true;
                continue;
            };
            let report = &mut reading.report;
            reading.given.extend(brief.paths);
            report.findings.extend(part.findings);
            report.score = report.score.into_iter().chain(part.score).min();
            report.linted = part.linted;
            if let Some(mut statuses) = part.earlier {
                statuses.retain(|status| brief.earlier.iter().any(|it| it.id == status.id));
                report.earlier.get_or_insert_default().extend(statuses);
            }
        }
        Ok(reading)
    }

    /// Lets the back end work in the folder that it may see. `copy` serves several questions.
    pub fn ask<T>(
        &self,
        job: &Assignment<'_>,
        copy: &mut Option<Export>,
        question: impl FnOnce(&Path) -> Result<T>,
    ) -> Result<T> {
        if self.backend.reach() == Reach::Copy && copy.is_none() {
            *copy = Some(export(job.change)?);
        }
        let reply = question(copy.as_ref().map_or(job.root, Export::root));
        let changed = copy.as_ref().map(Export::changes).unwrap_or_default();
        if !changed.is_empty() {
            return Err(Error::new(
                format!("the reviewer `{}` changed files: {}", self.name, some_of(&changed)),
                "it worked on a copy, so its changes are gone and your files are untouched; \
                 check that its own settings leave it read-only",
            ));
        }
        reply.map_err(masked_error)
    }

    /// What this model has said `about` the same two trees. A damaged entry is as good as none.
    pub fn recall<T: DeserializeOwned>(&self, job: &Assignment<'_>, about: &str) -> Option<T> {
        job.saved.get(&self.key(job, about).filter(|_| job.may_reuse)?).ok()?
    }

    /// A report that was handed in would later pass for a subagent's, so it is not saved.
    pub fn save<T: Serialize>(&self, job: &Assignment<'_>, about: &str, said: &T) {
        let is_handed_in =
            self.desk.as_ref().is_some_and(|it| it.pass().how == Some(Hosted::HandedIn));
        if let Some(key) = self.key(job, about).filter(|_| !is_handed_in) {
            // A git folder that cannot be written to must not cost the review.
            let _ = job.saved.put(&key, said).and_then(|()| job.saved.trim());
        }
    }

    fn key(&self, job: &Assignment<'_>, about: &str) -> Option<String> {
        let all = [&self.backend.model()?.identity, job.trees[0], job.trees[1], about].join("\0");
        Some(sha1_smol::Sha1::from(all).digest().to_string())
    }
}

/// The new side, with its secrets masked and nothing that would steer an agent.
fn export(change: Change<'_>) -> Result<Export> {
    let mut paths: Vec<&str> = change.new.paths().iter().map(String::as_str).collect();
    paths.retain(|path| !backends::is_agent_configuration(path));
    let mut export = Export::new()?;
    let (bulky, small): (Vec<_>, Vec<_>) =
        paths.into_iter().partition(|it| change.new.is_bulky(it));
    for batch in small.chunks(BATCH).chain(bulky.chunks(1)) {
        for (path, bytes) in batch.iter().zip(Tree::read_many(change.new, batch)) {
            let Ok(bytes) = bytes else { continue };
            match std::str::from_utf8(&bytes).ok() {
                Some(text) => export.add(path, masked(text).as_bytes())?,
                None => export.add(path, &bytes)?,
            }
        }
    }
    Ok(export)
}
