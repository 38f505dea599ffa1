//! Types, and their declarations.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node as Syntax;

use super::literals::COMPUTED_KEYS;
use super::{Lowerer, all_of, first_child};
use crate::ir::*;
use crate::languages::builder::bind;
use crate::languages::syntax_tree::{children, span};
use crate::models::fixed_regex;

/// Types nest no deeper in the IR.
const MAX_TYPE_DEPTH: usize = 6;

/// A struct tag by which a validator accepts only harmless text.
static LIMITING_TAG: LazyLock<Regex> = LazyLock::new(|| {
    fixed_regex(
        r#"\b(binding|validate):"([^"|]*,)?(oneof=|(alpha|alphanum|numeric|number|hexadecimal|uuid\d?|ulid|ip|ipv[46])[,"])"#,
    )
});

impl<'s> Lowerer<'s> {
    pub(super) fn type_in(&self, node: Syntax<'_>, field: &str) -> Option<Type> {
        self.type_of(node.child_by_field_name(field)?)
    }

    pub(super) fn type_of(&self, node: Syntax<'_>) -> Option<Type> {
        self.type_within(node, MAX_TYPE_DEPTH)
    }

    fn type_within(&self, node: Syntax<'_>, depth: usize) -> Option<Type> {
        let depth = depth.checked_sub(1)?;
        let inner = |field| self.type_within(node.child_by_field_name(field)?, depth);
        let holding = |name: &str, fields: &[&'static str]| {
            let arguments = fields.iter().map(|it| inner(*it).unwrap_or(Type::named("any")));
            Some(Type { name: name.into(), arguments: arguments.collect() })
        };
        match node.kind() {
            "type_identifier" | "identifier" => Some(Type::named(self.code(node))),
            "qualified_type" => {
                let parts = [self.code_of(node, "package"), self.code_of(node, "name")];
                Some(Type::named(parts.join(".")))
            }
            "pointer_type" | "parenthesized_type" | "type_elem" => {
                self.type_within(first_child(node)?, depth)
            }
            "generic_type" => inner("type"),
            "slice_type" | "array_type" | "implicit_length_array_type" => {
                match self.code_of(node, "element") {
                    "byte" | "rune" | "uint8" => Some(Type::named("string")),
                    _ => holding("slice", &["element"]),
                }
            }
            "channel_type" => holding("slice", &["value"]),
            "map_type" => holding("map", &["key", "value"]),
            // Only a declared variable gets an unnamed struct's fields.
            "struct_type" => Some(Type::named(unnamed_struct(node))),
            _ => None,
        }
    }

    /// Declares the struct if `node` is one that has no name, so that its type can be found.
    pub(super) fn declare_unnamed_struct(&mut self, node: Syntax<'_>) -> Option<Node> {
        let ty = node.child_by_field_name("type").filter(|it| it.kind() == "struct_type")?;
        let name = unnamed_struct(ty);
        let id = self.class(&name, ty);
        Some(bind(&name, NodeKind::Class(id), span(ty)).at(span(ty)))
    }

    pub(super) fn type_declaration(&mut self, spec: Syntax<'_>) -> Option<Node> {
        let (name, ty) = (self.code_of(spec, "name"), spec.child_by_field_name("type")?);
        let value = match self.type_of(ty) {
            Some(other) if spec.kind() == "type_alias" && is_named(ty) => {
                reference(&other, span(ty)).kind
            }
            _ => NodeKind::Class(self.class(name, ty)),
        };
        Some(bind(name, value, span(spec)).at(span(spec)))
    }

    fn class(&mut self, name: &str, ty: Syntax<'_>) -> ClassId {
        let id = self.builder.begin_class();
        let mut class = Class { name: name.into(), ..Class::default() };
        match ty.kind() {
            "struct_type" => {
                let fields = first_child(ty).map(children).unwrap_or_default();
                fields.into_iter().for_each(|field| self.add_field(&mut class, field));
            }
            "interface_type" => {
                class.role = ClassRole::StructuralInterface;
                for element in children(ty) {
                    if element.kind() == "method_elem" {
                        class.methods.push(self.function(element, Some(id)));
                    } else {
                        let base = self.type_of(element);
                        class.bases.extend(base.map(|it| reference(&it, span(element))));
                    }
                }
            }
            _ if is_number(self.code(ty)) => class.role = ClassRole::Enumeration,
            _ => {
                let base = self.type_of(ty).filter(|_| is_named(ty) && self.code(ty) != "string");
                class.bases.extend(base.map(|it| reference(&it, span(ty))));
                class.methods.push(self.conversion(id, span(ty)));
            }
        }
        self.builder.module.classes[id] = class;
        id
    }

    fn add_field(&self, class: &mut Class, field: Syntax<'_>) {
        let ty = match LIMITING_TAG.is_match(self.code_of(field, "tag")) {
            true => Some(Type::named("validated")),
            false => self.type_in(field, "type"),
        };
        let mut names: Vec<_> = all_of(field, "name").into_iter().map(|it| self.code(it)).collect();
        if let Some(embedded) = ty.as_ref().filter(|_| names.is_empty()) {
            class.bases.push(reference(embedded, span(field)));
            names.push(embedded.short_name());
        }
        class.fields.extend(names.into_iter().map(|name| Field {
            name: name.into(),
            ty: Some(ty.clone().unwrap_or(Type::named("any"))),
            value: None,
        }));
    }

    /// The constructor of a type that is no struct: the new value holds whatever it is given.
    fn conversion(&mut self, class: ClassId, span: Span) -> FunctionId {
        let named = |name: &str| NodeKind::Name(name.into()).at(span);
        let param =
            |name: &str, is_rest| Param { name: name.into(), span, is_rest, ..Param::default() };
        let copy = |from| NodeKind::call(named("copy"), [named("this"), named(from)]).at(span);
        self.builder.begin_function();
        self.builder.end_function(Function {
            span,
            class: Some(class),
            receiver: Some("this".into()),
            is_constructor: true,
            is_private: true,
            params: vec![param("value", false), param("items", true), param(COMPUTED_KEYS, false)],
            body: vec![copy("value"), copy("items")],
            ..Function::default()
        })
    }

    /// The type of a function's first result.
    pub(super) fn result_type(&self, function: Syntax<'_>) -> Option<Type> {
        let result = function.child_by_field_name("result")?;
        match result.kind() {
            "parameter_list" => self.type_in(first_child(result)?, "type"),
            _ => self.type_of(result),
        }
    }
}

/// The type as an expression.
pub fn reference(ty: &Type, span: Span) -> Node {
    let (package, name) =
        ty.name.split_once('.').map_or((None, &*ty.name), |it| (Some(it.0), it.1));
    match package {
        Some(package) => {
            NodeKind::Field(Box::new(NodeKind::Name(package.into()).at(span)), name.into())
        }
        None => NodeKind::Name(name.into()),
    }
    .at(span)
}

pub fn is_named(ty: Syntax<'_>) -> bool {
    let ty = if ty.kind() == "pointer_type" { first_child(ty).unwrap_or(ty) } else { ty };
    matches!(ty.kind(), "type_identifier" | "qualified_type" | "generic_type")
}

pub fn is_number(name: &str) -> bool {
    let base = name.trim_end_matches(|c: char| c.is_ascii_digit());
    matches!(base, "int" | "uint" | "uintptr" | "float" | "complex" | "bool")
}

fn unnamed_struct(node: Syntax<'_>) -> Name {
    format!("struct@{}", node.start_byte()).into()
}
