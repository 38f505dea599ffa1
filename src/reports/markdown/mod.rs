//! Markdown, for a comment on a pull request or a job summary.

mod escape;
mod findings;
mod run;

use cycle::words::count;

use super::document::{Document, Tone};
use super::workflow_commands::defuse;
pub use escape::block;
use escape::prose;
pub use findings::in_full as finding;

/// Kept back for the line that says what was left out.
const NOTE_BYTES: usize = 120;

/// A heading and the entries under it. Each entry is whole, so any may be left out.
type Section = (String, Vec<String>);

/// No longer than `room` bytes. What matters most comes first, and the rest is left out.
pub fn render(document: &Document<'_>, room: usize) -> String {
    let paragraph = |text: &str| defuse(text) + "\n\n";
    let mut page = paragraph(&head(document));
    if page.len() + NOTE_BYTES > room {
        return String::new();
    }
    let sections = findings::sections(document).into_iter();
    let mut left_out = 0;
    for (title, entries) in sections.chain(document.history.into_iter().flat_map(run::sections)) {
        let mut heading = format!("### {title}\n\n");
        for entry in entries.iter().map(|entry| paragraph(entry)) {
            if page.len() + heading.len() + entry.len() + NOTE_BYTES > room {
                left_out += 1;
            } else {
                page += &(std::mem::take(&mut heading) + &entry);
            }
        }
    }
    if left_out > 0 {
        let items = count(left_out, "more item");
        page += &format!("**{items} did not fit here.** The job's log has them all.\n\n");
    }
    page.pop();
    page
}

fn head(document: &Document<'_>) -> String {
    let symbol = match document.tone() {
        Tone::Good => '✅',
        Tone::Caution => '⚠',
        Tone::Bad => '❌',
    };
    let score = document.score().map(|score| format!(" ({score})")).unwrap_or_default();
    let mut paragraphs =
        vec![format!("## {symbol} review-cycle: {}{score}", document.headline()), document.gist()];
    paragraphs.extend(document.small_print().map(|line| prose(&line)));
    if let Some(error) = document.error {
        let (message, hint) = (prose(&error.message), prose(&error.hint));
        paragraphs.push(format!("**Error:** {message}\n\n**Hint:** {hint}"));
    }
    paragraphs.extend(document.comparison.map(|it| prose(&crate::text::comparing(it)) + "."));
    paragraphs.extend(document.history.and_then(run::question));
    paragraphs.join("\n\n")
}

/// `summary` is ours, as Markdown does not work inside it.
fn folded(summary: &str, body: &str) -> String {
    format!("<details><summary>{summary}</summary>\n\n{body}\n\n</details>")
}
