//! The record that a tree was approved, and checking for one.

use cycle::machine::Outcome;
use cycle::{Decision, Result, Score};
use serde::{Deserialize, Serialize};
use worktree::git::Base;
use worktree::store::Facts;

use crate::grounds::Grounds;
use crate::history::History;
use crate::review::{Hosted, Review};
use crate::workspace::Workspace;

pub(crate) const TOPIC: &str = "approvals";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Approval {
    pub run: String,
    pub outcome: Outcome,
    pub score: Score,
    pub base: Base,
    pub reviewers: Vec<String>,
    pub waived: usize,
    pub is_strict: bool,
    pub has_default_base: bool,
    pub has_configured_reviewers: bool,
    /// The answer that approved, if the run asked.
    pub decision: Option<Decision>,
    #[serde(default)]
    pub grounds: Option<Grounds>,
}

pub struct Verification {
    pub tree: String,
    pub approval: Option<Approval>,
    /// Why approvals that exist do not count.
    pub objections: Vec<String>,
}

impl Approval {
    fn is_by_person(&self) -> bool {
        self.decision.as_ref().is_some_and(|decision| decision.via.is_person())
    }

    pub(crate) fn strict_objection(&self) -> Option<String> {
        let objections = [
            (!self.is_strict, "was not strict"),
            (!self.has_default_base, "did not compare with the default old side"),
            (!self.has_configured_reviewers, "did not use the configured reviewers"),
            (
                self.outcome == Outcome::ApprovedAnyway && !self.is_by_person(),
                "was approved anyway, and not by a person",
            ),
            (
                self.grounds.as_ref().is_some_and(|it| it.host == Some(Hosted::HandedIn))
                    && !self.is_by_person(),
                "rests on a report that was handed in",
            ),
        ];
        let (_, objection) = objections.into_iter().find(|(applies, _)| *applies)?;
        Some(format!("run {} {objection}", self.run))
    }
}

impl Workspace {
    fn approvals(&self, tree: &str) -> Facts {
        self.store.shared_facts(&format!("{TOPIC}/{tree}"))
    }

    pub(crate) fn approve(
        &self,
        history: &History,
        review: &Review,
        outcome: Outcome,
    ) -> Result<()> {
        let was_asked = matches!(outcome, Outcome::Approved | Outcome::ApprovedAnyway);
        let approval = Approval {
            run: history.id().to_owned(),
            outcome,
            score: review.score,
            base: history.start.comparison.base.clone(),
            reviewers: review.reviewers.clone(),
            waived: review.waived.len(),
            is_strict: history.start.request.strict,
            has_default_base: history.start.has_default_base,
            has_configured_reviewers: review.has_configured_reviewers,
            decision: history.decisions().next_back().filter(|_| was_asked).cloned(),
            grounds: history.grounds(),
        };
        self.approvals(&review.tree).put(history.id(), &approval)
    }

    /// The run that approved the whole change with the configured reviewers, if one did.
    pub fn approver_of(&self, tree: &str) -> Result<Option<String>> {
        let mut all = self.approvals(tree).all::<Approval>()?.into_iter();
        Ok(all.rfind(|it| it.has_default_base && it.has_configured_reviewers).map(|it| it.run))
    }

    pub(crate) fn is_approved_by_person(&self, tree: &str) -> Result<bool> {
        Ok(self.approvals(tree).all()?.iter().any(Approval::is_by_person))
    }

    /// Looks for an approval of `revision`'s tree, or of the working tree.
    pub fn verify(&self, revision: Option<&str>, strict: bool) -> Result<Verification> {
        let tree =
            revision.map_or_else(|| self.working_tree_id(), |name| self.repo.tree_id(name))?;
        let mut verification = Verification { tree, approval: None, objections: Vec::new() };
        if let (None, Err(unfinished)) = (revision, self.refuse_unfinished_fix()) {
            verification.objections.push(unfinished.message);
            return Ok(verification);
        }
        for approval in self.approvals(&verification.tree).all::<Approval>()?.into_iter().rev() {
            match approval.strict_objection().filter(|_| strict) {
                Some(objection) => verification.objections.push(objection),
                None => return Ok(Verification { approval: Some(approval), ..verification }),
            }
        }
        Ok(verification)
    }
}
