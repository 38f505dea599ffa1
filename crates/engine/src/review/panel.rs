//! The reviewers of one command, and how their reports become one review.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use cycle::backend::{Reach, Report, Task, Watcher};
use cycle::change::Tree;
use cycle::{Finding, Proposal, Result, Score, Usage};

use super::outsider::{Assignment, Outsider, Reading};
use super::{Review, coverage, gaps, merging, narrowing, places};
use crate::briefing::Briefing;
use crate::config::{BUILTIN, Settings};
use crate::secrets::{self, mask_finding};
use crate::sides::{Focus, Sides};
use crate::spending::{Meter, Spent, metered};
use crate::ui::Ui;
use crate::workspace::Workspace;
use crate::{diff, waivers};

const SAVED_REVIEWS: &str = "reviews";

pub(crate) struct Panel<'a> {
    workspace: &'a Workspace,
    ui: &'a dyn Ui,
    pub settings: Settings,
    pub focus: Focus,
    outsiders: Vec<Outsider>,
    /// By old and new tree: judging a fix and reviewing it analyse the same change.
    analyses: RefCell<BTreeMap<(String, String), Rc<analyzer::Report>>>,
}

/// What a run has come to before a review.
#[derive(Default)]
pub(crate) struct Round<'a> {
    pub cycle: u32,
    pub earlier: Option<&'a Review>,
    pub used: Usage,
}

impl<'a> Panel<'a> {
    pub fn new(
        workspace: &'a Workspace,
        ui: &'a dyn Ui,
        settings: Settings,
        registry: PathBuf,
    ) -> Result<Self> {
        let limits = backends::Limits { registry, timeout: settings.reviewer_timeout };
        let open = |name: &String| {
            let backend = backends::named(name, "reviewer", &settings.backends, limits.clone())?;
            Ok(Outsider { name: name.clone(), backend })
        };
        let names = settings.reviewers.iter().filter(|name| *name != BUILTIN);
        let outsiders = names.map(open).collect::<Result<_>>()?;
        let focus = Focus::new(&settings.request.paths);
        Ok(Self { workspace, ui, settings, focus, outsiders, analyses: RefCell::default() })
    }

    pub fn analyse(&self, sides: &Sides) -> Rc<analyzer::Report> {
        let key = (sides.old.id().to_owned(), sides.new.id().to_owned());
        let (change, settings) = (sides.change(), &self.settings.analyzer);
        let analyse = || {
            let review = |meter: &Meter| {
                analyzer::review_watched(change, settings, &|line| meter.progress(&line))
            };
            Rc::new(metered(self.ui, "Reviewing", [review], || {}).remove(0).0)
        };
        Rc::clone(self.analyses.borrow_mut().entry(key).or_insert_with(analyse))
    }

    pub fn briefing<'s>(
        &'s self,
        task: Task,
        sides: &'s Sides,
        cycle: u32,
    ) -> Result<Briefing<'s>> {
        secrets::learn(self.workspace, sides);
        Briefing::new(task, &self.settings, &self.focus, sides, cycle)
    }

    /// Whether some reviewer can write to the working tree.
    pub fn has_command(&self) -> bool {
        self.outsiders.iter().any(|outsider| outsider.backend.reach() == Reach::WorkingTree)
    }

    /// Adds to `spent` whether or not the review succeeds.
    pub fn review(
        &self,
        sides: &Sides,
        round: &Round<'_>,
        spent: &mut Vec<Spent>,
    ) -> Result<Review> {
        secrets::learn(self.workspace, sides);
        let readings = self.ask_outsiders(sides, round, spent)?;
        let builtin = self.settings.uses_builtin_reviewer().then(|| self.analyse(sides));
        if let Some(crash) = builtin.as_ref().and_then(|report| report.crash.clone()) {
            return Err(crash);
        }
        let own_coverage = builtin.as_ref().map(|report| &report.coverage);
        let coverage = coverage::of(&self.settings, &self.focus, sides, own_coverage, &readings);

        let mut reports = Vec::new();
        if let Some(builtin) = &builtin {
            reports.push(Report { findings: shown(builtin, sides), ..Report::default() });
        }
        for (_, Reading { mut report, .. }) in readings {
            if report.linted.is_some() {
                narrowing::keep_introduced(&mut report.findings, sides);
            }
            places::settle(&mut report.findings, sides);
            reports.push(report);
        }
        for report in &mut reports {
            report.findings.retain(|finding| self.is_reported(finding));
        }
        let mut own = gaps::not_reviewed(&coverage, &self.settings);
        if builtin.is_none() {
            let conflicts = analyzer::conflicts(sides.change(), &self.settings.analyzer);
            own.extend(conflicts.into_iter().filter(|finding| self.is_reported(finding)));
        }

        // Before merging, so that a waiver for one finding does not cover its likeness.
        let all = reports.iter().flat_map(|report| &report.findings).chain(&own).cloned();
        let (findings, waived) =
            waivers::apply(self.workspace, &self.settings, sides, all.collect())?;
        let excused: HashSet<&str> = waived.iter().map(|waived| &*waived.finding.id).collect();
        let score = |report: &Report| {
            let counted = report.findings.iter().chain(&own);
            let counted = counted.filter(|finding| !excused.contains(&*finding.id));
            report.score.unwrap_or_else(|| Score::of(counted))
        };
        let mut review = Review {
            tree: sides.new.id().to_owned(),
            score: reports.iter().map(score).fold(Score::PERFECT, Score::min),
            findings: merging::merged(findings),
            waived,
            coverage,
            routes: builtin
                .iter()
                .flat_map(|it| &it.routes)
                .filter(|it| self.focus.covers(&it.file))
                .cloned()
                .collect(),
            reviewers: self.settings.reviewers.clone(),
            has_configured_reviewers: self.settings.has_configured_reviewers,
            excerpts: BTreeMap::new(),
        };
        review.take_excerpts(sides);
        Ok(review)
    }

    /// Side by side, while the built-in reviewer works too.
    fn ask_outsiders(
        &self,
        sides: &Sides,
        round: &Round<'_>,
        spent: &mut Vec<Spent>,
    ) -> Result<Vec<(&Outsider, Reading)>> {
        if self.outsiders.is_empty() {
            return Ok(Vec::new());
        }
        let briefing = self.briefing(Task::Review, sides, round.cycle)?;
        let assignment = &Assignment {
            change: sides.change(),
            trees: [sides.old.id(), sides.new.id()],
            root: self.workspace.repo.home(),
            saved: self.workspace.store.shared_facts(SAVED_REVIEWS),
            may_reuse: !self.settings.request.no_cache,
            budget: self.settings.budget,
            used: round.used,
        };
        let mut jobs = Vec::new();
        for outsider in &self.outsiders {
            let earlier = round.earlier.map(|it| it.found_by(&outsider.name)).unwrap_or_default();
            let parts = briefing.for_review(&*outsider.backend, earlier)?;
            jobs.push(move |meter: &Meter| outsider.review(parts, assignment, meter));
        }
        let names: Vec<&str> = self.outsiders.iter().map(|it| it.name.as_str()).collect();
        let analyse = || drop(self.settings.uses_builtin_reviewer().then(|| self.analyse(sides)));
        let results =
            metered(self.ui, &format!("Reviewing with {}", names.join(", ")), jobs, analyse);
        spent.extend(names.iter().zip(&results).map(|(name, (reading, usage))| Spent {
            cycle: round.cycle,
            task: Task::Review,
            by: (*name).to_owned(),
            usage: *usage,
            reused: reading.as_ref().is_ok_and(|reading| reading.reused),
        }));
        self.outsiders.iter().zip(results).map(|(it, (reading, _))| Ok((it, reading?))).collect()
    }

    fn is_reported(&self, finding: &Finding) -> bool {
        let is_wanted = finding.path.as_ref().is_none_or(|path| {
            !self.settings.exclude().is_match(path) && finding.paths().any(|p| self.focus.covers(p))
        });
        is_wanted && self.settings.policy.mode.reports(finding)
    }
}

/// The built-in findings, masked and with their proposals.
fn shown(report: &analyzer::Report, sides: &Sides) -> Vec<Finding> {
    let proposals: BTreeMap<_, _> = report.proposals.iter().map(|it| (&it.id, it)).collect();
    let mut findings = report.findings.clone();
    for finding in &mut findings {
        mask_finding(finding);
        finding.proposal = proposals.get(&finding.id).map(|it| {
            let before = sides.new.verbatim(&it.path).unwrap_or_default();
            let diff = diff::of_edit(&it.path, &before, &String::from_utf8_lossy(&it.bytes));
            Proposal { assumes: secrets::masked(&it.assumes), diff }
        });
    }
    findings
}
