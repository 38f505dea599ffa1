//! Rewrites the text of a query so that its values become placeholders.

use super::{Piece, Writer};
use crate::ir::{Node, NodeKind};
use crate::models::{Driver, Placeholder};
use crate::pattern::patterns;
use crate::source::Source;

patterns! {
    unicode:
    /// Statements that take no parameters, and several statements in one string.
    UNBINDABLE = r"(?i)^\s*(create|alter|drop|truncate|pragma|set|grant|revoke|show|use|copy|attach)\s|;\s*\S|--|/\*";
    BEFORE_COMPARED = r"(?i)([^-=<>][=<>]|[<>]=|<>|\bi?like|\bbetween|\bbetween\s+\S+\s+and)\s*$";
    BEFORE_LISTED = r"(?i)([(,]|\|\||\bthen|\belse)\s*$";
    IN_VALUES = r"(?i)\bvalues\s*\(([^()]*,)?\s*$";
    BEFORE_COUNT = r"(?i)\b(limit|offset)\s+$";
}

pub struct Parameter<'a> {
    /// One hole, or a pattern such as `%hole%`.
    pub value: Vec<Piece<'a>>,
    pub name: String,
    /// How many of the query's own placeholders come before it.
    pub after: usize,
}

impl Parameter<'_> {
    pub fn code(&self, writer: &dyn Writer, source: &Source) -> Option<String> {
        match self.value[..] {
            [Piece::Hole(only)] => Some(source.code(only.span).to_owned()),
            _ => writer.string(source, &self.value, ""),
        }
    }
}

pub struct Rewriter<'a> {
    pub driver: &'a Driver,
    pub is_tainted: &'a dyn Fn(&Node) -> bool,
    /// How many parameters the call already passes.
    pub existing: usize,
    pub text: Vec<Piece<'a>>,
    pub parameters: Vec<Parameter<'a>>,
    /// The text so far, with `_` for each hole and each value.
    outline: String,
    own_placeholders: usize,
}

pub fn pieces<'a>(source: &'a Source, string: &'a Node) -> Vec<Piece<'a>> {
    let mut pieces = Vec::new();
    for part in string.string_parts() {
        let Some(text) = part.as_text() else {
            pieces.push(Piece::Hole(part));
            continue;
        };
        let before = source.before_on_line(part.span.start).trim_start();
        let starts_literal = before.trim_start_matches(['+', ' ']).trim_end_matches('`').is_empty();
        if starts_literal && !pieces.is_empty() && !matches!(pieces.last(), Some(Piece::Break(_))) {
            pieces.push(Piece::Break(source.indentation(part.span.start)));
        }
        pieces.extend(text.chars().map(Piece::Char));
    }
    pieces
}

impl<'a> Rewriter<'a> {
    pub fn new(driver: &'a Driver, is_tainted: &'a dyn Fn(&Node) -> bool, existing: usize) -> Self {
        let (text, parameters, outline) = Default::default();
        Self { driver, is_tainted, existing, text, parameters, outline, own_placeholders: 0 }
    }

    /// `None` if request data stands where only SQL can, such as in place of a column's name.
    pub fn rewrite(mut self, pieces: &[Piece<'a>]) -> Option<Self> {
        let mut rest = pieces;
        while let Some((piece, after)) = rest.split_first() {
            rest = after;
            match *piece {
                Piece::Char(quote @ ('\'' | '"' | '`')) => {
                    let (inside, after) = rest.split_at(closing(rest, quote)?);
                    self.quoted(quote, inside)?;
                    rest = &after[1..];
                }
                Piece::Hole(hole) if (self.is_tainted)(hole) => self.bare(hole, rest.first())?,
                Piece::Hole(hole) if is_number(hole) && self.takes_bare_value() => {
                    self.bare(hole, rest.first())?
                }
                Piece::Char(c) => {
                    let is_percent_s = c == '%' && matches!(rest.first(), Some(Piece::Char('s')));
                    self.own_placeholders += usize::from(match self.driver.placeholder {
                        Placeholder::Question => c == '?',
                        Placeholder::Percent => is_percent_s,
                        Placeholder::Numbered | Placeholder::Named => false,
                    });
                    self.outline.push(c);
                    self.keep(piece)?;
                }
                _ => self.keep(piece)?,
            }
        }
        let counts_agree = self.own_placeholders == self.existing
            || self.driver.placeholder == Placeholder::Numbered;
        (counts_agree && !UNBINDABLE.is_match(&self.outline)).then_some(self)
    }

    fn keep(&mut self, piece: &Piece<'a>) -> Option<()> {
        match piece {
            // Once there are parameters, these drivers read `%` as the start of one.
            Piece::Char('%')
                if self.driver.placeholder == Placeholder::Percent && self.existing == 0 =>
            {
                self.text.push(Piece::Char('%'));
            }
            Piece::Hole(hole) if matches!(hole.kind, NodeKind::Formatted { .. }) => return None,
            Piece::Hole(_) => self.outline.push('_'),
            _ => {}
        }
        self.text.push(piece.clone());
        Some(())
    }

    fn quoted(&mut self, quote: char, inside: &[Piece<'a>]) -> Option<()> {
        let holes = || {
            inside
                .iter()
                .filter_map(|it| if let Piece::Hole(hole) = it { Some(*hole) } else { None })
        };
        let is_compared = BEFORE_COMPARED.is_match(&self.outline);
        let is_value = match quote {
            '\'' => is_compared || BEFORE_LISTED.is_match(&self.outline),
            '"' => {
                self.driver.double_quoted_text && (is_compared || IN_VALUES.is_match(&self.outline))
            }
            _ => false,
        };
        let is_plain = inside.iter().all(|piece| match piece {
            Piece::Char(c) => *c != quote && *c != '\\',
            Piece::Hole(hole) => !matches!(hole.kind, NodeKind::Formatted { .. }),
            Piece::Break(_) => false,
        });
        if is_value && is_plain && holes().next().is_some() {
            self.bind(inside.to_vec(), holes().next()?);
            return Some(());
        }
        if holes().any(self.is_tainted) {
            return None;
        }
        let quote = [Piece::Char(quote)];
        self.outline.push('_');
        quote.iter().chain(inside).chain(&quote).try_for_each(|piece| self.keep(piece))
    }

    fn takes_bare_value(&self) -> bool {
        BEFORE_COMPARED.is_match(&self.outline)
            || IN_VALUES.is_match(&self.outline)
            || (self.driver.text_limits && BEFORE_COUNT.is_match(&self.outline))
    }

    fn bare(&mut self, hole: &'a Node, next: Option<&Piece<'a>>) -> Option<()> {
        let ends_value = match next {
            Some(Piece::Char(c)) => c.is_whitespace() || ",);".contains(*c),
            Some(Piece::Hole(_)) => false,
            Some(Piece::Break(_)) | None => true,
        };
        let value = match &hole.kind {
            NodeKind::Formatted { value, as_number } => as_number.then_some(&**value)?,
            _ => hole,
        };
        (ends_value && self.takes_bare_value()).then(|| self.bind(vec![Piece::Hole(value)], value))
    }

    fn bind(&mut self, value: Vec<Piece<'a>>, named_after: &Node) {
        let is_usable = |name: &&str| {
            name.starts_with(char::is_alphabetic)
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let key =
            named_after.last_name().or_else(|| named_after.as_call()?.positional(0)?.as_text());
        let mut name = key.map(|it| it.as_str()).filter(is_usable).unwrap_or("value").to_owned();
        if self.parameters.iter().any(|it| it.name == name) {
            name = format!("{name}_{}", self.parameters.len() + 1);
        }
        let placeholder = match self.driver.placeholder {
            Placeholder::Question => "?".to_owned(),
            Placeholder::Percent => "%s".to_owned(),
            Placeholder::Numbered => format!("${}", self.existing + self.parameters.len() + 1),
            Placeholder::Named => format!(":{name}"),
        };
        let is_numbered = self.driver.placeholder == Placeholder::Numbered;
        let after = if is_numbered { self.existing } else { self.own_placeholders };
        self.text.extend(placeholder.chars().map(Piece::Char));
        self.outline.push('_');
        self.parameters.push(Parameter { value, name, after });
    }
}

fn is_number(hole: &Node) -> bool {
    matches!(hole.kind, NodeKind::Formatted { as_number: true, .. })
}

/// The position of the quote that ends a string. A doubled quote does not.
fn closing(pieces: &[Piece<'_>], quote: char) -> Option<usize> {
    let is_quote = |at: usize| matches!(pieces.get(at), Some(Piece::Char(c)) if *c == quote);
    let mut at = 0;
    while at < pieces.len() {
        match (is_quote(at), is_quote(at + 1)) {
            (true, true) => at += 2,
            (true, false) => return Some(at),
            _ => at += 1,
        }
    }
    None
}
