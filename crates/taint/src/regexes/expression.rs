//! What a regular expression admits, finds and removes.

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind, Look};

use super::dialect::{LOOKAROUND, in_own_dialect, is_lookaround};
use crate::models::Reading;

const MAX_BYTES: usize = 2000;
const MAX_NESTING: u32 = 24;
const MAX_STARTS: usize = 64;
/// In a start, text that the sender chooses: with no slash, and with any.
const SEGMENT: char = '\u{1}';
const ANYTHING: char = '\u{2}';

pub struct Expression {
    hir: Hir,
    pub is_global: bool,
    pub has_lookaround: bool,
}

impl Expression {
    pub fn parse(source: &str, flags: &str) -> Option<Self> {
        let text =
            Some(source).filter(|it| it.len() <= MAX_BYTES).map(|it| in_own_dialect(it, false))?;
        let mut parser = ParserBuilder::new();
        parser.nest_limit(MAX_NESTING).multi_line(flags.contains('m'));
        // Only a verbose pattern is written over several lines.
        parser.ignore_whitespace(source.trim_start_matches(' ').starts_with('\n'));
        let hir = parser.build().parse(&text).ok()?;
        let has_lookaround = text.contains(LOOKAROUND);
        Some(Self { hir, is_global: flags.contains('g'), has_lookaround })
    }

    pub fn is_anchored_at_start(&self, reading: Reading) -> bool {
        matches!(reading, Reading::Start | Reading::Whole)
            || self.hir.properties().look_set_prefix().contains(Look::Start)
    }

    pub fn is_anchored_at_end(&self, reading: Reading) -> bool {
        reading == Reading::Whole || self.hir.properties().look_set_suffix().contains(Look::End)
    }

    /// Whether it looks for no more than single marks.
    pub fn is_simple(&self) -> bool {
        is_simple(&self.hir)
    }

    /// Whether the sender can put `mark` into a match at will. A fixed position does not count.
    pub fn admits(&self, mark: &str) -> bool {
        match *mark.as_bytes() {
            [only] => {
                [only, only.to_ascii_uppercase()].iter().any(|&it| repeats(&self.hir, it, false))
            }
            [first, ..] => {
                repeats(&self.hir, first, false) && Edges::of(&self.hir, first).is_doubled
            }
            [] => true,
        }
    }

    /// Whether it matches a text that holds `mark`, wherever that stands.
    pub fn finds(&self, mark: &str, reading: Reading) -> bool {
        [("", ""), ("a1", ""), ("", "a1"), ("a1b2c3", "d4e5")].iter().all(|(before, after)| {
            let text = [before, mark, after].concat();
            let everywhere = (2 << text.len()) - 1;
            let starts = if self.is_anchored_at_start(reading) { 1 } else { everywhere };
            let ends = ends(&self.hir, text.as_bytes(), starts);
            if reading == Reading::Whole { ends & 1 << text.len() != 0 } else { ends != 0 }
        })
    }

    /// Whether `mark`, amid other text, is a match of its own.
    pub fn covers(&self, mark: &str) -> bool {
        let text = ["a1", mark, "b2"].concat();
        ends(&self.hir, text.as_bytes(), 1 << 2) & 1 << (2 + mark.len()) != 0
    }

    /// How a match can start, up to the first text that the sender chooses, which reads `a` if it
    /// holds no slash. The end of the text reads `#`. `None` if there are too many ways.
    pub fn starts(&self, reading: Reading) -> Option<Vec<String>> {
        let end = if reading == Reading::Whole { "#" } else { "" };
        let cut = |start: String| {
            // A label before a fixed domain chooses no other site.
            let start = start.replace(&format!("{SEGMENT}."), "a.") + end;
            match start.find([SEGMENT, ANYTHING]) {
                Some(at) if start[at..].starts_with(SEGMENT) => [&start[..at], "a"].concat(),
                Some(at) => start[..at].to_owned(),
                None => start,
            }
        };
        Some(starts(&self.hir)?.into_iter().map(cut).collect())
    }
}

fn holds(class: &Class, byte: u8) -> bool {
    match class {
        Class::Unicode(class) => {
            class.iter().any(|it| (it.start()..=it.end()).contains(&char::from(byte)))
        }
        Class::Bytes(class) => class.iter().any(|it| (it.start()..=it.end()).contains(&byte)),
    }
}

fn is_simple(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Literal(literal) => !literal.0.iter().any(u8::is_ascii_alphabetic),
        HirKind::Concat(_) => false,
        kind => kind.subs().iter().all(is_simple),
    }
}

fn repeats(hir: &Hir, byte: u8, is_repeated: bool) -> bool {
    match hir.kind() {
        _ if is_lookaround(hir) => false,
        HirKind::Literal(literal) => is_repeated && literal.0.contains(&byte),
        HirKind::Class(class) => is_repeated && holds(class, byte),
        HirKind::Repetition(it) => repeats(&it.sub, byte, is_repeated || it.max != Some(1)),
        kind => kind.subs().iter().any(|it| repeats(it, byte, is_repeated)),
    }
}

/// Where in a match one character can stand.
#[derive(Clone, Copy, Default)]
struct Edges {
    can_be_empty: bool,
    is_first: bool,
    is_last: bool,
    is_doubled: bool,
}

impl Edges {
    fn of(hir: &Hir, byte: u8) -> Self {
        let empty = Self { can_be_empty: true, ..Self::default() };
        let single = |is_it| Self { is_first: is_it, is_last: is_it, ..Self::default() };
        let parts = hir.kind().subs().iter().map(|it| Self::of(it, byte));
        match hir.kind() {
            _ if is_lookaround(hir) => empty,
            HirKind::Literal(text) => {
                text.0.iter().map(|it| single(*it == byte)).fold(empty, Self::then)
            }
            HirKind::Class(class) => single(holds(class, byte)),
            HirKind::Alternation(_) => parts.fold(Self::default(), Self::or),
            HirKind::Repetition(it) => {
                let once = parts.fold(empty, Self::then);
                let some = if it.max == Some(1) { once } else { once.then(once) };
                if it.min == 0 { some.or(empty) } else { some }
            }
            _ => parts.fold(empty, Self::then),
        }
    }

    fn then(self, next: Self) -> Self {
        Self {
            can_be_empty: self.can_be_empty && next.can_be_empty,
            is_first: self.is_first || self.can_be_empty && next.is_first,
            is_last: next.is_last || next.can_be_empty && self.is_last,
            is_doubled: self.is_doubled || next.is_doubled || self.is_last && next.is_first,
        }
    }

    fn or(self, other: Self) -> Self {
        Self {
            can_be_empty: self.can_be_empty || other.can_be_empty,
            is_first: self.is_first || other.is_first,
            is_last: self.is_last || other.is_last,
            is_doubled: self.is_doubled || other.is_doubled,
        }
    }
}

/// The offsets in a short text at which a match surely ends, given those at which it may start.
fn ends(hir: &Hir, text: &[u8], starts: u64) -> u64 {
    let step = |starts: u64, test: &dyn Fn(u8) -> bool| {
        let passing = text.iter().enumerate().filter(|(_, byte)| test(**byte));
        (passing.fold(0, |all, (at, _)| all | 1 << at) & starts) << 1
    };
    match hir.kind() {
        _ if starts == 0 || is_lookaround(hir) => 0,
        HirKind::Literal(it) => it.0.iter().fold(starts, |at, own| step(at, &|byte| byte == *own)),
        HirKind::Class(class) => step(starts, &|byte| holds(class, byte)),
        HirKind::Look(Look::Start | Look::StartLF) => starts & 1,
        HirKind::Look(Look::End | Look::EndLF) => starts & 1 << text.len(),
        HirKind::Look(_) => 0,
        HirKind::Alternation(all) => all.iter().fold(0, |found, it| found | ends(it, text, starts)),
        HirKind::Repetition(it) => {
            let (mut reached, mut found) = (starts, if it.min == 0 { starts } else { 0 });
            for count in 1..=it.max.unwrap_or(u32::MAX).min(text.len() as u32 + 1) {
                reached = ends(&it.sub, text, reached) & !found;
                found |= if count >= it.min { reached } else { 0 };
            }
            found
        }
        kind => kind.subs().iter().fold(starts, |at, it| ends(it, text, at)),
    }
}

fn starts(hir: &Hir) -> Option<Vec<String>> {
    let only = |mark: char| Some(vec![mark.to_string()]);
    let chosen = |class: &Class| if holds(class, b'/') { ANYTHING } else { SEGMENT };
    match hir.kind() {
        HirKind::Capture(group) if is_lookaround(hir) => {
            let refuses = group.name.as_ref().is_some_and(|it| it.ends_with("not"));
            let refuses_slash = refuses && ends(&group.sub, b"/", 1) & 2 != 0;
            if refuses_slash { only(SEGMENT) } else { Some(vec![String::new()]) }
        }
        HirKind::Literal(text) => Some(vec![String::from_utf8_lossy(&text.0).into_owned()]),
        // A dot that nobody escaped.
        HirKind::Class(class) if b"/a.\\".iter().all(|it| holds(class, *it)) => only('.'),
        HirKind::Class(class) if holds(class, b'/') && !holds(class, b'a') => only('/'),
        HirKind::Class(class) => only(chosen(class)),
        HirKind::Look(Look::End) => only('#'),
        HirKind::Repetition(it) => {
            let mut all = match it.sub.kind() {
                HirKind::Class(class) => only(chosen(class))?,
                _ => starts(&it.sub)?,
            };
            all.extend((it.min == 0).then(String::new));
            Some(all)
        }
        HirKind::Alternation(all) => {
            Some(all.iter().map(starts).collect::<Option<Vec<_>>>()?.concat())
        }
        kind => kind.subs().iter().try_fold(vec![String::new()], |heads, part| {
            let tails = starts(part)?;
            let continued = |head: &String| match head.contains(ANYTHING) {
                true => vec![head.clone()],
                false => tails.iter().map(|tail| [head.as_str(), tail].concat()).collect(),
            };
            Some(Vec::from_iter(heads.iter().flat_map(continued)))
                .filter(|it| it.len() <= MAX_STARTS)
        }),
    }
}
