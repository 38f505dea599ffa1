//! The top of the page, and the account of the changed files at its foot.

use cycle::words::count;
use cycle::{Severity, Usage};
use engine::record::Record;
use engine::{History, Status};
use maud::{Markup, html};

use super::{badge, chart, class, code, findings, prose};
use crate::reports::document::{Document, Tone};
use crate::reports::wording::{answer_command, sentence};
use crate::text::{comparing, describe_usage, safe, why_asked};

pub fn masthead(document: &Document<'_>) -> Markup {
    html! {
        header {
            span.brand { "review-cycle" }
            @if findings::has_section(document) {
                nav aria-label="Sections" {
                    a href="#findings" { "Findings" }
                    @if document.history.is_some() { a href="#timeline" { "Timeline" } }
                    @if document.review.is_some() { a href="#files" { "Files" } }
                }
            }
        }
    }
}

pub fn verdict(document: &Document<'_>) -> Markup {
    let chart = document.history.and_then(chart::scores);
    html! {
        section.verdict.(class(document.tone())) {
            div.outcome {
                @if let Some(score) = document.score() { (chart::dial(score)) }
                div {
                    h1 { (document.headline()) }
                    p { (document.gist()) }
                    @for line in document.small_print() { p.soft.small { (prose(&line)) } }
                }
            }
            @if let Some(chart) = chart { (chart) }
            (figures(document))
        }
        (facts(document))
        @if let Some(error) = document.error {
            section.notice.bad {
                h2 { "What went wrong" }
                p { (prose(&sentence(&error.message))) }
                p.soft { (prose(&sentence(&error.hint))) }
            }
        }
        @if let Some(next) = document.history.and_then(next_step) { section.notice.caution { (next) } }
    }
}

fn figures(document: &Document<'_>) -> Markup {
    let Some(review) = document.review else { return html! {} };
    let figures = [
        ("Critical", review.count(Severity::Critical), Some(Tone::Bad)),
        ("Warnings", review.count(Severity::Warning), Some(Tone::Caution)),
        ("Suggestions", review.count(Severity::Suggestion), None),
        match document.history {
            Some(_) => ("Resolved", findings::resolved(document).len(), Some(Tone::Good)),
            None => ("Waived", review.waived.len(), None),
        },
    ];
    html! {
        dl.figures {
            @for (name, number, tone) in figures {
                div class=(tone.filter(|_| number > 0).map_or("plain", class)) {
                    dt { (name) }
                    dd { (number) }
                }
            }
        }
    }
}

fn facts(document: &Document<'_>) -> Markup {
    let Some(comparison) = document.comparison else { return html! {} };
    let start = document.history.map(|history| &history.start);
    let strictness = if start.is_some_and(|it| it.request.strict) { ", strict" } else { "" };
    let usage: Usage = document.spent.iter().map(|step| step.usage).sum();
    let facts = [
        ("Run", document.history.map(|history| history.id().to_owned())),
        ("Started", start.map(|it| it.time.replace('T', " ").replace('Z', " UTC"))),
        ("Branch", start.and_then(|it| it.branch.clone())),
        ("Mode", document.policy.map(|it| format!("{}{strictness}", it.mode.name()))),
        ("Reviewers", document.review.map(|review| review.reviewers.join(", "))),
        ("Used", (usage.tokens() > 0).then(|| describe_usage(usage))),
    ];
    html! {
        div.facts {
            p { (safe(&comparing(comparison))) }
            dl {
                @for (name, value) in facts {
                    @if let Some(value) = value { div { dt { (name) } dd { (safe(&value)) } } }
                }
            }
        }
    }
}

fn next_step(history: &History) -> Option<Markup> {
    let waivers = history.records.iter().find_map(|record| match record {
        Record::Finished { waivers, .. } => waivers.as_deref(),
        _ => None,
    });
    Some(match history.status() {
        Status::Waiting(question) => html! {
            h2 { "Your decision" }
            @if let Some(why) = why_asked(question.reason, history.review()?, history) {
                p { (prose(&why)) }
            }
            dl.options {
                @for answer in &question.options {
                    dt { (answer.label()) }
                    dd { code { (answer_command(history, *answer)) } }
                }
            }
        },
        Status::Paused | Status::Briefed(_) | Status::Unfinished => html! {
            h2 { "To go on" }
            p { code { "review-cycle resume " (history.id()) } " continues the run." }
        },
        _ => html! {
            h2 { "To carry this decision to CI" }
            p { "Add this to " code { "review-cycle.toml" } ":" }
            (code::output(waivers.filter(|it| !it.is_empty())?))
        },
    })
}

pub fn files(document: &Document<'_>) -> Markup {
    let Some(coverage) = document.review.map(|review| &review.coverage) else { return html! {} };
    let unread: Vec<_> = document.unread().collect();
    let (reviewed, omitted) = (&coverage.reviewed, &coverage.omitted);
    html! {
        section #files {
            h2 { "Files" }
            div.stack {
                @if !unread.is_empty() {
                    (file_list(Tone::Caution, "Not reviewed in full", unread))
                }
                @if !reviewed.is_empty() {
                    (file_list(Tone::Good, "Reviewed", reviewed.iter().map(|it| (&**it, "")).collect()))
                }
                @if !omitted.is_empty() {
                    (file_list(
                        Tone::Good,
                        "No review needed",
                        omitted.iter().map(|it| (&*it.path, &*it.reason)).collect(),
                    ))
                }
            }
        }
    }
}

fn file_list(tone: Tone, label: &str, files: Vec<(&str, &str)>) -> Markup {
    html! {
        details open[tone != Tone::Good] {
            summary { span { (badge(tone, label)) " " (count(files.len(), "file")) } }
            ul.body.paths {
                @for (path, reason) in files {
                    li { span.place { (safe(path)) } " " span.soft { (prose(reason)) } }
                }
            }
        }
    }
}
