//! The regular expressions of other engines, in the syntax that we parse.

use regex_syntax::hir::{Hir, HirKind};

/// Starts the name of the group that stands for a lookahead or a lookbehind.
pub const LOOKAROUND: &str = "lookaround";

/// Rewrites what other engines spell differently. A lookaround becomes a named group.
///
/// With `keeps_choices`, no two alternatives are merged, and a backreference stands as a boundary.
pub fn in_own_dialect(source: &str, keeps_choices: bool) -> String {
    let mut source = source.to_owned();
    for name in ["Alnum", "Alpha", "Digit", "XDigit", "Lower", "Upper", "Punct", "Space"] {
        source =
            source.replace(&format!(r"\p{{{name}}}"), &format!("[[:{}:]]", name.to_lowercase()));
    }
    let (mut text, mut rest, mut depth) = (String::new(), source.as_str(), 0_usize);
    while let Some(first) = rest.chars().next() {
        let opener = ["(?=", "(?!", "(?<=", "(?<!"].into_iter().find(|it| rest.starts_with(it));
        let second = rest[first.len_utf8()..].chars().next();
        let (written, length) = match (first, second, opener) {
            (_, _, Some(opener)) if depth == 0 => {
                let sense = if opener == "(?!" { "not" } else { "" };
                (format!("(?P<{LOOKAROUND}{}{sense}>", text.len()), opener.len())
            }
            ('|', ..) if keeps_choices && depth == 0 => ("()|()".to_owned(), 1),
            ('\\', Some('1'..='9'), _) if keeps_choices => (r"\B".to_owned(), 2),
            // Other engines take a brace that starts no count for itself.
            ('{', ..)
                if depth == 0
                    && !second.is_some_and(|it| it.is_ascii_digit())
                    && !text.ends_with(['p', 'P', 'u', 'x']) =>
            {
                (r"\{".to_owned(), 1)
            }
            ('\\', Some('Z'), _) => (r"\z".to_owned(), 2),
            ('\\', Some('0'), _) => (r"\x00".to_owned(), 2),
            ('\\', Some(mark @ ('<' | '>')), _) => (mark.to_string(), 2),
            // No range can start at a class, so the dash after one is itself.
            ('\\', Some('w' | 'd' | 's'), _) if depth > 0 && rest[2..].starts_with('-') => {
                (format!(r"{}\-", &rest[..2]), 3)
            }
            ('\\', Some(escaped), _) => (format!(r"\{escaped}"), 1 + escaped.len_utf8()),
            ('[', ..) if depth > 0 && !is_nested_class(&text, rest) => (r"\[".to_owned(), 1),
            _ => {
                depth =
                    (depth + usize::from(first == '[')).saturating_sub(usize::from(first == ']'));
                (first.to_string(), first.len_utf8())
            }
        };
        text += &written;
        rest = &rest[length..];
    }
    text
}

fn is_nested_class(before: &str, rest: &str) -> bool {
    rest.starts_with("[:") || rest.starts_with("[[:") || before.ends_with("&&")
}

pub fn is_lookaround(hir: &Hir) -> bool {
    matches!(hir.kind(), HirKind::Capture(group)
        if group.name.as_ref().is_some_and(|it| it.starts_with(LOOKAROUND)))
}
