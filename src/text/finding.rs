//! One finding, drawn as a compiler would draw it.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use cycle::{Finding, Proposal, Severity, Side};
use engine::{BUILTIN, Review};

use super::{BAD, BUSY, CAUTION, FAINT, Page, join, paint, safe, safe_lines};

/// What `  12 = help: ` takes from each line.
const GUTTER: usize = 14;
const UNWRAPPED_WIDTH: usize = 200;

pub fn in_full(page: Page, finding: &Finding, review: &Review) -> String {
    let level = match finding.severity {
        Severity::Critical => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Suggestion => Level::INFO,
    };
    let (severity, rule) = (finding.severity.name(), safe(finding.rule_or_kind()));
    let title = page.narrowed(severity.len() + rule.len() + 4).wrap(&finding.message, "");
    let mut group = Group::with_title(level.with_name(severity).primary_title(title).id(rule));

    if let Some(path) = &finding.path {
        group = match (excerpt(finding, path, review), finding.line) {
            (Some(snippet), _) => group.element(snippet),
            (None, Some(line)) => group.element(Origin::path(safe(path)).line(line as usize)),
            (None, None) => group.element(Origin::path(safe(path))),
        };
    }
    let beside = page.narrowed(GUTTER);
    if !finding.trace.is_empty() {
        group =
            group.element(Level::NOTE.with_name("path").message(trace(beside, finding, review)));
    }
    for (label, text) in finding.arguments() {
        let text = page.narrowed(GUTTER + label.len()).wrap(text, "");
        group = group.element(Level::NOTE.with_name(label).message(text));
    }
    if let Some(help) = &finding.help {
        group = group.element(Level::HELP.message(beside.wrap(help, "")));
    }
    if let Some(Proposal { assumes, diff }) = &finding.proposal {
        let lead = beside.wrap(&format!("if {assumes}:"), "");
        let how = format!("apply it with `review-cycle run --accept {}`", finding.id);
        let text = [lead, safe_lines(diff), beside.wrap(&how, "")].join("\n");
        group = group.element(Level::HELP.with_name("proposal").message(text));
    }
    if let Some(note) = provenance(finding) {
        group = group.element(Level::NOTE.message(beside.wrap(&note, "")));
    }
    Renderer::styled().term_width(page.width.unwrap_or(UNWRAPPED_WIDTH)).render(&[group]) + "\n"
}

pub fn in_brief(page: Page, finding: &Finding) -> String {
    let style = match finding.severity {
        Severity::Critical => BAD,
        Severity::Warning => CAUTION,
        Severity::Suggestion => BUSY,
    };
    page.hang(&format!("  {} ", paint(style, finding.severity.name())), &summary(finding))
}

/// For a fixer, who needs the id to dispute it.
pub fn with_id(page: Page, finding: &Finding) -> String {
    join([in_brief(page, finding), paint(FAINT, &format!("    id {}", safe(&finding.id)))])
}

/// `[rule] path:line: message`.
pub fn summary(finding: &Finding) -> String {
    let place = finding.place().map(|place| format!("{place}: ")).unwrap_or_default();
    let message = finding.message.lines().next().unwrap_or_default();
    safe(&format!("[{}] {place}{message}", finding.rule_or_kind()))
}

fn excerpt<'a>(
    finding: &Finding,
    path: &str,
    review: &Review,
) -> Option<Snippet<'a, annotate_snippets::Annotation<'a>>> {
    let (first, last) = (finding.line?, finding.end_line.or(finding.line)?);
    let lines: Vec<&str> =
        (first..=last).map_while(|line| review.source_line(finding.side, path, line)).collect();
    let (top, bottom) = (*lines.first()?, *lines.last()?);
    let source = lines.iter().map(|line| safe(line)).collect::<Vec<_>>().join("\n");

    // Where a column falls once the text before it has been made safe.
    let offset = |line: &str, column: u32| {
        safe(&line.chars().take((column as usize).saturating_sub(1)).collect::<String>()).len()
    };
    let indent = source.len() - source.trim_start_matches(' ').len();
    let start = finding.column.map_or(indent, |column| offset(top, column));
    let end = match finding.end_column.filter(|_| lines.len() as u32 > last - first) {
        Some(column) => source.len() - safe(bottom).len() + offset(bottom, column),
        None => source.trim_end().len(),
    };
    let label = (finding.side == Side::Old).then_some("before the change");
    let mark = AnnotationKind::Primary.span(start..end.max(start)).label(label);
    Some(
        Snippet::source(source)
            .line_start(first as usize)
            .path(safe(path))
            .fold(false)
            .annotation(mark),
    )
}

fn trace(page: Page, finding: &Finding, review: &Review) -> String {
    let mut lines = Vec::new();
    let mut last_place = None;
    for (step, number) in finding.trace.iter().zip(1..) {
        let told = format!("{}: {}", safe(&step.place()), step.message);
        lines.push(page.hang(&format!("{number}. "), told.trim_end_matches(": ")));
        let code = step.line.and_then(|line| review.source_line(step.side, &step.path, line));
        let is_on_show = Some(step.place()) == finding.place() || Some(step.place()) == last_place;
        if let Some(code) = code.filter(|_| !is_on_show) {
            let width = page.narrowed(5).width.unwrap_or(UNWRAPPED_WIDTH);
            lines.push(format!(
                "     {}",
                paint(FAINT, &console::truncate_str(&safe(code.trim()), width, "…"))
            ));
        }
        last_place = Some(step.place());
    }
    lines.join("\n")
}

fn provenance(finding: &Finding) -> Option<String> {
    let source = match finding.reviewer.as_str() {
        BUILTIN => format!("see `review-cycle explain {}`", finding.rule_or_kind()),
        "review-cycle" => return None,
        outsider => format!("from {outsider}"),
    };
    let source = match finding.also_by.is_empty() {
        true => source,
        false => format!("{source}; also found by {}", finding.also_by.join(", ")),
    };
    let cwe = finding.cwe.map(|cwe| format!("CWE-{cwe}; ")).unwrap_or_default();
    Some(format!("{cwe}{source}; id {}", finding.id))
}
