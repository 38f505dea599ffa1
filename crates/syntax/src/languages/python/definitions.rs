//! Lowers Python functions and classes.

use ruff_python_ast::{self as ast, Stmt};

use super::constraints::apply_validators;
use super::{Lowerer, span};
use crate::ir::*;

impl Lowerer {
    pub(super) fn function(
        &mut self,
        def: &ast::StmtFunctionDef,
        class: Option<ClassId>,
    ) -> FunctionId {
        let decorators = self.decorators(&def.decorator_list);
        let is_marked = |mark: &str| {
            let mut names = decorators.iter().filter_map(Node::last_name);
            names.any(|it| self.builder.module.original(it).ends_with(mark))
        };
        let (is_static, is_getter) = (is_marked("staticmethod"), is_marked("property"));
        self.builder.begin_function();
        let mut params = self.params(&def.parameters);
        let has_receiver =
            class.is_some() && !is_static && params.first().is_some_and(|first| !first.is_rest);
        let function = Function {
            is_abstract: false,
            name: def.name.as_str().into(),
            span: span(def),
            class,
            receiver: has_receiver.then(|| params.remove(0).name),
            is_constructor: class.is_some() && def.name.as_str() == "__init__",
            is_getter,
            is_private: def.name.starts_with('_'),
            params,
            returns: def.returns.as_deref().and_then(|it| self.declared_type(it)),
            body: self.statements(&def.body),
            decorators,
            parent: None,
        };
        self.builder.end_function(function)
    }

    pub(super) fn lambda(&mut self, lambda: &ast::ExprLambda) -> FunctionId {
        self.builder.begin_function();
        let params = lambda.parameters.as_ref().map(|it| self.params(it)).unwrap_or_default();
        let body = vec![NodeKind::Return(Some(self.boxed(&lambda.body))).at(span(&*lambda.body))];
        self.builder.end_function(Function {
            span: span(lambda),
            params,
            body,
            ..Function::default()
        })
    }

    fn params(&mut self, params: &ast::Parameters) -> Vec<Param> {
        let lower = |param: ast::AnyParameterRef<'_>| Param {
            name: param.name().as_str().into(),
            span: span(param.name()),
            ty: (param.annotation().and_then(|it| self.constrained_type(it, param.default())))
                .filter(|_| !param.is_variadic()),
            default: param.default().map(|value| self.expression(value)),
            decorators: self.expressions(param.annotation().map_or(&[], |it| self.metadata(it))),
            is_rest: param.is_variadic(),
        };
        params.iter().map(lower).collect()
    }

    fn decorators(&mut self, decorators: &[ast::Decorator]) -> Vec<Node> {
        decorators.iter().map(|decorator| self.expression(&decorator.expression)).collect()
    }

    pub(super) fn class(&mut self, def: &ast::StmtClassDef) -> ClassId {
        let id = self.builder.begin_class();
        let mut class = Class {
            name: def.name.as_str().into(),
            bases: self.expressions(def.bases()),
            decorators: self.decorators(&def.decorator_list),
            ..Class::default()
        };
        for statement in &def.body {
            if let Stmt::FunctionDef(method) = statement {
                class.methods.push(self.function(method, Some(id)));
                continue;
            }
            let node = self.statement(statement);
            class.fields.push(match node.kind {
                NodeKind::Assign(assign) => Field {
                    name: assign.target.as_name().cloned().unwrap_or_default(),
                    ty: (statement.as_ann_assign_stmt())
                        .and_then(|it| self.constrained_type(&it.annotation, it.value.as_deref())),
                    value: Some(assign.value),
                },
                _ => Field { name: Name::default(), ty: None, value: Some(node) },
            });
        }
        apply_validators(&mut class, &self.builder.module);
        self.builder.module.classes[id] = class;
        id
    }
}
