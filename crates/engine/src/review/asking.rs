//! Puts one review to the outside reviewers, and holds what they say against the trees.

use std::rc::Rc;

use cycle::backend::{Background, Brief, Errand, Task};
use cycle::{Finding, Result, Usage};

use super::outsider::{Assignment, Outsider, Reading};
use super::{Panel, Review, Round, narrowing, places, quotes, sequel};
use crate::briefing::{Briefing, Parts, Reader};
use crate::sides::Sides;
use crate::spending::{Meter, Spent, metered};

const SAVED_REVIEWS: &str = "reviews";

/// One outsider's share of a review.
struct Share<'a> {
    outsider: &'a Outsider,
    earlier: Vec<Finding>,
    /// Since the last review, if those are all that it is shown.
    edits: Option<&'a Sides>,
    /// That review is of this run, so the edits answer it.
    is_fix: bool,
    /// What its whole review is saved under: with the intent, and for those who state none.
    about: Vec<String>,
    saved: Option<Reading>,
}

impl Panel<'_> {
    pub(super) fn assignment<'s>(&'s self, sides: &'s Sides, used: Usage) -> Assignment<'s> {
        Assignment {
            change: sides.change(),
            trees: [sides.old.id(), sides.new.id()],
            root: self.workspace.repo.home(),
            saved: self.workspace.store.shared_facts(SAVED_REVIEWS),
            may_reuse: !self.settings.request.no_cache,
            budget: self.settings.budget,
            used,
        }
    }

    /// `None` while the host owes an answer.
    pub(super) fn ask_outsiders(
        &self,
        sides: &Sides,
        round: &Round<'_>,
        spent: &mut Vec<Spent>,
    ) -> Result<Option<Vec<(&Outsider, Reading)>>> {
        if self.outsiders.is_empty() {
            return Ok(Some(Vec::new()));
        }
        self.open_desk(round);
        let briefing = self.briefing(Task::Review, sides, round.cycle)?;
        let edits = round.earlier.or(round.approved).and_then(|last| self.edits_since(last, sides));
        let (mut readings, all) = (Vec::new(), self.outsiders.iter());
        // The host comes first, so that the others do not work again each time that it answers.
        let (host, others): (Vec<_>, Vec<_>) = all.partition(|it| it.desk.is_some());
        for group in [host, others].into_iter().filter(|group| !group.is_empty()) {
            let job = self.assignment(sides, round.used_with(spent));
            let share = |outsider| self.share(outsider, &briefing, round, edits.as_ref(), &job);
            let shares = Vec::from_iter(group.iter().copied().map(share));
            let results = self.ask_side_by_side(&shares, &briefing, sides, &job)?;
            let mut finished = Vec::new();
            for (share, (reading, usage)) in shares.into_iter().zip(results) {
                let (by, cycle) = (share.outsider.name.clone(), round.cycle);
                let reused = reading.as_ref().is_ok_and(|it| !it.has_paid)
                    && (share.saved.is_some()
                        || reading.as_ref().is_ok_and(|it| !it.given.is_empty()));
                // The host's time passes between two commands.
                if share.outsider.desk.is_none() || usage.tokens() > 0 {
                    spent.push(Spent { cycle, task: Errand::Review, by, usage, reused });
                }
                finished.push(reading.map(|it| share.conclude(it, &briefing, sides, &job)));
            }
            readings
                .extend(group.into_iter().zip(finished.into_iter().collect::<Result<Vec<_>>>()?));
            if !self.awaited().is_empty() {
                return Ok(None);
            }
        }
        Ok(Some(readings))
    }

    /// `None` if that review left files unread, or its tree is gone.
    fn edits_since(&self, earlier: &Review, sides: &Sides) -> Option<Sides> {
        let is_whole = earlier.coverage.skipped.is_empty() && earlier.coverage.partial.is_empty();
        let (repo, pack) = (&self.workspace.repo, earlier.pack.as_ref().filter(|_| is_whole)?);
        repo.unpack(&self.workspace.store.shelf().get(pack).ok()?).ok()?;
        Sides::between(&repo.tree(Some(&earlier.tree)).ok()?.into(), Rc::clone(&sides.new)).ok()
    }

    fn share<'s>(
        &self,
        outsider: &'s Outsider,
        briefing: &Briefing<'_>,
        round: &Round<'_>,
        edits: Option<&'s Sides>,
        job: &Assignment<'_>,
    ) -> Share<'s> {
        let approved = round.approved.filter(|_| edits.is_some() && outsider.is_model());
        let last = round.earlier.or(approved).filter(|it| it.reviewers.contains(&outsider.name));
        let earlier = last.map(|it| it.found_by(&outsider.name)).unwrap_or_default();
        // Commits, decisions and earlier findings are no part of it, so that a run's last review
        // also serves the next run, and the hook after a commit.
        let about = |purpose| {
            let capacity = outsider.backend.model()?.capacity;
            let brief = Brief {
                background: Background { purpose, ..Background::default() },
                ..briefing.whole()
            };
            let prompt = backends::prompt(Errand::Review, &brief, outsider.backend.reach());
            Some(format!("{capacity} {} {prompt}", self.settings.uses_builtin_reviewer()))
        };
        let mut purposes = vec![self.settings.request.intent.clone(), Vec::new()];
        purposes.dedup();
        let about = Vec::from_iter(purposes.into_iter().filter_map(about));
        let saved = about.first().and_then(|about| outsider.recall(job, about));
        let edits = edits.filter(|_| last.is_some() && outsider.is_model());
        Share { outsider, earlier, edits, is_fix: round.earlier.is_some(), about, saved }
    }

    /// Commands work while the built-in reviewer does. A model is told what that one found.
    fn ask_side_by_side(
        &self,
        shares: &[Share<'_>],
        briefing: &Briefing<'_>,
        sides: &Sides,
        job: &Assignment<'_>,
    ) -> Result<Vec<(Result<Reading>, Usage)>> {
        let mut jobs = Vec::new();
        for Share { outsider, earlier, edits, is_fix, saved, .. } in shares {
            let reader = Reader::of(&*outsider.backend);
            let parts = match edits {
                _ if saved.is_some() => Parts::default(),
                _ if !outsider.is_model() => {
                    let briefs = vec![Brief { earlier: earlier.clone(), ..briefing.whole() }];
                    Parts { briefs, too_large: Vec::new() }
                }
                Some(edits) => briefing.of_edits(&self.focus, edits, *is_fix).for_model(
                    reader,
                    &self.analyse(sides),
                    earlier,
                )?,
                None => briefing.for_model(reader, &self.analyse(sides), earlier)?,
            };
            let outsider = *outsider;
            jobs.push(move |meter: &Meter| outsider.review(parts, job, meter));
        }
        let names = Vec::from_iter(shares.iter().map(|it| it.outsider.name.as_str()));
        let analyse = || drop(self.settings.uses_builtin_reviewer().then(|| self.analyse(sides)));
        Ok(metered(self.ui, &format!("Reviewing with {}", names.join(", ")), jobs, analyse))
    }
}

impl Share<'_> {
    /// Makes the reading one of the whole change.
    fn conclude(
        self,
        mut reading: Reading,
        briefing: &Briefing<'_>,
        sides: &Sides,
        job: &Assignment<'_>,
    ) -> Reading {
        if let Some(saved) = self.saved {
            return saved;
        }
        let (report, is_model) = (&mut reading.report, self.outsider.is_model());
        if let Some(edits) = self.edits {
            let raised = report.findings.len();
            report.findings.retain(|finding| sequel::may_be_raised(finding, edits));
            report.score.take_if(|_| report.findings.len() < raised);
            let is_read = |path: &&str| reading.unread.iter().all(|it| it.path != *path);
            reading.given = briefing.worthy().filter(is_read).map(str::to_owned).collect();
        }
        for finding in report.findings.iter_mut().filter(|_| is_model) {
            places::check_path(finding, sides);
            quotes::pin(finding, sides);
        }
        // A command's report that does not speak of the earlier findings replaces them.
        if let Some(statuses) = report.earlier.take().or_else(|| is_model.then(Vec::new)) {
            let open = sequel::still_open(&self.earlier, &statuses, self.edits);
            // A score of the edits says nothing of what is still open elsewhere.
            report.score.take_if(|_| self.edits.is_some() && !open.is_empty());
            report.findings = sequel::joined(open, std::mem::take(&mut report.findings));
        }
        if report.linted.is_some() {
            narrowing::keep_introduced(&mut report.findings, sides);
        }
        places::settle(&mut report.findings, sides);
        if !reading.is_unfinished {
            self.about.iter().for_each(|about| self.outsider.save(job, about, &reading));
        }
        reading
    }
}
