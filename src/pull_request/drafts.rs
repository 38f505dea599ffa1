//! What a finding's thread says, and where in the diff it goes.

use std::collections::BTreeMap;

use cycle::{Finding, Result, Severity, Side, digest};
use engine::{Head, Review, Revisit, Rewrite};

use super::host::{Changes, Draft, Host};
use crate::reports::markdown;

const MARK: &str = "<!-- review-cycle finding ";
/// Stands after the mark of a thread that we closed. One that a person resolved has none.
const CLOSED: &str = "**No longer reported.**\n\n";
/// GitLab takes no longer suggestion.
const MOST_SUGGESTED_LINES: u32 = 100;
/// With room to spare under GitHub's 65,536 characters.
const LONGEST_FIX: usize = 20_000;
const LONGEST_TEXT: usize = 40_000;

/// An outside reviewer's id may be any text, so the mark holds a digest.
pub fn key(finding: &Finding) -> String {
    digest(&[&finding.id])
}

/// The key at the very start of a thread's text, and whether we have closed it.
pub fn read_mark(body: &str) -> Option<(&str, bool)> {
    let (key, rest) = body.strip_prefix(MARK)?.split_once(" -->")?;
    Some((key, rest.trim_start().starts_with(CLOSED.trim_end())))
}

pub fn closed(body: &str) -> String {
    body.replacen("-->\n", &format!("-->\n{CLOSED}"), 1)
}

pub fn reopened(body: &str) -> String {
    body.replacen(CLOSED, "", 1)
}

/// GitLab runs a line such as `/approve` with the token's rights.
pub fn without_quick_actions(text: &str) -> String {
    text.replace("\n/", "\n /")
}

pub struct Drafter<'a> {
    pub host: &'a dyn Host,
    pub changes: &'a Changes,
    pub head: &'a Head,
    pub review: &'a Review,
    pub revisit: &'a Revisit,
}

impl Drafter<'_> {
    /// By key, each with what to post if the host refuses its lines. A finding in no changed file has only the summary.
    pub fn all(&self) -> Result<BTreeMap<String, [Draft; 2]>> {
        let rewrites = self.revisit.rewrites(self.review)?;
        let findings = self.review.findings.iter().filter(|it| it.severity != Severity::Suggestion);
        Ok(findings
            .filter_map(|it| Some((key(it), self.drafts(it, rewrites.get(&it.id))?)))
            .collect())
    }

    fn drafts(&self, finding: &Finding, rewrite: Option<&Rewrite>) -> Option<[Draft; 2]> {
        let text =
            Some(markdown::finding(finding, self.review)).filter(|it| it.len() < LONGEST_TEXT);
        let text = text.unwrap_or_else(|| {
            markdown::finding(
                &Finding { trace: Vec::new(), proposal: None, ..finding.clone() },
                self.review,
            )
        });
        let body = |fix: &str| {
            format!("{MARK}{} -->\n{}{fix}", key(finding), without_quick_actions(&text))
        };
        let rewrite = rewrite.filter(|it| it.diff.len() < LONGEST_FIX);
        let diff = rewrite.map(|it| {
            format!("\n\nAn untested fix:\n\n{}", markdown::block("diff", it.diff.trim_end()))
        });
        let plain = body(&diff.unwrap_or_default());

        let is_changed = |path: &&str| self.changes.files.contains_key(*path);
        let places = finding.lines().filter_map(|(side, path, lines)| match side {
            Side::New => Some((path, *lines.start())),
            Side::Old => self.revisit.place_now(path, *lines.start()),
        });
        let mut shown =
            places.filter_map(|(path, line)| Some((path, self.shown(path, line, line)?)));
        let (path, lines) = shown.next().unzip();
        let path = path.or_else(|| finding.paths().find(is_changed))?;
        let on_file = Draft { path: path.to_owned(), lines: None, body: plain };
        let suggested = rewrite.and_then(|it| {
            let (stretch, code) = it.stretch.as_ref()?;
            let lines = self.shown(&it.path, *stretch.start(), *stretch.end())?;
            let above = lines.end() - lines.start();
            // The code goes in as it is, so it must not be able to end the block or hold an action.
            let is_safe = !code.contains("```")
                && !code.lines().any(|it| {
                    it.strip_prefix('/').is_some_and(|it| it.starts_with(char::is_alphabetic))
                });
            let fix = format!(
                "\n\nAn untested fix:\n\n```{}\n{}\n```",
                self.host.suggestion(above),
                code.strip_suffix('\n').unwrap_or(code)
            );
            (is_safe
                && !code.is_empty()
                && above < MOST_SUGGESTED_LINES
                && code.len() < LONGEST_FIX)
                .then(|| Draft { path: it.path.clone(), lines: Some(lines), body: body(&fix) })
        });
        Some([suggested.unwrap_or(Draft { lines, ..on_file.clone() }), on_file])
    }

    /// The same lines in the pull request's head, if its diff shows them all.
    fn shown(&self, path: &str, first: u32, last: u32) -> Option<std::ops::RangeInclusive<u32>> {
        let start = self.revisit.line_in(self.head, path, first..=last)?;
        Some(start..=start + (last - first))
            .filter(|it| self.changes.files.get(path).is_some_and(|file| file.shows(it)))
    }
}
