//! What agents and models have used.

use cycle::Usage;
use cycle::backend::Errand;
use engine::Spent;

use super::{FAINT, Page, paint};

/// Nothing for a command, which reports no tokens.
pub fn spent(page: Page, step: &Spent) -> String {
    let noun = match step.task {
        Errand::Review => "Review",
        Errand::Check => "Check",
        Errand::Fix => "Fix",
    };
    let detail = match step.usage.tokens() {
        _ if step.reused => "saved from an earlier review of this change, at no cost".to_owned(),
        0 => return String::new(),
        _ => format!("{} ({:.1} s)", describe_usage(step.usage), step.usage.seconds),
    };
    paint(FAINT, &page.wrap(&format!("{noun} by {}: {detail}", step.by), "  "))
}

/// Nothing unless there is something to add up.
pub fn total<'a>(steps: impl Iterator<Item = &'a Spent>) -> String {
    let paid: Vec<Usage> = steps.map(|step| step.usage).filter(|it| it.tokens() > 0).collect();
    match paid.len() {
        0 | 1 => String::new(),
        _ => paint(FAINT, &format!("  In all: {}", describe_usage(paid.into_iter().sum()))),
    }
}

pub fn describe_usage(usage: Usage) -> String {
    let cost = usage.cost.map(|cost| format!(", ${cost:.4}")).unwrap_or_default();
    format!("{} tokens in, {} out{cost}", usage.input_tokens, usage.output_tokens)
}
