//! Evidence that values can be the keys of a set or a map.

use crate::ir::*;
use crate::rules::performance::code::{Code, Question};
use crate::rules::performance::costs::NAMES;
use crate::words::{has_word, last_word};

impl<'a> Code<'a> {
    fn hashable_name(self, ty: &'a Type) -> Option<&'a str> {
        Some(ty.short_name()).filter(|it| self.spellings().hashable.has(it))
    }

    /// The name of the value's type, if that is hashable and a fix can write it.
    pub fn key_type(self) -> Option<&'a str> {
        if let Some(original) = self.subject_of(&self.costs().calls.clones) {
            return original.key_type();
        }
        let (home, ty) = self.declared_type()?;
        let name = self.hashable_name(ty)?;
        match self.item_of().filter(|_| self.annotation().is_none()) {
            Some(collection) => collection.underlying().item_key_type(),
            None => self.is_declared_plainly(home, name).then_some(name),
        }
    }

    pub fn item_key_type(self) -> Option<&'a str> {
        let Some((home, ty)) = self.item_type() else {
            return self.written_item_type().filter(|it| self.spellings().hashable.has(it));
        };
        self.hashable_name(ty).filter(|name| self.is_declared_plainly(home, name))
    }

    /// The text that follows the name in each line that may declare it.
    fn declarations(self, home: Self) -> impl Iterator<Item = &'a str> {
        let name = self.name().unwrap_or_default();
        let region = match self.variable() {
            Some(variable) => {
                let start = self
                    .param()
                    .map_or(self.at(variable.declaration).span().start, |it| it.1.span.start);
                self.source().whole_lines(Span::at(start))
            }
            None => &home.source().text,
        };
        let in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
        let starts = region
            .match_indices(name)
            .map(|it| it.0)
            .filter(move |&at| !region[..at].ends_with(in_name));
        let rests = starts.filter_map(move |at| region[at + name.len()..].lines().next());
        rests.filter(move |it| !it.starts_with(in_name))
    }

    fn is_declared_plainly(self, home: Self, ty: &str) -> bool {
        let marks = &self.spellings().indirections;
        let mut written = self
            .declarations(home)
            .filter(|it| has_word(it, ty))
            .filter_map(|it| it.split(ty).next())
            .peekable();
        marks.is_empty()
            || (written.peek().is_some()
                && written.all(|it| !marks.iter().any(|own| it.contains(own))))
    }

    /// `*Order` for a variable that is declared as `[]*Order`.
    pub fn written_item_type(self) -> Option<&'a str> {
        self.variable()?;
        let (before, rest) = self.declarations(self).next()?.split_once("[]")?;
        let is_own = before
            .trim_end_matches("make(")
            .chars()
            .all(|c| c.is_alphanumeric() || " ,:=_".contains(c));
        let (ty, _) = rest.split_at(rest.find([' ', ',', ')', '{']).unwrap_or(rest.len()));
        Some(ty).filter(|it| {
            is_own && !it.is_empty() && it.chars().all(|c| c.is_alphanumeric() || "*._".contains(c))
        })
    }

    /// Whether the value is of a hashable type, by its declaration, its form or its name.
    pub fn is_scalar(self) -> bool {
        if let Some((_, ty)) = self.declared_type() {
            return self.hashable_name(ty).is_some();
        }
        let by_origin = || match self.item_of() {
            Some(collection) => collection.has_scalar_items(),
            None => self.only_value().is_some_and(Self::is_scalar),
        };
        let is_named_so = |name: &str| NAMES.scalars.has(&last_word(name));
        match self.syntax() {
            NodeKind::Constant(_) | NodeKind::Template(_) => true,
            NodeKind::Collection(Shape::Tuple, _) => self.children().all(Self::is_scalar),
            NodeKind::Call(call) => {
                let key = call
                    .positional(0)
                    .and_then(Node::as_text)
                    .filter(|_| self.name() == Some("get"));
                let is_getter = call.arguments.is_empty()
                    && self.name().is_some_and(|it| it.starts_with("get") && is_named_so(it));
                is_getter
                    || self.applies(&self.spellings().scalar_makers).is_some()
                    || key.is_some_and(|it| is_named_so(it))
            }
            _ => {
                self.name().is_some_and(is_named_so)
                    || self.ask(Question::Items, || Some(by_origin())) == Some(true)
            }
        }
    }

    pub fn has_scalar_items(self) -> bool {
        if let Some((_, ty)) = self.item_type() {
            return self.hashable_name(ty).is_some();
        }
        match self.syntax() {
            NodeKind::Comprehension(..) => {
                let is_clause = |it: &Self| {
                    matches!(it.syntax(), NodeKind::Loop(_) | NodeKind::If { otherwise: None, .. })
                };
                let mut inward = std::iter::successors(self.child(0), |it| it.children().last());
                inward.find(|it| !is_clause(it)).is_some_and(Self::is_scalar)
            }
            NodeKind::Call(_) => {
                let is_mapped = self.arguments().any(|it| it.as_function().is_some());
                self.applies(&self.costs().calls.splits).is_some()
                    || (!is_mapped && self.viewed().is_some_and(Self::has_scalar_items))
            }
            _ => {
                let word = self.name().map(last_word).unwrap_or_default();
                word.strip_suffix('s').is_some_and(|it| NAMES.scalars.has(it))
                    || self.ask(Question::Items, || self.only_value().map(Self::has_scalar_items))
                        == Some(true)
            }
        }
    }
}
