//! The `review` command: one review, with no journal, no tests and no edits.

use std::rc::Rc;

use cycle::{Policy, Result, Severity};
use worktree::scratch;

use super::{Panel, Review};
use crate::config::Sources;
use crate::sides::Sides;
use crate::{Comparison, Request, Role, Selection, Ui, Workspace};

pub struct Reviewed {
    pub comparison: Comparison,
    pub policy: Policy,
    /// `None` if the change is empty.
    pub review: Option<Review>,
}

impl Reviewed {
    pub fn is_blocked(&self) -> bool {
        self.review.as_ref().is_some_and(|review| {
            review.count(Severity::Critical) > 0 || self.policy.is_under_floor(review.score)
        })
    }
}

impl Workspace {
    pub fn review(&self, request: &Request, ui: &dyn Ui) -> Result<Reviewed> {
        let (new_id, new) = match (&request.selection, request.selection.new_revision()) {
            (_, Some(revision)) => {
                (self.repo.tree_id(revision)?, self.repo.exactly(revision)?.label)
            }
            (Selection::Staged, _) => (self.repo.capture_index()?, "the index".to_owned()),
            _ => (self.working_tree_id()?, "the working tree".to_owned()),
        };
        let (sources, base) = Sources::read_with_base(self, request)?;
        let mut settings = sources.settle(request);
        settings.needs_trust.retain(|role| matches!(role, Role::Reviewer(_)));
        if !request.trust {
            self.require_trust(&settings.needs_trust, request.strict)?;
        }
        let registry = scratch::folder()?;
        let panel = Panel::new(self, ui, settings, registry.path().to_owned())?;

        let old = Rc::new(self.repo.tree(base.commit.as_deref())?);
        let sides = Sides::between(&old, self.repo.tree(Some(&new_id))?)?;
        let comparison = Comparison::of(base, new, &sides, &panel.focus)?;
        ui.comparing(&comparison);
        let review = (comparison.files > 0).then(|| panel.review(&sides, 0, &[])).transpose()?;
        Ok(Reviewed { comparison, policy: panel.settings.policy, review })
    }
}
