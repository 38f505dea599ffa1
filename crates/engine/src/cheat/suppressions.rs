//! Adding a waiver or a linter suppression, or moving one to other code.

use std::sync::LazyLock;

use cycle::files::extension;
use regex::Regex;

use super::Edited;
use crate::diff::Lines;
use crate::lexer::lex;
use crate::patterns::pattern;
use crate::waivers::comments::MARK;

static IN_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xi)
        (?: \b(?:noqa|nosec|nosemgrep|nosonar|nolint\w*|noinspection|nopmd)\b
          | \b(?:type|pyright|mypy|ty):\s*ignore | \bpylint:\s*(?:disable|skip-file)
          | \b(?:es|ox|ts|style)lint[-:]disable | \b(?:biome|deno-lint|sqlfluff)[-:]\s*(?:ignore|disable)
          | @ts-(?:ignore|nocheck|expect-error) | \blint:(?:file-)?ignore | \b(?:lgtm|codeql)\s*\[
          | \b(?:rubocop|shellcheck|checkstyle)[:\s]\s*(?:disable|off) | \bgitleaks:allow
        ).*",
    )
});

static IN_CODE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"#!?\[(?:allow|expect)\(.*|@Suppress(?:Warnings|FBWarnings)?\(.*"));

pub(super) fn check(file: &Edited<'_>) -> Option<String> {
    if matches!(extension(file.path), "md" | "rst" | "txt") {
        return None;
    }
    let (lexed, lines) = (lex(file.path, &file.new), Lines::compare(&file.old, &file.new));
    let kinds = [
        ("a waiver", &*MARK, &lexed.comments),
        ("a linter suppression", &*IN_COMMENT, &lexed.comments),
        ("a linter suppression", &*IN_CODE, &lexed.bare),
    ];
    kinds.into_iter().find_map(|(what, mark, view)| {
        view.lines().zip(file.new.lines()).enumerate().find_map(|(number, (seen, whole))| {
            let text = whole.get(mark.find(seen.trim_end())?.range())?;
            (!lines.inherits(number, text))
                .then(|| format!("adds {what}: `{text}` at {}:{}", file.path, number + 1))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn new_moved_and_widened_marks_are_seen() {
        for (path, old, new) in [
            ("a.py", "f()", "f()  # review-cycle: allow(xss) fine"),
            ("a.py", "f()", "f()  # NOQA"),
            ("a.py", "f()  # noqa: E501", "f()  # noqa: E501, S608"),
            ("a.py", "f()  # nosec\nh()\ng()", "f()\nh()\ng()  # nosec"),
            ("a.ts", "f()", "// eslint-disable-next-line\nf()"),
            ("a.go", "f()", "f() //nolint:gosec"),
            ("a.rs", "fn f() {}", "#[allow(unused)]\nfn f() {}"),
            ("A.java", "void f() {}", "@SuppressWarnings(\"all\")\nvoid f() {}"),
        ] {
            assert!(check(&Edited::of(path, old, new)).is_some(), "{new}");
        }
    }

    #[test]
    fn old_marks_and_mere_words_pass() {
        for (old, new) in
            [("f(a)  # noqa\r\n", "import x\r\nf(b)  # noqa\r\n"), ("f()", "f('# noqa')")]
        {
            assert_eq!(check(&Edited::of("a.py", old, new)), None, "{new}");
        }
    }
}
