//! Other people's text in Markdown.
//!
//! A backslash does not stop a code host from acting on `@name`, `#12` or an address. Code does, so
//! whatever is not a plain word is set as code.

use crate::text::{safe, safe_lines};

/// More than this is not read in a summary, and must not crowd out the other findings.
const LONGEST_PROSE: usize = 2000;

fn fence(text: &str, shortest: usize) -> String {
    let longest_run = text.split(|it| it != '`').map(str::len).max().unwrap_or_default();
    "`".repeat(shortest.max(longest_run + 1))
}

pub fn code(text: &str) -> String {
    let text = safe(text);
    let fence = fence(&text, 1);
    let pad = if text.is_empty() || fence.len() > 1 { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// Must start at the left margin.
pub fn block(language: &str, text: &str) -> String {
    let text = safe_lines(text);
    let fence = fence(&text, 3);
    format!("{fence}{language}\n{text}\n{fence}")
}

/// One line, which must not start a line. What the text has in backticks stays code.
pub fn prose(text: &str) -> String {
    let text = safe(&text.split_whitespace().collect::<Vec<_>>().join(" "));
    let text = console::truncate_str(&text, LONGEST_PROSE, "…");
    let (mut written, mut rest) = (String::new(), &*text);
    while !rest.is_empty() {
        let (opening, body) = rest.split_at(rest.len() - rest.trim_start_matches(OPENS).len());
        let (core, closing, after) = quoted(body).unwrap_or_else(|| word(body));
        written.extend([opening, &core, closing, " "]);
        rest = after;
    }
    written.trim_end().to_owned()
}

const OPENS: [char; 3] = ['(', '"', '\''];
const CLOSES: [char; 9] = [')', '"', '\'', '.', ',', ':', ';', '!', '?'];

/// The Markdown for a piece, the punctuation after it, and the text that remains.
type Piece<'a> = (String, &'a str, &'a str);

fn quoted(text: &str) -> Option<Piece<'_>> {
    let (inside, after) = text.strip_prefix('`')?.split_once('`')?;
    let (closing, rest) = after.split_once(' ').unwrap_or((after, ""));
    let is_whole =
        !inside.is_empty() && (closing == "'s" || closing.trim_matches(CLOSES).is_empty());
    is_whole.then(|| (code(inside), closing, rest))
}

fn word(text: &str) -> Piece<'_> {
    let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
    let (core, closing) = word.split_at(word.trim_end_matches(CLOSES).len());
    // Digits among letters may be a commit or a ticket, which hosts link.
    let is_word = core.chars().all(|it| it.is_alphabetic() || matches!(it, '-' | '\'' | '—' | '…'));
    let is_number = core.len() < 7 && core.chars().all(|it| it.is_ascii_digit() || it == '.');
    (if is_word || is_number { core.to_owned() } else { code(core) }, closing, rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_sentences_stay_as_they_are() {
        for text in ["Bind `a b` (twice), as in \"заказ\": it's 2.5 times faster.", "`x`'s - y"]
        {
            assert_eq!(prose(text), text);
        }
    }

    #[test]
    fn whatever_a_host_could_act_on_becomes_code() {
        assert_eq!(
            prose("@all, see #1 (www.a.test)\n<b>*x*</b> :tada: GH-2"),
            "`@all`, see `#1` (`www.a.test`) `<b>*x*</b>` `:tada`: `GH-2`"
        );
        assert_eq!(prose("`a`@b ` c"), "`` `a`@b `` `` ` `` c");
        assert_eq!(block("diff", "```\n@a"), "````diff\n```\n@a\n````");
    }
}
