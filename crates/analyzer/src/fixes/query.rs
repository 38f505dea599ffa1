//! Rewrites the text of a query so that its values become placeholders.

use syntax::file::File;
use syntax::ir::{Node, NodeKind};
use syntax::text::Source;
use syntax::text::pattern::patterns;
use syntax::text::words::has_word;
use taint::models::{Binding, Driver, Placeholder};

use super::origins::{Origins, Sort};
use super::position::{GAP, Position, Role, is_number, is_plain_in_quotes};
use super::{Piece, Writer, driver};

patterns! {
    unicode:
    /// Statements that take no parameters, and several statements in one string.
    UNBINDABLE = r"(?i)^\s*(create|alter|drop|truncate|pragma|set|grant|revoke|show|use|copy|attach|do|explain|notify)\s|;\s*\S|--|/\*|#|\$\$";
    QUOTED = r"'[^']*'";
    /// A field of `%` formatting other than `%s` and `%d`.
    OTHER_FIELD = r"(^|[^%])(%%)*%([^%sd\s]| [0-9.]*[a-z]\b)|\{";
}

pub struct Parameter<'a> {
    /// One hole, or a pattern such as `%hole%`.
    pub value: Vec<Piece<'a>>,
    pub name: String,
    /// How many of the query's own placeholders come before it.
    pub after: usize,
    /// It stood in no quotes.
    pub is_bare: bool,
    /// Where it stands, if that was in no quotes and it came from outside.
    pub position: Option<Position>,
    /// What the value is sure to be, and never null.
    pub sort: Sort,
}

impl Parameter<'_> {
    pub fn code(&self, writer: &dyn Writer, file: &File) -> Option<String> {
        match self.value[..] {
            [Piece::Hole(only)] if self.sort == Sort::Other => {
                Some(writer.bound(file, only, self.is_bare))
            }
            [Piece::Hole(only)] => Some(file.source.code(only.span).to_owned()),
            _ => writer.string(&file.source, &self.value, ""),
        }
    }
}

pub struct Rewriter<'a> {
    origins: Origins<'a>,
    file: &'a File,
    driver: &'a Driver,
    is_tainted: &'a dyn Fn(&Node) -> bool,
    /// How many parameters the call already passes.
    existing: usize,
    /// A bound string fits only a column of text.
    pub is_text_typed: bool,
    /// The caller makes a number of each value that stood in no quotes.
    pub converts_numbers: bool,
    /// A fraction can be bound only for a column of fractions.
    pub refuses_fractions: bool,
    /// The outline of the other pieces of a query that is built in several.
    pub context: String,
    pub text: Vec<Piece<'a>>,
    pub parameters: Vec<Parameter<'a>>,
    /// The text so far, with a gap for each hole and each value.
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

/// The text, with a gap for each hole and each quoted string.
pub fn outline(pieces: &[Piece<'_>]) -> String {
    let text = pieces.iter().filter_map(|piece| match piece {
        Piece::Char(c) => Some(*c),
        Piece::Hole(_) => Some(GAP),
        Piece::Break(_) => None,
    });
    QUOTED.replace_all(&text.collect::<String>(), GAP.to_string()).into_owned()
}

impl<'a> Rewriter<'a> {
    pub fn new(
        origins: Origins<'a>,
        driver: &'a Driver,
        is_tainted: &'a dyn Fn(&Node) -> bool,
        existing: usize,
    ) -> Option<Self> {
        let flow = origins.flows.first()?;
        let file = flow.sink.file;
        let is_having = flow.callee.rsplit('.').next()?.to_lowercase().contains("having");
        Some(Self {
            origins,
            file,
            driver,
            is_tainted,
            existing,
            is_text_typed: driver::types_text(origins.project, file, driver.strings),
            converts_numbers: false,
            refuses_fractions: driver::refuses_fractions(origins.project, file, driver),
            context: if is_having { "having ".to_owned() } else { String::new() },
            text: Vec::new(),
            parameters: Vec::new(),
            outline: String::new(),
            own_placeholders: 0,
        })
    }

    /// `None` unless each piece of request data is one value, which means the same when it is bound.
    pub fn rewrite(mut self, pieces: &[Piece<'a>]) -> Option<Self> {
        let is_unbindable = UNBINDABLE.is_match(&self.context);
        self.context += &outline(pieces);
        let mut rest = pieces;
        while let Some((piece, after)) = rest.split_first() {
            rest = after;
            match *piece {
                Piece::Char(quote @ ('\'' | '"' | '`')) => {
                    let (inside, after) = rest.split_at(closing(rest, quote)?);
                    rest = &after[1..];
                    self.quoted(quote, inside, rest)?;
                }
                Piece::Hole(hole) if (self.is_tainted)(hole) => self.bare(hole, rest)?,
                Piece::Hole(hole) => self.own_hole(hole, rest)?,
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
                Piece::Break(_) => self.keep(piece)?,
            }
        }
        let counts_agree = self.own_placeholders == self.existing
            || self.driver.placeholder == Placeholder::Numbered;
        (counts_agree && !is_unbindable && !UNBINDABLE.is_match(&self.outline)).then_some(self)
    }

    fn keep(&mut self, piece: &Piece<'a>) -> Option<()> {
        match *piece {
            // Once there are parameters, these drivers read `%` as the start of one.
            Piece::Char('%')
                if self.driver.placeholder == Placeholder::Percent && self.existing == 0 =>
            {
                self.text.push(Piece::Char('%'));
            }
            Piece::Hole(hole) => {
                let origin = self.origins.of(self.file, hole);
                let has_marks = origin.texts.iter().any(|it| {
                    it.contains(['%', '?', '$'])
                        || it.matches('\'').count() % 2 == 1
                        || UNBINDABLE.is_match(it)
                });
                if has_marks || self.format_of(hole).is_some() {
                    return None;
                }
            }
            _ => {}
        }
        self.text.push(piece.clone());
        Some(())
    }

    /// The code of the format string that gives the hole a style.
    fn format_of(&self, hole: &Node) -> Option<&'a str> {
        let around = self.file.module.ancestors(hole.span);
        let string = around.into_iter().rfind(|it| it.span != hole.span);
        // A number that is an operand of `+` is marked as formatted too.
        let is_operand = string.is_some_and(|it| matches!(it.kind, NodeKind::Binary(..)));
        (matches!(hole.kind, NodeKind::Formatted { .. }) && !is_operand)
            .then(|| string.map_or("", |it| self.file.source.code(it.span)))
    }

    fn position(&self, after: &[Piece<'_>]) -> Option<Position> {
        Position::of(&self.outline, &outline(after), &self.context)
    }

    fn quoted(&mut self, quote: char, inside: &[Piece<'a>], after: &[Piece<'a>]) -> Option<()> {
        let holes = || {
            inside
                .iter()
                .filter_map(|it| if let Piece::Hole(hole) = it { Some(*hole) } else { None })
        };
        let Some(first) = holes().next() else { return self.keep_quoted(quote, inside) };
        let is_value = (quote == '\'' || quote == '"' && self.driver.double_quoted_text)
            && self
                .position(after)
                .is_some_and(|it| it.takes_text(self.origins.project, self.is_text_typed));
        if !is_value {
            // What is kept could hold a mark that now starts a placeholder.
            let is_name = quote != '\'' && !holes().any(self.is_tainted);
            return is_name.then(|| self.keep_quoted(quote, inside))?;
        }
        let origins: Vec<_> = holes().map(|it| self.origins.of(self.file, it)).collect();
        let is_plain = inside.iter().all(|piece| match piece {
            // With parameters, the query has had to write `%%` for `%`.
            Piece::Char('%') => {
                self.driver.placeholder != Placeholder::Percent || self.existing == 0
            }
            Piece::Char(c) => *c != quote && *c != '\\',
            Piece::Hole(hole) => !matches!(hole.kind, NodeKind::Formatted { .. }),
            Piece::Break(_) => false,
        });
        let sort = if origins[0].form.is(Sort::Text) { Sort::Text } else { Sort::Other };
        (is_plain && origins.iter().all(|it| it.is_unescaped(is_plain_in_quotes)))
            .then(|| self.bind(inside.to_vec(), first, false, sort))
    }

    fn keep_quoted(&mut self, quote: char, inside: &[Piece<'a>]) -> Option<()> {
        let text = outline(inside);
        // Some libraries replace every `?`, even one in quotes.
        if self.driver.placeholder == Placeholder::Question && text.contains('?') {
            return None;
        }
        if quote != '\'' && text.chars().all(|c| c.is_alphanumeric() || c == '_') {
            self.outline += &text;
        } else {
            self.outline.push(GAP);
        }
        let quote = [Piece::Char(quote)];
        quote.iter().chain(inside).chain(&quote).try_for_each(|piece| self.keep(piece))
    }

    /// Request data that stands in no quotes.
    fn bare(&mut self, hole: &'a Node, after: &[Piece<'a>]) -> Option<()> {
        let (position, origin) = (self.position(after)?, self.origins.of(self.file, hole));
        let is_taken = match position.role {
            Role::Count => self.driver.text_limits,
            _ => {
                position.takes_number(&origin.names)
                    && (!self.refuses_fractions || position.takes_whole_number())
            }
        };
        let sort = if origin.form.is(Sort::Text) { Sort::Text } else { Sort::Other };
        (is_taken
            && (self.converts_numbers || !self.is_text_typed)
            && !matches!(hole.kind, NodeKind::Formatted { .. })
            && origin.adds_only(is_number))
        .then(|| self.bind(vec![Piece::Hole(hole)], hole, true, sort))?;
        self.parameters.last_mut()?.position = Some(position);
        Some(())
    }

    /// The program's own value stays in the text, unless it is a whole number in its usual digits.
    fn own_hole(&mut self, hole: &'a Node, after: &[Piece<'a>]) -> Option<()> {
        let rest = &self.file.source.text[hole.span.end as usize..];
        if let NodeKind::Formatted { value, as_number: true } = &hole.kind
            && self
                .format_of(hole)
                .is_none_or(|it| rest.starts_with(":d}") || !OTHER_FIELD.is_match(it))
            && self.origins.of(self.file, value).form.is(Sort::Integer)
            && self.position(after).is_some_and(|it| it.role != Role::Text)
        {
            self.bind(vec![Piece::Hole(value)], value, true, Sort::Integer);
            return Some(());
        }
        self.outline.push(GAP);
        self.keep(&Piece::Hole(hole))
    }

    fn bind(&mut self, value: Vec<Piece<'a>>, named_after: &Node, is_bare: bool, sort: Sort) {
        let is_usable = |name: &&str| {
            name.starts_with(char::is_alphabetic)
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let key =
            named_after.last_name().or_else(|| named_after.as_call()?.positional(0)?.as_text());
        let mut name = key.map(|it| it.as_str()).filter(is_usable).unwrap_or("value").to_owned();
        let number = self.existing + self.parameters.len() + 1;
        if self.parameters.iter().any(|it| it.name == name)
            || has_word(&self.context.replace(':', " _"), &format!("_{name}"))
        {
            name = format!("{name}_{number}");
        }
        let placeholder = match self.driver.placeholder {
            Placeholder::Question => "?".to_owned(),
            Placeholder::Percent => "%s".to_owned(),
            Placeholder::Numbered => format!("${number}"),
            // Oracle refuses a reserved word as a name.
            Placeholder::Named if self.driver.binding == Binding::Sequence => format!(":{number}"),
            Placeholder::Named => format!(":{name}"),
        };
        let is_numbered = self.driver.placeholder == Placeholder::Numbered;
        let after = if is_numbered { self.existing } else { self.own_placeholders };
        self.text.extend(placeholder.chars().map(Piece::Char));
        self.outline.push(GAP);
        self.parameters.push(Parameter { value, name, after, is_bare, position: None, sort });
    }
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
