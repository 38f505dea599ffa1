//! The recorded ways past a finding: a comment, a configuration entry, the baseline, an earlier decision.

pub(crate) mod baseline;
pub(crate) mod comments;
pub(crate) mod idle;
pub(crate) mod remembered;
pub(crate) mod severities;

use std::cell::LazyCell;

use cycle::change::Tree;
use cycle::{Decision, Finding, Result, Side};
use globset::GlobSet;
use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use baseline::Baseline;
use comments::Comments;
use remembered::{Gist, Memories};

use crate::config::{FILE_NAME, Settings, WaiverEntry, globs};
use crate::diff::Lines;
use crate::sides::Sides;
use crate::workspace::Workspace;

/// A comment further into a long finding is more likely about something else.
const REACH: usize = 10;

/// These two are about the run, not about code that a waiver could name.
pub(crate) const TESTS_FAILING: &str = "tests-failing";
pub(crate) const FIX_CHEATS: &str = "fix-cheats";

pub(crate) fn is_waivable(rule: &str) -> bool {
    rule != TESTS_FAILING && rule != FIX_CHEATS
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Waived {
    pub finding: Finding,
    pub source: Source,
    pub reason: String,
    /// The change itself brings the waiver, and a strict review accepted that.
    pub is_new: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    Comment,
    Configuration,
    Decision,
    Baseline,
}

impl Waived {
    pub(crate) fn by(decision: &Decision, finding: Finding) -> Self {
        Self { finding, source: Source::Decision, reason: why(decision), is_new: false }
    }
}

fn why(decision: &Decision) -> String {
    decision.reason.clone().unwrap_or_else(|| "approved anyway".to_owned())
}

/// Something that a person has let pass, and why.
#[derive(Clone)]
pub(crate) struct Dismissal {
    /// `None` if it holds everywhere.
    paths: Option<GlobSet>,
    pub text: String,
}

impl Dismissal {
    pub fn covers(&self, path: &str) -> bool {
        self.paths.as_ref().is_none_or(|paths| paths.is_match(path))
    }
}

/// The configuration's waivers, and the decisions that gave a reason, on any branch.
pub(crate) fn dismissals(workspace: &Workspace, settings: &Settings) -> Vec<Dismissal> {
    let entries =
        settings.waivers.iter().filter(|it| it.finding.is_none()).map(|entry| Dismissal {
            paths: entry.paths.as_ref().map(|paths| paths.0.clone()),
            text: format!("Every [{}]\n  reason: {}", entry.rule.0, entry.reason.0),
        });
    let decided = remembered::all(workspace).filter_map(|(finding, decision)| {
        let counts = !settings.request.strict || decision.via.is_person();
        let reason = decision.reason.filter(|_| counts)?;
        let paths = globs::compile([&globset::escape(&finding.path)]).ok();
        let Gist { path, rule, message } = finding;
        Some(Dismissal {
            paths: Some(paths?),
            text: format!("{path} [{rule}] {message}\n  reason: {reason}"),
        })
    });
    entries.chain(decided).collect()
}

struct Offer {
    source: Source,
    reason: String,
    is_new: bool,
}

/// Splits findings into those that stand and those that are waived.
pub(crate) fn apply(
    workspace: &Workspace,
    settings: &Settings,
    sides: &Sides,
    findings: Vec<Finding>,
) -> Result<(Vec<Finding>, Vec<Waived>)> {
    let request = &settings.request;
    let memories = Memories::of(workspace)?;
    let refusal = |offer: &Offer| match offer {
        Offer { reason, .. } if reason.is_empty() => {
            Some("The waiver here does not count until it gives a reason after `allow(...)`.")
        }
        Offer { is_new: true, .. } if !request.accept_new_waivers => Some(
            "The waiver here is new, so `--strict` counts it only with `--accept-new-waivers`.",
        ),
        _ => None,
    };

    let (mut standing, mut waived) = (Vec::new(), Vec::new());
    let by_file = findings.chunk_by(|a, b| (&a.path, a.side) == (&b.path, b.side));
    let comments: Vec<_> = by_file.flat_map(|it| in_comments(it, sides, request.strict)).collect();
    let recorded = Baseline::in_force(workspace, settings, &sides.new)?.covers(&findings, sides);
    for ((mut finding, mut offers), is_recorded) in findings.into_iter().zip(comments).zip(recorded)
    {
        if is_recorded && is_waivable(finding.rule_or_kind()) {
            let reason = "it was there before the baseline was taken".to_owned();
            offers.push(Offer { source: Source::Baseline, reason, is_new: request.strict });
        }
        offers.extend(in_entries(&finding, &settings.waivers, sides, false));
        offers.extend(in_entries(&finding, &settings.new_waivers, sides, true));
        if let Some(decision) = memories.recall(sides, &finding)?
            && (!request.strict || decision.via.is_person())
        {
            offers.push(Offer { source: Source::Decision, reason: why(&decision), is_new: false });
        }

        offers.sort_by_key(|offer| (refusal(offer).is_some(), offer.is_new));
        match offers.into_iter().next().map(|offer| (refusal(&offer), offer)) {
            Some((None, Offer { source, reason, is_new })) => {
                waived.push(Waived { finding, source, reason, is_new });
                continue;
            }
            Some((Some(why), _)) => {
                finding.help =
                    Some(finding.help.map_or(why.into(), |help| format!("{help}\n{why}")));
            }
            None => {}
        }
        standing.push(finding);
    }
    Ok((standing, waived))
}

/// Those that are critical by the team's severities, and are not waived.
pub(crate) fn open_criticals(
    workspace: &Workspace,
    settings: &Settings,
    sides: &Sides,
    mut findings: Vec<Finding>,
) -> Result<Vec<Finding>> {
    severities::regrade(settings, &mut findings);
    findings.retain(Finding::is_critical);
    Ok(apply(workspace, settings, sides, findings)?.0)
}

fn covers(entry: &WaiverEntry, finding: &Finding) -> bool {
    let path = finding.path.as_deref().unwrap_or_default();
    entry.rule.0 == finding.rule_or_kind()
        && is_waivable(&entry.rule.0)
        && entry.paths.as_ref().is_none_or(|paths| paths.0.is_match(path))
        && entry.finding.as_ref().is_none_or(|id| id.0 == finding.id)
}

fn in_entries(
    finding: &Finding,
    entries: &[WaiverEntry],
    sides: &Sides,
    is_new: bool,
) -> Option<Offer> {
    let holds = |it: &&WaiverEntry| {
        covers(it, finding) && (it.finding.is_none() || !is_copy(finding, sides))
    };
    let reason = entries.iter().find(holds)?.reason.0.clone();
    Some(Offer { source: Source::Configuration, reason, is_new })
}

/// The old side has the code and its waiver. That finding is not reported, so a copy gets its id.
fn is_copy(finding: &Finding, sides: &Sides) -> bool {
    let has_old_code = || {
        let path = finding.path.as_deref()?;
        let (old, new) = (sides.old.text(sides.old_name(path)?)?, sides.new.text(path)?);
        let line = new.lines().nth((finding.line? as usize).checked_sub(1)?)?.trim();
        Some(old.lines().any(|it| it.trim() == line))
    };
    sides.old.text(FILE_NAME).is_some_and(|it| it.contains(&finding.id))
        && has_old_code() == Some(true)
}

/// The offers for each of `findings`, which lie in one file.
fn in_comments(findings: &[Finding], sides: &Sides, strict: bool) -> Vec<Vec<Offer>> {
    let (path, side) = (findings[0].path.as_deref().unwrap_or_default(), findings[0].side);
    let (old_name, new_name) = match side {
        Side::New => (sides.old_name(path), Some(path)),
        Side::Old => (Some(path), sides.new_name(path)),
    };
    let old = LazyCell::new(|| old_name.and_then(|name| sides.old.text(name)).unwrap_or_default());
    let new = LazyCell::new(|| new_name.and_then(|name| sides.new.text(name)).unwrap_or_default());
    let lines = LazyCell::new(|| Lines::compare(&old, &new));
    let old_comments = LazyCell::new(|| Comments::of(path, &old));
    let new_comments = LazyCell::new(|| Comments::of(path, &new));

    let offer = |reason, is_new| Offer { source: Source::Comment, reason, is_new };
    let offers_for = |finding: &Finding| {
        let Some(line) = finding.line else { return Vec::new() };
        let (rule, start) = (finding.rule_or_kind(), (line as usize).saturating_sub(1));
        let at = start..(finding.end_line.unwrap_or(line) as usize).min(start + REACH);
        // Removed code is waived where it stood, on either side.
        let (mut offers, at) = match side {
            Side::New => (Vec::new(), Some(at)),
            Side::Old => (
                old_comments
                    .waivers(at, rule)
                    .into_iter()
                    .map(|it| offer(it.reason, false))
                    .collect(),
                lines.hunks.iter().find(|it| it.old.contains(&start)).map(|it| it.new.clone()),
            ),
        };
        for comment in at.into_iter().flat_map(|at| new_comments.waivers(at, rule)) {
            let is_new = strict && !lines.inherits(comment.line, &comment.text);
            offers.push(offer(comment.reason, is_new));
        }
        offers
    };
    findings.iter().map(offers_for).collect()
}

/// Entries for `review-cycle.toml` that waive these findings.
pub(crate) fn as_entries<'a>(
    findings: impl IntoIterator<Item = &'a Finding>,
    reason: &str,
) -> String {
    let quote = |text: &str| toml::Value::from(text).to_string();
    let mut entries = IndexSet::new();
    for finding in findings.into_iter().filter(|finding| is_waivable(finding.rule_or_kind())) {
        let mut entry = format!("[[waivers]]\nrule = {}\n", quote(finding.rule_or_kind()));
        if let Some(path) = &finding.path {
            entry += &format!("paths = [{}]\n", quote(&globset::escape(path)));
        }
        entry += &format!("finding = {}\nreason = {}\n", quote(&finding.id), quote(reason));
        entries.insert(entry);
    }
    Vec::from_iter(entries).join("\n")
}
