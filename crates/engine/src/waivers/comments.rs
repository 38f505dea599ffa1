//! `review-cycle: allow(RULE) REASON`, in a comment on or just above a line.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::lexer::lex;
use crate::patterns::pattern;

pub(crate) static MARK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"review-cycle:\s*allow\(([^)\n]*)\)([^\n]*)"));

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct WaiverComment {
    /// Counted from 0.
    pub line: usize,
    pub text: String,
    pub reason: String,
}

/// The comments of one file, by line. Empty if none of them can be a waiver.
pub(crate) struct Comments(Vec<Line>);

struct Line {
    comment: String,
    has_code: bool,
}

impl Comments {
    pub fn of(path: &str, text: &str) -> Self {
        if !MARK.is_match(text) {
            return Self(Vec::new());
        }
        let lexed = lex(path, text);
        let line = |(code, comment): (&str, &str)| Line {
            comment: comment.trim().to_owned(),
            // JSX writes a comment as `{/* ... */}`.
            has_code: !matches!(&*code.replace(char::is_whitespace, ""), "" | "{}"),
        };
        Self(lexed.code.lines().zip(lexed.comments.lines()).map(line).collect())
    }

    /// The waivers of `rule` on the lines `at` (counted from 0), or in the comments just above them.
    pub fn waivers(&self, at: Range<usize>, rule: &str) -> Vec<WaiverComment> {
        let lines = &self.0;
        let start = at.start.min(lines.len());
        let is_only_comment = |line: &&Line| !line.has_code && !line.comment.is_empty();
        let above = lines[..start].iter().rev().take_while(is_only_comment).count();
        let found = self.on(start - above..at.end.min(lines.len()));
        found.filter(|(named, _)| named == rule).map(|(_, comment)| comment).collect()
    }

    /// With the rule that each names. `RULE` only shows how a waiver is written.
    pub fn all(&self) -> impl Iterator<Item = (String, WaiverComment)> {
        self.on(0..self.0.len()).filter(|(rule, _)| rule != "RULE")
    }

    fn on(&self, lines: Range<usize>) -> impl Iterator<Item = (String, WaiverComment)> {
        let marks = lines.filter_map(|line| Some((line, MARK.captures(&self.0[line].comment)?)));
        marks.flat_map(|(line, mark)| {
            let reason = mark[2].trim().trim_end_matches("*/").trim_end_matches("-->");
            let reason = reason.trim_start_matches([':', '-', ' ']).trim();
            let comment = || WaiverComment {
                line,
                text: mark[0].trim().to_owned(),
                reason: reason.to_owned(),
            };
            Vec::from_iter(mark[1].split(',').map(|rule| (rule.trim().to_owned(), comment())))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reasons(path: &str, text: &str, line: usize) -> Vec<String> {
        let waivers = Comments::of(path, text).waivers(line..line + 1, "xss");
        waivers.into_iter().map(|found| found.reason).collect()
    }

    #[test]
    fn a_waiver_stands_on_or_just_above_its_line() {
        assert_eq!(reasons("a.py", "f()  # review-cycle: allow(xss) ours\r\n", 0), ["ours"]);
        assert_eq!(
            reasons("a.py", "# review-cycle: allow(a, xss): ours\n# more\nf()", 2),
            ["ours"]
        );
        assert_eq!(reasons("a.tsx", "{/* review-cycle: allow(xss) ours */}\n<b/>", 1), ["ours"]);
        assert_eq!(reasons("a.js", "/* review-cycle: allow(xss) */\nf()", 1), [""]);
    }

    #[test]
    fn nothing_else_is_a_waiver() {
        for text in [
            "g()  # review-cycle: allow(xss) for the line above\nf()",
            "# review-cycle: allow(sql-injection) another rule\nf()",
            "\nf('# review-cycle: allow(xss) in a string')",
        ] {
            assert!(reasons("a.py", text, 1).is_empty(), "{text}");
        }
        assert!(reasons("a.py", "# review-cycle: allow(xss) far\n\nf()", 2).is_empty());
    }
}
