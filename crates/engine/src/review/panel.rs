//! The reviewers of one command, and how their reports become one review.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use cycle::backend::{Brief, Report, Reviewer};
use cycle::change::{ChangedFile, Tree};
use cycle::files::is_source;
use cycle::{Coverage, Finding, Result, Score, Skipped, digest};

use super::{Review, gaps};
use crate::config::Settings;
use crate::secrets::mask_finding;
use crate::sides::{Focus, Sides};
use crate::ui::during;
use crate::{BUILTIN, TestResult, Ui, Workspace, diff, waivers};

pub(crate) struct Panel<'a> {
    workspace: &'a Workspace,
    ui: &'a dyn Ui,
    pub settings: Settings,
    pub focus: Focus,
    outsiders: Vec<(String, Box<dyn Reviewer>)>,
    /// By old and new tree: judging a fix and reviewing it analyse the same change.
    analyses: RefCell<BTreeMap<(String, String), Rc<analyzer::Report>>>,
}

impl<'a> Panel<'a> {
    pub fn new(
        workspace: &'a Workspace,
        ui: &'a dyn Ui,
        settings: Settings,
        registry: PathBuf,
    ) -> Result<Self> {
        let root = workspace.repo.home().to_owned();
        let limits = backends::Limits { root, registry, timeout: settings.reviewer_timeout };
        let outsiders = settings
            .reviewers
            .iter()
            .filter(|name| *name != BUILTIN)
            .map(|name| Ok((name.clone(), backends::reviewer(name, limits.clone())?)))
            .collect::<Result<_>>()?;
        let focus = Focus::new(&settings.request.paths);
        Ok(Self { workspace, ui, settings, focus, outsiders, analyses: RefCell::default() })
    }

    pub fn analyse(&self, sides: &Sides) -> Rc<analyzer::Report> {
        let key = (sides.old.id().to_owned(), sides.new.id().to_owned());
        let analyse = || analyzer::review(sides.change(), &self.settings.analyzer);
        let mut analyses = self.analyses.borrow_mut();
        Rc::clone(
            analyses.entry(key).or_insert_with(|| during(self.ui, "Reviewing", analyse).into()),
        )
    }

    pub fn brief(&self, sides: &Sides, cycle: u32) -> Brief {
        let files = self.files_to_read(sides);
        Brief {
            mode: self.settings.policy.mode,
            cycle,
            paths: files.iter().map(|file| file.path().to_owned()).collect(),
            diff: diff::unified(sides, files),
            findings: Vec::new(),
            rejected: None,
        }
    }

    fn files_to_read<'s>(&'s self, sides: &'s Sides) -> Vec<&'s ChangedFile> {
        let is_wanted = |file: &&ChangedFile| !self.settings.exclude().is_match(file.path());
        self.focus.files(sides).filter(is_wanted).collect()
    }

    pub fn review(&self, sides: &Sides, cycle: u32, failures: &[TestResult]) -> Result<Review> {
        let mut reports = self.reports(sides, cycle)?;
        for report in &mut reports {
            report.findings.retain(|finding| self.is_reported(finding));
            report.findings.iter_mut().for_each(mask_finding);
        }
        let coverage = self.coverage(sides);
        let mut own = gaps::not_reviewed(&coverage.skipped, &self.settings);
        own.extend(gaps::tests_failing(failures));

        let all = reports.iter().flat_map(|report| &report.findings).chain(&own);
        let (findings, waived) =
            waivers::apply(self.workspace, &self.settings, sides, merged(all))?;
        let excused: HashSet<&str> = waived.iter().map(|waived| &*waived.finding.id).collect();
        let score = |report: &Report| {
            let counted = report.findings.iter().chain(&own);
            let counted = counted.filter(|finding| !excused.contains(&*finding.id));
            report.score.unwrap_or_else(|| Score::of(counted))
        };
        let mut review = Review {
            tree: sides.new.id().to_owned(),
            score: reports.iter().map(score).fold(Score::PERFECT, Score::min),
            findings,
            waived,
            coverage,
            reviewers: self.settings.reviewers.clone(),
            has_configured_reviewers: self.settings.has_configured_reviewers,
            excerpts: BTreeMap::new(),
        };
        review.take_excerpts(sides);
        Ok(review)
    }

    fn reports(&self, sides: &Sides, cycle: u32) -> Result<Vec<Report>> {
        let mut reports = Vec::new();
        if self.settings.uses_builtin_reviewer() {
            reports.push(Report { score: None, findings: self.analyse(sides).findings.clone() });
        }
        let brief = std::cell::LazyCell::new(|| self.brief(sides, cycle));
        for (name, reviewer) in &self.outsiders {
            let review = || reviewer.review(&brief, &|line| self.ui.progress(line));
            let mut report = during(self.ui, &format!("Reviewing with {name}"), review)?;
            give_ids(&mut report.findings, sides);
            reports.push(report);
        }
        Ok(reports)
    }

    fn is_reported(&self, finding: &Finding) -> bool {
        let is_wanted = finding.path.as_ref().is_none_or(|path| {
            !self.settings.exclude().is_match(path) && finding.paths().any(|p| self.focus.covers(p))
        });
        is_wanted && self.settings.policy.mode.reports(finding)
    }

    /// An outside reviewer is given every file that can be had, so it is taken to read them.
    fn coverage(&self, sides: &Sides) -> Coverage {
        let mut coverage = Coverage::default();
        if self.settings.uses_builtin_reviewer() {
            coverage = self.analyse(sides).coverage.clone();
            coverage.reviewed.retain(|path| self.focus.covers(path));
            coverage.skipped.retain(|file| self.focus.covers(&file.path));
        }
        if self.outsiders.is_empty() {
            return coverage;
        }
        let mut reviewed: BTreeSet<String> = coverage.reviewed.into_iter().collect();
        let mut skipped = Vec::new();
        for path in self.files_to_read(sides).iter().filter_map(|file| file.new.as_ref()) {
            if is_source(path) && sides.new.contains(path) {
                match sides.new.read(path) {
                    Ok(_) => drop(reviewed.insert(path.clone())),
                    Err(reason) => {
                        skipped.push(Skipped { path: path.clone(), reason, supported: true })
                    }
                }
            }
        }
        Coverage { reviewed: reviewed.into_iter().collect(), skipped }
    }
}

/// Ids rest on the code's text, not its line number, and are unique within a report.
fn give_ids(findings: &mut [Finding], sides: &Sides) {
    let mut taken = HashSet::new();
    for finding in findings {
        if finding.id.is_empty() {
            let path = finding.path.as_deref().unwrap_or_default();
            let text = sides.tree(finding.side).text(path).unwrap_or_default();
            let code = finding.line.and_then(|line| text.lines().nth(line as usize - 1));
            let code = code.unwrap_or_default().trim_start_matches('\u{feff}').trim();
            finding.id = digest(&[finding.rule_or_kind(), path, code, &finding.message]);
        }
        while !taken.insert(finding.id.clone()) {
            finding.id = digest(&[&finding.id]);
        }
    }
}

/// What several reviewers say alike is listed once, at its highest severity.
fn merged<'f>(findings: impl Iterator<Item = &'f Finding>) -> Vec<Finding> {
    let mut findings: Vec<&Finding> = findings.collect();
    findings.sort_by_key(|finding| (finding.severity, &finding.path, finding.line));
    let mut seen = HashSet::new();
    findings.retain(|finding| seen.insert((&finding.id, &finding.path, &finding.message)));
    findings.into_iter().cloned().collect()
}
