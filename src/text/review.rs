//! A whole review: its findings, what was waived, and human mode's box.

use std::collections::HashSet;

use cycle::words::count;
use cycle::{Finding, Severity};
use engine::{Grounds, Review, Reviewed, Source, Waived};

use super::{BAD, CAUTION, FAINT, GOOD, Page, finding, join, mark, paint, routes, safe};

/// Nobody reads more, and to draw a finding takes far longer than to find it.
const MAX_IN_FULL: usize = 1000;
/// Of each severity.
const MAX_IN_BOX: usize = 10;
const BOX_WIDTHS: std::ops::RangeInclusive<usize> = 35..=76;

/// A finding that is in `shown` already gets one line.
pub fn findings(page: Page, review: &Review, shown: &mut HashSet<String>) -> String {
    let (new, known): (Vec<_>, Vec<_>) =
        review.findings.iter().partition(|finding| shown.insert(finding.id.clone()));
    let (drawn, listed) = new.split_at(new.len().min(MAX_IN_FULL));
    let in_full = join(drawn.iter().map(|it| finding::in_full(page, it, review)));
    join([
        if in_full.is_empty() { in_full } else { format!("\n{in_full}") },
        join(listed.iter().map(|it| finding::in_brief(page, it))),
        if known.is_empty() { String::new() } else { "Still open:".to_owned() },
        join(known.into_iter().map(|it| finding::in_brief(page, it))),
        waived(page, &review.waived, shown),
        join(
            review
                .idle_waivers
                .iter()
                .filter(|it| shown.insert((*it).clone()))
                .map(|it| page.hang(&mark(CAUTION, '!'), it)),
        ),
        Some(routes::summary(&review.routes))
            .filter(|it| shown.insert(it.clone()))
            .unwrap_or_default(),
    ])
}

pub fn waived_by(waived: &Waived) -> &'static str {
    match (waived.source, waived.is_new) {
        (Source::Decision, _) => "an earlier decision",
        (Source::Baseline, _) => "the baseline",
        (Source::Comment, false) => "a comment",
        (Source::Comment, true) => "a new comment",
        (Source::Configuration, false) => "the configuration",
        (Source::Configuration, true) => "a new configuration entry",
    }
}

fn waived(page: Page, waived: &[Waived], shown: &mut HashSet<String>) -> String {
    let describe = |waived: &Waived| {
        let by = waived_by(waived);
        let text = format!("{}\nby {by}: {}", finding::summary(&waived.finding), waived.reason);
        page.hang(&paint(FAINT, "  waived "), &text)
    };
    let unseen = waived.iter().filter(|it| shown.insert(format!("waived {}", it.finding.id)));
    let (old, others): (Vec<_>, Vec<_>) =
        unseen.partition(|it| it.source == Source::Baseline && !it.is_new);
    let old =
        (!old.is_empty()).then(|| format!("{} in the baseline", count(old.len(), "old finding")));
    join(
        others
            .into_iter()
            .map(describe)
            .chain(old.map(|it| page.hang(&paint(FAINT, "  waived "), &it))),
    )
}

/// `2 critical issues, 1 warning`.
pub fn tally(review: &Review) -> String {
    let nouns = Severity::ALL.into_iter().zip(["critical issue", "warning", "suggestion"]);
    let counts = nouns.map(|(severity, noun)| (review.count(severity), noun));
    let parts: Vec<String> =
        counts.filter(|(n, _)| *n > 0).map(|(n, noun)| count(n, noun)).collect();
    match (parts.is_empty(), review.grounds()) {
        (false, _) => parts.join(", "),
        (true, Grounds { read: 0, .. }) => "no file read".to_owned(),
        (true, grounds) if grounds.unread.is_empty() => "no findings".to_owned(),
        (true, grounds) => format!("{} unread", count(grounds.unread.len(), "file")),
    }
}

pub fn summary_box(page: Page, review: &Review) -> String {
    let entry = |it: &Finding| match it.rule.is_some() || it.path.is_some() {
        true => finding::summary(it),
        false => safe(it.message.lines().next().unwrap_or_default()),
    };
    let rows_of = |(severity, title): (Severity, &str)| {
        let (number, mut all) = (review.count(severity), review.with_severity(severity).map(entry));
        let first =
            format!("{title} ({number}): {}", all.next().unwrap_or_else(|| "none".to_owned()));
        let rest =
            number.checked_sub(MAX_IN_BOX).filter(|it| *it > 0).map(|it| format!("and {it} more"));
        Vec::from_iter(
            [first]
                .into_iter()
                .chain(all.take(MAX_IN_BOX - 1).chain(rest).map(|it| format!("  {it}"))),
        )
    };
    let rows: Vec<String> = Severity::ALL
        .into_iter()
        .zip(["Critical", "Warnings", "Suggestions"])
        .flat_map(rows_of)
        .collect();
    let longest = rows.iter().map(|row| console::measure_text_width(row)).max().unwrap_or_default();
    let width = longest.clamp(*BOX_WIDTHS.start(), *BOX_WIDTHS.end());
    let width = page.narrowed(4).width.map_or(width, |room| width.min(room));

    let rule = |left: char, right: char| format!("{left}{}{right}", "─".repeat(width + 2));
    let cell = |text: &str| {
        let fitted = console::truncate_str(text, width, "…");
        format!("│ {} │", console::pad_str(&fitted, width, console::Alignment::Left, None))
    };
    let head = [rule('┌', '┐'), cell(&format!("Review: {}", review.score)), rule('├', '┤')];
    join(head.into_iter().chain(rows.iter().map(|row| cell(row))).chain([rule('└', '┘')]))
}

/// All that the `review` command says after its first line.
pub fn verdict(page: Page, reviewed: &Reviewed) -> String {
    let Some(review) = &reviewed.review else { return "Nothing to review".to_owned() };
    let (score, tally) = (review.score, tally(review));
    let status = match reviewed.policy.min_score {
        _ if !reviewed.is_blocked() => {
            paint(GOOD, &format!("✓ Review {score} - Passed with {tally}"))
        }
        Some(floor) if score < floor => paint(
            BAD,
            &format!("✗ Review {score} - Blocked: under the minimum of {floor}, with {tally}"),
        ),
        _ => paint(BAD, &format!("✗ Review {score} - Blocked: {tally}")),
    };
    join([
        findings(page, review, &mut HashSet::new()),
        status,
        page.wrap(&review.grounds().to_string(), ""),
    ])
}
