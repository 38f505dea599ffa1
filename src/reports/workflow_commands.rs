//! Keeps a CI runner from taking our output for its own commands.
//!
//! GitHub's runner obeys a line that starts with `::`, and `##[` anywhere in a line. It compares by
//! locale, which may overlook invisible characters, so only printable ASCII counts here.

/// For text and Markdown, where a backslash shows what was done.
pub fn defuse(text: &str) -> String {
    let line = |line: &str| {
        let mut marks = line.chars().filter(char::is_ascii_graphic);
        let line = respell_brackets(line, "\\[");
        match (marks.next(), marks.next()) {
            (Some(':'), Some(':')) => line.replacen(':', "\\:", 1),
            _ => line,
        }
    };
    text.split_inclusive('\n').map(line).collect()
}

/// As `defuse`. A line loses its colours if they could hide a command until they are stripped.
pub fn defuse_styled(text: &str) -> String {
    let line = |styled: &str| {
        let plain = crate::text::plain(styled);
        let defused = defuse(&plain);
        if defused == plain { styled.to_owned() } else { defused }
    };
    text.split_inclusive('\n').map(line).collect()
}

/// Writes the `[` of each `##[` as `spelling`, which the format reads as the same character.
pub fn respell_brackets(text: &str, spelling: &str) -> String {
    let (mut respelt, mut hashes) = (String::with_capacity(text.len()), 0);
    for character in text.chars() {
        match character {
            '[' if hashes >= 2 => respelt += spelling,
            _ => respelt.push(character),
        }
        match character {
            '#' => hashes += 1,
            ' '..='~' | '\n' => hashes = 0,
            _ => {}
        }
    }
    respelt
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_broken_and_code_is_left_alone() {
        assert_eq!(defuse("a\n \u{a0}::error::x"), "a\n \u{a0}\\::error::x");
        assert_eq!(defuse("x ###[group]y #\u{200d}#[z]"), "x ###\\[group]y #\u{200d}#\\[z]");
        assert_eq!(defuse_styled("\x1b[2m::debug::\x1b[0m"), "\\::debug::");
        let code = "\x1b[1m#[derive(Debug)] std::mem\x1b[0m\n## [title]\n";
        assert_eq!(defuse_styled(code), code);
    }
}
