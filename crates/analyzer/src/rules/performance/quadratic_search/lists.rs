//! A file's variables, and which of them are lists.

use std::cell::{Cell, OnceCell};

use super::searches::appended;
use super::sizes::Size;
use crate::file::File;
use crate::ir::*;
use crate::models::Collections;

/// How many definitions one question may follow.
const MAX_LOOKUPS: usize = 64;

pub struct Lists<'f> {
    pub file: &'f File,
    pub names: &'static Collections,
    bindings: Vec<OnceCell<Bindings<'f>>>,
    depth: Cell<usize>,
    lookups: Cell<usize>,
}

/// A name, and the function that it belongs to.
pub struct Variable<'a, 'f> {
    pub name: &'f Name,
    pub owner: FunctionId,
    pub definitions: &'a [Definition<'f>],
}

impl<'f> Lists<'f> {
    pub fn new(file: &'f File) -> Self {
        let bindings = file.module.functions.iter().map(|_| OnceCell::new()).collect();
        let names = &file.language.models().collections;
        Self { file, names, bindings, depth: Cell::new(0), lookups: Cell::new(0) }
    }

    pub fn variable(&self, node: &'f Node) -> Option<Variable<'_, 'f>> {
        let (name, module) = (node.as_name()?, &self.file.module);
        module.scopes(module.function_at(node.span)).find_map(|owner| {
            let definitions = self.bindings[owner]
                .get_or_init(|| Bindings::of(&module.functions[owner]))
                .definitions(name);
            (!definitions.is_empty()).then_some(Variable { name, owner, definitions })
        })
    }

    /// Asks about the variable at `node`, unless too many have been followed: they can form a ring.
    pub fn follow<T>(&self, node: &'f Node, ask: impl FnOnce(&Variable<'_, 'f>) -> T) -> Option<T> {
        let used = if self.depth.get() == 0 { 0 } else { self.lookups.get() };
        let variable = self.variable(node).filter(|_| used < MAX_LOOKUPS)?;
        self.lookups.set(used + 1);
        self.depth.set(self.depth.get() + 1);
        let answer = ask(&variable);
        self.depth.set(self.depth.get() - 1);
        Some(answer)
    }

    /// The calls that add to the variable.
    pub fn appends(&self, variable: &Variable<'_, 'f>) -> Vec<&'f Node> {
        let mut calls = Vec::new();
        self.file.module.walk_function(variable.owner, &mut |node| {
            let method = node.as_call().and_then(Call::method);
            if method.is_some_and(|(list, name)| {
                list.as_name() == Some(variable.name) && self.names.appends.contains(name)
            }) {
                calls.push(node);
            }
        });
        calls
    }

    pub fn is_list(&self, node: &'f Node) -> bool {
        match &node.kind {
            NodeKind::Collection(shape, _) | NodeKind::Comprehension(shape, _) => {
                *shape == Shape::List
            }
            NodeKind::Await(inner) | NodeKind::Binary(Operator::Add, inner, _) => {
                self.is_list(inner)
            }
            NodeKind::Name(_) => self.follow(node, |it| self.holds_list(it)) == Some(true),
            NodeKind::Field(object, name) => self.is_list_field(object, name),
            NodeKind::Call(call) => {
                call.callee.last_name().is_some_and(|it| self.names.list_makers.contains(it))
                    || self.follow(&call.callee, |it| self.returns_list(it)) == Some(true)
            }
            _ => false,
        }
    }

    fn is_list_type(&self, ty: Option<&Type>) -> bool {
        ty.is_some_and(|ty| self.names.list_types.contains(ty.short_name()))
    }

    fn holds_list(&self, variable: &Variable<'_, 'f>) -> bool {
        variable.definitions.iter().all(|definition| match *definition {
            Definition::Param(param) if param.ty.is_none() => {
                self.is_given_list(variable.owner, param)
            }
            Definition::Param(param) => self.is_list_type(param.ty.as_ref()),
            Definition::Assigned(_, assign) => {
                self.is_list_type(assign.ty.as_ref())
                    || appended(assign).is_some()
                    || assign.value_of(variable.name).is_some_and(|value| self.is_list(value))
            }
            Definition::Item(_) => false,
        })
    }

    /// Whether a call in the same file passes a list for the parameter.
    fn is_given_list(&self, function: FunctionId, param: &Param) -> bool {
        let function = &self.file.module.functions[function];
        let index = function.params.iter().position(|it| it.name == param.name).unwrap_or_default();
        let mut given = Vec::new();
        self.file.module.walk_function(TOP_LEVEL, &mut |node| {
            let call = node.as_call().filter(|call| call.callee.as_name() == Some(&function.name));
            given
                .extend(call.and_then(|call| call.keyword(&param.name).or(call.positional(index))));
        });
        given
            .into_iter()
            .any(|argument| self.is_list(argument) && self.size(argument) > Size::Fixed)
    }

    fn returns_list(&self, variable: &Variable<'_, 'f>) -> bool {
        let [Definition::Assigned(_, assign)] = variable.definitions else { return false };
        let NodeKind::Function(id) = assign.value.kind else { return false };
        let function = &self.file.module.functions[id];
        self.is_list_type(function.returns.as_ref())
            || matches!(function.body.last().map(|it| &it.kind), Some(NodeKind::Return(Some(it))) if self.is_list(it))
    }

    fn is_list_field(&self, object: &Node, name: &Name) -> bool {
        let module = &self.file.module;
        let mut around =
            module.scopes(module.function_at(object.span)).map(|id| &module.functions[id]);
        let method = around
            .find(|it| it.receiver.is_some())
            .filter(|it| it.receiver.as_ref() == object.as_name());
        let Some(class) = method.and_then(|it| it.class).map(|id| &module.classes[id]) else {
            return false;
        };
        let is_literal = |node: &Node| {
            matches!(
                node.kind,
                NodeKind::Collection(Shape::List, _) | NodeKind::Comprehension(Shape::List, _)
            )
        };
        let declared = class
            .fields
            .iter()
            .filter(|it| it.name == *name)
            .map(|it| (it.ty.as_ref(), it.value.as_ref()));
        let constructors =
            class.methods.iter().map(|&id| &module.functions[id]).filter(|it| it.is_constructor);
        let assigned = constructors.flat_map(|it| &it.body).filter_map(|node| match &node.kind {
            NodeKind::Assign(it) if it.target.last_name() == Some(name) => {
                Some((it.ty.as_ref(), Some(&it.value)))
            }
            _ => None,
        });
        declared
            .chain(assigned)
            .any(|(ty, value)| self.is_list_type(ty) || value.is_some_and(is_literal))
    }
}
