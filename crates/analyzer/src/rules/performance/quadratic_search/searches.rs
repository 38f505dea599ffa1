//! Finds the operations that may be linear searches, with the loops around them.

use rustc_hash::FxHashSet;

use crate::file::File;
use crate::ir::*;
use crate::models::Collections;
use crate::source::last_word;

/// Plural names that are usually those of strings.
const TEXT_PLURALS: [&str; 8] =
    ["chars", "characters", "contents", "digits", "letters", "vowels", "css", "js"];

/// A loop, or a call that runs a callback for each item.
#[derive(Clone, Copy)]
pub struct Repetition<'f> {
    pub node: &'f Node,
    pub over: Option<&'f Node>,
}

pub struct Search<'f> {
    pub node: &'f Node,
    pub list: &'f Node,
    /// What is looked for, or the predicate.
    pub needle: &'f Node,
    /// It asks only whether the item is there.
    pub is_membership: bool,
    /// From the outermost.
    loops: Vec<Repetition<'f>>,
}

pub fn in_loops(file: &File) -> Vec<Search<'_>> {
    let names = &file.language.models().collections;
    let mut finder = Finder { module: &file.module, names, loops: Vec::new(), found: Vec::new() };
    file.module.functions[TOP_LEVEL].body.iter().for_each(|node| finder.visit(node));
    finder.found
}

impl<'f> Search<'f> {
    /// The search at `node`, if it is one.
    pub fn at(module: &'f Module, names: &Collections, node: &'f Node) -> Option<Self> {
        let (list, needle, is_membership) = match &node.kind {
            NodeKind::Binary(Operator::In, needle, list) if names.in_searches => {
                (&**list, &**needle, true)
            }
            NodeKind::Call(call) => {
                let ((list, method), needle) = (call.method()?, call.positional(0)?);
                let is_search = names.searches.contains(method)
                    || (names.predicate_searches.contains(method) && compares_keys(module, needle));
                is_search.then_some((
                    list,
                    needle,
                    method == "includes" && call.arguments.len() == 1,
                ))?
            }
            _ => return None,
        };
        Some(Self { node, list, needle, is_membership, loops: Vec::new() })
    }

    /// Only lists search by a predicate; only lists and strings have the other search methods.
    pub fn implies_list(&self, names: &Collections) -> bool {
        let Some((_, method)) = self.node.as_call().and_then(Call::method) else { return false };
        let word = self.list.as_name().map(|name| last_word(name)).unwrap_or_default();
        let is_plural = word.ends_with('s') && !word.ends_with("ss") && !word.ends_with("us");
        names.predicate_searches.contains(method)
            || word == "list"
            || (is_plural && !TEXT_PLURALS.contains(&word.as_str()))
    }

    /// The loops that look for something else on each pass in the same list, outermost first.
    pub fn repeating_loops(&self, module: &'f Module) -> Vec<Repetition<'f>> {
        let (own_in_list, own_in_needle) =
            (bound_in(module, self.list), bound_in(module, self.needle));
        let repeats = |repetition: &&Repetition<'f>| {
            let bound = bound_in(module, repetition.node);
            !module.mentions(self.list, &|name| bound.contains(name) && !own_in_list.contains(name))
                && module.mentions(self.needle, &|name| {
                    bound.contains(name) && !own_in_needle.contains(name)
                })
        };
        self.loops.iter().filter(repeats).copied().collect()
    }
}

/// The names that get a new value inside `node`. Adding to a list does not make it another one.
pub fn bound_in<'f>(module: &'f Module, node: &'f Node) -> FxHashSet<&'f Name> {
    let mut names = FxHashSet::default();
    module.walk(node, &mut |inner| match &inner.kind {
        NodeKind::Assign(assign) if appended(assign).is_none() => {
            names.extend(assign.target.bound_names())
        }
        NodeKind::Loop(repeat) => {
            names.extend(repeat.each.iter().flat_map(|it| it.0.bound_names()))
        }
        NodeKind::Function(id) => {
            names.extend(module.functions[*id].params.iter().map(|it| &it.name))
        }
        _ => {}
    });
    names
}

/// The list that `name += [...]` adds.
pub fn appended(assign: &Assign) -> Option<&Node> {
    let NodeKind::Binary(Operator::Add, left, right) = &assign.value.kind else { return None };
    let is_list = matches!(right.kind, NodeKind::Collection(Shape::List, _));
    (is_list && left.as_name()? == assign.target.as_name()?).then_some(right)
}

/// Whether a predicate compares part of its item with something else, so that a map could do it.
fn compares_keys(module: &Module, predicate: &Node) -> bool {
    fn compares(module: &Module, test: &Node, item: &dyn Fn(&Name) -> bool) -> bool {
        match &test.kind {
            NodeKind::Binary(Operator::And, left, right) => {
                compares(module, left, item) || compares(module, right, item)
            }
            NodeKind::Binary(Operator::Equal, left, right) => {
                let (own, other) =
                    if module.mentions(left, item) { (left, right) } else { (right, left) };
                module.mentions(own, item)
                    && !module.mentions(other, item)
                    && module.mentions(other, &|_| true)
            }
            _ => false,
        }
    }
    let NodeKind::Function(id) = predicate.kind else { return false };
    let own = bound_in(module, predicate);
    match module.functions[id].body.last().map(|it| &it.kind) {
        Some(NodeKind::Return(Some(test))) => compares(module, test, &|name| own.contains(name)),
        _ => false,
    }
}

struct Finder<'f> {
    module: &'f Module,
    names: &'static Collections,
    loops: Vec<Repetition<'f>>,
    found: Vec<Search<'f>>,
}

impl<'f> Finder<'f> {
    fn visit(&mut self, node: &'f Node) {
        let module = self.module;
        if !self.loops.is_empty()
            && let Some(search) = Search::at(module, self.names, node)
        {
            self.found.push(Search { loops: self.loops.clone(), ..search });
        }
        match &node.kind {
            NodeKind::Loop(repeat) => {
                repeat.each.iter().for_each(|(_, collection)| self.visit(collection));
                self.loops.push(Repetition { node, over: collection_of(repeat) });
                repeat.condition.iter().chain([&repeat.body]).for_each(|it| self.visit(it));
                self.loops.pop();
            }
            NodeKind::Call(call) if let Some((over, callback)) = self.iteration(call) => {
                self.visit(over);
                self.loops.push(Repetition { node: callback, over: Some(over) });
                module.each_child(callback, &mut |child| self.visit(child));
                self.loops.pop();
            }
            // Any other function runs when it is called, not when it is defined.
            NodeKind::Function(_) | NodeKind::Class(_) => {
                let outer = std::mem::take(&mut self.loops);
                module.each_child(node, &mut |child| self.visit(child));
                self.loops = outer;
            }
            _ => node.each_child(&mut |child| self.visit(child)),
        }
    }

    fn iteration(&self, call: &'f Call) -> Option<(&'f Node, &'f Node)> {
        let ((over, method), callback) = (call.method()?, call.positional(0)?);
        (self.names.iterations.contains(method) && matches!(callback.kind, NodeKind::Function(_)))
            .then_some((over, callback))
    }
}

/// What a loop goes through: also `items` for `i < items.length`.
pub fn collection_of(repeat: &Loop) -> Option<&Node> {
    let Some(condition) = &repeat.condition else { return repeat.each.as_ref().map(|it| &it.1) };
    let NodeKind::Binary(Operator::Less | Operator::LessOrEqual, _, limit) = &condition.kind else {
        return None;
    };
    match &limit.kind {
        NodeKind::Field(items, name) if name == "length" => Some(items),
        _ => Some(limit),
    }
}
