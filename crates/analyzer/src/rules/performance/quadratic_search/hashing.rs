//! Evidence that values can be members of a set, for languages where some cannot.

use super::lists::Lists;
use crate::ir::*;
use crate::source::last_word;

impl<'f> Lists<'f> {
    /// Values that are compared for equality are of one type, so evidence on either side will do.
    pub fn can_hash(&self, needle: &'f Node, list: &'f Node) -> bool {
        self.names.hashes_everything || self.is_hashable(needle) || self.has_hashable_items(list)
    }

    fn is_hashable_type(&self, ty: &Type) -> bool {
        self.names.hashable_types.contains(ty.short_name())
    }

    fn is_scalar_word(&self, word: &str) -> bool {
        self.file.language.models().words.scalar.contains(word)
    }

    fn is_hashable(&self, node: &'f Node) -> bool {
        let declared = self.follow(node, |variable| match variable.definitions {
            [Definition::Param(Param { ty: Some(ty), .. })] => Some(self.is_hashable_type(ty)),
            [Definition::Item(collection)] => self
                .declared_items(collection)
                .or(self.has_hashable_items(collection).then_some(true)),
            [Definition::Assigned(_, assign)] if assign.target.as_name().is_some() => {
                self.is_hashable(&assign.value).then_some(true)
            }
            _ => None,
        });
        declared.flatten().unwrap_or_else(|| match &node.kind {
            NodeKind::Constant(_) | NodeKind::Template(_) => true,
            NodeKind::Collection(Shape::Tuple, items) => {
                items.iter().all(|item| self.is_hashable(item))
            }
            NodeKind::Loop(repeat) => self.is_hashable(&repeat.body),
            NodeKind::If { then, otherwise: None, .. } => self.is_hashable(then),
            NodeKind::Call(call) => call.callee.last_name().is_some_and(|name| {
                let key = call.positional(0).and_then(Node::as_text).filter(|_| name == "get");
                (self.names.text_makers.contains(name) && !self.names.list_makers.contains(name))
                    || key.is_some_and(|key| self.is_scalar_word(&last_word(key)))
            }),
            _ => node.last_name().is_some_and(|name| self.is_scalar_word(&last_word(name))),
        })
    }

    /// What the collection's declared type says, if it has one with an item type.
    fn declared_items(&self, list: &'f Node) -> Option<bool> {
        let ty = match self.variable(list)?.definitions.first()? {
            Definition::Param(param) => param.ty.as_ref(),
            Definition::Assigned(_, assign) => assign.ty.as_ref(),
            Definition::Item(_) => None,
        };
        Some(self.is_hashable_type(ty?.arguments.first()?))
    }

    fn has_hashable_items(&self, list: &'f Node) -> bool {
        let by_value = || match &list.kind {
            NodeKind::Comprehension(_, repeat) => self.is_hashable(repeat),
            NodeKind::Call(call) => call.callee.last_name().is_some_and(|name| {
                self.names.text_makers.contains(name)
                    || (self.names.list_makers.contains(name)
                        && call.positional(0).is_some_and(|it| self.has_hashable_items(it)))
            }),
            _ => {
                let word = list.last_name().map(|name| last_word(name)).unwrap_or_default();
                let by_definition = self.follow(list, |variable| {
                    matches!(variable.definitions, [Definition::Assigned(_, it)] if self.has_hashable_items(&it.value))
                });
                by_definition == Some(true)
                    || word.strip_suffix('s').is_some_and(|it| self.is_scalar_word(it))
            }
        };
        self.declared_items(list).unwrap_or_else(by_value)
    }
}
