//! Lowers JavaScript statements.

use oxc_ast::ast::{self, Declaration, Statement};

use super::definitions::declared_type;
use super::{Lowerer, span};
use crate::ir::*;
use crate::languages::builder::{Lowering, bind};

impl Lowerer {
    pub(super) fn statements(&mut self, body: &[Statement<'_>]) -> Vec<Node> {
        body.iter().map(|statement| self.statement(statement)).collect()
    }

    fn block(&mut self, block: &ast::BlockStatement<'_>) -> Node {
        NodeKind::Block(self.statements(&block.body)).at(span(block))
    }

    fn statement(&mut self, statement: &Statement<'_>) -> Node {
        self.nested(span(statement), |this| this.statement_kind(statement))
    }

    fn statement_kind(&mut self, statement: &Statement<'_>) -> NodeKind {
        if let Some(declaration) = statement.as_declaration() {
            return self.declaration(declaration);
        }
        if let Some(declaration) = statement.as_module_declaration() {
            return self.module_declaration(declaration);
        }
        match statement {
            Statement::BlockStatement(it) => self.block(it).kind,
            Statement::ExpressionStatement(it) => self.expression(&it.expression).kind,
            Statement::BreakStatement(_) => NodeKind::Break,
            Statement::ContinueStatement(_) => NodeKind::Continue,
            Statement::ReturnStatement(it) => {
                NodeKind::Return(it.argument.as_ref().map(|it| self.boxed(it)))
            }
            Statement::ThrowStatement(it) => NodeKind::Throw(Some(self.boxed(&it.argument))),
            Statement::IfStatement(it) => NodeKind::branch(
                self.expression(&it.test),
                self.statement(&it.consequent),
                it.alternate.as_ref().map(|it| self.statement(it)),
            ),
            Statement::WhileStatement(it) => {
                NodeKind::repeat(None, Some(self.expression(&it.test)), self.statement(&it.body))
            }
            Statement::DoWhileStatement(it) => {
                let body =
                    NodeKind::Block(vec![self.statement(&it.body), self.expression(&it.test)]);
                NodeKind::repeat(None, None, body.at(span(&**it)))
            }
            Statement::ForStatement(it) => self.counted_loop(it),
            Statement::ForInStatement(it) => {
                let (whole, start) = (span(&it.right), Span::at(span(&it.right).start));
                let object = Box::new(NodeKind::Name("Object".into()).at(start));
                let keys = NodeKind::Field(object, "keys".into()).at(start);
                let keys = NodeKind::call(keys, [self.expression(&it.right)]).at(whole);
                self.each_loop(&it.left, keys, &it.body)
            }
            Statement::ForOfStatement(it) => {
                let items = self.expression(&it.right);
                self.each_loop(&it.left, items, &it.body)
            }
            Statement::LabeledStatement(it) => {
                // A `break` leaves the labelled statement, as it would leave a switch.
                let body = self.statement(&it.body);
                let subject = Box::new(NodeKind::nothing().at(span(&it.label)));
                NodeKind::Switch {
                    subject,
                    arms: vec![Arm { values: Vec::new(), body, falls_through: false }],
                }
            }
            Statement::WithStatement(it) => {
                NodeKind::Block(vec![self.expression(&it.object), self.statement(&it.body)])
            }
            Statement::SwitchStatement(it) => NodeKind::Switch {
                subject: self.boxed(&it.discriminant),
                arms: it.cases.iter().map(|case| self.arm(case)).collect(),
            },
            Statement::TryStatement(it) => NodeKind::Try {
                body: Box::new(self.block(&it.block)),
                handlers: it.handler.iter().map(|handler| self.handler(handler)).collect(),
                finally: it.finalizer.as_ref().map(|block| Box::new(self.block(block))),
            },
            _ => NodeKind::nothing(),
        }
    }

    fn handler(&mut self, clause: &ast::CatchClause<'_>) -> Node {
        let body = self.block(&clause.body);
        let name = clause.param.as_ref().and_then(|it| it.pattern.get_identifier_name());
        self.builder.module.caught.extend(name.map(|it| (body.span, it.as_str().into())));
        body
    }

    fn arm(&mut self, case: &ast::SwitchCase<'_>) -> Arm {
        Arm {
            values: case.test.iter().map(|value| self.expression(value)).collect(),
            body: NodeKind::Block(self.statements(&case.consequent)).at(span(case)),
            falls_through: true,
        }
    }

    fn counted_loop(&mut self, it: &ast::ForStatement<'_>) -> NodeKind {
        let start = it.init.as_ref().map(|init| match init {
            ast::ForStatementInit::VariableDeclaration(names) => {
                self.variables(names).at(span(init))
            }
            other => self.expression(other.to_expression()),
        });
        let condition = it.test.as_ref().map(|test| self.expression(test));
        let mut body = vec![self.statement(&it.body)];
        body.extend(it.update.as_ref().map(|update| self.expression(update)));
        let repeat = NodeKind::repeat(None, condition, NodeKind::Block(body).at(span(&it.body)));
        NodeKind::Block(start.into_iter().chain([repeat.at(span(it))]).collect())
    }

    fn each_loop(
        &mut self,
        item: &ast::ForStatementLeft<'_>,
        over: Node,
        body: &Statement<'_>,
    ) -> NodeKind {
        let item = match item {
            ast::ForStatementLeft::VariableDeclaration(it) => match it.declarations.first() {
                Some(first) => self.pattern(&first.id),
                None => NodeKind::nothing().at(span(item)),
            },
            other => self.target(other.to_assignment_target()),
        };
        NodeKind::repeat(Some((item, over)), None, self.statement(body))
    }

    pub(super) fn declaration(&mut self, declaration: &Declaration<'_>) -> NodeKind {
        let whole = span(declaration);
        let name = declaration.id().map_or("", |id| id.name.as_str());
        let value = match declaration {
            Declaration::VariableDeclaration(it) => return self.variables(it),
            // An overload signature; the implementation follows.
            Declaration::FunctionDeclaration(it) if it.body.is_none() => {
                return NodeKind::nothing();
            }
            Declaration::FunctionDeclaration(it) => NodeKind::Function(self.function(it)),
            Declaration::ClassDeclaration(it) => NodeKind::Class(self.class(it)),
            Declaration::TSInterfaceDeclaration(it) => NodeKind::Class(self.interface(it)),
            Declaration::TSEnumDeclaration(_) => NodeKind::Record(Vec::new()),
            Declaration::TSNamespaceDeclaration(it) => self.namespace(it),
            Declaration::TSImportEqualsDeclaration(it) => match &it.module_reference {
                ast::TSModuleReference::ExternalModuleReference(module) => {
                    NodeKind::Import(self.builder.import(&module.expression.value, None, whole))
                }
                _ => NodeKind::nothing(),
            },
            _ => return NodeKind::nothing(),
        };
        bind(name, value, whole)
    }

    fn namespace(&mut self, namespace: &ast::TSNamespaceDeclaration<'_>) -> NodeKind {
        let exports = self.builder.module.exports.len();
        let body = match &namespace.body {
            ast::TSNamespaceDeclarationBody::TSModuleBlock(block) => self.statements(&block.body),
            ast::TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => {
                vec![self.nested(span(&**inner), |this| this.namespace(inner))]
            }
        };
        // What a namespace exports is not exported by the file.
        self.builder.module.exports.truncate(exports);
        NodeKind::Unknown(body)
    }

    fn variables(&mut self, declaration: &ast::VariableDeclaration<'_>) -> NodeKind {
        let mut lower = |it: &ast::VariableDeclarator<'_>| {
            let target = self.pattern(&it.id);
            let value = match &it.init {
                Some(value) => self.named(target.last_name(), value),
                None => NodeKind::nothing().at(Span::at(it.span.end)),
            };
            let ty = declared_type(it.type_annotation.as_deref());
            let is_block_scoped = !declaration.kind.is_var();
            NodeKind::Assign(Box::new(Assign { target, ty, value, is_block_scoped }))
        };
        match &declaration.declarations[..] {
            [only] => lower(only),
            // Not a block, which would end the names' scope.
            several => NodeKind::Unknown(several.iter().map(|it| lower(it).at(span(it))).collect()),
        }
    }
}
