//! One review: every reviewer's findings, merged, narrowed, waived and scored.

mod asking;
mod checking;
mod checks;
mod coverage;
mod desk;
mod gaps;
mod guard;
mod merging;
mod narrowing;
mod outsider;
mod panel;
mod places;
mod pushed;
mod quotes;
mod raised;
mod sequel;
mod single;

use std::collections::{BTreeMap, BTreeSet};

use cycle::change::Tree;
use cycle::machine::{Read, Standing};
use cycle::{Coverage, Decision, Error, Finding, Result, Score, Severity, Side};
use serde::{Deserialize, Serialize};

pub use desk::{Hosted, Ticket};
pub(crate) use gaps::NOT_REVIEWED;
pub(crate) use guard::Guard;
pub(crate) use panel::{Panel, Round};
pub(crate) use raised::{TOOL, tests_failing};
pub use single::Reviewed;

use crate::secrets::masked;
use crate::sides::Sides;
use crate::waivers::Waived;

/// Excerpts are cut to this many lines and characters, as the journal keeps them.
const EXCERPT_LINES: usize = 8;
const EXCERPT_WIDTH: usize = 2000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Review {
    pub tree: String,
    pub score: Score,
    /// Most severe first, then by place.
    pub findings: Vec<Finding>,
    pub waived: Vec<Waived>,
    /// A sentence for each waiver that does nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub idle_waivers: Vec<String>,
    pub coverage: Coverage,
    /// Those that the change adds or opens.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub routes: Vec<cycle::Route>,
    pub reviewers: Vec<String>,
    pub has_configured_reviewers: bool,
    /// Set if the host is among the reviewers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<Hosted>,
    /// It is strict and rests on a report that was handed in, so only a person can approve.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unvouched: bool,
    /// Where on the shelf its tree is, so that a model's next review can read only the edits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) pack: Option<String>,
    /// By reviewer, of those that gave one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    own_scores: BTreeMap<String, Score>,
    /// The lines that the findings point at, by side, path and number.
    excerpts: BTreeMap<Side, BTreeMap<String, Vec<(u32, String)>>>,
}

impl Review {
    /// How many lines are kept before and after those of a finding.
    pub const CONTEXT: u32 = 2;

    pub fn with_severity(&self, severity: Severity) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(move |finding| finding.severity == severity)
    }

    /// The findings that a baseline can hold, which are those about code.
    pub fn recordable(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|it| it.reviewer != TOOL)
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.with_severity(severity).count()
    }

    pub fn source_line(&self, side: Side, path: &str, line: u32) -> Option<&str> {
        let lines = self.excerpts.get(&side)?.get(path)?;
        let at = lines.binary_search_by_key(&line, |(number, _)| *number).ok()?;
        Some(&lines[at].1)
    }

    /// The findings with these ids, each of which must have a proposal.
    pub(crate) fn proposing(&self, ids: &[String]) -> Result<Vec<Finding>> {
        let find = |id: &String| {
            let finding = self.findings.iter().find(|it| it.id == *id && it.proposal.is_some());
            finding.cloned().ok_or_else(|| {
                Error::new(
                    format!("no open finding `{id}` has a proposal"),
                    "`review-cycle review` shows the proposals, each with its id",
                )
            })
        };
        ids.iter().map(find).collect()
    }

    pub(crate) fn standing(&self) -> Standing {
        let criticals = self.count(Severity::Critical);
        Standing {
            tree: self.tree.clone(),
            score: self.score,
            criticals,
            lesser: self.findings.len() - criticals,
            disputed: self.findings.iter().filter(|it| it.is_disputed()).count(),
            read: if self.is_unvouched { Read::TooLittle } else { gaps::extent(&self.coverage) },
            tests_failing: self.findings.iter().any(raised::is_tests_failing),
        }
    }

    /// The lowest of the reviewers' scores, by the findings as they now stand.
    fn counted_score(&self) -> Score {
        let of = |name: &String| {
            let counts = |it: &&Finding| {
                it.reviewer == TOOL || it.reviewer == *name || it.also_by.contains(name)
            };
            self.own_scores
                .get(name)
                .copied()
                .unwrap_or_else(|| Score::of(self.findings.iter().filter(counts)))
        };
        self.reviewers.iter().map(of).fold(Score::PERFECT, Score::min)
    }

    /// As that reviewer's own, waived ones included.
    fn found_by(&self, name: &String) -> Vec<Finding> {
        let all = self.findings.iter().chain(self.waived.iter().map(|waived| &waived.finding));
        let own = all.filter(|it| it.reviewer == *name || it.also_by.contains(name));
        own.map(|it| Finding { reviewer: name.clone(), also_by: Vec::new(), ..it.clone() })
            .collect()
    }

    /// Whether `tests-failing` is among the findings, open or waived.
    pub(crate) fn knows_of_failures(&self) -> bool {
        let waived = self.waived.iter().map(|waived| &waived.finding);
        self.findings.iter().chain(waived).any(raised::is_tests_failing)
    }

    /// For an edit that is not rolled back. `how` follows "it".
    pub(crate) fn with_cheat(mut self, how: Option<String>) -> Self {
        how.iter().for_each(|how| self.raise(raised::cheat(&masked(how))));
        self
    }

    pub(crate) fn has_cheat(&self) -> bool {
        self.findings.iter().any(raised::is_cheat)
    }

    pub(crate) fn dismiss(&mut self, id: &str, decision: &Decision) {
        let dismissed = self.findings.extract_if(.., |it| it.id == id);
        self.waived.extend(dismissed.map(|it| Waived::by(decision, it)));
        self.score = self.counted_score();
    }

    pub(crate) fn raise(&mut self, critical: Finding) {
        self.findings.insert(0, critical);
        self.score = self.score.min(Score::of(&self.findings));
    }

    fn take_excerpts(&mut self, sides: &Sides) {
        let mut wanted: BTreeMap<(Side, &str), BTreeSet<u32>> = BTreeMap::new();
        for finding in self.findings.iter().chain(self.waived.iter().map(|it| &it.finding)) {
            for ((side, path, lines), index) in finding.lines().zip(0..) {
                let margin = if index == 0 { Self::CONTEXT } else { 0 };
                let (first, last) = lines.into_inner();
                let around = (first..=last.saturating_add(margin)).take(EXCERPT_LINES);
                let before = first.saturating_sub(margin)..first;
                wanted.entry((side, path)).or_default().extend(before.chain(around));
            }
        }
        for ((side, path), numbers) in wanted {
            let Some(text) = sides.tree(side).text(path).map(|it| masked(&it)) else { continue };
            let lines = (1..)
                .zip(text.lines())
                .filter(|(number, _)| numbers.contains(number))
                .map(|(number, line)| (number, line.chars().take(EXCERPT_WIDTH).collect()));
            self.excerpts.entry(side).or_default().insert(path.to_owned(), lines.collect());
        }
    }
}
