//! The text report. Functions here return styled strings and print nothing.

pub mod asking;
mod cost;
mod finding;
mod narrator;
mod review;
pub mod routes;
mod side_effects;
mod testing;

use anstyle::{AnsiColor, Style};
use cycle::Error;
use cycle::words::{count, last_lines};
use engine::{Comparison, Ticket, repo_path};

pub use cost::{describe_usage, spent};
pub use finding::{in_brief as finding_in_brief, in_full as finding_in_full};
pub use narrator::{Narrator, how_to_answer, one_by_one, patch, why_asked};
pub use review::{tally, verdict, waived_by};
pub use side_effects::{side_effects, staging_advice};
pub use testing::duration as test_duration;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
pub const BUSY: Style = AnsiColor::Cyan.on_default().bold();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

const NARROWEST: usize = 30;
const OUTPUT_LINES: usize = 15;

/// How wide lines may be. Output that is not for a terminal is not wrapped.
#[derive(Clone, Copy)]
pub struct Page {
    width: Option<usize>,
}

impl Page {
    pub fn new(width: Option<usize>) -> Self {
        Self { width: width.filter(|width| *width > 0).map(|width| width.max(NARROWEST)) }
    }

    pub fn narrowed(self, by: usize) -> Self {
        Self { width: self.width.map(|width| width.saturating_sub(by).max(NARROWEST / 2)) }
    }

    /// Makes `text` safe, and fits it to the page with every line indented.
    pub fn wrap(self, text: &str, indent: &str) -> String {
        let options = textwrap::Options::new(self.width.unwrap_or(usize::MAX))
            .initial_indent(indent)
            .subsequent_indent(indent)
            // A path that is split can be neither clicked nor copied.
            .word_splitter(textwrap::WordSplitter::NoHyphenation)
            .break_words(false);
        text.lines()
            .map(|line| textwrap::fill(&safe(line), &options))
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// As `wrap`, with `lead` (already styled) in front and the later lines hanging.
    pub fn hang(self, lead: &str, text: &str) -> String {
        let indent = " ".repeat(console::measure_text_width(lead));
        format!("{lead}{}", self.wrap(text, &indent).trim_start())
    }
}

pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

fn mark(style: Style, symbol: char) -> String {
    format!("  {} ", paint(style, &symbol.to_string()))
}

/// The end of what a program printed.
fn quote(output: &str) -> String {
    let lines = last_lines(output, OUTPUT_LINES).lines();
    join(lines.map(|line| paint(FAINT, &format!("    | {}", safe(line)))))
}

/// One line in which nothing can steer the terminal or reorder what the reader sees.
pub fn safe(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        match repo_path::raw_byte(character) {
            Some(byte) => line += &format!("\\x{byte:02x}"),
            None if character == '\t' => line += "    ",
            None if character.is_control() || reorders => line.extend(character.escape_default()),
            None => line.push(character),
        }
    }
    line
}

/// As `safe`, keeping the line breaks.
pub fn safe_lines(text: &str) -> String {
    text.lines().map(safe).collect::<Vec<_>>().join("\n")
}

pub fn plain(styled: &str) -> String {
    anstream::adapter::strip_str(styled).to_string()
}

pub fn list<'a>(items: impl IntoIterator<Item = &'a str>) -> String {
    join(items.into_iter().map(|item| format!("  {}", safe(item))))
}

/// One part to a line, leaving out the empty ones.
pub fn join(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

pub fn error(page: Page, error: &Error) -> String {
    let message = page.hang(&paint(BAD, "error: "), &error.message);
    format!("{message}\n{}", page.hang(&paint(BUSY, " hint: "), &error.hint))
}

pub fn what_is_open(briefs: &[(Ticket, String)]) -> String {
    match Vec::from_iter(briefs.iter().map(|(ticket, _)| ticket.id.as_str()))[..] {
        [] => "No brief is open. `review-cycle resume` goes on with a run that waited for one."
            .to_owned(),
        ref ids => format!("Open briefs: {}", ids.join(", ")),
    }
}

pub fn comparison(comparison: &Comparison) -> String {
    paint(STRONG, &safe(&comparing(comparison)))
}

/// Not yet made safe.
pub fn comparing(comparison: &Comparison) -> String {
    let Comparison { base, new, files, paths } = comparison;
    let narrowing = match paths.is_empty() {
        true => String::new(),
        false => format!(", narrowed to {}", paths.join(" ")),
    };
    format!("Comparing {new} with {}: {}{narrowing}", base.label, count(*files, "file"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_are_shown_and_other_scripts_are_left_alone() {
        assert_eq!(safe("a\x1b[2J\n\u{202e}заказ\u{10ffe9}"), r"a\u{1b}[2J\n\u{202e}заказ\xe9");
    }

    #[test]
    fn later_lines_hang_under_the_first() {
        let text = Page::new(Some(30)).hang("hint: ", "one two three four five six seven\neight");
        assert_eq!(text, "hint: one two three four five\n      six seven\n      eight");
    }
}
