//! Lowers Python statements.

use ruff_python_ast::{self as ast, Expr, Pattern, Stmt};

use super::expressions::operator;
use super::{Lowerer, span};
use crate::ir::*;
use crate::languages::builder::{Lowering, bind};

/// Those whose text the program did not write: any at all, and a database's.
const BROAD_ERRORS: [&str; 8] = [
    "Exception",
    "BaseException",
    "Error",
    "DatabaseError",
    "IntegrityError",
    "OperationalError",
    "ProgrammingError",
    "SQLAlchemyError",
];

impl Lowerer {
    pub(super) fn statements(&mut self, body: &[Stmt]) -> Vec<Node> {
        body.iter().map(|statement| self.statement(statement)).collect()
    }

    fn block(&mut self, body: &[Stmt]) -> Node {
        let ends = body.first().zip(body.last());
        let whole = ends.map(|(first, last)| Span::new(span(first).start, span(last).end));
        NodeKind::Block(self.statements(body)).at(whole.unwrap_or_default())
    }

    pub(super) fn statement(&mut self, statement: &Stmt) -> Node {
        self.nested(span(statement), |this| this.statement_kind(statement))
    }

    fn statement_kind(&mut self, statement: &Stmt) -> NodeKind {
        let whole = span(statement);
        match statement {
            Stmt::FunctionDef(def) => {
                bind(&def.name, NodeKind::Function(self.function(def, None)), whole)
            }
            Stmt::ClassDef(def) => bind(&def.name, NodeKind::Class(self.class(def)), whole),
            Stmt::Return(it) => NodeKind::Return(it.value.as_ref().map(|value| self.boxed(value))),
            Stmt::Raise(it) => NodeKind::Throw(it.exc.as_ref().map(|error| self.boxed(error))),
            Stmt::Delete(it) => NodeKind::Unknown(self.expressions(&it.targets)),
            Stmt::TypeAlias(it) => {
                NodeKind::assign(self.expression(&it.name), NodeKind::nothing().at(whole))
            }
            Stmt::Assign(it) => self.assignment(&it.targets, &it.value, whole),
            Stmt::AugAssign(it) => {
                let (target, value) = (self.expression(&it.target), self.expression(&it.value));
                let result = NodeKind::binary(operator(it.op), target.clone(), value);
                NodeKind::assign(target, result.at(whole))
            }
            Stmt::AnnAssign(it) => NodeKind::Assign(Box::new(Assign {
                target: self.expression(&it.target),
                ty: self.declared_type(&it.annotation),
                value: self.optional(it.value.as_deref(), Span::at(whole.end)),
                is_block_scoped: false,
            })),
            Stmt::For(it) => {
                let each = (self.expression(&it.target), self.expression(&it.iter));
                let repeat = NodeKind::repeat(Some(each), None, self.block(&it.body));
                self.with_loop_else(repeat, span(&*it.iter), &it.orelse, whole)
            }
            Stmt::While(it) => {
                let condition = self.expression(&it.test);
                let repeat = NodeKind::repeat(None, Some(condition), self.block(&it.body));
                self.with_loop_else(repeat, span(&*it.test), &it.orelse, whole)
            }
            Stmt::If(it) => self.branch(&it.test, &it.body, &it.elif_else_clauses, whole.end),
            Stmt::With(it) => {
                let mut nodes: Vec<_> = it.items.iter().map(|item| self.with_item(item)).collect();
                nodes.extend(self.statements(&it.body));
                NodeKind::Block(nodes)
            }
            Stmt::Match(it) => {
                let subject = self.expression(&it.subject);
                let arms = it.cases.iter().map(|case| self.arm(case, &subject)).collect();
                NodeKind::Switch { subject: Box::new(subject), arms }
            }
            Stmt::Try(it) => self.attempt(it),
            Stmt::Assert(it) => {
                let failed = NodeKind::Not(self.boxed(&it.test)).at(span(&*it.test));
                NodeKind::branch(failed, NodeKind::Throw(None).at(Span::at(whole.end)), None)
            }
            Stmt::Import(it) => {
                self.imports(it.is_lazy, &it.names, |this, alias| this.import(alias, whole))
            }
            Stmt::ImportFrom(it) => {
                let module = it.module.as_ref().map_or("", |name| name.as_str());
                let specifier = ".".repeat(it.level as usize) + module;
                self.imports(it.is_lazy, &it.names, |this, alias| {
                    let id = this.builder.import(&specifier, Some(&alias.name), whole);
                    let local = alias.asname.as_ref().unwrap_or(&alias.name);
                    bind(local, NodeKind::Import(id), whole).at(span(alias))
                })
            }
            Stmt::Expr(it) => {
                let is_docstring = it.value.is_string_literal_expr();
                self.builder.module.comments.extend(is_docstring.then_some(whole));
                self.expression(&it.value).kind
            }
            Stmt::Break(_) => NodeKind::Break,
            Stmt::Continue(_) => NodeKind::Continue,
            Stmt::Global(_) | Stmt::Nonlocal(_) | Stmt::Pass(_) | Stmt::IpyEscapeCommand(_) => {
                NodeKind::nothing()
            }
        }
    }

    fn assignment(&mut self, targets: &[Expr], value: &Expr, whole: Span) -> NodeKind {
        let Some((first, rest)) = targets.split_first() else { return self.expression(value).kind };
        let target = self.expression(first);
        let value = match rest {
            [] => self.expression(value),
            _ => self.nested(whole, |this| this.assignment(rest, value, whole)),
        };
        NodeKind::assign(target, value)
    }

    /// A loop's `else` runs unless the loop breaks, so it counts as a branch that may be taken.
    fn with_loop_else(
        &mut self,
        repeat: NodeKind,
        head: Span,
        body: &[Stmt],
        whole: Span,
    ) -> NodeKind {
        if body.is_empty() {
            return repeat;
        }
        let body = self.block(body);
        let (before, after) = (Span::new(whole.start, body.span.start), body.span);
        let maybe = NodeKind::branch(NodeKind::nothing().at(head), body, None);
        NodeKind::Block(vec![repeat.at(before), maybe.at(after)])
    }

    fn branch(
        &mut self,
        test: &Expr,
        body: &[Stmt],
        rest: &[ast::ElifElseClause],
        end: u32,
    ) -> NodeKind {
        let condition = self.expression(test);
        let timing = import_timing(&self.builder.module, &condition).unwrap_or(self.builder.timing);
        let then = self.with_timing(timing, |this| this.block(body));
        let otherwise = rest.split_first().map(|(clause, rest)| match &clause.test {
            Some(test) => self.nested(Span::new(span(clause).start, end), |this| {
                this.branch(test, &clause.body, rest, end)
            }),
            None => self.block(&clause.body),
        });
        NodeKind::branch(condition, then, otherwise)
    }

    fn with_item(&mut self, item: &ast::WithItem) -> Node {
        let value = self.expression(&item.context_expr);
        match &item.optional_vars {
            Some(target) => NodeKind::assign(self.expression(target), value).at(span(item)),
            None => value,
        }
    }

    fn attempt(&mut self, it: &ast::StmtTry) -> NodeKind {
        let mut body = self.statements(&it.body);
        body.extend(self.statements(&it.orelse));
        let handlers = it.handlers.iter();
        let handlers = handlers.map(|ast::ExceptHandler::ExceptHandler(it)| self.handler(it));
        let handlers = handlers.collect();
        let finally = (!it.finalbody.is_empty()).then(|| Box::new(self.block(&it.finalbody)));
        let end = body.last().map_or(0, |last| last.span.end);
        let body = Box::new(NodeKind::Block(body).at(Span::new(span(it).start, end)));
        NodeKind::Try { body, handlers, finally }
    }

    fn handler(&mut self, clause: &ast::ExceptHandlerExceptHandler) -> Node {
        let body = self.block(&clause.body);
        let ty = clause.type_.as_deref().and_then(|it| self.declared_type(it));
        let is_broad = ty.is_some_and(|it| BROAD_ERRORS.contains(&it.short_name()));
        let name = clause.name.as_ref().filter(|_| is_broad);
        self.builder.module.caught.extend(name.map(|it| (body.span, it.as_str().into())));
        body
    }

    fn arm(&mut self, case: &ast::MatchCase, subject: &Node) -> Arm {
        let (mut values, mut body) = (Vec::new(), Vec::new());
        let choices = match &case.pattern {
            Pattern::MatchOr(it) => &it.patterns[..],
            single => std::slice::from_ref(single),
        };
        for pattern in choices {
            match pattern {
                Pattern::MatchValue(it) => values.push(self.expression(&it.value)),
                Pattern::MatchAs(it) if it.pattern.is_none() && case.guard.is_none() => {}
                other => values.push(NodeKind::nothing().at(span(other))),
            }
        }
        // Only a name is cheap to repeat, and it has no effects.
        let whole =
            subject.as_name().map_or(NodeKind::nothing(), |name| NodeKind::Name(name.clone()));
        for name in captures(&case.pattern) {
            body.push(bind(name, whole.clone(), span(name)).at(span(name)));
        }
        body.extend(case.guard.iter().map(|guard| self.expression(guard)));
        body.extend(self.statements(&case.body));
        Arm { values, body: NodeKind::Block(body).at(span(case)), falls_through: false }
    }

    fn imports(
        &mut self,
        is_lazy: bool,
        names: &[ast::Alias],
        lower: impl Fn(&mut Self, &ast::Alias) -> Node,
    ) -> NodeKind {
        let timing = if is_lazy { Timing::Lazy } else { self.builder.timing };
        self.with_timing(timing, |this| {
            NodeKind::Block(names.iter().map(|alias| lower(this, alias)).collect())
        })
    }

    fn import(&mut self, alias: &ast::Alias, whole: Span) -> Node {
        let mut id = self.builder.import(&alias.name, None, whole);
        let mut local = alias.asname.as_ref().unwrap_or(&alias.name).as_str();
        // `import a.b` loads `a.b` but binds `a`.
        if let Some((package, _)) = local.split_once('.') {
            id = self.with_timing(Timing::Lazy, |this| this.builder.import(package, None, whole));
            local = package;
        }
        bind(local, NodeKind::Import(id), whole).at(span(alias))
    }
}

/// The timing of imports under a condition that is false while a module is imported.
fn import_timing(module: &Module, condition: &Node) -> Option<Timing> {
    match &condition.kind {
        NodeKind::Constant(Constant::Bool(false)) => Some(Timing::TypeOnly),
        NodeKind::Binary(Operator::Equal, left, _) if left.as_name()? == "__name__" => {
            Some(Timing::Lazy)
        }
        NodeKind::Binary(Operator::And | Operator::Or, left, right) => {
            import_timing(module, left).or_else(|| import_timing(module, right))
        }
        _ => matches!(module.original(condition.last_name()?), "TYPE_CHECKING" | "MYPY")
            .then_some(Timing::TypeOnly),
    }
}

fn captures(pattern: &Pattern) -> Vec<&ast::Identifier> {
    let (mut names, mut pending) = (Vec::new(), vec![pattern]);
    while let Some(pattern) = pending.pop() {
        match pattern {
            Pattern::MatchAs(it) => {
                names.extend(&it.name);
                pending.extend(it.pattern.as_deref());
            }
            Pattern::MatchStar(it) => names.extend(&it.name),
            Pattern::MatchSequence(it) => pending.extend(&it.patterns),
            Pattern::MatchOr(it) => pending.extend(&it.patterns),
            Pattern::MatchMapping(it) => pending.extend(&it.patterns),
            Pattern::MatchClass(it) => {
                pending.extend(&it.arguments.patterns);
                pending.extend(it.arguments.keywords.iter().map(|keyword| &keyword.pattern));
            }
            Pattern::MatchValue(_) | Pattern::MatchSingleton(_) => {}
        }
    }
    names
}
