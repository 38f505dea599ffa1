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

/// The waivers of `rule` on the lines `at` (counted from 0), or in the comments just above them.
pub(crate) fn find(path: &str, text: &str, at: Range<usize>, rule: &str) -> Vec<WaiverComment> {
    if !MARK.is_match(text) {
        return Vec::new();
    }
    let lexed = lex(path, text);
    let lines: Vec<(&str, &str)> = lexed.code.lines().zip(lexed.comments.lines()).collect();
    let is_only_comment = |(code, comment): &&(&str, &str)| {
        // JSX writes a comment as `{/* ... */}`.
        matches!(&*code.replace(char::is_whitespace, ""), "" | "{}") && !comment.trim().is_empty()
    };
    let start = at.start.min(lines.len());
    let above = lines[..start].iter().rev().take_while(is_only_comment).count();
    (start - above..at.end.min(lines.len()))
        .filter_map(|line| {
            let mark = MARK.captures(lines[line].1)?;
            let reason = mark[2].trim().trim_end_matches("*/").trim_end_matches("-->");
            mark[1].split(',').any(|named| named.trim() == rule).then(|| WaiverComment {
                line,
                text: mark[0].trim().to_owned(),
                reason: reason.trim_start_matches([':', '-', ' ']).trim().to_owned(),
            })
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reasons(path: &str, text: &str, line: usize) -> Vec<String> {
        find(path, text, line..line + 1, "xss").into_iter().map(|found| found.reason).collect()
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
