//! Waivers that do nothing: they name no rule, or what they covered is gone.

use cycle::change::{Tree, plain_text};
use cycle::words::{count, nearest};
use cycle::{Kind, Result};

use super::baseline::{self, Baseline};
use super::comments::Comments;
use super::{Source, covers};
use crate::config::{FILE_NAME, Settings};
use crate::request::Selection;
use crate::review::{NOT_REVIEWED, Review};
use crate::sides::Sides;
use crate::workspace::Workspace;

/// A sentence for each entry of the configuration whose rule does not exist.
pub(crate) fn misnamed(settings: &Settings) -> Vec<String> {
    let waivers = settings.waivers.iter().map(|it| &it.rule.0);
    let names = waivers.chain(settings.severities.iter().map(|it| &it.rule.0));
    names.filter_map(|name| unknown(settings, name, FILE_NAME)).collect()
}

fn unknown(settings: &Settings, name: &str, place: &str) -> Option<String> {
    let rules =
        analyzer::rules().into_iter().chain(settings.analyzer.house_rules.iter().map(|it| it.rule));
    let mut known = Vec::from_iter(rules.map(|it| it.name).chain(Kind::ALL.map(Kind::name)));
    known.push(NOT_REVIEWED);
    match nearest(name, known.iter().copied()) {
        _ if known.contains(&name) => None,
        Some(meant) => Some(format!("{place}: there is no rule `{name}`; did you mean `{meant}`?")),
        None if settings.has_foreign_rules => None,
        None => Some(format!("{place}: there is no rule `{name}`")),
    }
}

/// Only a review of the whole tree can tell that a waiver matches nothing.
pub(crate) fn all(
    workspace: &Workspace,
    settings: &Settings,
    sides: &Sides,
    review: &Review,
) -> Result<Vec<String>> {
    let request = &settings.request;
    let is_whole = matches!(request.selection, Selection::All { .. })
        && request.paths.is_empty()
        && review.has_configured_reviewers
        && settings.policy.mode != cycle::Mode::Quick;
    let waived_by = |source| review.waived.iter().filter(move |it| it.source == source);
    let mut notes = misnamed(settings);

    let paths = Vec::from_iter(review.coverage.reviewed.iter().map(String::as_str));
    let contents = paths.chunks(256).flat_map(|it| sides.new.read_many(it));
    for (path, bytes) in paths.iter().zip(contents) {
        for (rule, comment) in Comments::of(path, &plain_text(&bytes.unwrap_or_default())).all() {
            let place = format!("{path}:{}", comment.line + 1);
            let is_used =
                review.waived.iter().map(|it| &it.finding).chain(&review.findings).any(|it| {
                    let distance = it.line.unwrap_or_default().abs_diff(comment.line as u32 + 1);
                    it.path.as_deref() == Some(path)
                        && it.rule_or_kind() == rule
                        && distance as usize <= super::REACH
                });
            let unused = (is_whole && !is_used)
                .then(|| format!("{place}: the waiver of `{rule}` matches nothing"));
            notes.extend(unknown(settings, &rule, &place).or(unused));
        }
    }
    if is_whole {
        let unused = settings.waivers.iter().filter(|entry| {
            !review.waived.iter().any(|it| covers(entry, &it.finding))
                && unknown(settings, &entry.rule.0, "").is_none()
        });
        notes.extend(unused.map(|it| {
            format!("{FILE_NAME}: the waiver of `{}` ({}) matches nothing", it.rule.0, it.reason.0)
        }));
        let recorded = Baseline::in_force(workspace, settings, &sides.new)?.findings.len();
        if let gone @ 1.. = recorded.saturating_sub(waived_by(Source::Baseline).count()) {
            let gone = count(gone, "finding");
            notes.push(format!(
                "{}: `review-cycle baseline` would drop {gone}",
                baseline::FILE_NAME
            ));
        }
    }
    Ok(notes)
}
