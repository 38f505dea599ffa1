//! Finds the code that a model quotes. Models count lines badly, and sometimes make code up.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use cycle::change::Tree;
use cycle::{Finding, Side};
use regex::Regex;

use super::places;
use crate::diff::Lines;
use crate::lexer::lex;
use crate::patterns::pattern;
use crate::secrets::masked;
use crate::sides::Sides;

/// A shorter quotation would be found by chance in a file that the model did not name.
const TELLING_LENGTH: usize = 20;
/// Outside its strings. Any file holds a shorter one.
const SHORTEST_CODE: usize = 5;

static GUTTER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\s*(\d+ )?[+-]?"));

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// The lines of each occurrence. Layout does not count, nor do the numbers and marks of a diff.
fn occurrences(text: &str, quote: &str) -> Vec<RangeInclusive<u32>> {
    let (mut all, mut ends) = (String::new(), Vec::new());
    for line in text.lines() {
        all += &squeezed(line);
        ends.push(all.len());
    }
    let line_at = |offset: usize| ends.partition_point(|end| *end <= offset) as u32 + 1;
    let bare = GUTTER.replace_all(quote, "");
    let first_line = bare.lines().map(squeezed).find(|it| it.len() >= TELLING_LENGTH);
    let forms = [squeezed(quote), squeezed(&bare)].into_iter().chain(first_line);
    let mut found = forms.filter(|form| !form.is_empty()).map(|form| {
        let places =
            all.match_indices(&form).map(|(at, _)| line_at(at)..=line_at(at + form.len() - 1));
        Vec::from_iter(places)
    });
    found.find(|places| !places.is_empty()).unwrap_or_default()
}

/// The file's name on each side, the side that is asked for first.
fn names<'a>(
    sides: &'a Sides,
    path: &'a str,
    first: Side,
) -> impl Iterator<Item = (Side, &'a str)> {
    let mut names = [(Side::New, sides.new_name(path)), (Side::Old, sides.old_name(path))];
    names.sort_by_key(|(side, _)| *side != first);
    names.into_iter().filter_map(|(side, name)| Some((side, name?)))
}

/// Whether the change wrote or removed one of these lines, or took some away beside them.
pub(super) fn touched_lines(
    sides: &Sides,
    side: Side,
    path: &str,
) -> impl Fn(&RangeInclusive<u32>) -> bool + use<> {
    let text = |side, name: Option<&str>| name.and_then(|it| sides.tree(side).text(it));
    let (old, new) = (text(Side::Old, sides.old_name(path)), text(Side::New, sides.new_name(path)));
    let (old, new) = (old.unwrap_or_default(), new.unwrap_or_default());
    let hunks = Lines::compare(&old, &new).hunks;
    move |lines| {
        let mut edited = hunks.iter().map(|it| if side == Side::Old { &it.old } else { &it.new });
        edited.any(|it| {
            let (first, last) =
                if it.is_empty() { (it.start, it.start + 1) } else { (it.start + 1, it.end) };
            first as u32 <= *lines.end() && *lines.start() <= last as u32
        })
    }
}

/// Sets the finding's place by its quotation. One that is nowhere takes the line off.
pub(super) fn pin(finding: &mut Finding, sides: &Sides) {
    let Some(quote) = finding.quote.take() else { return };
    let named = finding.path.clone();
    let others = sides.files.iter().map(|file| file.path());
    let others = others.filter(|_| squeezed(&quote).len() >= TELLING_LENGTH);
    let files = named.as_deref().into_iter().chain(others);
    let found = files.flat_map(|path| names(sides, path, finding.side)).find_map(|(side, path)| {
        let places = occurrences(&masked(&sides.tree(side).text(path)?), &quote);
        let is_touched = (!places.is_empty()).then(|| touched_lines(sides, side, path))?;
        let rank = |lines: &RangeInclusive<u32>| {
            let distance = finding.line.map(|line| line.abs_diff(*lines.start()));
            // A removed line has no number in the prompt.
            (side == Side::Old || distance != Some(0), !is_touched(lines), distance)
        };
        Some((side, path, places.into_iter().min_by_key(rank)?))
    });
    match found {
        Some((side, path, lines)) => {
            (finding.side, finding.path) = (side, Some(path.to_owned()));
            (finding.line, finding.end_line) = (Some(*lines.start()), Some(*lines.end()));
        }
        None => places::unplace(finding, "The code that the reviewer quoted is not in the file."),
    }
}

/// Whether the file holds the quotation on either side, and not only in a comment or a string.
pub(super) fn is_code(sides: &Sides, path: &str, quote: &str) -> bool {
    let wanted = lex(path, quote);
    squeezed(&wanted.bare).len() >= SHORTEST_CODE
        && names(sides, path, Side::New).any(|(side, name)| {
            let text = lex(name, &masked(&sides.tree(side).text(name).unwrap_or_default()));
            [(&text.code, &wanted.code), (&text.bare, &wanted.bare)]
                .iter()
                .all(|(text, wanted)| !occurrences(text, wanted).is_empty())
        })
}

#[cfg(test)]
mod tests {
    use super::occurrences;

    #[test]
    fn layout_and_the_marks_of_a_diff_do_not_count() {
        let text = "a = 1\n\ntotal = add(\n    price, tax)\n-b\na = 1\n";
        assert_eq!(occurrences(text, "total = add(price, tax)"), [3..=4]);
        assert_eq!(occurrences(text, "   12 +a = 1"), [1..=1, 6..=6]);
        assert_eq!(occurrences(text, "-b"), [5..=5]);
        assert_eq!(occurrences(text, "a = 2"), []);
        assert_eq!(occurrences(text, " + "), []);
    }
}
