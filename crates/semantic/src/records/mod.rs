//! The table of what code does to stored records, through whichever library or in SQL.

mod built;
mod definitions;
mod knowledge;
mod written;

pub use knowledge::Library;
use syntax::file::{File, Place};
use syntax::ir::{FunctionId, Name, Node, WholeChain};
use syntax::text::words::snake;

use self::knowledge::KNOWLEDGE;
use crate::project::Project;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    ReadOne,
    ReadMany,
    Count,
    Create,
    Update,
    Delete,
}

impl Action {
    pub fn writes(self) -> bool {
        matches!(self, Self::Create | Self::Update | Self::Delete)
    }
}

pub struct Access<'p> {
    pub place: Place<'p>,
    pub node: &'p Node,
    pub action: Action,
    /// The model or the table, as it is spelled. Empty if the code does not tell.
    pub model: String,
    /// `None` for SQL.
    pub library: Option<&'static Library>,
    /// The values by which it chooses rows.
    pub filter: Vec<&'p Node>,
    /// The words of its conditions, with `_` between them.
    pub criteria: String,
    /// Nothing but its filter keeps it from the whole table.
    pub is_bulk: bool,
    pub is_limited: bool,
    /// The variable that takes its result.
    pub variable: Option<&'p Name>,
}

impl Access<'_> {
    pub fn reaches_every_row(&self) -> bool {
        self.is_bulk && self.criteria.is_empty() && !self.is_limited
    }

    pub fn subject(&self) -> String {
        subject(&self.model)
    }
}

/// The same for `Order`, `orders` and `orderModel`.
pub fn subject(model: &str) -> String {
    let name = snake(model);
    name.trim_end_matches("_model").trim_end_matches("_table").trim_end_matches('s').to_owned()
}

impl<'p> Project<'p> {
    /// Those in the function's own code, in order.
    pub fn accesses(&'p self, file: &'p File, id: FunctionId) -> Vec<Access<'p>> {
        let function = &file.module.functions[id];
        if !KNOWLEDGE.names.hint.is_match(file.source.bare(function.span)) {
            return Vec::new();
        }
        let chains = function.chains();
        let access = |(index, whole): (usize, &WholeChain<'p>)| {
            written::access(self, file, whole).or_else(|| {
                built::access(self, file, &function.params, whole, &chains[index + 1..])
            })
        };
        chains.iter().enumerate().filter_map(access).collect()
    }

    /// Those in the function and in its closures.
    pub fn accesses_within(&'p self, file: &'p File, id: FunctionId) -> Vec<Access<'p>> {
        let (functions, span) = (&file.module.functions, file.module.functions[id].span);
        let inner = (id..functions.len()).filter(|it| span.contains(functions[*it].span));
        inner.flat_map(|it| self.accesses(file, it)).collect()
    }
}
