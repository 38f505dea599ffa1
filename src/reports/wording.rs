//! The words that Markdown and the page share.

use cycle::Answer;
use cycle::words::count;
use engine::History;
use engine::record::Verdict;

use super::document::{Document, Outcome, Tone};
use crate::text::tally;

impl Document<'_> {
    pub(super) fn headline(&self) -> &'static str {
        match self.outcome {
            _ if self.history.is_some_and(History::is_undone) => "Undone",
            Outcome::Passed => "Passed",
            Outcome::Blocked => "Blocked",
            Outcome::AutoApproved => "Auto-approved",
            Outcome::ApprovedWithWarnings => "Approved with warnings",
            Outcome::Approved => "Approved",
            Outcome::ApprovedAnyway => "Approved anyway",
            Outcome::Aborted => "Aborted",
            Outcome::AwaitingDecision => "Needs a decision",
            Outcome::AwaitingManualFix => "Paused for a manual fix",
            Outcome::AwaitingReview => "Waiting for the host's review",
            Outcome::NothingToReview => "Nothing to review",
            Outcome::Unfinished => "Unfinished",
            Outcome::Superseded => "Superseded by a newer run",
            Outcome::Error => "Failed with an error",
        }
    }

    /// A sentence or two, none of it other people's text.
    pub(super) fn gist(&self) -> String {
        let Some(review) = self.review else {
            return match self.outcome {
                Outcome::NothingToReview => "The change is empty.",
                _ => "Nothing was reviewed, so this is not a pass.",
            }
            .to_owned();
        };
        let mut sentences = vec![match self.history.map_or(0, History::cycles) {
            0 => format!("The review has {}.", tally(review)),
            cycles => {
                let cycles = count(cycles as usize, "cycle");
                format!("After {cycles}, the last review has {}.", tally(review))
            }
        }];
        let floor = self.policy.and_then(|policy| policy.min_score);
        if let Some(floor) = floor.filter(|floor| review.score < *floor) {
            sentences.push(format!("The score is under the minimum of {floor}."));
        }
        if self.history.is_some_and(History::is_undone) {
            sentences.push("The run's fixes were taken back afterwards.".to_owned());
        } else if matches!(
            self.outcome,
            Outcome::Error | Outcome::Unfinished | Outcome::Superseded | Outcome::AwaitingReview
        ) {
            sentences.push("The run did not finish, so this is not a pass.".to_owned());
        }
        sentences.join(" ")
    }
}

/// What became of a fix, and why.
pub struct Fate {
    pub tone: Tone,
    pub label: &'static str,
    pub why: String,
}

impl Fate {
    pub fn of(verdict: Option<&Verdict>) -> Self {
        let (tone, label, why) = match verdict {
            Some(Verdict::Kept) => {
                (Tone::Good, "Kept", "The files still parse, and no check speaks against the edit.")
            }
            Some(Verdict::KeptFailing) => (Tone::Caution, "Kept", "The tests fail without it too."),
            Some(Verdict::Adopted) => (
                Tone::Caution,
                "Kept",
                "It was interrupted, and a person kept it as their own edit.",
            ),
            Some(Verdict::NoEdit) => (Tone::Caution, "No edit", "The fixer edited nothing."),
            Some(Verdict::Abandoned) => (Tone::Bad, "Rolled back", "The fix was not finished."),
            Some(Verdict::RolledBack { why, .. }) => (Tone::Bad, "Rolled back", why.as_str()),
            None => (Tone::Caution, "Unfinished", "The working tree may hold unchecked edits."),
        };
        Self { tone, label, why: sentence(why) }
    }
}

pub fn capitalised(label: &str) -> String {
    sentence(label).trim_end_matches('.').to_owned()
}

/// With a capital and a full stop, unless it starts with what may be a name in code.
pub fn sentence(text: &str) -> String {
    let first_word = text.split(' ').next().unwrap_or_default();
    let mut sentence = text.trim_end().to_owned();
    if first_word.bytes().all(|it| it.is_ascii_lowercase())
        && let Some(initial) = sentence.get_mut(..1)
    {
        initial.make_ascii_uppercase();
    }
    if sentence.ends_with(|it: char| it.is_alphanumeric() || it == '`') {
        sentence.push('.');
    }
    sentence
}

pub fn answer_command(history: &History, answer: Answer) -> String {
    format!("review-cycle resume {} --answer {}", history.id(), answer.id())
}

/// Help of many lines is a line of advice, followed by a program's output or by code.
pub fn advice_and_output(help: &str) -> (&str, Option<&str>) {
    match help.split_once('\n') {
        Some((advice, rest)) if rest.lines().count() > 2 => (advice, Some(rest)),
        _ => (help, None),
    }
}
