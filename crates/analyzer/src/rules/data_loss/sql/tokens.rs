//! Splits SQL of any dialect into the statements that run on the way forward.

use crate::ir::Span;
use crate::pattern::patterns;

patterns! {
    TOKEN = r#"(?sx) --[^\r\n]* | \#\s[^\r\n]* | /\*.*?\*/ | (?im:^[\ \t]*delimiter[\ \t]+\S+)
        | '(?:''|\\\\|\\'\w|[^'])*' | \$[A-Za-z_]*\$ | \$\d+ | %(?:\(\w+\))?s\b | ::
        | (?:(?:"[^"]*"|`[^`]*`|\[[\w\ ]+\]|\$?\{+[^{}\n]*\}+|[\w\#@\x80-\xff]+)\.?)+ | \S"#;
    /// The comment by which a migration tool starts the up or the down part of a file.
    DIRECTION = r"(?ix) ^[-\#\s]+ (?:\+\w+\s+|migrate:|//\s*@|!)? (?:up|ups|down|downs|undo)
        (?:\s+migration|\s+\w*transaction\S*)?\s*$ | ^-+\s*create\ above\s*/\s*drop\ below";
    UP = r"(?i)\bups?\b";
}

pub struct Statement {
    /// In lower case, with any quotes.
    pub words: Vec<String>,
    spans: Vec<Span>,
}

impl Statement {
    /// From the word at `start` to the end.
    pub fn span_from(&self, start: usize) -> Span {
        let ends = self.spans.get(start).zip(self.spans.last());
        ends.map(|(first, last)| Span::new(first.start, last.end)).unwrap_or_default()
    }

    /// A routine's body does not run when the routine is created.
    fn defines_routine(&self) -> bool {
        let mut head = self
            .words
            .iter()
            .take(10)
            .take_while(|it| !matches!(it.as_str(), "table" | "view" | "("));
        head.next().is_some_and(|it| it == "create")
            && head.any(|it| matches!(it.as_str(), "function" | "procedure" | "trigger" | "event"))
    }
}

pub fn statements(sql: &str) -> Vec<Statement> {
    let blank = || Statement { words: Vec::new(), spans: Vec::new() };
    let (mut all, mut current) = (Vec::new(), blank());
    let (mut is_down, mut delimiter, mut quote, mut depth) = (false, String::new(), None, 0_usize);
    // Text pasted from a web page holds these, and some databases take them for blanks.
    let sql = &sql.replace('\u{a0}', "  ");
    for found in TOKEN.find_iter(sql.as_bytes()) {
        let word = sql.get(found.range()).unwrap_or_default().trim().to_lowercase();
        let is_dollar_quote = word.len() > 1 && word.starts_with('$') && word.ends_with('$');
        let mut ends = false;
        if word.starts_with("--") || word.starts_with("/*") || word.starts_with("# ") {
            if DIRECTION.is_match(&word) {
                (is_down, ends) = (!UP.is_match(&word), true);
            }
        } else if quote.is_some() {
            quote.take_if(|open| *open == word);
        } else if let Some(mark) = word.strip_prefix("delimiter ") {
            (delimiter, ends) = (mark.trim().to_owned(), true);
        } else if word == ";" {
            ends = depth == 0;
        } else if word == delimiter || (word == "go" && stands_alone(sql, found.range())) {
            ends = true;
        } else if is_dollar_quote && current.words.first().is_some_and(|it| it == "create") {
            quote = Some(word);
        } else if !is_down {
            if current.defines_routine() {
                let follows_end = current.words.last().is_some_and(|it| it == "end");
                depth = match (word.as_str(), follows_end) {
                    ("begin" | "case", false) | ("if" | "loop" | "while" | "repeat", true) => {
                        depth + 1
                    }
                    ("end", _) => depth.saturating_sub(1),
                    _ => depth,
                };
            }
            current.words.push(word);
            current.spans.push(Span::new(found.start() as u32, found.end() as u32));
            continue;
        }
        if ends {
            depth = 0;
            all.push(std::mem::replace(&mut current, blank()));
        } else if depth > 0 && current.words.last().is_some_and(|it| it == "end") {
            // Keeps `END; IF` apart from `END IF`.
            current.words.push(String::new());
            current.spans.push(Span::at(found.end() as u32));
        }
    }
    all.push(current);
    all.retain(|it| !it.words.is_empty() && !it.defines_routine());
    all
}

fn stands_alone(sql: &str, word: std::ops::Range<usize>) -> bool {
    let (before, after) = (sql[..word.start].rsplit('\n').next(), sql[word.end..].lines().next());
    before.into_iter().chain(after).all(|it| it.trim().is_empty())
}

/// The words outside brackets, with their positions.
pub fn outermost<'a>(words: &[&'a str]) -> impl Iterator<Item = (usize, &'a str)> {
    let mut depth = 0_usize;
    words.iter().copied().enumerate().filter(move |(_, word)| {
        match *word {
            "(" => depth += 1,
            ")" => depth = depth.saturating_sub(1),
            _ => return depth == 0,
        }
        false
    })
}

/// The position of the first of `wanted` outside brackets.
pub fn find(words: &[&str], wanted: &[&str]) -> Option<usize> {
    // review-cycle: allow(quadratic-search) Every caller names a few keywords.
    outermost(words).find(|(_, word)| wanted.contains(word)).map(|(at, _)| at)
}

/// The parts between the occurrences of `separator` outside brackets.
pub fn split<'a, 'w>(words: &'a [&'w str], separator: &str) -> Vec<&'a [&'w str]> {
    let ends = outermost(words).filter(|(_, word)| *word == separator).map(|(at, _)| at);
    let mut start = 0;
    ends.chain([words.len()])
        .map(|end| &words[std::mem::replace(&mut start, end + 1)..end])
        .collect()
}

/// What the bracket that `words` starts with holds.
pub fn bracketed<'a, 'w>(words: &'a [&'w str]) -> Option<&'a [&'w str]> {
    let inside = words.strip_prefix(&["("])?;
    let mut depth = 1_usize;
    let end = inside.iter().position(|word| {
        depth = depth + usize::from(*word == "(") - usize::from(*word == ")");
        depth == 0
    })?;
    Some(&inside[..end])
}

pub fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_alphabetic() || "_\"`[{#".contains(c)) || word.starts_with("${")
}
