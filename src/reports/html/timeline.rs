//! A run's records in order: reviews, fixes, tests, questions and answers.

use cycle::machine::Scope;
use cycle::words::{count, some_of};
use cycle::{Decision, Severity};
use engine::record::{Record, Verdict};
use engine::{Attempt, History, Purpose, Review, TestRun};
use maud::{Markup, html};

use super::findings::place;
use super::{badge, class, code, prose};
use crate::reports::document::Tone;
use crate::reports::wording::{Fate, sentence};
use crate::text::{safe, side_effects, tally, test_duration, why_asked};

pub fn section(history: &History) -> Markup {
    let (mut entries, mut attempts) = (Vec::new(), history.attempts().into_iter());
    history.replay(|record, so_far| match record {
        Record::FixStarted { .. } => {
            entries.extend(attempts.next().map(|it| fix(&it, so_far.review(), history)));
        }
        _ => entries.extend(event(record, so_far)),
    });
    html! {
        section #timeline {
            h2 { "Timeline" }
            ol.timeline { @for entry in entries { (entry) } }
        }
    }
}

fn entry(tone: Option<Tone>, title: &str, beside: Markup, below: Markup) -> Markup {
    html! {
        li class=(tone.map_or("plain", class)) {
            div.lead { h3 { (title) } " " span { (beside) } }
            (below)
        }
    }
}

fn event(record: &Record, history: &History) -> Option<Markup> {
    let remark =
        |tone, title: &str, text: &str| entry(tone, title, prose(&sentence(text)), html! {});
    Some(match record {
        Record::Reviewed { review, recalled } => reviewed(review, *recalled, history),
        Record::CycleStarted { cycle, scope, issues } => {
            let noun = if *scope == Scope::Critical { "critical issue" } else { "issue" };
            remark(None, &format!("Cycle {cycle}"), &format!("{} to fix", count(*issues, noun)))
        }
        Record::HandedOver(_) => remark(None, "Handed over", "the calling agent is the fixer"),
        Record::Briefed { briefs, .. } => remark(
            None,
            "Briefed",
            &format!("{} for the host's subagents", count(briefs.len(), "brief")),
        ),
        Record::Disputed { disputes, .. } => remark(
            Some(Tone::Caution),
            "Disputed",
            &format!("the fixer disputes {}", count(disputes.len(), "finding")),
        ),
        Record::HandedBack { diff } => {
            let told = html! { "By the calling agent, whose edits are never rolled back." };
            entry(None, "Fix", told, folded("Diff", code::diff(diff), true))
        }
        Record::Tested(run) => tests(run),
        Record::Untested { why, .. } => remark(Some(Tone::Caution), "Untested", why),
        Record::Emptied => remark(None, "Emptied", "nothing is left of the change"),
        Record::Asked(question) => {
            let why = why_asked(question.reason, history.review()?, history)?;
            remark(Some(Tone::Caution), "Question", &why)
        }
        Record::Decided(decision) => decided("Decision", decision.answer.label(), decision),
        Record::Dismissed { finding, decision, .. } => decided("Dismissed", finding, decision),
        Record::FilesChanged => remark(None, "Edited", "the files changed since the review"),
        Record::ManualFixDone => remark(None, "Resumed", "the manual fix is done"),
        Record::Failed(error) => remark(Some(Tone::Bad), "Error", &error.message),
        Record::Undone => remark(Some(Tone::Caution), "Undone", "the run's fixes were taken back"),
        _ => {
            let told = side_effects(record);
            let entries = told.iter().map(|text| remark(Some(Tone::Caution), "Side effect", text));
            return (!told.is_empty()).then(|| html! { @for entry in entries { (entry) } });
        }
    })
}

fn reviewed(review: &Review, is_recalled: bool, history: &History) -> Markup {
    let tone = match review.count(Severity::Critical) {
        0 if review.score >= history.start.policy.threshold => Tone::Good,
        0 => Tone::Caution,
        _ => Tone::Bad,
    };
    let beside = html! {
        (badge(tone, &review.score.to_string())) " " (sentence(&tally(review)))
        @if is_recalled { " This tree had been reviewed, and that review stands." }
    };
    entry(Some(tone), "Review", beside, html! {})
}

/// `review` is the one that led to the fix.
fn fix(attempt: &Attempt<'_>, review: Option<&Review>, history: &History) -> Markup {
    let Fate { tone, label, why } = Fate::of(attempt.verdict);
    let known = review.into_iter().flat_map(|review| &review.findings);
    let targets: Vec<_> = known.filter(|it| attempt.findings.contains(&it.id)).collect();
    let output = match attempt.verdict {
        Some(Verdict::RolledBack { output, .. }) if !history.is_test_output(output) => output,
        _ => "",
    };
    let below = html! {
        p.soft.small {
            "By " code { (safe(attempt.fixer)) }
            @for (index, finding) in targets.iter().enumerate() {
                (if index == 0 { ", for " } else { ", " }) (safe(finding.rule_or_kind()))
                @if let Some(at) = finding.place() { " at " (place(&at, finding.side)) }
            }
        }
        @if !attempt.diff.is_empty() {
            (folded(&format!("Diff of {}", count(attempt.paths().len(), "file")), code::diff(attempt.diff), true))
        }
        @if !output.is_empty() { (folded("Output", code::output(output), false)) }
    };
    entry(Some(tone), "Fix", html! { (badge(tone, label)) " " (prose(&why)) }, below)
}

fn tests(run: &TestRun) -> Markup {
    let title = if run.purpose == Purpose::WithoutFix { "Tests without the fix" } else { "Tests" };
    html! {
        @for result in &run.results {
            @let (tone, label, told) = match result.passed {
                true => (Tone::Good, "Passed", result.command.to_string()),
                false => (Tone::Bad, "Failed", result.summary()),
            };
            (entry(
                Some(tone),
                title,
                html! { (badge(tone, label)) " " (prose(&told)) span.soft { " (" (test_duration(result)) ")" } },
                html! {
                    @if !result.output.is_empty() {
                        (folded("Output", code::output(&result.output), run.purpose != Purpose::WithoutFix))
                    }
                },
            ))
        }
        @for idle in run.idle.iter().filter(|_| run.purpose != Purpose::WithoutFix) {
            (entry(Some(Tone::Caution), "Untested", prose(&sentence(&idle.to_string())), html! {}))
        }
        @if !run.changed_files.is_empty() {
            (entry(
                Some(Tone::Caution),
                "Changed while the tests ran",
                html! { (safe(&some_of(&run.changed_files))) },
                html! {},
            ))
        }
    }
}

fn decided(title: &str, what: &str, decision: &Decision) -> Markup {
    let beside = html! {
        span.badge.info { (what) } " " span.soft { "via " (decision.via.name()) }
    };
    let below =
        html! { @if let Some(reason) = &decision.reason { blockquote { (prose(reason)) } } };
    entry(None, title, beside, below)
}

fn folded(title: &str, contents: Markup, is_unfolded: bool) -> Markup {
    html! { details.attachment open[is_unfolded] { summary { span { (title) } } (contents) } }
}
