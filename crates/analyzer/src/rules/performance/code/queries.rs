//! Calls that read from a database.

use syntax::file::Place;
use syntax::ir::*;
use syntax::text::words::last_word;

use super::{Code, Question, Repetition};
use crate::rules::performance::costs::NAMES;

impl<'a> Code<'a> {
    /// This call, then the fields and calls that lead to it.
    fn chain(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |it| it.receiver())
    }

    pub fn is_query(self) -> bool {
        let Some(name) = self.node().as_call().and(self.name()) else { return false };
        let is_store = |it: Self| {
            let ty = it.annotation().map(|it| it.1.short_name());
            it.name().into_iter().chain(ty).any(|own| NAMES.stores.has(&last_word(own)))
        };
        // A database cannot be given a function to test its rows with.
        let is_in_memory =
            self.arguments().next().is_some_and(|it| matches!(it.syntax(), NodeKind::Function(_)));
        let reads = self.applies(&self.costs().calls.queries).is_some()
            || (NAMES.lookups.is_match(name)
                && !is_in_memory
                && self.chain().skip(1).any(is_store));
        reads && !self.chain().flat_map(Self::arguments).any(Self::is_writing_statement)
    }

    /// Whether it is sent to the database at once, and changes it.
    pub fn is_write(self) -> bool {
        let accesses = self.files.project().accesses(self.file(), self.function_id());
        accesses.iter().any(|it| {
            it.place.span == self.span()
                && it.action.writes()
                && it.library.is_some_and(|it| !it.waits_for_commit)
        })
    }

    pub fn model_definitions(self, model: &str) -> Vec<Place<'a>> {
        self.files.project().model_definitions(self.file(), model)
    }

    fn is_writing_statement(self) -> bool {
        let statement = self.only_value().unwrap_or(self);
        let project = self.files.project();
        let text = |it: Self| project.string_parts(it.file(), it.node()).first()?.1.as_text();
        let first = statement.descendants().find_map(text).map(Name::as_str);
        // A query builder is named for its statement.
        let builder = statement.node().as_call().and(statement.name());
        builder.into_iter().chain(first).any(semantic::sql::writes)
    }

    fn is_from_repository(self) -> bool {
        let is_repository = |it: Self| {
            it.name().is_some_and(|it| matches!(&*last_word(it), "repo" | "repository" | "dao"))
        };
        self.node().as_call().is_some() && self.receiver().is_some_and(is_repository)
    }

    /// Whether a query asks for one page of rows.
    pub fn is_limited(self) -> bool {
        let words = syntax::text::words::words(self.file().source.bare(self.span()));
        words.iter().any(|it| matches!(it.as_str(), "limit" | "take" | "page" | "pageable" | "top"))
    }

    /// The query whose rows this value holds.
    pub fn source_query(self) -> Option<Self> {
        self.ask(Question::Origin, || match self.syntax() {
            _ if self.is_query() || self.is_from_repository() => Some(self),
            NodeKind::Name(_) => self.mentions().find_map(|it| match it.definer() {
                Some(definer) if matches!(definer.syntax(), NodeKind::Assign(_)) => {
                    definer.child(1)?.source_query()
                }
                // The rows are read into it.
                _ => it.parent().filter(|call| {
                    call.is_query()
                        && self.values().iter().all(|own| own.is_empty_container())
                        && self.param().is_none()
                }),
            }),
            NodeKind::Field(_, name) if name == "rows" => self.child(0)?.source_query(),
            _ => self.as_slice().map(|it| it.whole).or_else(|| self.viewed())?.source_query(),
        })
    }
}

impl<'a> Repetition<'a> {
    /// The query for each of whose rows there is a pass.
    pub fn source_query(self) -> Option<Code<'a>> {
        let cursor = || self.code.child(0)?.subject_of(&self.code.costs().calls.reads);
        self.over.or_else(cursor)?.counted().source_query()
    }
}
