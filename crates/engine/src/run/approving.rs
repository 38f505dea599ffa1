//! What an approval waits for, and what it leaves behind.

use std::collections::{BTreeSet, HashSet};

use cycle::change::Tree;
use cycle::machine::Outcome;
use cycle::{Finding, Mode, Result, Severity, Side};

use super::Run;
use super::test_step::Reuse;
use crate::footprint::Footprint;
use crate::record::Record;
use crate::review::{Review, tests_failing};
use crate::secrets::masked;
use crate::sides::Sides;
use crate::testing::{self, Accepted, Purpose};
use crate::waivers::{self, Waived};

impl Run<'_> {
    /// Runs the tests that the reviewed tree still lacks, or else adds their failures to its review.
    /// Says whether it did either, as the next step may then be another.
    pub(super) fn test_for_approval(&mut self) -> Result<bool> {
        let (settings, sides) = (&self.panel.settings, self.sides()?);
        if settings.policy.mode == Mode::Quick {
            return Ok(false);
        }
        let tree = sides.new.id();
        let (commands, why) = match testing::are_needed(settings, &Vec::from_iter(sides.paths())) {
            true => (self.test_commands(&sides, &[])?, testing::why_none(settings)),
            false => (Vec::new(), "only prose changed"),
        };
        if commands.is_empty() {
            if self.recorder.history.testing_of(tree).is_none() {
                let (why, tree) = (why.to_owned(), Some(tree.to_owned()));
                self.recorder.record(Record::Untested { why, tree })?;
            }
        } else if !self.vouches_for(tree, &commands) {
            self.test_until_still(&commands, Purpose::Change, Reuse::Passes, &[])?;
            return Ok(true);
        }
        let review = self.last_review()?;
        let is_news = !review.knows_of_failures() && !self.workspace.failures_on(tree)?.is_empty();
        if is_news {
            self.conclude(review, true)?;
        }
        Ok(is_news)
    }

    pub(super) fn with_test_failures(&self, mut review: Review) -> Result<Review> {
        let failures = self.workspace.failures_on(&review.tree)?;
        let Some(finding) = tests_failing(&failures).filter(|_| !review.knows_of_failures()) else {
            return Ok(review);
        };
        let settings = &self.panel.settings;
        // Failures with no names were approved for their tree alone, as any other finding is.
        let (standing, waived) = match Accepted::of(self.workspace)?
            .decision_on(&failures, settings.request.strict)
        {
            Some(decision) => (Vec::new(), vec![Waived::by(decision, finding)]),
            None => {
                waivers::apply(self.workspace, settings, &self.sides_of(&review)?, vec![finding])?
            }
        };
        standing.into_iter().for_each(|finding| review.raise(finding));
        review.waived.extend(waived);
        Ok(review)
    }

    fn sides_of(&self, review: &Review) -> Result<Sides> {
        Sides::between(&self.old, self.workspace.repo.tree(Some(&review.tree))?)
    }

    pub(super) fn finish(&mut self, outcome: Outcome) -> Result<()> {
        let history = &self.recorder.history;
        let mut entries = None;
        if outcome.is_approval() && history.start.request.paths.is_empty() {
            let review = self.last_review()?;
            let decision = history.decisions().next_back();
            if let Some(decision) = decision.filter(|_| outcome == Outcome::ApprovedAnyway) {
                let (workspace, sides) = (self.workspace, self.sides_of(&review)?);
                let criticals = || review.with_severity(Severity::Critical);
                waivers::remembered::remember(workspace, &sides, criticals(), decision)?;
                if review.standing().tests_failing {
                    Accepted::of(workspace)?
                        .add(&workspace.failures_on(&review.tree)?, decision)?;
                }
                let reason = decision.reason.as_deref().unwrap_or("Approved anyway in review.");
                entries = Some(waivers::as_entries(criticals(), reason)).filter(|e| !e.is_empty());
            }
            self.workspace.approve(history, &review, outcome)?;
        }
        // An index with conflicts has no tree, and cannot be committed either.
        let unstaged = self.unstaged_fixes().unwrap_or_default();
        self.recorder.record(Record::Finished { outcome, waivers: entries, unstaged })?;
        self.clear_shelf();
        Ok(())
    }

    /// The files to `git add` if a plain commit would take a fault that this run has fixed.
    fn unstaged_fixes(&self) -> Result<Vec<String>> {
        let history = &self.recorder.history;
        let last = history.review().into_iter();
        let open =
            last.flat_map(|it| it.findings.iter().chain(it.waived.iter().map(|it| &it.finding)));
        let open: HashSet<&str> = open.map(|finding| &*finding.id).collect();
        let mut fixed: Vec<(&Review, &Finding)> = Vec::new();
        for review in history.reviews() {
            let gone = review.findings.iter().filter(|finding| !open.contains(&*finding.id));
            fixed.extend(gone.map(|finding| (review, finding)));
        }
        if fixed.is_empty() {
            return Ok(Vec::new());
        }
        let repo = &self.workspace.repo;
        let (index, now) =
            (repo.tree(Some(&repo.capture_index()?))?, self.workspace.last_seen_tree()?);
        let is_in_index = |(review, finding): &(&Review, &Finding)| {
            let mut places = finding.lines().filter(|(side, ..)| *side == Side::New);
            finding.paths().any(|path| index.blob_id(path) != self.old.blob_id(path))
                && places.all(|(side, path, lines)| {
                    let staged = masked(&index.text(path).unwrap_or_default());
                    let mut lines = lines.map_while(|line| review.source_line(side, path, line));
                    lines.all(|line| staged.contains(line.trim()))
                })
        };
        fixed.retain(is_in_index);
        let (kept, _) = Footprint::of(history);
        let written = kept.paths().map(String::as_str).filter(|_| !fixed.is_empty());
        let paths = fixed.iter().flat_map(|(_, finding)| finding.paths()).chain(written);
        let unstaged: BTreeSet<&str> =
            paths.filter(|path| index.blob_id(path) != now.blob_id(path)).collect();
        Ok(unstaged.into_iter().map(str::to_owned).collect())
    }
}
