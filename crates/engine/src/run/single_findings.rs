//! Fixing and dismissing single findings of a waiting run, and accepting proposals. None uses a cycle.

use cycle::{Answer, Decision, Error, Finding, Result, Via};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Run;
use crate::history::{History, Status};
use crate::record::{Record, Verdict};
use crate::recorder::Recorder;
use crate::secrets::masked;
use crate::ui::Ui;
use crate::waivers::{self, remembered};
use crate::workspace::Workspace;

pub struct Choices {
    /// The ids of findings. To fix one that has a proposal is to accept it.
    pub fix: Vec<String>,
    pub dismiss: Vec<Dismissal>,
    pub via: Via,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Dismissal {
    /// The finding's.
    pub id: String,
    /// Why it is acceptable.
    pub reason: String,
}

impl Choices {
    pub fn is_empty(&self) -> bool {
        self.fix.is_empty() && self.dismiss.is_empty()
    }

    /// The findings to fix. Nothing is done unless every choice can be.
    fn checked_against(&self, history: &History, is_current: bool) -> Result<Vec<Finding>> {
        let review = history.review().filter(|_| is_current).ok_or_else(|| {
            let message =
                format!("run {} is not waiting on the files as they are now", history.id());
            Error::new(message, "`review-cycle resume` or `review-cycle run` reviews them")
        })?;
        let find = |id: &String| {
            review.findings.iter().find(|it| it.id == *id).ok_or_else(|| {
                let message = format!("run {} has no open finding `{id}`", history.id());
                Error::new(message, "`review-cycle show` lists the findings, each with its id")
            })
        };
        for Dismissal { id, reason } in &self.dismiss {
            let (why, hint) = match () {
                () if !waivers::is_waivable(find(id)?.rule_or_kind()) => (
                    "is about the run, and cannot be dismissed",
                    "mend it, or answer the run's question",
                ),
                () if reason.trim().is_empty() => {
                    ("needs a reason to be dismissed", "say why it is acceptable")
                }
                () if history.start.request.strict && !self.via.is_person() => (
                    "is in a strict run, where only a person dismisses",
                    "run `review-cycle decide` in a terminal",
                ),
                () => continue,
            };
            return Err(Error::new(format!("the finding `{id}` {why}"), hint));
        }
        self.fix.iter().map(|id| find(id).cloned()).collect()
    }
}

impl Workspace {
    pub fn waits_on_these_files(&self, history: &History) -> Result<bool> {
        let review = history.review().filter(|_| matches!(history.status(), Status::Waiting(_)));
        review.map_or(Ok(false), |it| Ok(it.tree == self.working_tree_id()?))
    }

    /// Whether the run has stopped for someone, on this branch.
    pub fn is_open_here(&self, history: &History) -> bool {
        matches!(history.status(), Status::Waiting(_) | Status::Paused | Status::Briefed(_))
            && history.start.branch == self.repo.branch()
    }

    /// Carries the choices out, and goes on with the run.
    pub fn decide(&self, run: Option<&str>, choices: Choices, ui: &dyn Ui) -> Result<History> {
        let recorder = Recorder::open(self, ui, run)?;
        let targets = choices
            .checked_against(&recorder.history, self.waits_on_these_files(&recorder.history)?)?;
        Ok(self.reopen(recorder, ui)?.proceed(|run| {
            run.dismiss(choices.dismiss, choices.via)?;
            run.panel.settings.analyzer.accepted.extend(choices.fix);
            run.fix_chosen(targets)
        }))
    }
}

impl Run<'_> {
    fn dismiss(&mut self, dismissals: Vec<Dismissal>, via: Via) -> Result<()> {
        if dismissals.is_empty() {
            return Ok(());
        }
        let (mut review, sides) = (self.last_review()?, self.sides()?);
        for Dismissal { id, reason } in dismissals {
            let reason = masked(reason.trim());
            let finding = review.findings.iter().filter(|it| it.id == id);
            let waiver = waivers::as_entries(finding.clone(), &reason);
            let decision = Decision { answer: Answer::ApproveAnyway, via, reason: Some(reason) };
            remembered::remember(self.workspace, &sides, finding, &decision)?;
            review.dismiss(&id, &decision);
            self.recorder.record(Record::Dismissed { finding: id, decision, waiver })?;
        }
        self.conclude(review, true)
    }

    fn fix_chosen(&mut self, mut targets: Vec<Finding>) -> Result<()> {
        if targets.is_empty() {
            return Ok(());
        }
        let mut sides = self.sides()?;
        if let Some(plan) = self.plan_builtin_fixes(&sides, &targets)? {
            self.apply_builtin_fixes(plan, &sides)?;
            sides = self.sides()?;
            targets = self.still_open(targets, &sides);
        }
        match self.outside_fixer.clone() {
            _ if targets.is_empty() => {}
            Some(fixer) => drop(self.fix_with(&*fixer, &sides, &targets)?),
            None => self.ui.note(&format!(
                "No built-in fix holds for {}. Edit the code, or set `fixer` in review-cycle.toml.",
                Vec::from_iter(targets.iter().map(|it| it.id.as_str())).join(", ")
            )),
        }
        self.notice_changed_files().map(drop)
    }

    /// Tries the accepted proposals once, whatever their severity and the mode, and says whether it did.
    pub(super) fn apply_accepted(&mut self) -> Result<bool> {
        let history = &self.recorder.history;
        let mut ids = self.panel.settings.request.accepted.clone();
        let attempts = history.attempts();
        let tried = attempts.iter().filter(|it| it.verdict != Some(&Verdict::Abandoned));
        tried.for_each(|attempt| ids.retain(|id| !attempt.findings.contains(id)));
        // A later review may lack a finding because its author has mended it.
        let Some(first) = history.reviews().next().filter(|_| !ids.is_empty()) else {
            return Ok(false);
        };
        let (targets, sides) = (first.proposing(&ids)?, self.sides()?);
        let Some(plan) = self.plan_builtin_fixes(&sides, &targets)? else { return Ok(false) };
        self.apply_builtin_fixes(plan, &sides)?;
        self.notice_changed_files().map(|_| true)
    }
}
