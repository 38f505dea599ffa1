//! Follows aliases, imports and members to what they stand for.

use rustc_hash::{FxHashMap, FxHashSet};
use syntax::Language;
use syntax::file::File;
use syntax::ir::*;

use super::{Binding, ClassRef, Target};
use crate::project::Project;
use crate::workers;

#[derive(Clone, Default)]
pub enum Symbol<'p> {
    Module(&'p File),
    Function(&'p File, FunctionId),
    Class(ClassRef<'p>),
    /// An object of the class, or of one that extends it.
    Instance(ClassRef<'p>),
    /// An expression that names nothing further, such as a constant's text or a call.
    Value(&'p File, &'p Node),
    /// A parameter, a loop's item, or a name whose definitions differ.
    Variable(Binding<'p>),
    /// A path as models spell it, such as `sqlite3.connect().execute`. A name that nothing defines
    /// is taken for a built-in one.
    Library(Name),
    #[default]
    Unknown,
}

impl Symbol<'_> {
    /// What its definition or its library calls it.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Function(file, id) => Some(&file.module.functions[*id].name),
            Self::Class((file, id)) => Some(&file.module.classes[*id].name),
            Self::Variable(binding) => Some(binding.name),
            Self::Library(path) => path.rsplit('.').next(),
            _ => None,
        }
    }

    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Module(a), Self::Module(b)) => a == b,
            (Self::Function(a, first), Self::Function(b, second)) => (a, first) == (b, second),
            (Self::Class(a), Self::Class(b)) => a == b,
            (Self::Library(a), Self::Library(b)) => a == b,
            _ => false,
        }
    }
}

impl<'p> Project<'p> {
    /// What the expression stands for wherever the program runs it.
    pub fn resolve(&'p self, file: &'p File, node: &'p Node) -> Symbol<'p> {
        Resolution::new(self).anywhere(file, node)
    }

    /// As `resolve`, for names with dots between them at the top level, as a [`Type`] has them.
    pub fn resolve_path(&'p self, file: &'p File, path: &str) -> Symbol<'p> {
        Resolution::new(self).path(file, path)
    }

    pub fn member(&'p self, outer: Symbol<'p>, name: &str) -> Symbol<'p> {
        Resolution::new(self).member(outer, name)
    }

    /// The function of the repository that the call runs, if only one can be meant.
    pub fn callee(&'p self, file: &'p File, call: &'p Call) -> Option<(&'p File, FunctionId)> {
        match self.resolve(file, &call.callee) {
            Symbol::Function(file, id) => Some((file, id)),
            _ => None,
        }
    }

    /// The expression at the end of any names, or else `node` itself.
    pub fn value(&'p self, file: &'p File, node: &'p Node) -> (&'p File, &'p Node) {
        match self.resolve(file, node) {
            Symbol::Value(file, node) => (file, node),
            _ => (file, node),
        }
    }

    /// The expression's path in a library, however it is imported, or else its own names. Dots
    /// stand between the parts, and calls are left out.
    pub fn dotted(&'p self, file: &'p File, node: &'p Node) -> String {
        let path = match self.resolve(file, node) {
            Symbol::Library(path) => path.replace("()", ""),
            _ => spelled(node).unwrap_or_default(),
        };
        path.replace("::.", ".").replace("::", ".")
    }
}

/// `a.b.c` for `a.b.c` and `a.b(x).c(y)`.
pub fn spelled(node: &Node) -> Option<String> {
    match &node.kind {
        NodeKind::Name(name) => Some(name.to_string()),
        NodeKind::Field(inner, name) => {
            Some(spelled(inner).map_or(name.to_string(), |start| format!("{start}.{name}")))
        }
        NodeKind::Call(call) => spelled(&call.callee),
        NodeKind::Index(inner, _) | NodeKind::Await(inner) => spelled(inner),
        _ => None,
    }
}

/// One question, with the answers on its way.
pub(super) struct Resolution<'p> {
    pub(super) project: &'p Project<'p>,
    /// An expression is `Unknown` while it is being followed, since definitions may form a circle.
    known: FxHashMap<*const Node, Symbol<'p>>,
    /// The records in which a member is being looked for, or was not found. One may spread itself.
    searched: FxHashSet<(*const Node, Name)>,
}

impl<'p> Resolution<'p> {
    pub(super) fn new(project: &'p Project<'p>) -> Self {
        Self { project, known: FxHashMap::default(), searched: FxHashSet::default() }
    }

    pub(super) fn anywhere(&mut self, file: &'p File, node: &'p Node) -> Symbol<'p> {
        match node.kind {
            // These need no scope, which takes a search to find.
            NodeKind::Constant(_)
            | NodeKind::Call(_)
            | NodeKind::Template(_)
            | NodeKind::Binary(..) => Symbol::Value(file, node),
            _ => self.expression(file, file.module.function_at(node.span), node),
        }
    }

    pub(super) fn expression(
        &mut self,
        file: &'p File,
        scope: FunctionId,
        node: &'p Node,
    ) -> Symbol<'p> {
        if let Some(known) = self.known.get(&std::ptr::from_ref(node)) {
            return known.clone();
        }
        self.known.insert(node, Symbol::Unknown);
        let symbol = workers::deeper(|| self.follow(file, scope, node));
        self.known.insert(node, symbol.clone());
        symbol
    }

    fn follow(&mut self, file: &'p File, scope: FunctionId, node: &'p Node) -> Symbol<'p> {
        match &node.kind {
            NodeKind::Function(id) => Symbol::Function(file, *id),
            NodeKind::Class(id) => Symbol::Class((file, *id)),
            NodeKind::Import(id) => self.target(self.project.import(file, *id)),
            NodeKind::Name(name) => self.name(file, scope, name),
            // A type with arguments, such as `Annotated[User, Depends(current_user)]`.
            NodeKind::Index(_, key) if matches!(key.kind, NodeKind::Collection(..)) => {
                Symbol::Value(file, node)
            }
            NodeKind::Field(outer, _) | NodeKind::Index(outer, _) => {
                let outer = self.expression(file, scope, outer);
                node.last_name().map(|name| self.member(outer, name)).unwrap_or_default()
            }
            NodeKind::Await(inner) if inner.as_call().is_none() => {
                self.expression(file, scope, inner)
            }
            // As in `export default function f() {}` and `a = b = c`.
            NodeKind::Assign(inner) => self.expression(file, scope, &inner.value),
            _ => Symbol::Value(file, node),
        }
    }

    pub(super) fn path(&mut self, file: &'p File, path: &str) -> Symbol<'p> {
        let mut names = path.split('.');
        let first = self.name(file, TOP_LEVEL, names.next().unwrap_or_default());
        names.fold(first, |outer, name| self.member(outer, name))
    }

    pub(super) fn instance(&mut self, file: &'p File, declared: Option<&Type>) -> Symbol<'p> {
        match declared.map(|ty| self.path(file, &ty.name)) {
            Some(Symbol::Class(class)) => Symbol::Instance(class),
            _ => Symbol::Unknown,
        }
    }

    fn name(&mut self, file: &'p File, scope: FunctionId, name: &str) -> Symbol<'p> {
        let module = &file.module;
        let local = self.project.local(file, scope, name);
        let around = module.scopes(scope).take_while(|it| local.is_none_or(|own| own.scope != *it));
        for function in around.map(|it| &module.functions[it]) {
            let Some(class) = function.class.map(|id| (file, id)) else { continue };
            if function.receiver.as_deref() == Some(name) {
                return Symbol::Instance(class);
            }
            if file.language.has_implicit_receiver()
                && let Some(member) = self.class_member(class, name)
            {
                return member;
            }
        }
        match self.project.lookup(file, scope, name) {
            None => self.in_class_body(file, scope, name).unwrap_or(Symbol::Library(name.into())),
            found => self.target(found),
        }
    }

    /// The body of a Python class runs in the scope around it, and sees its own fields.
    fn in_class_body(
        &mut self,
        file: &'p File,
        scope: FunctionId,
        name: &str,
    ) -> Option<Symbol<'p>> {
        let is_in_reach = file.language == Language::Python && scope == TOP_LEVEL;
        let fields =
            file.module.classes.iter().take_while(|_| is_in_reach).flat_map(|it| &it.fields);
        let mut named = fields.filter(|it| it.name == name);
        let value = named.next().filter(|_| named.next().is_none())?.value.as_ref()?;
        Some(self.expression(file, scope, value))
    }

    fn target(&mut self, target: Option<Target<'p>>) -> Symbol<'p> {
        match target {
            Some(Target::Binding(binding, members)) => {
                let value = self.binding(binding);
                members.iter().fold(value, |outer, name| self.member(outer, name))
            }
            Some(Target::Module(file)) => Symbol::Module(file),
            Some(Target::Library(path)) => Symbol::Library(path),
            None => Symbol::Unknown,
        }
    }

    /// Definitions agree if, say, each imports the same module.
    fn binding(&mut self, binding: Binding<'p>) -> Symbol<'p> {
        let mut symbols = binding.definitions.iter().map(|it| self.definition(binding, *it));
        let first = symbols.next().flatten();
        let agreed = first.filter(|first| symbols.all(|it| it.is_some_and(|it| it.is(first))));
        agreed.unwrap_or(Symbol::Variable(binding))
    }

    fn definition(&mut self, binding: Binding<'p>, it: Definition<'p>) -> Option<Symbol<'p>> {
        let Binding { file, scope, name, .. } = binding;
        let Definition::Assigned(_, assign) = it else { return None };
        match assign.value_of(name) {
            Some(value) if value.is_nothing() => None,
            Some(value) => Some(self.expression(file, scope, value)),
            None => {
                let keys = keys_to(&assign.target, name)?;
                let whole = self.expression(file, scope, &assign.value);
                Some(keys.iter().fold(whole, |outer, key| self.member(outer, key)))
            }
        }
    }

    pub(super) fn member(&mut self, outer: Symbol<'p>, name: &str) -> Symbol<'p> {
        match outer {
            Symbol::Module(file) => self.target(self.project.export(file, name)),
            Symbol::Library(path) => Symbol::Library(format!("{path}.{name}").into()),
            Symbol::Class(class) | Symbol::Instance(class) => {
                self.class_member(class, name).unwrap_or_default()
            }
            Symbol::Value(file, node) => self.member_of_value(file, node, name),
            Symbol::Variable(Binding { file, definitions, .. }) => {
                let ty = match definitions[0] {
                    Definition::Param(param) => param.ty.as_ref(),
                    Definition::Assigned(_, assign) => assign.ty.as_ref(),
                    Definition::Item(_) => None,
                };
                let object = self.instance(file, ty);
                self.member(object, name)
            }
            Symbol::Function(..) | Symbol::Unknown => Symbol::Unknown,
        }
    }

    fn member_of_value(&mut self, file: &'p File, node: &'p Node, name: &str) -> Symbol<'p> {
        match &node.kind {
            NodeKind::Record(entries) if self.searched.insert((node, name.into())) => {
                let found = entries.iter().rev().find_map(|entry| self.entry(file, entry, name));
                found
                    .inspect(|_| _ = self.searched.remove(&(node, name.into())))
                    .unwrap_or_default()
            }
            NodeKind::Call(call) => match self.anywhere(file, &call.callee) {
                Symbol::Class(class) => self.member(Symbol::Instance(class), name),
                Symbol::Function(file, id) => {
                    let result = self.instance(file, file.module.functions[id].returns.as_ref());
                    self.member(result, name)
                }
                Symbol::Library(path) => Symbol::Library(format!("{path}().{name}").into()),
                _ => Symbol::Unknown,
            },
            _ => Symbol::Unknown,
        }
    }

    /// `None` if the entry of a record is not known to give it the member.
    fn entry(&mut self, file: &'p File, entry: &'p (Node, Node), name: &str) -> Option<Symbol<'p>> {
        let (key, value) = entry;
        let NodeKind::Spread(inner) = &value.kind else {
            return (key.as_text()? == name).then(|| self.anywhere(file, value));
        };
        let whole = self.anywhere(file, inner);
        Some(self.member(whole, name))
            .filter(|it| !matches!(it, Symbol::Unknown | Symbol::Library(_)))
    }
}

/// The keys by which a pattern such as `{ a: { b } }` takes `name` from a value.
fn keys_to<'p>(pattern: &'p Node, name: &str) -> Option<Vec<&'p Name>> {
    match &pattern.kind {
        NodeKind::Name(own) if own == name => Some(Vec::new()),
        NodeKind::Record(entries) => entries
            .iter()
            .find_map(|(key, inner)| Some([vec![key.as_text()?], keys_to(inner, name)?].concat())),
        _ => None,
    }
}
