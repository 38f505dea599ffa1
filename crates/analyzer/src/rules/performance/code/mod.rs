//! A cursor into a file, and what can be learnt about the code under it.

mod calls;
mod declarations;
mod kinds;
mod loops;
mod outline;
mod program;
mod queries;
mod sizes;
mod storage;
mod types;

use std::iter::successors;

pub use calls::Application;
pub use loops::{Form, Repetition};
use outline::Outline;
pub use outline::{Role, Variable};
pub use program::{Files, Program, Question};
pub use sizes::{Size, plural};
use syntax::file::File;
use syntax::ir::*;

use super::costs::Costs;
use crate::rules::excerpt::excerpt;

/// A node or a function. Its children are those of [`Node::each_child`], or a function's statements.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    files: &'a dyn Files,
    outline: &'a Outline<'a>,
    id: usize,
}

impl PartialEq for Code<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl<'a> Code<'a> {
    pub fn at(self, id: usize) -> Self {
        Self { id, ..self }
    }

    /// Tells it from all other code, and orders the code of one file.
    pub fn key(self) -> (usize, usize) {
        (std::ptr::from_ref(self.outline).addr(), self.id)
    }

    pub fn file(self) -> &'a File {
        self.outline.file
    }

    pub fn costs(self) -> &'static Costs {
        self.outline.costs
    }

    pub fn node(self) -> &'a Node {
        self.outline.entries[self.id].node
    }

    pub fn syntax(self) -> &'a NodeKind {
        &self.node().kind
    }

    pub fn span(self) -> Span {
        self.as_function().map_or(self.node().span, |it| it.span)
    }

    pub fn text(self) -> &'a str {
        self.file().source.code(self.span())
    }

    pub fn excerpt(self) -> String {
        excerpt(&self.file().source, self.span())
    }

    /// That of a variable, a field, or the function that is called.
    pub fn name(self) -> Option<&'a str> {
        let named = self.node().as_call().map_or(self.node(), |it| &it.callee);
        match named.kind {
            NodeKind::Import(id) => self.file().module.imports[id].member.as_deref(),
            _ => {
                let name = named.last_name()?.trim_start_matches('#');
                // A search for a string is slow to set up, and few names need one.
                let is_path = name.bytes().any(|byte| byte == b':');
                if is_path { name.trim_end_matches("::").rsplit("::").next() } else { Some(name) }
            }
        }
    }

    pub fn integer(self) -> Option<i64> {
        if let NodeKind::Constant(Constant::Integer(it)) = self.syntax() { Some(*it) } else { None }
    }

    pub fn parent(self) -> Option<Self> {
        (self.id > 0).then(|| self.at(self.outline.entries[self.id].parent))
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        successors(self.parent(), |it| it.parent())
    }

    fn end(self) -> usize {
        self.outline.entries[self.id].end
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let inside = move |id: usize| (id < self.end()).then(|| self.at(id));
        successors(inside(self.id + 1), move |it| inside(it.end()))
    }

    pub fn child(self, position: usize) -> Option<Self> {
        self.children().nth(position)
    }

    /// This code and all below it, nested functions included.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.id..self.end()).map(move |id| self.at(id))
    }

    pub fn is_in_file_of(self, other: Self) -> bool {
        self.key().0 == other.key().0
    }

    pub fn contains(self, other: Self) -> bool {
        self.is_in_file_of(other) && (self.id..self.end()).contains(&other.id)
    }

    pub fn function_id(self) -> FunctionId {
        self.outline.entries[self.id].function
    }

    /// The function that this code is, or else lies in.
    pub fn function(self) -> &'a Function {
        &self.file().module.functions[self.function_id()]
    }

    pub fn opening(self) -> Self {
        self.opening_of(self.function_id()).unwrap_or(self)
    }

    pub fn opening_of(self, function: FunctionId) -> Option<Self> {
        self.outline.openings[function].map(|id| self.at(id))
    }

    pub fn as_function(self) -> Option<&'a Function> {
        (self.outline.openings[self.function_id()] == Some(self.id)).then(|| self.function())
    }

    /// The last statement of a function or a block, or the value that it returns.
    pub fn result(self) -> Self {
        let has_last = self.as_function().is_some()
            || matches!(self.syntax(), NodeKind::Block(_) | NodeKind::Return(_));
        self.children().last().filter(|_| has_last).map_or(self, Self::result)
    }

    /// The values that a function can give.
    pub fn returned(self) -> Vec<Self> {
        let is_own = |it: &Self| {
            matches!(it.syntax(), NodeKind::Return(Some(_)))
                && it.function_id() == self.function_id()
        };
        self.descendants().filter(is_own).map(Self::result).collect()
    }

    /// The operands of a chain of `operator`, or else the code itself.
    pub fn operands(self, operator: Operator) -> Vec<Self> {
        match self.syntax() {
            NodeKind::Binary(own, ..) if *own == operator => {
                self.children().flat_map(|it| it.operands(operator)).collect()
            }
            _ => vec![self],
        }
    }

    pub fn pair(self) -> Option<(Self, Self)> {
        self.child(0).zip(self.child(1))
    }

    /// Whether nothing uses the code's value.
    pub fn is_statement(self) -> bool {
        self.parent().is_some_and(|parent| match parent.syntax() {
            NodeKind::Block(_) if parent.children().last() != Some(self) => true,
            NodeKind::Block(_) => parent.is_statement(),
            NodeKind::If { .. } => parent.child(0) != Some(self) && parent.is_statement(),
            NodeKind::Switch { .. } | NodeKind::Try { .. } => parent.is_statement(),
            NodeKind::Loop(_) => {
                parent.children().last() == Some(self) && !parent.is_comprehended()
            }
            _ => parent.as_function().is_some(),
        })
    }

    /// Whether this loop is a clause of a comprehension.
    pub fn is_comprehended(self) -> bool {
        let outer = self
            .ancestors()
            .find(|it| !matches!(it.syntax(), NodeKind::Loop(_) | NodeKind::If { .. }));
        outer.is_some_and(|it| matches!(it.syntax(), NodeKind::Comprehension(..)))
    }
}
