//! Paths, and the `use` and `mod` declarations that give them meaning.
//!
//! The module at the start of a path becomes one name that ends in `::`, which no variable can
//! hide: `fs::read` is the field `read` of `std::fs::`. The top level binds it to an import.

use tree_sitter::Node as Syntax;

use super::scopes::{Entry, FILE, Located, ScopeId, Submodule, is_type_name};
use super::{Lowerer, field};
use crate::ir::*;
use crate::languages::builder::bind;
use crate::languages::syntax_tree::{children, span};

/// One name that a `use` brings in.
struct Used<'s> {
    name: &'s str,
    path: Vec<&'s str>,
    span: Span,
}

impl<'s> Lowerer<'s> {
    /// The words of a path, as if no `use` had renamed its start.
    pub(super) fn segments(&self, node: Syntax<'_>) -> Vec<&'s str> {
        self.unaliased(self.words(node))
    }

    pub(super) fn unaliased(&self, path: Vec<&'s str>) -> Vec<&'s str> {
        let Some((&head, rest)) = path.split_first() else { return path };
        let full = self.scopes.full_path(&[head]);
        let is_variable = rest.is_empty() && self.local(head).is_some();
        if is_variable || full.last() == Some(&head) { path } else { [&full, rest].concat() }
    }

    /// Without type arguments. `<T as Trait>::f` reads `T::f`.
    fn words(&self, mut node: Syntax<'_>) -> Vec<&'s str> {
        let mut words = Vec::new();
        loop {
            let inner = match node.kind() {
                "scoped_identifier" | "scoped_type_identifier" => {
                    words.push(self.name_in(node, "name"));
                    field(node, "path")
                }
                "generic_type"
                | "generic_type_with_turbofish"
                | "qualified_type"
                | "reference_type" => field(node, "type"),
                "dynamic_type" => field(node, "trait"),
                "bracketed_type" | "generic_pattern" => node.named_child(0),
                "array_type" => {
                    words.push("Vec");
                    None
                }
                _ => {
                    words.push(self.name(node));
                    None
                }
            };
            let Some(inner) = inner else { break };
            node = inner;
        }
        words.reverse();
        words
    }

    /// A name of the top level, and the members that lead from it to `path`.
    pub(super) fn anchored(&mut self, path: &[&'s str], place: Span) -> (Name, Vec<&'s str>) {
        let located = match path {
            ["Self", rest @ ..] => self.scopes.locate(&[&self.own_type, rest].concat()),
            _ => self.scopes.locate(path),
        };
        let mut module = match located {
            Located::Here(name, members) => return (name, members),
            Located::Elsewhere(path) => path,
        };
        let first_member = module.iter().position(|it| is_type_name(it));
        let members = module.split_off(first_member.unwrap_or(module.len().saturating_sub(1)));
        let specifier = module.join("::");
        let name = Name::from(specifier.replace('.', "_") + "::");
        if self.bound_modules.insert(name.clone()) {
            let id = self.builder.import(&specifier, None, place);
            self.hoist(&name, NodeKind::Import(id));
        }
        (name, members)
    }

    pub(super) fn path(&mut self, path: &[&'s str], place: Span) -> Node {
        if let [name] = path
            && self.local(name).is_some()
        {
            return NodeKind::Name((*name).into()).at(place);
        }
        let (name, members) = self.anchored(path, place);
        let start =
            NodeKind::Name(name).at(if members.is_empty() { place } else { Span::at(place.start) });
        // Every later pass recurses over the members.
        let members = members.into_iter().take(8);
        members.fold(start, |outer, it| NodeKind::Field(Box::new(outer), it.into()).at(place))
    }

    /// Binds a name at the top level, with no code of its own there.
    pub(super) fn hoist(&mut self, name: &str, value: NodeKind) {
        self.hoisted.push(bind(name, value, Span::default()).at(Span::default()));
    }

    /// Notes the names that the items among `parent`'s children give, since their order is free.
    pub(super) fn declare_items(&mut self, parent: Syntax<'_>, scope: ScopeId) {
        let mut globs = Vec::new();
        for item in children(parent) {
            let name = self.name_in(item, "name");
            match (item.kind(), field(item, "body")) {
                ("let_declaration" | "expression_statement" | "impl_item", _) => {}
                _ if self.is_test(item) => {}
                ("mod_item", Some(body)) => {
                    let inner = self.scopes.add_module(scope, name);
                    self.inline_modules.insert(item.start_byte(), inner);
                    self.declare_items(body, inner);
                }
                ("mod_item", None) => {
                    let file = self.attribute_text(item, "path");
                    self.scopes.all[scope].modules.insert(name, Submodule::File(file));
                }
                ("foreign_mod_item", Some(body)) => self.declare_items(body, scope),
                ("use_declaration" | "extern_crate_declaration", _) => {
                    for Used { name, path, .. } in self.used(item) {
                        match name {
                            EVERYTHING => globs.push(path),
                            _ if path == [name] => {}
                            _ => _ = self.scopes.all[scope].names.insert(name, Entry::Use(path)),
                        }
                    }
                }
                // In a block, these are variables.
                ("function_item" | "const_item" | "static_item", _)
                    if parent.kind() == "block" && self.builder.current != TOP_LEVEL => {}
                (kind, _) if kind.ends_with("_item") => {
                    _ = self.scopes.all[scope].names.insert(name, Entry::Item)
                }
                _ => {}
            }
        }
        for path in globs {
            for used in self.names_of_inline_module(scope, &path, Span::default()) {
                self.scopes.all[scope].names.entry(used.name).or_insert(Entry::Use(used.path));
            }
        }
    }

    /// What `use path::*` brings in from a module of this file that `scope` holds.
    fn names_of_inline_module(
        &self,
        scope: ScopeId,
        path: &[&'s str],
        span: Span,
    ) -> Vec<Used<'s>> {
        let inner = self.scopes.inline_module(scope, path).filter(|&inner| inner > scope);
        let mut names: Vec<_> =
            inner.iter().flat_map(|&it| self.scopes.all[it].names.keys()).collect();
        names.sort();
        names.into_iter().map(|&name| Used { name, path: [path, &[name]].concat(), span }).collect()
    }

    fn used(&self, declaration: Syntax<'_>) -> Vec<Used<'s>> {
        let Some(clause) = field(declaration, "argument") else {
            let original = self.name_in(declaration, "name");
            let name = field(declaration, "alias").map_or(original, |it| self.name(it));
            let path = vec![if original == "self" { "crate" } else { original }];
            return vec![Used { name, path, span: span(declaration) }];
        };
        let (mut used, mut pending) = (Vec::new(), vec![(Vec::new(), clause)]);
        while let Some((mut path, clause)) = pending.pop() {
            let own = match clause.kind() {
                "use_list" => None,
                "use_as_clause" | "scoped_use_list" => field(clause, "path"),
                "use_wildcard" => clause.named_child(0),
                _ => Some(clause),
            };
            let is_nested = !path.is_empty();
            let words = own.map(|it| self.words(it)).unwrap_or_default();
            path.extend(words.into_iter().filter(|word| !(is_nested && *word == "self")));
            let name = match clause.kind() {
                "use_list" | "scoped_use_list" => {
                    let items = children(field(clause, "list").unwrap_or(clause));
                    pending.extend(items.into_iter().rev().map(|item| (path.clone(), item)));
                    continue;
                }
                "use_wildcard" => EVERYTHING,
                "use_as_clause" => self.name_in(clause, "alias"),
                _ => path.last().copied().unwrap_or_default(),
            };
            used.push(Used { name, path, span: span(clause) });
        }
        used
    }

    pub(super) fn use_declaration(&mut self, node: Syntax<'_>, nodes: &mut Vec<Node>) {
        let scope = self.scopes.current;
        let mut all = self.used(node);
        let globs = all.iter().filter(|it| it.name == EVERYTHING);
        let mut inline: Vec<_> =
            globs.flat_map(|it| self.names_of_inline_module(scope, &it.path, it.span)).collect();
        inline.retain(|it| matches!(self.scopes.all[scope].names.get(it.name), Some(Entry::Use(path)) if *path == it.path));
        all.extend(inline);
        for Used { name, path, span } in all {
            let wanted = [&path[..], if name == EVERYTHING { &[EVERYTHING] } else { &[] }].concat();
            let (specifier, member) = match self.scopes.locate(&wanted) {
                Located::Elsewhere(mut path) => {
                    let member = path.pop_if(|_| wanted.len() > 1);
                    (path.join("::"), member)
                }
                Located::Here(..) if wanted.len() == 1 && !is_type_name(path[0]) => {
                    let module = match self.scopes.locate(&[path[0], EVERYTHING]) {
                        Located::Elsewhere(found) => found[..found.len() - 1].join("::"),
                        Located::Here(..) => continue,
                    };
                    (module, None)
                }
                Located::Here(..) if name == EVERYTHING => continue,
                Located::Here(..) => {
                    let (name, value) = (self.scopes.spelled(name), self.path(&path, span));
                    self.export(node, &name, span, Exported::Local(name.clone()));
                    nodes.extend(
                        (!self.scopes.is_in_block())
                            .then(|| bind(&name, value.kind, span).at(span)),
                    );
                    continue;
                }
            };
            let id = self.builder.import(&specifier, member, span);

            let spelled = self.scopes.spelled(name);
            self.export(node, &spelled, span, Exported::Import(id));
            if name == EVERYTHING && (scope != FILE || !self.is_public(node)) {
                // The crate's other modules see these names too.
                let origin = Exported::Import(id);
                self.builder.module.exports.push(Export { name: name.into(), span, origin });
            }
            if !matches!(name, EVERYTHING | "_") && !self.scopes.is_in_block() {
                nodes.push(bind(&spelled, NodeKind::Import(id), span).at(span));
            }
        }
    }

    pub(super) fn module(&mut self, node: Syntax<'_>, nodes: &mut Vec<Node>) {
        let (name, place, outer) =
            (self.name_in(node, "name"), self.whole_span(node), self.scopes.current);
        let (spelled, start) = (self.scopes.spelled(name), Span::at(place.start));
        let is_free = !self.scopes.all[outer].names.contains_key(name);
        let Some((body, &inner)) =
            field(node, "body").zip(self.inline_modules.get(&node.start_byte()))
        else {
            let path = self.scopes.file_module(outer, name, self.attribute_text(node, "path"));
            let id = self.builder.import(&path.join("::"), None, place);
            self.export(node, &spelled, place, Exported::Import(id));
            return nodes
                .extend(is_free.then(|| bind(&spelled, NodeKind::Import(id), place).at(place)));
        };
        self.export(node, &spelled, place, Exported::Local(spelled.clone()));
        let decorators = self.decorators(node);
        self.scopes.current = inner;
        self.statements(body, nodes);
        // Other files reach its items as the fields of a class.
        let scope = &self.scopes.all[inner];
        let mut names: Vec<_> = scope.names.keys().chain(scope.modules.keys()).collect();
        names.sort();
        let fields = names.into_iter().map(|&name| {
            let value = NodeKind::Name(self.scopes.spelled(name)).at(start);
            Field { name: name.into(), ty: None, value: Some(value) }
        });
        let class = Class {
            name: spelled.clone(),
            decorators,
            fields: fields.collect(),
            ..Class::default()
        };
        self.scopes.current = outer;
        if is_free {
            let id = self.add_class(class);
            self.hoist(&spelled, NodeKind::Class(id));
        }
    }

    pub(super) fn is_public(&self, item: Syntax<'_>) -> bool {
        item.named_child(0).is_some_and(|first| self.code(first) == "pub")
    }

    /// Lists the item if it is `pub` without limits.
    pub(super) fn export(&mut self, item: Syntax<'_>, name: &Name, span: Span, origin: Exported) {
        if self.is_public(item) && !self.scopes.is_in_block() && name != "_" {
            self.builder.module.exports.push(Export { name: name.clone(), span, origin });
        }
    }
}
