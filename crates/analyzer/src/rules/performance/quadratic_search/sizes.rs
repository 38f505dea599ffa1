//! Whether the size of a collection can grow with the input.

use super::lists::{Lists, Variable};
use super::searches::{appended, collection_of};
use crate::ir::*;
use crate::source::last_word;

/// A function whose name starts like this and ends in a plural returns stored records.
const LOADING_VERBS: [&str; 7] = ["fetch", "find", "get", "list", "load", "query", "read"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Size {
    Fixed,
    Unknown,
    Grows,
}

impl<'f> Lists<'f> {
    pub fn size(&self, node: &'f Node) -> Size {
        let words = &self.file.language.models().words;
        if node.last_name().is_some_and(|it| {
            !it.contains(char::is_lowercase) && !it.starts_with('#')
                || words.small.contains(&last_word(it))
        }) {
            return Size::Fixed;
        }
        match &node.kind {
            NodeKind::Constant(_) | NodeKind::Record(_) => Size::Fixed,
            NodeKind::Collection(_, items) => {
                self.largest(items.iter().filter(|it| matches!(it.kind, NodeKind::Spread(_))))
            }
            NodeKind::Await(inner)
            | NodeKind::Spread(inner)
            | NodeKind::Comprehension(_, inner) => self.size(inner),
            NodeKind::Binary(Operator::Add | Operator::Or, left, right) => {
                self.largest([&**left, right])
            }
            NodeKind::Loop(repeat) => self.largest(repeat.each.iter().map(|it| &it.1)),
            NodeKind::Name(_) => {
                self.follow(node, |it| self.variable_size(it)).unwrap_or(Size::Unknown)
            }
            NodeKind::Index(list, key) if let Some(slice) = key.as_call() => {
                match slice.positional(1).map(|it| &it.kind) {
                    Some(NodeKind::Constant(_)) => Size::Fixed,
                    Some(NodeKind::Unknown(_)) => self.size(list),
                    _ => self.size(list).min(Size::Unknown),
                }
            }
            // What one object holds is usually far less than a whole input, unless it is the request.
            NodeKind::Field(object, _) | NodeKind::Index(object, _) => {
                match node.root_name().map(Name::as_str) {
                    Some("request" | "req") => Size::Grows,
                    _ => self.size(object).min(Size::Unknown),
                }
            }
            NodeKind::Call(call) => self.result_size(call),
            _ => Size::Unknown,
        }
    }

    fn largest(&self, nodes: impl IntoIterator<Item = &'f Node>) -> Size {
        nodes.into_iter().map(|node| self.size(node)).max().unwrap_or(Size::Fixed)
    }

    fn result_size(&self, call: &'f Call) -> Size {
        let Some(name) = call.callee.last_name() else { return Size::Unknown };
        let is_namespace =
            |it: &Node| it.as_name().is_some_and(|name| name == "Object" || name == "Array");
        let receiver = call.method().map(|(object, _)| object).filter(|it| !is_namespace(it));
        let word = last_word(name);
        let is_loader =
            LOADING_VERBS.iter().any(|verb| name.starts_with(verb)) && word.ends_with('s');
        match receiver {
            _ if self.file.language.models().words.small.contains(&word) => Size::Fixed,
            Some(_) if self.names.fetches.contains(name) => Size::Grows,
            Some(list) if name == "slice" => {
                if call.arguments.len() < 2 {
                    self.size(list)
                } else {
                    Size::Fixed
                }
            }
            // A split on a mark gives the few parts of a name or a path; one on blanks gives a text's words.
            Some(text)
                if name == "split"
                    && call
                        .positional(0)
                        .and_then(Node::as_text)
                        .is_some_and(|it| !it.trim().is_empty()) =>
            {
                self.size(text).min(Size::Unknown)
            }
            _ if self.names.list_makers.contains(name) || self.names.views.contains(name) => {
                match receiver {
                    Some(list) => self.size(list),
                    None => self.largest((0..).map_while(|index| call.positional(index))),
                }
            }
            Some(object) if object.root_name().is_some_and(|it| it == "request") => Size::Grows,
            _ if is_loader => Size::Grows,
            _ => Size::Unknown,
        }
    }

    fn variable_size(&self, variable: &Variable<'_, 'f>) -> Size {
        let module = &self.file.module;
        let owner = &module.functions[variable.owner];
        // A component's properties are what one screen shows, and a callback gets one item.
        let is_input = !owner.name.starts_with(char::is_uppercase)
            && (!owner.name.is_empty() || owner.parent == Some(TOP_LEVEL));
        let defined = variable.definitions.iter().map(|definition| match *definition {
            Definition::Param(param) if is_input && !param.is_rest => Size::Grows,
            Definition::Param(_) | Definition::Item(_) => Size::Unknown,
            Definition::Assigned(node, assign) if appended(assign).is_some() => {
                self.passes_around(node, variable)
            }
            Definition::Assigned(_, assign) => {
                self.size(assign.value_of(variable.name).unwrap_or(&assign.value))
            }
        });
        let added =
            self.appends(variable).into_iter().map(|call| self.passes_around(call, variable));
        defined.chain(added).max().unwrap_or(Size::Unknown)
    }

    pub fn passes(&self, repeat: &'f Loop) -> Size {
        // A loop that adds to the work list that it tests visits a whole graph.
        let mut feeds_itself = false;
        if let Some(condition) = &repeat.condition {
            repeat.body.walk(&mut |node| {
                let Some((list, method)) = node.as_call().and_then(Call::method) else { return };
                let is_tested = |name: &Name| list.as_name() == Some(name);
                feeds_itself |=
                    self.names.appends.contains(method) && is_work_left(condition, &is_tested);
            });
        }
        if feeds_itself {
            Size::Grows
        } else {
            collection_of(repeat).map_or(Size::Unknown, |it| self.size(it))
        }
    }

    /// How often the code at `node` runs during the life of the variable.
    fn passes_around(&self, node: &'f Node, variable: &Variable<'_, 'f>) -> Size {
        let module = &self.file.module;
        let start = match variable.definitions.first() {
            Some(Definition::Assigned(definition, _)) => definition.span.start,
            _ => module.functions[variable.owner].span.start,
        };
        let around = module.ancestors(node.span).into_iter().filter(|it| it.span.start > start);
        let passes = around.map(|outer| match &outer.kind {
            NodeKind::Loop(repeat) => self.passes(repeat),
            NodeKind::Call(call) => match call.method() {
                Some((over, name)) if self.names.iterations.contains(name) => self.size(over),
                _ => Size::Fixed,
            },
            NodeKind::Function(_) => Size::Unknown,
            _ => Size::Fixed,
        });
        passes.max().unwrap_or(Size::Fixed)
    }
}

/// Whether the condition says that a list is not empty, as `queue` and `queue.length > 0` do.
fn is_work_left(condition: &Node, is_list: &dyn Fn(&Name) -> bool) -> bool {
    match &condition.kind {
        NodeKind::Name(name) => is_list(name),
        NodeKind::Field(inner, _) | NodeKind::Binary(Operator::Greater, inner, _) => {
            is_work_left(inner, is_list)
        }
        NodeKind::Call(call) => call.positional(0).is_some_and(|it| is_work_left(it, is_list)),
        _ => false,
    }
}
