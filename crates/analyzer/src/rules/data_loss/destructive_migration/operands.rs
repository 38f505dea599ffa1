//! The tables, columns and types that the arguments of a migration library stand for.

use semantic::names::Symbol;
use syntax::ir::*;
use syntax::text::words::names_in;

use crate::rules::data_loss::values::Values;
use semantic::sql;
use semantic::sql::ColumnType;
use semantic::sql::plain_name;
use syntax::text::words::snake;

const SIZE_KEYS: [&str; 4] = ["length", "max_length", "max_digits", "precision"];
const SCALE_KEYS: [&str; 2] = ["decimal_places", "scale"];
/// The parts of a path such as `user::Column::Name` that name nothing.
const PATH_FILLERS: [&str; 3] = ["Column", "Entity", "Table"];

#[derive(Clone, Copy)]
pub struct Operands<'v, 'f>(pub &'v Values<'f>);

impl<'f> Operands<'_, 'f> {
    /// What a call such as `new Table({ ... })` or `Column("a", ...).unique()` is given first.
    pub fn unwrapped(self, node: &'f Node) -> &'f Node {
        let node = self.0.resolved(node);
        Chain::of(node).calls().next().and_then(|(_, call)| call.positional(0)).unwrap_or(node)
    }

    pub fn name(self, node: &'f Node) -> String {
        let inner = self.unwrapped(self.unwrapped(node));
        let named =
            ["name", "tableName"].into_iter().find_map(|key| entry(inner, key)).unwrap_or(inner);
        if let Some(text) = self.0.text(named) {
            return plain_name(&text);
        }
        // A type stands for its table, and a variant for a table or a column.
        let code =
            self.0.file.source.code(if named.as_call().is_some() || named.last_name().is_some() {
                named.span
            } else {
                node.span
            });
        let mut parts = names_in(code);
        let is_type =
            |part: &str| part.starts_with(char::is_uppercase) && part.contains(char::is_lowercase);
        match parts.clone().next_back().filter(|it| is_type(it)) {
            Some(last) => snake(parts.rfind(|it| !PATH_FILLERS.contains(it)).unwrap_or(last)),
            None => self.0.hole(node),
        }
    }

    pub fn names(self, node: &'f Node) -> Vec<String> {
        match &self.0.resolved(node).kind {
            NodeKind::Collection(_, items) => items.iter().map(|it| self.name(it)).collect(),
            _ => vec![self.name(node)],
        }
    }

    /// The columns that `node` defines: one, a list of them, or a record of their types.
    pub fn definitions(self, node: &'f Node) -> Vec<(String, Option<ColumnType>)> {
        let one = |node: &'f Node| match &node.kind {
            NodeKind::Collection(_, pair) if pair.len() == 2 => {
                Some((self.name(&pair[0]), self.column_type(&pair[1])))
            }
            NodeKind::Call(call)
                if call
                    .callee
                    .last_name()
                    .is_some_and(|it| it.ends_with("Constraint") || it == "Index") =>
            {
                None
            }
            NodeKind::Function(_) => None,
            _ => Some((self.name(node), self.column_type(node))),
        };
        let node = self.0.resolved(node);
        match &node.kind {
            NodeKind::Collection(_, items) => items.iter().filter_map(one).collect(),
            NodeKind::Record(entries) => {
                let typed = |(key, value): &'f (Node, Node)| {
                    Some((plain_name(key.as_text()?), self.column_type(value)))
                };
                entries.iter().filter_map(typed).collect()
            }
            _ => Vec::from_iter(one(node)),
        }
    }

    pub fn column_type(self, node: &'f Node) -> Option<ColumnType> {
        let node = match self.0.project.resolve(self.0.file, node) {
            Symbol::Function(file, id) if file == self.0.file => {
                match &file.module.functions[id].body.first()?.kind {
                    NodeKind::Return(value) => value.as_deref()?.as_call()?.positional(0)?,
                    _ => return None,
                }
            }
            _ => self.0.resolved(node),
        };
        let record = self.unwrapped(node);
        let Some(ty) = entry(record, "type") else { return self.plain_type(node) };
        let sizes =
            self.sizes(SIZE_KEYS.iter().chain(&SCALE_KEYS).filter_map(|key| entry(record, key)))?;
        match ty.as_text() {
            Some(name) if !sizes.is_empty() => ColumnType::named(name, &sizes, &[]),
            _ => self.plain_type(ty),
        }
    }

    fn plain_type(self, node: &'f Node) -> Option<ColumnType> {
        if let Some(text) = node.as_text() {
            return sql::column_type(text);
        }
        let chain = Chain::of(node);
        let second = chain
            .calls()
            .find(|(link, _)| link.name == "Column")
            .and_then(|(_, call)| call.positional(1));
        let mut types =
            chain.links.iter().filter_map(|link| self.called_type(link.name, link.call));
        match second {
            Some(ty) => self.plain_type(ty),
            None => types.next().or_else(|| self.called_type(node.as_name()?, None)),
        }
    }

    /// The type that a library's function, class or constant of this name stands for.
    pub fn called_type(self, name: &str, call: Option<&'f Call>) -> Option<ColumnType> {
        let keywords = SIZE_KEYS.iter().chain(&SCALE_KEYS).filter_map(|key| call?.keyword(key));
        let unnamed = (0..).map_while(|index| call?.positional(index));
        // Only the first argument can be the column's name.
        let is_label =
            |(index, node): &(usize, &'f Node)| *index == 0 && self.sizes([*node]).is_none();
        let unnamed: Vec<_> =
            unnamed.enumerate().filter(|it| !is_label(it)).map(|it| it.1).collect();
        match unnamed[..] {
            // `text("body", "longtext")`
            [variant] if variant.as_text().is_some() => self.plain_type(variant),
            _ => {
                let is_size =
                    |it: &&Node| !matches!(it.kind, NodeKind::Record(_) | NodeKind::Collection(..));
                let sizes = self.sizes(unnamed.into_iter().filter(is_size).chain(keywords))?;
                ColumnType::named(name, &sizes, self.0.file.language.extensions())
            }
        }
    }

    /// `None` unless each is a known number.
    fn sizes(self, nodes: impl IntoIterator<Item = &'f Node>) -> Option<Vec<u64>> {
        let size = |node| match &self.0.project.value(self.0.file, node).1.kind {
            NodeKind::Constant(Constant::Integer(number)) => u64::try_from(*number).ok(),
            NodeKind::Constant(Constant::Text(text)) => text.parse().ok(),
            _ => None,
        };
        nodes.into_iter().map(size).collect()
    }
}
