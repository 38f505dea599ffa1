//! The findings that are open, resolved and waived, each with its source and its trace.

use std::collections::HashSet;

use cycle::{Finding, Severity, Side};
use engine::{Review, Waived};
use maud::{Markup, html};

use super::{badge, code, prose};
use crate::reports::document::{Document, Tone};
use crate::reports::wording::{advice_and_output, capitalised, sentence};
use crate::text::{safe, waived_by};

/// Only so many start unfolded, so that the rest of the page stays within reach.
const MOST_UNFOLDED: usize = 3;

/// Those that an earlier review had and the last does not, each as it was last seen.
pub fn resolved<'a>(document: &Document<'a>) -> Vec<(&'a Finding, &'a Review)> {
    let waived = document.waived().iter().map(|it| &it.finding);
    let mut seen: HashSet<&str> =
        document.findings().iter().chain(waived).map(|it| &*it.id).collect();
    let earlier =
        document.reviews().rev().flat_map(|it| it.findings.iter().map(move |one| (one, it)));
    earlier.filter(|(finding, _)| seen.insert(&finding.id)).collect()
}

pub fn has_section(document: &Document<'_>) -> bool {
    document.reviews().next().is_some()
}

pub fn section(document: &Document<'_>) -> Markup {
    let resolved = resolved(document);
    let (open, waived) = (document.findings(), document.waived());
    html! {
        @if has_section(document) {
            section #findings {
                h2 { "Findings" }
                @if open.is_empty() && waived.is_empty() && resolved.is_empty() {
                    p.soft { "No reviewer found anything." }
                }
                @if let Some(review) = document.review {
                    (group("Open", open.iter().enumerate().map(|(index, finding)| {
                        card(finding, review, severity(finding), None, index < MOST_UNFOLDED)
                    })))
                    (group("Waived", waived.iter().map(|it| {
                        let label = if it.is_new { "New waiver" } else { "Waived" };
                        card(&it.finding, review, badge(Tone::Caution, label), Some(it), false)
                    })))
                }
                (group("Resolved", resolved.iter().map(|(finding, review)| {
                    let label = format!("Was {}", finding.severity.name());
                    card(finding, review, badge(Tone::Good, &label), None, false)
                })))
            }
        }
    }
}

fn group(title: &str, cards: impl ExactSizeIterator<Item = Markup>) -> Markup {
    html! {
        @if cards.len() > 0 {
            h3 { (title) " " span.count { (cards.len()) } }
            div.stack { @for card in cards { (card) } }
        }
    }
}

fn severity(finding: &Finding) -> Markup {
    match finding.severity {
        Severity::Critical => badge(Tone::Bad, "Critical"),
        Severity::Warning => badge(Tone::Caution, "Warning"),
        Severity::Suggestion => html! { span.badge.info { "Suggestion" } },
    }
}

pub fn place(place: &str, side: Side) -> Markup {
    html! {
        span.place { (safe(place)) }
        @if side == Side::Old { " " span.soft { "before the change" } }
    }
}

fn card(
    finding: &Finding,
    review: &Review,
    badge: Markup,
    waiver: Option<&Waived>,
    is_unfolded: bool,
) -> Markup {
    let finders = [&finding.reviewer].into_iter().chain(&finding.also_by).map(|it| safe(it));
    html! {
        details.finding open[is_unfolded] {
            summary {
                span {
                    span.lead {
                        (badge) " " strong { (safe(finding.rule_or_kind())) } " "
                        @if let Some(at) = finding.place() { (place(&at, finding.side)) }
                    }
                    span.message { (prose(&sentence(&finding.message))) }
                }
            }
            div.body {
                @if let Some(waiver) = waiver {
                    p { strong { "Waived by " (waived_by(waiver)) ": " } (prose(&waiver.reason)) }
                }
                @if let Some(source) = code::source(finding, review) { (source) }
                (trace(finding, review))
                @for (label, text) in finding.arguments() {
                    p { strong { (capitalised(label)) ". " } (prose(&sentence(text))) }
                }
                @if let Some(help) = &finding.help {
                    @let (advice, output) = advice_and_output(help);
                    p.help { strong { "What to do. " } (prose(&sentence(advice))) }
                    @if let Some(output) = output { (code::output(output)) }
                }
                p.soft.small {
                    (finding.kind.name())
                    @if let Some(cwe) = finding.cwe { " · CWE-" (cwe) }
                    " · found by " (Vec::from_iter(finders).join(", ")) " · " (safe(&finding.id))
                }
            }
        }
    }
}

fn trace(finding: &Finding, review: &Review) -> Markup {
    let mut last_place = None;
    html! {
        @if !finding.trace.is_empty() {
            ol.trace aria-label="Trace" {
                @for step in &finding.trace {
                    @let here = Some((step.side, step.place()));
                    @let is_repeat = std::mem::replace(&mut last_place, here.clone()) == here;
                    @let line = step.line.and_then(|it| review.source_line(step.side, &step.path, it));
                    li {
                        (prose(&step.message)) " " (place(&step.place(), step.side))
                        @if let Some(line) = line.filter(|_| !is_repeat) { (code::output(line.trim())) }
                    }
                }
            }
        }
    }
}
