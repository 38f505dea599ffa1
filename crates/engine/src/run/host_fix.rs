//! A cycle whose fixer is the agent that called us. The run stops while that agent works.
//!
//! Its edit may hold other work, so nothing is rolled back: a cheat becomes a critical.

use std::collections::HashSet;
use std::rc::Rc;

use cycle::change::ChangedFile;
use cycle::{Dispute, Finding, Question, Reason, Result, Severity};
use worktree::git::GitTree;

use super::Run;
use super::test_step::Reuse;
use crate::config::HOST;
use crate::record::{Handed, Record};
use crate::review::Review;
use crate::sides::Sides;
use crate::testing::{Fixed, Purpose};
use crate::{cheat, diff, secrets, waivers};

/// The last tree that was handed over with no cheat open. Every later edit is judged from it.
struct Baseline<'a> {
    handed: &'a Handed,
    review: &'a Review,
}

fn baseline(records: &[Record]) -> Option<Baseline<'_>> {
    let (mut baseline, mut last_review) = (None, None::<&Review>);
    for record in records {
        if let Record::Reviewed { review, .. } = record {
            last_review = Some(review);
        }
        match (record, last_review) {
            (Record::Reviewed { .. } | Record::FilesChanged, Some(review))
                if !review.has_cheat() =>
            {
                baseline = None;
            }
            (Record::HandedOver(handed), Some(review)) => {
                baseline.get_or_insert(Baseline { handed, review });
            }
            _ => {}
        }
    }
    baseline
}

fn names(files: &[ChangedFile]) -> Vec<String> {
    let mut names: Vec<String> =
        files.iter().flat_map(|file| [&file.old, &file.new]).flatten().cloned().collect();
    names.dedup();
    names
}

impl Run<'_> {
    pub(super) fn hand_over(&mut self, sides: &Sides, findings: Vec<Finding>) -> Result<()> {
        let pack = self.shelve(sides, &self.recorder.history.cycles().to_string())?;
        let tree = sides.new.id().to_owned();
        self.recorder.record(Record::HandedOver(Handed { tree, pack, findings }))
    }

    /// Keeps the new side for a later process, and returns its name on the shelf.
    pub(super) fn shelve(&self, sides: &Sides, label: &str) -> Result<String> {
        let name = format!("{}-{label}", self.recorder.history.id());
        let pack = self.workspace.repo.pack(sides.new.id(), sides.old.id())?;
        self.workspace.store.shelf().put(&name, &pack).map(|()| name)
    }

    /// A run that has ended judges no more edits. An agent's next turn is compared with its last tree.
    pub(super) fn clear_shelf(&self) {
        let history = &self.recorder.history;
        let kept = history.review_to_build_on().and_then(|review| review.pack.as_deref());
        let packs = history.packs().filter(|pack| Some(*pack) != kept);
        packs.for_each(|pack| self.workspace.store.shelf().discard(pack));
    }

    /// Ends the cycle with whatever the agent has made of the tree.
    pub(super) fn take_back(&mut self, handed: &Handed, disputes: Vec<Dispute>) -> Result<()> {
        let (now, before) = (self.sides()?, self.shelved(handed)?);
        let edit = Sides::between(&before, Rc::clone(&now.new))?;
        if !disputes.is_empty() {
            secrets::learn(self.workspace, &now);
            self.dispute(HOST, disputes, &handed.findings)?;
        }
        if !edit.files.is_empty() {
            secrets::learn(self.workspace, &edit);
            self.recorder.record(Record::HandedBack { diff: diff::unified(&edit, &edit.files) })?;
        }
        // Slow tests must not let the agent go while a critical is known to be open.
        let is_worth_testing = match edit.files.is_empty() {
            true => self.last_review()?.standing().tests_failing,
            false => !self.is_still_critical(&now)?,
        };
        if is_worth_testing {
            // From the tree before the edit, so that a fixer cannot choose its own tests.
            let before = Sides::between(&self.old, before)?;
            let commands = self.test_commands(&before, &names(&edit.files))?;
            self.test_until_still(&commands, Purpose::Fix, Reuse::Never, &Fixed::all(&edit))?;
        } else if !edit.files.is_empty() {
            let why = "a critical is still open".to_owned();
            self.recorder.record(Record::Untested { why, tree: None })?;
        }
        let tree = self.workspace.working_tree_id()?;
        self.recorder.record(Record::CycleEnded { tree, tests_fail_regardless: false })
    }

    /// Whether the next review is sure to have a critical, by the checks that are quick.
    pub(super) fn is_still_critical(&self, now: &Sides) -> Result<bool> {
        if self.open_cheat(now)?.is_some() {
            return Ok(true);
        }
        if !self.panel.settings.uses_builtin_reviewer() {
            return Ok(false);
        }
        let review = self.last_review()?;
        let known: HashSet<&str> =
            review.with_severity(Severity::Critical).map(|it| it.id.as_str()).collect();
        let mut open = self.panel.analyse(now).findings.clone();
        open.retain(|finding| known.contains(&*finding.id));
        Ok(!waivers::open_criticals(self.workspace, &self.panel.settings, now, open)?.is_empty())
    }

    /// How the agent's edits since the baseline cheat, if they do.
    pub(super) fn open_cheat(&self, now: &Sides) -> Result<Option<String>> {
        let Some(baseline) = baseline(&self.recorder.history.records) else { return Ok(None) };
        let before = Sides::between(&self.old, self.shelved(baseline.handed)?)?;
        let edit = Sides::between(&before.new, Rc::clone(&now.new))?;
        if edit.files.is_empty() {
            return Ok(None);
        }
        let written = names(&edit.files);
        Ok(cheat::check(&cheat::Case {
            before: &before,
            after: now,
            edit: &edit,
            written: &written,
            targets: &baseline.handed.findings,
            findings: &baseline.review.findings,
            test_commands: &self.test_commands(&before, &written)?,
            panel: &self.panel,
            files: &self.recorder.files,
            workspace: self.workspace,
            may_hold_other_work: true,
        }))
    }

    /// Whether a question at the cycle limit would no longer be the one that the person has.
    pub(super) fn has_outgrown(&mut self, question: &Question) -> bool {
        let (Some(asked), Some(review)) = (self.escalated.take(), self.recorder.history.review())
        else {
            return false;
        };
        let mut criticals = review.with_severity(Severity::Critical).peekable();
        let is_same = criticals.peek().is_some() && criticals.all(|it| asked.contains(&it.id));
        question.reason == Reason::CycleLimit && !is_same
    }

    fn shelved(&self, handed: &Handed) -> Result<Rc<GitTree>> {
        let repo = &self.workspace.repo;
        repo.unpack(&self.workspace.store.shelf().get(&handed.pack)?)?;
        repo.tree(Some(&handed.tree)).map(Rc::new)
    }
}
