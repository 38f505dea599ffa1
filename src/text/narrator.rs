//! A run, told record by record: live, and again by `show`.

use std::collections::{HashMap, HashSet};

use anstyle::{AnsiColor, Style};
use cycle::machine::{Outcome, Scope};
use cycle::words::count;
use cycle::{Mode, Question, Reason, Severity};
use engine::record::{Overwriter, Record, Verdict};
use engine::{Edit, History, Review, Status};

use super::side_effects::{side_effects, staging_advice};
use super::{
    BAD, BUSY, CAUTION, GOOD, Page, STRONG, cost, finding, join, list, mark, paint, quote, review,
    safe, testing,
};

pub struct Narrator {
    page: Page,
    /// The findings that have been drawn in full.
    shown: HashSet<String>,
    has_shown_review: bool,
    /// `show` also gives the diffs of rejected fixes, and what a live run says by other means.
    is_retelling: bool,
}

impl Narrator {
    pub fn new(page: Page) -> Self {
        Self { page, shown: HashSet::new(), has_shown_review: false, is_retelling: false }
    }

    pub fn retell(&mut self, history: &History) -> String {
        self.is_retelling = true;
        let mut parts = Vec::new();
        history.replay(|record, so_far| parts.push(self.record(record, so_far)));
        join(parts)
    }

    pub fn resuming(&self, history: &History) -> String {
        // After a menu the person has seen all of this.
        if self.has_shown_review {
            return String::new();
        }
        join([
            super::comparison(&history.start.comparison),
            format!("Resuming run {}", history.id()),
        ])
    }

    pub fn record(&mut self, record: &Record, history: &History) -> String {
        let page = self.page;
        match record {
            Record::Started(start) => {
                let branch = start.branch.as_deref().unwrap_or("a detached HEAD");
                let mode = start.policy.mode.name();
                let about = format!("Run {}, {mode}, on {branch}, at {}", history.id(), start.time);
                join([super::comparison(&start.comparison), safe(&about)])
            }
            Record::Tested(run) => testing::results(page, run),
            // The grounds of the approval say so for the other kind.
            Record::Untested { why, tree: None } => {
                let subject = if history.unfinished_fix().is_some() { "fix" } else { "change" };
                page.hang(&mark(CAUTION, '!'), &format!("The {subject} is untested: {why}"))
            }
            Record::Reviewed { review, recalled } => self.review(review, *recalled, history),
            Record::Emptied if history.cycles() > 0 => page.wrap(
                "The change was nothing but the fault, so it is empty now that this is fixed.",
                "",
            ),
            Record::CycleStarted { cycle, scope, issues } => {
                let policy = history.start.policy;
                let verb = if policy.mode == Mode::Human { "Fixing" } else { "Auto-fixing" };
                let noun = if *scope == Scope::Critical { "critical issue" } else { "issue" };
                let (issues, limit) = (count(*issues, noun), history.cycle_limit());
                paint(BUSY, &format!("⚙ {verb} {issues} (cycle {cycle}/{limit})"))
            }
            Record::Overwriting { by, edits } => overwritten(page, *by, &list(Edit::files(edits))),
            Record::PutBack { .. } | Record::Edited { .. } | Record::Replaced { .. } => {
                join(side_effects(record).iter().map(|text| page.hang(&mark(CAUTION, '!'), text)))
            }
            Record::FixEnded { verdict, diff } => self.fix(verdict, diff, history),
            Record::HandedOver(handed) => {
                let task = format!(
                    "Handed to the calling agent. Fix {}, then `review-cycle resume`:",
                    if handed.findings.len() == 1 { "this" } else { "these" }
                );
                let findings = handed.findings.iter().map(|it| finding::with_id(page, it));
                join([page.wrap(&task, "  "), join(findings)])
            }
            Record::Briefed { briefs, .. } => {
                let lead = "Waiting for the host's review. Give each brief to a fresh subagent, then \
                    `review-cycle resume`. `review-cycle brief ID` prints one, and `review-cycle hand-in ID` \
                    takes its reply:";
                join([page.wrap(lead, ""), list(briefs.iter().map(|it| it.id.as_str()))])
            }
            Record::Disputed { disputes, .. } => join(disputes.iter().map(|it| {
                page.hang(
                    &mark(CAUTION, '!'),
                    &format!("The fixer disputes {}: {}", it.id, it.reason),
                )
            })),
            Record::HandedBack { diff } if self.is_retelling => {
                join([page.wrap("The agent's edit:", "  "), patch(diff)])
            }
            Record::Spent(step) => cost::spent(page, step),
            Record::Asked(question) => self.question(question, history),
            Record::Decided(decision) if self.is_retelling => {
                let reason =
                    decision.reason.as_ref().map(|it| format!(": {it}")).unwrap_or_default();
                page.wrap(
                    &format!(
                        "Decision: {} (via {}){reason}",
                        decision.answer.label(),
                        decision.via.name()
                    ),
                    "",
                )
            }
            Record::Dismissed { finding, decision, waiver } => {
                let reason = decision.reason.as_deref().unwrap_or_default();
                let text = format!("Dismissed {finding} (via {}): {reason}", decision.via.name());
                join([page.hang(&mark(CAUTION, '!'), &text), carried(page, waiver)])
            }
            Record::FilesChanged => {
                "The files changed since the review, so it is done again.".to_owned()
            }
            Record::Paused => {
                page.wrap("Paused. Make your edits, then continue with `review-cycle resume`.", "")
            }
            Record::Finished { outcome, waivers, unstaged } => join([
                cost::total(history.spent()),
                ending(page, *outcome, waivers.as_deref(), history),
                staging_advice(unstaged).map(|it| page.wrap(&it, "")).unwrap_or_default(),
            ]),
            Record::Failed(error) => super::error(page, error),
            Record::Undone => paint(GOOD, &format!("✓ Undid run {}", history.id())),
            _ => String::new(),
        }
    }

    fn review(&mut self, review: &Review, recalled: bool, history: &History) -> String {
        self.has_shown_review = true;
        let is_amended =
            matches!(history.records[..], [.., Record::Tested(_) | Record::Dismissed { .. }, _]);
        // One on which more has been said is drawn anew.
        let before = history.reviews().nth_back(1).into_iter().flat_map(|it| &it.findings);
        let said: HashMap<_, _> = before.map(|it| (&it.id, &it.opinions)).collect();
        for finding in &review.findings {
            if said.get(&finding.id).is_some_and(|old| **old != finding.opinions) {
                self.shown.remove(&finding.id);
            }
        }
        let findings = review::findings(self.page, review, &mut self.shown);
        let is_disputed = history
            .records
            .iter()
            .rev()
            .skip(1)
            .take_while(|it| !matches!(it, Record::Reviewed { .. }))
            .any(|it| matches!(it, Record::Disputed { .. }));
        let lead = match recalled && !is_amended && !is_disputed {
            true => "This tree has been reviewed already, and that review stands.",
            false => "",
        };
        // Human mode gives the score in its box, with the question.
        let is_human = history.start.policy.mode == Mode::Human;
        let score = (!is_human && review.count(Severity::Critical) > 0)
            .then(|| paint(STRONG, &format!("Score {}: {}", review.score, review::tally(review))));
        join([self.page.wrap(lead, ""), findings, score.unwrap_or_default()])
    }

    fn fix(&self, verdict: &Verdict, diff: &str, history: &History) -> String {
        let tell = |style, symbol, text: &str| self.page.hang(&mark(style, symbol), text);
        let line = match verdict {
            Verdict::Kept => tell(GOOD, '✓', "Kept the fix:"),
            Verdict::KeptFailing => {
                tell(CAUTION, '!', "Kept the fix, as the tests fail without it too:")
            }
            Verdict::Adopted => tell(CAUTION, '!', "Kept the interrupted fix's edits as your own."),
            Verdict::NoEdit => tell(CAUTION, '!', "The fixer edited nothing."),
            Verdict::Abandoned => {
                tell(CAUTION, '!', "The fix was not finished, so none of it stays.")
            }
            Verdict::RolledBack { why, output } => {
                // Failing tests have shown their output already.
                let is_repeat = history.is_test_output(output);
                let output = if is_repeat { String::new() } else { quote(output) };
                join([tell(BAD, '✗', &format!("The fix was rolled back: {why}")), output])
            }
        };
        let diff = if verdict.is_kept() || self.is_retelling { patch(diff) } else { String::new() };
        join([line, diff])
    }

    fn question(&mut self, question: &Question, history: &History) -> String {
        let Some(review) = history.review() else { return String::new() };
        let findings =
            if self.has_shown_review { String::new() } else { self.review(review, false, history) };
        let summary = (history.start.policy.mode == Mode::Human)
            .then(|| join([review::summary_box(self.page, review), grounds(self.page, history)]));
        let findings = join([findings, summary.unwrap_or_default()]);
        let Some(why) = why_asked(question.reason, review, history) else { return findings };
        join([
            findings,
            cost::total(history.spent()),
            paint(CAUTION, &needs_decision(question, review)),
            self.page.wrap(&why, "  "),
        ])
    }
}

fn grounds(page: Page, history: &History) -> String {
    history.grounds().map(|grounds| page.wrap(&grounds.to_string(), "")).unwrap_or_default()
}

pub fn patch(diff: &str) -> String {
    join(diff.lines().map(|line| {
        let style = match line.as_bytes() {
            [b'-', b'-', b'-', b' ', ..] | [b'+', b'+', b'+', b' ', ..] => STRONG,
            [b'-', ..] => AnsiColor::Red.on_default(),
            [b'+', ..] => AnsiColor::Green.on_default(),
            [b'@', ..] => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        format!("    {}", paint(style, &safe(line)))
    }))
}

fn overwritten(page: Page, by: Overwriter, paths: &str) -> String {
    let lead = match by {
        _ if paths.is_empty() => return String::new(),
        Overwriter::Rollback | Overwriter::Reapply | Overwriter::Fixer | Overwriter::Reviewer => {
            return String::new();
        }
        Overwriter::Recovery => "Rolling back the unfinished fix.",
        Overwriter::Undo => "Taking back the run's fixes.",
        Overwriter::Restore => "Giving back saved copies.",
    };
    let text =
        format!("{lead} What these files hold now is saved, and `review-cycle restore` lists it:");
    format!("{}\n{paths}", page.wrap(&text, ""))
}

pub(super) fn needs_decision(question: &Question, review: &Review) -> String {
    format!("⚠ Review {} - Needs a decision ({})", review.score, question.reason.name())
}

pub fn why_asked(reason: Reason, review: &Review, history: &History) -> Option<String> {
    let policy = history.start.policy;
    Some(match reason {
        Reason::HumanMode => return None,
        Reason::CycleLimit => {
            let limit = count(history.cycle_limit() as usize, "cycle");
            format!("The limit of {limit} is reached, with {}.", review::tally(review))
        }
        Reason::TestsFailing => {
            "The tests fail on this change, and no fix has mended that.".to_owned()
        }
        Reason::NoFix => {
            "The built-in fixer has no safe fix for what is left. To let a coding agent \
            try, run again with `--fixer claude` (or `codex`, `gemini`, `opencode`, \
            `cmd:COMMAND`), or set `fixer` in review-cycle.toml."
                .to_owned()
        }
        Reason::NoProgress => "The last fix led back to a tree from an earlier cycle.".to_owned(),
        Reason::Budget => history.records.iter().rev().find_map(|record| match record {
            Record::BudgetSpent { limit } => Some(format!("The budget of {limit} is spent.")),
            _ => None,
        })?,
        Reason::Disputed => {
            "The fixer disputes every open critical, and that is yours to settle.".to_owned()
        }
        Reason::NotReviewed if review.is_unvouched => {
            "The host's report was handed in, and under `--strict` that approves nothing."
                .to_owned()
        }
        Reason::NotReviewed => "Changed source files could not be read by any reviewer.".to_owned(),
        Reason::MinScore => format!("The score is under the minimum of {}.", policy.min_score?),
    })
}

fn ending(page: Page, outcome: Outcome, waivers: Option<&str>, history: &History) -> String {
    let Some(review) = history.review() else { return "Nothing to review".to_owned() };
    let status = |style, symbol, text: &str| {
        paint(style, &format!("{symbol} Review {} - {text}", review.score))
    };
    let warnings = count(review.count(Severity::Warning), "warning");
    let line = match outcome {
        Outcome::AutoApproved => status(GOOD, '✓', "Auto-approved"),
        Outcome::ApprovedWithWarnings => status(GOOD, '✓', &format!("Approved with {warnings}")),
        Outcome::Approved => status(GOOD, '✓', "Approved"),
        Outcome::ApprovedAnyway => status(CAUTION, '⚠', "Approved anyway"),
        Outcome::Aborted | Outcome::NothingToReview => status(BAD, '✗', "Aborted"),
    };
    let afterword = match waivers {
        Some(entries) => carried(page, entries),
        None if outcome == Outcome::Aborted => page.wrap(
            "The files stay as they are. `review-cycle undo` takes back any fixes of this run.",
            "",
        ),
        None if !history.start.request.paths.is_empty() => {
            page.wrap("The report was narrowed to some paths, so no approval is recorded.", "")
        }
        None => String::new(),
    };
    let grounds = if outcome.is_approval() { grounds(page, history) } else { String::new() };
    join([line, grounds, afterword])
}

fn carried(page: Page, waivers: &str) -> String {
    let lead = "To carry this decision to CI, add this to review-cycle.toml:";
    format!("{}\n\n{}", page.wrap(lead, ""), Page::new(None).wrap(waivers, ""))
}

/// For a question that is not put as a menu.
pub fn how_to_answer(history: &History) -> String {
    let Status::Waiting(question) = history.status() else { return String::new() };
    let width = question.options.iter().map(|it| it.id().len()).max().unwrap_or_default();
    let options = question.options.iter().map(|it| format!("  {:width$}  {}", it.id(), it.label()));
    let lead = format!("Answer with `review-cycle resume {} --answer ID`:", history.id());
    let by_id =
        "Or for one finding: `review-cycle decide --fix ID`, or `--dismiss ID --reason TEXT`.";
    join([
        lead,
        join(options),
        if has_findings(history) { by_id.to_owned() } else { String::new() },
    ])
}

/// For a menu.
pub fn one_by_one(history: &History) -> String {
    let hint = "To go through the findings one by one, leave with q and run `review-cycle decide`.";
    if has_findings(history) { paint(super::FAINT, hint) } else { String::new() }
}

fn has_findings(history: &History) -> bool {
    history.review().is_some_and(|it| it.recordable().next().is_some())
}
