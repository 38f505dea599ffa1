//! Lowers JavaScript functions and classes, and TypeScript's interfaces and types.

use std::mem::take;

use oxc_ast::ast::{self, ClassElement, MethodDefinitionKind, TSType};

use super::frameworks::{checked_type, has_server_directive, make_server_action};
use super::{Lowerer, span};
use crate::ir::*;

const MAX_TYPE_DEPTH: usize = 8;

impl Lowerer {
    pub(super) fn function(&mut self, it: &ast::Function<'_>) -> FunctionId {
        let mut function = self.begin_function(&it.params, it.return_type.as_deref(), span(it));
        if let Some(id) = &it.id {
            function.name = id.name.as_str().into();
        }
        function.receiver = Some("this".into());
        if it.body.as_ref().is_some_and(|body| has_server_directive(&body.directives)) {
            make_server_action(&mut function);
        }
        function.body.extend(it.body.iter().flat_map(|body| self.statements(&body.statements)));
        self.builder.end_function(function)
    }

    pub(super) fn arrow(&mut self, it: &ast::ArrowFunctionExpression<'_>) -> FunctionId {
        let mut function = self.begin_function(&it.params, it.return_type.as_deref(), span(it));
        function.body.extend(match &it.body {
            ast::ArrowFunctionBody::FunctionBody(body) => self.statements(&body.statements),
            value => {
                vec![NodeKind::Return(Some(self.boxed(value.to_expression()))).at(span(value))]
            }
        });
        self.builder.end_function(function)
    }

    /// The signature, and a body that starts by taking apart the parameters that are patterns.
    fn begin_function(
        &mut self,
        params: &ast::FormalParameters<'_>,
        returns: Option<&ast::TSTypeAnnotation<'_>>,
        whole: Span,
    ) -> Function {
        let name = take(&mut self.next_name);
        let mut function =
            Function { name, span: whole, returns: declared_type(returns), ..Function::default() };
        self.builder.begin_function();
        for it in &params.items {
            let param = Param {
                ty: declared_type(it.type_annotation.as_deref()),
                default: it.initializer.as_ref().map(|value| self.expression(value)),
                decorators: self.decorators(&it.decorators),
                ..self.param(&it.pattern, &mut function)
            };
            if it.accessibility.is_some() || it.readonly {
                let at = param.span;
                let field = NodeKind::Field(
                    Box::new(NodeKind::Name("this".into()).at(at)),
                    param.name.clone(),
                );
                let value = NodeKind::Name(param.name.clone());
                function.body.push(NodeKind::assign(field.at(at), value.at(at)).at(at));
            }
            function.params.push(param);
        }
        if let Some(it) = &params.rest {
            let param = Param { is_rest: true, ..self.param(&it.rest.argument, &mut function) };
            function.params.push(param);
        }
        function
    }

    fn param(&mut self, pattern: &ast::BindingPattern<'_>, function: &mut Function) -> Param {
        let (target, at) = (self.pattern(pattern), span(pattern));
        let name = target.as_name().cloned().unwrap_or_else(|| {
            let name = keys_of(&target)
                .filter(|name| function.params.iter().all(|it| it.name != *name))
                .unwrap_or_else(|| format!("#{}", function.params.len()).into());
            function
                .body
                .push(NodeKind::assign(target, NodeKind::Name(name.clone()).at(at)).at(at));
            name
        });
        Param { name, span: at, ..Param::default() }
    }

    fn decorators(&mut self, decorators: &[ast::Decorator<'_>]) -> Vec<Node> {
        decorators.iter().map(|decorator| self.expression(&decorator.expression)).collect()
    }

    pub(super) fn class(&mut self, it: &ast::Class<'_>) -> ClassId {
        let given = take(&mut self.next_name);
        let id = self.builder.begin_class();
        let mut class = Class {
            name: it.id.as_ref().map_or(given, |id| id.name.as_str().into()),
            bases: it.heritage.iter().map(|base| self.expression(&base.expression)).collect(),
            decorators: self.decorators(&it.decorators),
            ..Class::default()
        };
        for element in &it.body.body {
            match element {
                ClassElement::MethodDefinition(it) if it.value.body.is_some() => {
                    class.methods.push(self.method(it, id));
                    let params = it.value.params.items.iter();
                    class.fields.extend(
                        params.filter(|it| it.accessibility.is_some() || it.readonly).filter_map(
                            |it| {
                                let name = it.pattern.get_identifier_name()?.as_str().into();
                                Some(Field {
                                    name,
                                    ty: declared_type(it.type_annotation.as_deref()),
                                    value: None,
                                })
                            },
                        ),
                    );
                }
                ClassElement::PropertyDefinition(it) => {
                    let name = key_name(&it.key);
                    let value = it.value.as_ref().map(|value| self.named(Some(&name), value));
                    if let Some(NodeKind::Function(method)) = value.as_ref().map(|it| &it.kind) {
                        let function = &mut self.builder.module.functions[*method];
                        (function.class, function.receiver) = (Some(id), Some("this".into()));
                        function.is_private = is_private(&it.key, it.accessibility);
                        class.methods.push(*method);
                    } else {
                        class.fields.push(Field {
                            name,
                            ty: checked_type(&self.builder.module, &it.decorators)
                                .or_else(|| declared_type(it.type_annotation.as_deref())),
                            value,
                        });
                    }
                }
                ClassElement::StaticBlock(it) => {
                    let value = Some(NodeKind::Block(self.statements(&it.body)).at(span(element)));
                    class.fields.push(Field { name: Name::default(), ty: None, value });
                }
                _ => {}
            }
        }
        self.builder.module.classes[id] = class;
        id
    }

    fn method(&mut self, it: &ast::MethodDefinition<'_>, class: ClassId) -> FunctionId {
        let decorators = self.decorators(&it.decorators);
        let id = self.function(&it.value);
        let function = &mut self.builder.module.functions[id];
        *function = Function {
            name: key_name(&it.key),
            span: span(it),
            class: Some(class),
            is_constructor: it.kind == MethodDefinitionKind::Constructor,
            is_getter: it.kind == MethodDefinitionKind::Get,
            is_private: is_private(&it.key, it.accessibility),
            decorators,
            ..take(function)
        };
        id
    }

    pub(super) fn interface(&mut self, it: &ast::TSInterfaceDeclaration<'_>) -> ClassId {
        let fields = it.body.body.iter().filter_map(|member| {
            let ast::TSSignature::TSPropertySignature(it) = member else { return None };
            let ty = declared_type(it.type_annotation.as_deref());
            Some(Field { name: key_name(&it.key), ty, value: None })
        });
        let id = self.builder.begin_class();
        self.builder.module.classes[id] = Class {
            name: it.id.name.as_str().into(),
            fields: fields.collect(),
            ..Class::default()
        };
        id
    }
}

fn key_name(key: &ast::PropertyKey<'_>) -> Name {
    key.name().unwrap_or_default().into()
}

fn is_private(key: &ast::PropertyKey<'_>, accessibility: Option<ast::TSAccessibility>) -> bool {
    key.is_private_identifier()
        || accessibility.is_some_and(|it| it != ast::TSAccessibility::Public)
        || key.name().is_none_or(|name| name.starts_with('_'))
}

pub(super) fn declared_type(annotation: Option<&ast::TSTypeAnnotation<'_>>) -> Option<Type> {
    type_within(&annotation?.type_annotation, MAX_TYPE_DEPTH)
}

fn type_within(ty: &TSType<'_>, depth: usize) -> Option<Type> {
    let depth = depth.checked_sub(1)?;
    match ty {
        TSType::TSStringKeyword(_) => Some(Type::named("string")),
        TSType::TSNumberKeyword(_) => Some(Type::named("number")),
        TSType::TSBooleanKeyword(_) => Some(Type::named("boolean")),
        TSType::TSTypeOperatorType(it) => type_within(&it.type_annotation, depth),
        TSType::TSArrayType(it) => {
            let arguments = type_within(&it.element_type, depth).into_iter().collect();
            Some(Type { name: "Array".into(), arguments })
        }
        TSType::TSUnionType(it) => {
            let is_absent = |it: &&TSType<'_>| {
                matches!(it, TSType::TSNullKeyword(_) | TSType::TSUndefinedKeyword(_))
            };
            let mut present = it.types.iter().filter(|it| !is_absent(it));
            type_within(present.next().filter(|_| present.next().is_none())?, depth)
        }
        TSType::TSTypeReference(it) => {
            let arguments = it.type_arguments.iter().flat_map(|it| &it.params);
            let mut arguments = arguments.filter_map(|it| type_within(it, depth));
            match it.type_name.to_string() {
                name if name == "Promise" || name == "Readonly" => arguments.next(),
                name => Some(Type { name: name.into(), arguments: arguments.collect() }),
            }
        }
        _ => None,
    }
}

/// `{a,b}` for the pattern `{ b, a }`: a name by which models can know the parameter.
fn keys_of(pattern: &Node) -> Option<Name> {
    let NodeKind::Record(entries) = &pattern.kind else { return None };
    let mut keys: Vec<_> = entries.iter().filter_map(|it| Some(it.0.as_text()?.as_str())).collect();
    keys.sort_unstable();
    Some(format!("{{{}}}", keys.join(",")).into())
}
