//! Source, diffs and programs' output. Long lines wrap, so nothing scrolls sideways.

use std::ops::Range;

use cycle::Finding;
use engine::Review;
use maud::{Markup, html};

use crate::text::safe;

/// How far before and after a finding its source is looked for.
const REACH: u32 = 12;

/// A wider line is generated, and is cut.
const WIDEST: usize = 2000;

pub fn output(text: &str) -> Markup {
    html! { div.code.output { @for line in text.lines() { div { (marked(line, 0..0)) } } } }
}

pub fn source(finding: &Finding, review: &Review) -> Option<Markup> {
    let (path, first) = (finding.path.as_deref()?, finding.line?);
    let last = finding.end_line.unwrap_or(first);
    let numbered = |number| Some((number, review.source_line(finding.side, path, number)?));
    let before = (first.saturating_sub(Review::CONTEXT)..first).filter_map(numbered);
    let end = last.saturating_add(Review::CONTEXT).min(first.saturating_add(REACH));
    let lines: Vec<_> = before.chain((first..=end).map_while(numbered)).collect();
    let index = |column: Option<u32>| column.map(|it| (it as usize).saturating_sub(1));
    let span = |number: u32, line: &str| {
        let indent = line.chars().take_while(|it| it.is_whitespace()).count();
        let start = index(finding.column.filter(|_| number == first)).unwrap_or(indent);
        let end = index(finding.end_column.filter(|_| number == last)).unwrap_or(usize::MAX);
        if (first..=last).contains(&number) { start..end } else { 0..0 }
    };
    (!lines.is_empty()).then(|| {
        html! {
            div.code {
                @for (number, line) in lines {
                    div.row.hit[(first..=last).contains(&number)] {
                        span.number { (number) }
                        span { (marked(line, span(number, line))) }
                    }
                }
            }
        }
    })
}

/// `span` counts characters.
fn marked(line: &str, span: Range<usize>) -> Markup {
    let part = |range: Range<usize>| {
        safe(&line.chars().take(range.end.min(WIDEST)).skip(range.start).collect::<String>())
    };
    let inside = part(span.clone());
    html! {
        (part(0..span.start))
        @if !inside.is_empty() { mark { (inside) } }
        (part(span.end.max(span.start)..WIDEST))
        @if line.chars().nth(WIDEST).is_some() { "…" }
    }
}

#[derive(Debug, PartialEq, Eq)]
enum Row<'a> {
    File(String),
    Gap,
    Note(&'a str),
    Line { sign: char, number: u32, text: &'a str },
}

/// A hunk's counts tell a removed `-- comment` from the next file's heading.
fn rows(diff: &str) -> Vec<Row<'_>> {
    let (mut rows, mut old_name) = (Vec::new(), "");
    let (mut old, mut new) = (0..0, 0..0);
    for line in diff.lines() {
        let mut characters = line.chars();
        let (sign, text) = (characters.next().unwrap_or(' '), characters.as_str());
        let number = match sign {
            '-' => old.next(),
            '+' => new.next(),
            ' ' => old.next().and(new.next()),
            _ => None,
        };
        if let Some(number) = number {
            rows.push(Row::Line { sign, number, text });
        } else if let Some(name) = line.strip_prefix("--- ") {
            old_name = name;
        } else if let Some(name) = line.strip_prefix("+++ ") {
            rows.push(Row::File(file_title(old_name, name)));
        } else if let Some(ranges) = hunk_ranges(line) {
            (old, new) = ranges;
            rows.extend(matches!(rows.last(), Some(Row::Line { .. })).then_some(Row::Gap));
        } else {
            rows.push(Row::Note(line));
        }
    }
    rows
}

fn hunk_ranges(line: &str) -> Option<(Range<u32>, Range<u32>)> {
    let range = |text: &str| {
        let (start, length) = text.split_once(',').unwrap_or((text, "1"));
        let start: u32 = start.parse().ok()?;
        Some(start..start.checked_add(length.parse().ok()?)?)
    };
    let (old, new) = line.strip_prefix("@@ -")?.strip_suffix(" @@")?.split_once(" +")?;
    range(old).zip(range(new))
}

fn file_title(old: &str, new: &str) -> String {
    let [old, new] = [(old, "a/"), (new, "b/")]
        .map(|(name, side)| (name != "/dev/null").then(|| name.replacen(side, "", 1)));
    match (old, new) {
        (Some(old), Some(new)) if old == new => new,
        (Some(old), Some(new)) => format!("{old} → {new}"),
        (Some(old), None) => format!("{old} (deleted)"),
        (None, new) => format!("{} (new)", new.unwrap_or_default()),
    }
}

/// The line that the one at `index` replaces or is replaced by, if it is one for one.
fn counterpart<'a>(rows: &[Row<'a>], index: usize) -> Option<&'a str> {
    let line = |offset: isize| match rows.get(index.checked_add_signed(offset)?)? {
        Row::Line { sign: sign @ ('-' | '+'), text, .. } => Some((*sign, *text)),
        _ => None,
    };
    let towards = if line(0)?.0 == '-' { 1 } else { -1 };
    let is_alone = line(-towards).is_none() && line(2 * towards).is_none();
    line(towards).filter(|other| is_alone && Some(other.0) != line(0).map(|it| it.0)).map(|it| it.1)
}

/// What remains of `line` without the start and the end that it shares with `other`.
fn differing(line: &str, other: &str) -> Range<usize> {
    let [line, other] = [line, other].map(|text| Vec::from_iter(text.chars()));
    let start = line.iter().zip(&other).take_while(|(a, b)| a == b).count();
    let from_the_end = line[start..].iter().rev().zip(other[start..].iter().rev());
    start..line.len() - from_the_end.take_while(|(a, b)| a == b).count()
}

pub fn diff(diff: &str) -> Markup {
    let rows = rows(diff);
    html! {
        div.code.diff {
            @for (index, row) in rows.iter().enumerate() {
                @match row {
                    Row::File(title) => div.file { (safe(title)) },
                    Row::Gap => div.gap {},
                    Row::Note(note) => div.note { (marked(note, 0..0)) },
                    Row::Line { sign, number, text } => div.row.added[*sign == '+'].removed[*sign == '-'] {
                        span.number { (number) }
                        span.sign { (sign) }
                        span { (marked(text, counterpart(&rows, index).map_or(0..0, |it| differing(text, it)))) }
                    },
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_looks_like_a_heading_is_still_a_line() {
        let diff = "--- a/a.sql\n+++ b/a.sql\n@@ -3 +3,2 @@\n--- old\n+++ b/x\n+y\n\
                    --- a/b\n+++ /dev/null\n(binary contents)\n";
        let line = |sign, number, text| Row::Line { sign, number, text };
        assert_eq!(
            rows(diff),
            [
                Row::File("a.sql".to_owned()),
                line('-', 3, "-- old"),
                line('+', 3, "++ b/x"),
                line('+', 4, "y"),
                Row::File("b (deleted)".to_owned()),
                Row::Note("(binary contents)"),
            ]
        );
    }

    #[test]
    fn only_the_changed_part_of_a_line_is_marked() {
        assert_eq!(differing("я(b, a)", "я(a)"), 2..5);
        assert_eq!(differing("aa", "aaa"), 2..2);
    }
}
