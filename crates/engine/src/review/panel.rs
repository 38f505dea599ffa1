//! The reviewers of one command, and how their reports become one review.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use cycle::backend::{Backend, Reach, Report, Task, Watcher};
use cycle::change::Tree;
use cycle::{Finding, Opinion, Proposal, Result, Score, Usage};
use indexmap::IndexSet;
use worktree::git::Base;

use super::checks::Checked;
use super::desk::{Desk, Hosted, Ticket};
use super::outsider::{Outsider, Reading};
use super::{Review, coverage, gaps, merging};
use crate::briefing::{Briefing, Subject};
use crate::config::{BUILTIN, HOST, Settings};
use crate::secrets::{self, mask_finding};
use crate::sides::{Focus, Sides};
use crate::spending::{Meter, Spent, metered};
use crate::ui::Ui;
use crate::waivers::{idle, severities};
use crate::workspace::Workspace;
use crate::{diff, waivers};

pub(crate) struct Panel<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) ui: &'a dyn Ui,
    pub settings: Settings,
    pub focus: Focus,
    base: Base,
    pub(super) outsiders: Vec<Outsider>,
    /// By old and new tree: judging a fix and reviewing it analyse the same change.
    analyses: RefCell<BTreeMap<(String, String), Rc<analyzer::Report>>>,
    /// By new tree.
    pub(super) checks: RefCell<BTreeMap<String, Rc<Vec<Checked>>>>,
    pub(super) checked_old_sides: RefCell<HashSet<String>>,
    pub(super) registry: PathBuf,
}

/// What a run has come to before a review.
#[derive(Default)]
pub(crate) struct Round<'a> {
    pub cycle: u32,
    pub earlier: Option<&'a Review>,
    /// For a run's first review, the last one of the agent's turn before, which was approved.
    pub approved: Option<&'a Review>,
    pub used: Usage,
    /// Since that review, by their findings' ids.
    pub disputes: BTreeMap<String, Opinion>,
}

impl Round<'_> {
    pub(super) fn used_with(&self, spent: &[Spent]) -> Usage {
        spent.iter().map(|step| step.usage).chain([self.used]).sum()
    }
}

impl<'a> Panel<'a> {
    pub fn new(
        workspace: &'a Workspace,
        ui: &'a dyn Ui,
        settings: Settings,
        base: &Base,
        registry: PathBuf,
    ) -> Result<Self> {
        let limits =
            backends::Limits { registry: registry.clone(), timeout: settings.reviewer_timeout };
        let open = |name: &String| {
            let desk = (name == HOST).then(|| Arc::new(Desk::new(workspace, &settings)));
            let backend: Arc<dyn Backend> = match desk.clone() {
                Some(desk) => desk,
                None => {
                    backends::named(name, "reviewer", &settings.backends, limits.clone())?.into()
                }
            };
            Ok(Outsider { name: name.clone(), backend, desk })
        };
        let names = settings.reviewers.iter().filter(|name| *name != BUILTIN);
        let outsiders = names.map(open).collect::<Result<_>>()?;
        let (focus, base) = (Focus::new(&settings.request.paths), base.clone());
        let (analyses, checks, checked_old_sides) = Default::default();
        Ok(Self {
            workspace,
            ui,
            settings,
            focus,
            base,
            outsiders,
            analyses,
            checks,
            checked_old_sides,
            registry,
        })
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
        let Self { workspace, settings, focus, base, .. } = self;
        Briefing::new(task, Subject { workspace, settings, focus, base, sides }, cycle)
    }

    /// Whether some reviewer can write to the working tree.
    pub fn has_command(&self) -> bool {
        self.outsiders.iter().any(|outsider| outsider.backend.reach() == Reach::WorkingTree)
    }

    pub fn has_model(&self) -> bool {
        self.outsiders.iter().any(Outsider::is_model)
    }

    fn desk(&self) -> Option<&Desk> {
        self.outsiders.iter().find_map(|outsider| outsider.desk.as_deref())
    }

    /// The briefs that the host must answer before the review can go on.
    pub fn awaited(&self) -> Vec<Ticket> {
        self.desk().map(|desk| desk.pass().awaited.clone()).unwrap_or_default()
    }

    pub fn clear_desk(&self) -> Result<()> {
        self.desk().map_or(Ok(()), Desk::clear)
    }

    /// A later review builds on the last, and so deserves no more trust than that one.
    pub(super) fn open_desk(&self, round: &Round<'_>) {
        if let Some(mut pass) = self.desk().map(Desk::pass) {
            pass.how = pass.how.max(round.earlier.and_then(|it| it.host));
        }
    }

    /// Records how the host reviewed.
    pub(super) fn sign_off(&self, review: &mut Review) -> Result<()> {
        // Only what a subagent said is saved, so a review that asked nothing rests on that.
        review.host = self.desk().map(|desk| desk.pass().how.unwrap_or(Hosted::Subagent));
        review.is_unvouched = self.settings.request.strict && review.host == Some(Hosted::HandedIn);
        self.clear_desk()
    }

    /// Adds to `spent` whether or not the review succeeds. `None` while the host owes an answer.
    pub fn review(
        &self,
        sides: &Sides,
        round: &Round<'_>,
        spent: &mut Vec<Spent>,
    ) -> Result<Option<Review>> {
        secrets::learn(self.workspace, sides);
        let Some(readings) = self.ask_outsiders(sides, round, spent)? else { return Ok(None) };
        let builtin = self.settings.uses_builtin_reviewer().then(|| self.analyse(sides));
        if let Some(crash) = builtin.as_ref().and_then(|report| report.crash.clone()) {
            return Err(crash);
        }
        let own_coverage = builtin.as_ref().map(|report| &report.coverage);
        let checked = self.checked(sides)?;
        let coverage =
            coverage::of(&self.settings, &self.focus, sides, own_coverage, &readings, &checked);

        let mut reports = Vec::new();
        if let Some(builtin) = &builtin {
            reports.push(Report { findings: shown(builtin, sides), ..Report::default() });
        } else if !self.settings.analyzer.house_rules.is_empty() {
            reports.push(Report { findings: self.house_findings(sides)?, ..Report::default() });
        }
        let scores =
            readings.iter().filter_map(|(by, it)| Some((by.name.clone(), it.report.score?)));
        let own_scores = scores.collect();
        reports.extend(readings.into_iter().map(|(_, Reading { report, .. })| report));
        reports.extend(
            checked.iter().map(|it| Report { findings: it.findings.clone(), ..Report::default() }),
        );
        let mut lowered = Vec::new();
        for report in &mut reports {
            lowered.extend(severities::regrade(&self.settings, &mut report.findings));
            report.findings.retain(|finding| self.is_reported(finding));
        }
        let mut own = gaps::not_reviewed(&coverage, &self.settings);
        if builtin.is_none() {
            let conflicts = analyzer::conflicts(sides.change(), &self.settings.analyzer);
            own.extend(conflicts.into_iter().filter(|finding| self.is_reported(finding)));
        }

        lowered.extend(severities::regrade(&self.settings, &mut own));
        lowered.retain(|it| self.is_reported(&it.finding));

        // Before merging, so that a waiver for one finding does not cover its likeness.
        let all = reports.iter().flat_map(|report| &report.findings).chain(&own).cloned();
        let (findings, mut waived) =
            waivers::apply(self.workspace, &self.settings, sides, all.collect())?;
        let excused: HashSet<&str> = waived.iter().map(|waived| &*waived.finding.id).collect();
        let score = |report: &Report| {
            let counted = report.findings.iter().chain(&own);
            let counted = counted.filter(|finding| !excused.contains(&*finding.id));
            report.score.unwrap_or_else(|| Score::of(counted))
        };
        let score = reports.iter().map(score).fold(Score::PERFECT, Score::min);
        lowered.retain(|it| !excused.contains(&*it.finding.id));
        waived.extend(lowered);
        let reviewers: IndexSet<_> =
            self.settings.reviewers.iter().chain(checked.iter().map(|it| &it.name)).collect();
        let mut review = Review {
            idle_waivers: Vec::new(),
            tree: sides.new.id().to_owned(),
            score,
            findings: merging::merged(findings),
            waived,
            coverage,
            routes: builtin
                .iter()
                .flat_map(|it| &it.routes)
                .filter(|it| self.focus.covers(&it.file))
                .cloned()
                .collect(),
            reviewers: reviewers.into_iter().cloned().collect(),
            has_configured_reviewers: self.settings.has_configured_reviewers,
            host: None,
            is_unvouched: false,
            pack: None,
            own_scores,
            excerpts: BTreeMap::new(),
        };
        review.idle_waivers = idle::all(self.workspace, &self.settings, sides, &review)?;
        review.take_excerpts(sides);
        self.check(review, sides, round, spent)
    }

    /// The team's rules hold whoever reviews.
    fn house_findings(&self, sides: &Sides) -> Result<Vec<Finding>> {
        let (report, rules) = (self.analyse(sides), &self.settings.analyzer.house_rules);
        let mut findings = shown(&report, sides);
        findings.retain(|finding| rules.iter().any(|it| it.rule.name == finding.rule_or_kind()));
        report.crash.clone().map_or(Ok(findings), Err)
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
