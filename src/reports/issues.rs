//! Findings as code hosts want them: each with a key of its own and a place on the new side.

use std::borrow::Cow;
use std::collections::HashSet;

use cycle::{Finding, Kind, Severity, Side, digest};
use engine::{Review, Revisit, Waived};

use super::document::{Document, Outcome};
use super::wording::capitalised;
use crate::text::{safe, safe_lines};

/// The rule of the finding that stands for an error.
pub const REVIEW_FAILED: &str = "review-failed";

/// Hosts refuse a result with no file, but take one whose file does not exist.
const LAST_RESORT: &str = "review-cycle.toml";

pub struct Issue<'a> {
    pub finding: Cow<'a, Finding>,
    pub waiver: Option<&'a Waived>,
    /// The finding's id, unless another has that too.
    pub fingerprint: String,
    pub place: Place,
}

#[derive(Clone, Default)]
pub struct Place {
    pub path: String,
    pub line: u32,
    pub end_line: Option<u32>,
    pub column: Option<u32>,
    pub end_column: Option<u32>,
}

impl Place {
    /// The line itself, or for removed code the line where it stood.
    pub fn of_line(path: &str, side: Side, line: Option<u32>, change: Option<&Revisit>) -> Self {
        let (path, line) = match (side, line.unwrap_or(1)) {
            (Side::New, line) => (path, line),
            (Side::Old, line) => {
                change.and_then(|change| change.place_now(path, line)).unwrap_or((path, 1))
            }
        };
        Self { path: path.to_owned(), line, ..Self::default() }
    }

    fn of(finding: &Finding, review: Option<&Review>, change: Option<&Revisit>) -> Self {
        let Some(path) = &finding.path else {
            let path = review.and_then(some_changed_file).unwrap_or(LAST_RESORT);
            return Self::of_line(path, Side::New, None, None);
        };
        let place = Self::of_line(path, finding.side, finding.line, change);
        if finding.side == Side::Old || finding.line.is_none() {
            return place;
        }
        let (end_line, column) = (finding.end_line.filter(|end| *end > place.line), finding.column);
        let is_in_order = |end: &u32| end_line.is_some() || *end > column.unwrap_or(1);
        Self { end_line, column, end_column: finding.end_column.filter(is_in_order), ..place }
    }
}

fn some_changed_file(review: &Review) -> Option<&str> {
    let coverage = &review.coverage;
    let skipped = coverage.skipped.iter().map(|file| &file.path);
    let omitted = coverage.omitted.iter().map(|file| &file.path);
    skipped.chain(&coverage.reviewed).chain(omitted).next().map(String::as_str)
}

impl Issue<'_> {
    /// The message, and where the finding really is if that is not at its place.
    pub fn message(&self) -> String {
        let message = match self.finding.message.trim() {
            "" => safe(self.finding.rule_or_kind()),
            message => safe_lines(message),
        };
        match (self.finding.place(), self.finding.side) {
            (Some(place), Side::Old) => {
                format!("{message} (at {} before the change)", safe(&place))
            }
            _ => message,
        }
    }

    /// The same, followed by what speaks for it and against it, and by what to do.
    pub fn message_and_help(&self) -> String {
        let arguments =
            self.finding.arguments().map(|(label, text)| format!("{}: {text}", capitalised(label)));
        let more = arguments.chain(self.finding.help.clone());
        more.fold(self.message(), |all, text| format!("{all}\n\n{}", safe_lines(&text)))
    }
}

/// A failure first, so that no reader takes the list for a clean one. Then the open and the waived.
pub fn all<'a>(document: &Document<'a>, change: Option<&Revisit>) -> Vec<Issue<'a>> {
    let review = document.review;
    let failure = failure(document).map(|finding| (Cow::Owned(finding), None));
    let open = document.findings().iter().map(|finding| (Cow::Borrowed(finding), None));
    let waived = document.waived().iter().map(|it| (Cow::Borrowed(&it.finding), Some(it)));
    let mut taken = HashSet::new();
    let issue = |(finding, waiver): (Cow<'a, Finding>, _)| {
        let mut fingerprint = finding.id.clone();
        while !taken.insert(fingerprint.clone()) {
            fingerprint = digest(&[&fingerprint]);
        }
        Issue { place: Place::of(&finding, review, change), finding, waiver, fingerprint }
    };
    failure.into_iter().chain(open).chain(waived).map(issue).collect()
}

pub fn failure(document: &Document<'_>) -> Option<Finding> {
    let (why, help) = match (document.error, document.outcome) {
        (Some(error), _) => (error.message.as_str(), error.hint.as_str()),
        (None, Outcome::Unfinished | Outcome::AwaitingReview) => {
            ("the run is unfinished", "`review-cycle resume` continues it")
        }
        (None, Outcome::Superseded) if document.review.is_none() => {
            ("a newer run superseded it", "`review-cycle show` shows the latest run")
        }
        _ => return None,
    };
    let message = format!("review-cycle did not finish: {why}");
    Some(Finding {
        id: digest(&[REVIEW_FAILED]),
        rule: Some(REVIEW_FAILED.to_owned()),
        help: Some(help.to_owned()),
        ..Finding::new(Severity::Critical, Kind::Correctness, "review-cycle", message)
    })
}
