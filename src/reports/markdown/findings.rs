//! The last review: its findings, its waivers, and the files that it could not read.

use cycle::words::count;
use cycle::{Finding, Severity, Side};
use engine::{BUILTIN, Review, Source, Waived};

use super::escape::{block, code, prose};
use super::{Section, folded};
use crate::reports::Document;
use crate::reports::wording::{advice_and_output, capitalised, sentence};
use crate::text::{join, waived_by};

const WIDEST_SOURCE: usize = 300;

pub fn sections(document: &Document<'_>) -> Vec<Section> {
    let Some(review) = document.review else { return Vec::new() };
    let of = |severity| review.with_severity(severity).map(|it| in_full(it, review)).collect();
    let is_listed = |it: &&Waived| it.is_new || it.source != Source::Baseline;
    let waivers = |is_new| {
        review
            .waived
            .iter()
            .filter(is_listed)
            .filter(|it| it.is_new == is_new)
            .map(waived)
            .collect()
    };
    let idle = review.idle_waivers.iter().map(|it| format!("- {}", prose(it)));
    let unread = document.unread().map(|(path, why)| format!("- {}: {}", code(path), prose(why)));
    let sections: [(&str, Vec<String>); 7] = [
        ("Critical", of(Severity::Critical)),
        ("New waivers", waivers(true)),
        ("Warnings", of(Severity::Warning)),
        ("Not reviewed in full", unread.collect()),
        ("Suggestions", of(Severity::Suggestion)),
        ("Waived", waivers(false)),
        ("Waivers that do nothing", idle.collect()),
    ];
    sections.map(|(title, entries)| (format!("{title} ({})", entries.len()), entries)).into()
}

/// `` `rule` in `path:line` ``.
fn title(finding: &Finding) -> String {
    let place = finding.place().map(|place| format!(" in {}", code(&place))).unwrap_or_default();
    format!("{}{place}{}", code(finding.rule_or_kind()), when(finding.side))
}

fn when(side: Side) -> &'static str {
    if side == Side::Old { ", before the change" } else { "" }
}

pub fn in_full(finding: &Finding, review: &Review) -> String {
    let cwe = finding.cwe.map(|cwe| format!(" (CWE-{cwe})")).unwrap_or_default();
    let mut parts = vec![format!("#### {}", title(finding))];
    parts.push(format!("**Problem{cwe}:** {}", prose(&sentence(&finding.message))));
    parts.extend(source(finding, review));
    let argument =
        |(label, text)| format!("**{}:** {}", capitalised(label), prose(&sentence(text)));
    parts.extend(finding.arguments().map(argument));
    parts.extend(finding.help.as_deref().map(help));
    parts.extend(finding.proposal.as_ref().map(|it| {
        let how = code(&format!("review-cycle run --accept {}", finding.id));
        let lead = format!("**Proposal:** If {}, apply this with {how}.", prose(&it.assumes));
        format!("{lead}\n\n{}", block("diff", it.diff.trim_end()))
    }));
    if !finding.trace.is_empty() {
        let steps = finding.trace.iter().zip(1..).map(|(step, number)| {
            let (place, when) = (code(&step.place()), when(step.side));
            format!("{number}. {place}{when}: {}", prose(&step.message))
        });
        parts.push(folded(&format!("Trace: {}", count(finding.trace.len(), "step")), &join(steps)));
    }
    if ![BUILTIN, "review-cycle"].contains(&&*finding.reviewer) || !finding.also_by.is_empty() {
        let names = [&finding.reviewer].into_iter().chain(&finding.also_by).map(|it| code(it));
        parts.push(format!("Found by {}.", Vec::from_iter(names).join(", ")));
    }
    parts.join("\n\n")
}

fn source(finding: &Finding, review: &Review) -> Option<String> {
    let (path, first) = (finding.path.as_deref()?, finding.line?);
    let numbers = first..=finding.end_line.unwrap_or(first);
    let lines = numbers.map_while(|line| review.source_line(finding.side, path, line));
    let lines: Vec<_> = lines.map(|line| console::truncate_str(line, WIDEST_SOURCE, "…")).collect();
    let extension = cycle::files::extension(path);
    let language =
        if extension.chars().all(|it| it.is_ascii_alphanumeric()) { extension } else { "" };
    (!lines.is_empty()).then(|| block(language, &textwrap::dedent(&lines.join("\n"))))
}

fn help(help: &str) -> String {
    let (advice, output) = advice_and_output(help);
    let output = output.map(|it| format!("\n\n{}", block("", it))).unwrap_or_default();
    format!("**What to do:** {}{output}", prose(&sentence(advice)))
}

fn waived(waived: &Waived) -> String {
    let (title, message) = (title(&waived.finding), prose(&waived.finding.message));
    format!(
        "- {title}: {message}\\\n  **Waived by {}:** {}",
        waived_by(waived),
        prose(&waived.reason)
    )
}
