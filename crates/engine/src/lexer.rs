//! Tells comments and strings from code, in any language and in files that do not parse.

use cycle::files::extension;

/// The three views have the same length and line breaks as the text.
pub(crate) struct Lexed {
    /// With comments blanked.
    pub code: String,
    /// With the insides of strings blanked too.
    pub bare: String,
    /// With everything but comments blanked.
    pub comments: String,
}

struct Syntax {
    line_comments: &'static [&'static str],
    /// Opening and closing marks.
    block_comments: &'static [(&'static str, &'static str)],
    long_strings: &'static [(&'static str, &'static str)],
    has_lifetimes: bool,
}

const C_BLOCK: (&str, &str) = ("/*", "*/");
const TRIPLE: (&str, &str) = ("\"\"\"", "\"\"\"");

fn syntax_of(path: &str) -> Syntax {
    let (line_comments, block_comments, long_strings): (&[_], &[_], &[_]) = match extension(path) {
        "py" | "pyi" | "pyw" | "toml" => (&["#"], &[], &[TRIPLE, ("'''", "'''")]),
        "rb" | "sh" | "bash" | "zsh" | "pl" | "ex" | "exs" | "r" | "yml" | "yaml" | "cfg"
        | "ini" => (&["#"], &[], &[]),
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "go" => {
            (&["//"], &[C_BLOCK], &[("`", "`")])
        }
        "rs" => (&["//"], &[C_BLOCK], &[("r#\"", "\"#"), ("\"", "\"")]),
        "java" | "kt" | "kts" | "scala" | "groovy" | "swift" | "cs" | "c" | "h" | "cc" | "cpp" => {
            (&["//"], &[C_BLOCK], &[TRIPLE])
        }
        "sql" | "lua" | "hs" => (&["--", "#"], &[C_BLOCK], &[]),
        _ => (&["//", "#", "--"], &[C_BLOCK, ("<!--", "-->")], &[]),
    };
    Syntax { line_comments, block_comments, long_strings, has_lifetimes: extension(path) == "rs" }
}

pub(crate) fn lex(path: &str, text: &str) -> Lexed {
    let syntax = syntax_of(path);
    let mut lexed = Lexed { code: String::new(), bare: String::new(), comments: String::new() };
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let (piece, length) = next_piece(rest, &syntax).unwrap_or((Piece::Code, first.len_utf8()));
        let (taken, after) = rest.split_at(length);
        push(&mut lexed.code, taken, piece != Piece::Comment);
        push(&mut lexed.bare, taken, piece == Piece::Code);
        push(&mut lexed.comments, taken, piece == Piece::Comment);
        rest = after;
    }
    lexed
}

#[derive(Clone, Copy, PartialEq)]
enum Piece {
    Code,
    Comment,
    Text,
}

fn push(view: &mut String, text: &str, is_shown: bool) {
    if is_shown {
        view.push_str(text);
    } else {
        view.extend(text.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
    }
}

fn next_piece(rest: &str, syntax: &Syntax) -> Option<(Piece, usize)> {
    let line = || &rest[..rest.find('\n').unwrap_or(rest.len())];
    let opened = |marks: &[(&'static str, &'static str)]| {
        marks.iter().copied().find(|(open, _)| rest.starts_with(open))
    };
    // As in a pattern. To seek a partner for each of these would take quadratic time.
    if ["\\\\", "\\'", "\\\"", "\\`"].iter().any(|escaped| rest.starts_with(escaped)) {
        Some((Piece::Code, 2))
    } else if let Some((open, close)) = opened(syntax.block_comments) {
        let end = rest[open.len()..].find(close).map(|at| open.len() + at + close.len());
        Some((Piece::Comment, end.unwrap_or(rest.len())))
    } else if syntax.line_comments.iter().any(|mark| rest.starts_with(mark)) {
        Some((Piece::Comment, line().len()))
    } else if let Some((open, close)) = opened(syntax.long_strings) {
        Some((Piece::Text, string_end(rest, open.len(), close, true)?))
    } else {
        let is_lifetime = || !matches!(rest.chars().nth(2), Some('\'')) && !rest.starts_with("'\\");
        if syntax.has_lifetimes && is_lifetime() {
            return None;
        }
        // A quote with no partner on its line is an apostrophe or part of a pattern.
        let (quote, _) = opened(&[("\"", ""), ("'", "")])?;
        Some((Piece::Text, string_end(rest, 1, quote, false)?))
    }
}

fn string_end(text: &str, start: usize, close: &str, spans_lines: bool) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), start);
    while at < bytes.len() && (spans_lines || bytes[at] != b'\n') {
        if bytes[at..].starts_with(close.as_bytes()) {
            return Some(at + close.len());
        }
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn comments(path: &str, text: &str) -> String {
        lex(path, text).comments.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn marks_inside_strings_start_no_comment() {
        assert_eq!(comments("a.py", "x = '# нет'  # yes\n'''\n# no\n'''"), "# yes");
        assert_eq!(comments("a.ts", "f(`\n// no`, \"\\\" // no\") /* yes */"), "/* yes */");
        assert_eq!(comments("a.rs", "fn f(x: &'a str, c = '\"') {} // yes \"a\""), "// yes \"a\"");
        assert_eq!(comments("a.sql", "SELECT '--no'; -- yes"), "-- yes");
    }

    #[test]
    fn views_keep_every_offset() {
        let text = "é = 'ü' # ö\r\n\"open\\";
        let lexed = lex("a.py", text);
        for view in [lexed.code, lexed.bare, lexed.comments] {
            assert_eq!((view.len(), view.find('\n')), (text.len(), text.find('\n')));
        }
    }
}
