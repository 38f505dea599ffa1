//! Lowers JavaScript expressions.

use oxc_ast::ast::{self, BinaryOperator, Expression, MemberExpression, UnaryOperator};

use super::{Lowerer, span};
use crate::ir::*;
use crate::languages::builder::Lowering;

impl Lowerer {
    pub(super) fn expression(&mut self, expression: &Expression<'_>) -> Node {
        self.nested(span(expression), |this| this.expression_kind(expression))
    }

    pub(super) fn boxed(&mut self, expression: &Expression<'_>) -> Box<Node> {
        Box::new(self.expression(expression))
    }

    /// Lowers a value that takes `name` if it is an anonymous function or class.
    pub(super) fn named(&mut self, name: Option<&Name>, value: &Expression<'_>) -> Node {
        if value.is_anonymous_function_definition() {
            self.next_name = name.cloned().unwrap_or_default();
        }
        self.expression(value)
    }

    fn expression_kind(&mut self, expression: &Expression<'_>) -> NodeKind {
        if let Some(member) = expression.as_member_expression() {
            return self.member(member);
        }
        let start = Span::at(span(expression).start);
        match expression {
            Expression::BooleanLiteral(it) => NodeKind::Constant(Constant::Bool(it.value)),
            Expression::NullLiteral(_) => NodeKind::Constant(Constant::Null),
            Expression::NumericLiteral(it) if it.value.fract() == 0.0 => integer(it.value as i64),
            Expression::StringLiteral(it) => NodeKind::text(&it.value),
            Expression::RegExpLiteral(it) => {
                NodeKind::Constant(Constant::Regex(it.regex.to_string().into()))
            }
            Expression::TemplateLiteral(it) => self.template(it),
            Expression::Identifier(it) if it.name == "undefined" => {
                NodeKind::Constant(Constant::Null)
            }
            Expression::Identifier(it) => NodeKind::Name(it.name.as_str().into()),
            Expression::ThisExpression(_) => NodeKind::Name("this".into()),
            Expression::Super(_) => NodeKind::Name("super".into()),
            Expression::ArrayExpression(it) => {
                let items = it.elements.iter().map(|item| match item {
                    ast::ArrayExpressionElement::SpreadElement(it) => self.spread(it),
                    ast::ArrayExpressionElement::Elision(_) => NodeKind::nothing().at(span(item)),
                    plain => self.expression(plain.to_expression()),
                });
                NodeKind::Collection(Shape::List, items.collect())
            }
            Expression::ObjectExpression(it) => {
                NodeKind::Record(it.properties.iter().map(|it| self.entry(it)).collect())
            }
            Expression::ArrowFunctionExpression(it) => NodeKind::Function(self.arrow(it)),
            Expression::FunctionExpression(it) => NodeKind::Function(self.function(it)),
            Expression::ClassExpression(it) => NodeKind::Class(self.class(it)),
            Expression::AssignmentExpression(it) => self.assignment(it),
            Expression::UpdateExpression(it) => {
                let target = self.simple_target(&it.argument).at(span(&it.argument));
                NodeKind::assign(target, NodeKind::nothing().at(start))
            }
            Expression::AwaitExpression(it) => NodeKind::Await(self.boxed(&it.argument)),
            Expression::YieldExpression(it) => it
                .argument
                .as_ref()
                .map_or(NodeKind::nothing(), |it| NodeKind::Yield(self.boxed(it))),
            Expression::BinaryExpression(it) => {
                NodeKind::Binary(operator(it.operator), self.boxed(&it.left), self.boxed(&it.right))
            }
            Expression::LogicalExpression(it) => {
                let operator = if it.operator.is_and() { Operator::And } else { Operator::Or };
                NodeKind::Binary(operator, self.boxed(&it.left), self.boxed(&it.right))
            }
            Expression::UnaryExpression(it) => {
                let operand = self.expression(&it.argument);
                match it.operator {
                    UnaryOperator::LogicalNot => NodeKind::Not(Box::new(operand)),
                    UnaryOperator::UnaryNegation => {
                        NodeKind::binary(Operator::Subtract, integer(0).at(start), operand)
                    }
                    UnaryOperator::Typeof => {
                        NodeKind::call(NodeKind::Name("typeof".into()).at(start), [operand])
                    }
                    _ => NodeKind::Unknown(vec![operand]),
                }
            }
            Expression::ConditionalExpression(it) => NodeKind::If {
                condition: self.boxed(&it.test),
                then: self.boxed(&it.consequent),
                otherwise: Some(self.boxed(&it.alternate)),
            },
            Expression::CallExpression(it) => {
                self.call(&it.callee, &it.arguments, span(expression))
            }
            Expression::NewExpression(it) => self.call(&it.callee, &it.arguments, span(expression)),
            Expression::ChainExpression(it) => match &it.expression {
                ast::ChainElement::CallExpression(call) => {
                    self.call(&call.callee, &call.arguments, span(expression))
                }
                ast::ChainElement::TSNonNullExpression(it) => self.expression(&it.expression).kind,
                member => self.member(member.to_member_expression()),
            },
            Expression::ImportExpression(it) => match &it.source {
                Expression::StringLiteral(module) => self.with_timing(Timing::Lazy, |this| {
                    NodeKind::Import(this.builder.import(&module.value, None, span(expression)))
                }),
                computed => NodeKind::Unknown(vec![self.expression(computed)]),
            },
            Expression::SequenceExpression(it) => {
                NodeKind::Block(it.expressions.iter().map(|it| self.expression(it)).collect())
            }
            Expression::TaggedTemplateExpression(it) => {
                // The tag gets the text and the values apart, so nothing is joined here.
                let tag = self.expression(&it.tag);
                let texts = it.quasi.quasis.iter().map(text).collect();
                let texts =
                    NodeKind::Collection(Shape::List, texts).at(Span::at(it.quasi.span.start));
                let values = it.quasi.expressions.iter().map(|it| self.expression(it));
                NodeKind::call(tag, std::iter::once(texts).chain(values))
            }
            Expression::JSXElement(it) => self.element(it),
            Expression::JSXFragment(it) => NodeKind::Unknown(self.children(&it.children)),
            Expression::TSAsExpression(it) => self.expression(&it.expression).kind,
            Expression::TSSatisfiesExpression(it) => self.expression(&it.expression).kind,
            Expression::TSTypeAssertion(it) => self.expression(&it.expression).kind,
            Expression::TSNonNullExpression(it) => self.expression(&it.expression).kind,
            Expression::TSInstantiationExpression(it) => self.expression(&it.expression).kind,
            _ => NodeKind::nothing(),
        }
    }

    pub(super) fn member(&mut self, member: &MemberExpression<'_>) -> NodeKind {
        let object = self.boxed(member.object());
        match member {
            MemberExpression::ComputedMemberExpression(it) => {
                NodeKind::Index(object, self.boxed(&it.expression))
            }
            MemberExpression::PrivateFieldExpression(it) => {
                NodeKind::Field(object, it.field.name.as_str().into())
            }
            MemberExpression::StaticMemberExpression(it) => {
                let name = it.property.name.as_str();
                super::modules::commonjs_variable(&object, name)
                    .map_or_else(|| NodeKind::Field(object, name.into()), NodeKind::Name)
            }
        }
    }

    fn call(
        &mut self,
        callee: &Expression<'_>,
        arguments: &[ast::Argument<'_>],
        whole: Span,
    ) -> NodeKind {
        // A callback is known by the route or event that it is registered for.
        let label = match arguments.first() {
            Some(ast::Argument::StringLiteral(it)) => Some(Name::from(it.value.as_str())),
            _ => None,
        };
        if let Some(module) = label.as_ref().filter(|_| callee.is_specific_id("require")) {
            return NodeKind::Import(self.builder.import(module, None, whole));
        }
        let callee = self.expression(callee);
        // It does what the function does.
        if let [only] = arguments
            && let Some(function) = only.as_expression()
            && callee
                .last_name()
                .is_some_and(|name| self.builder.module.original(name) == "promisify")
        {
            let function = self.expression(function);
            return NodeKind::Block(vec![callee, function]);
        }
        let arguments = arguments.iter().map(|argument| match argument {
            ast::Argument::SpreadElement(it) => self.spread(it),
            plain => self.named(label.as_ref(), plain.to_expression()),
        });
        NodeKind::call(callee, arguments)
    }

    fn spread(&mut self, spread: &ast::SpreadElement<'_>) -> Node {
        NodeKind::Spread(self.boxed(&spread.argument)).at(span(spread))
    }

    fn entry(&mut self, entry: &ast::ObjectPropertyKind<'_>) -> (Node, Node) {
        match entry {
            ast::ObjectPropertyKind::ObjectProperty(it) => {
                let mut key = self.key(&it.key);
                if it.shorthand {
                    key.span = Span::at(key.span.start);
                }
                let value = self.named(key.as_text(), &it.value);
                (key, value)
            }
            ast::ObjectPropertyKind::SpreadProperty(it) => {
                (NodeKind::nothing().at(Span::at(it.span.start)), self.spread(it))
            }
        }
    }

    fn assignment(&mut self, it: &ast::AssignmentExpression<'_>) -> NodeKind {
        let target = self.target(&it.left);
        let value = self.named(target.last_name(), &it.right);
        if it.operator.is_assign() {
            self.commonjs_export(&target, &value, span(it));
            return NodeKind::assign(target, value);
        }
        let operator = it.operator.to_binary_operator().map_or(Operator::Or, operator);
        // Copying a target that holds another such assignment would double the IR at each level.
        let mut is_plain = true;
        target.walk(&mut |node| {
            is_plain &= !matches!(
                node.kind,
                NodeKind::Assign(_) | NodeKind::Function(_) | NodeKind::Class(_)
            )
        });
        let before = if is_plain { target.clone() } else { NodeKind::nothing().at(target.span) };
        NodeKind::assign(target, NodeKind::binary(operator, before, value).at(span(it)))
    }

    fn template(&mut self, template: &ast::TemplateLiteral<'_>) -> NodeKind {
        if let [only] = &template.quasis[..] {
            return text(only).kind;
        }
        let mut parts = Vec::new();
        for (index, quasi) in template.quasis.iter().enumerate() {
            parts.push(text(quasi));
            parts.extend(template.expressions.get(index).map(|hole| self.expression(hole)));
        }
        NodeKind::Template(parts)
    }
}

fn text(quasi: &ast::TemplateElement<'_>) -> Node {
    NodeKind::text(quasi.value.cooked.as_ref().unwrap_or(&quasi.value.raw)).at(span(quasi))
}

fn integer(value: i64) -> NodeKind {
    NodeKind::Constant(Constant::Integer(value))
}

fn operator(operator: BinaryOperator) -> Operator {
    match operator {
        BinaryOperator::Addition => Operator::Add,
        BinaryOperator::Subtraction => Operator::Subtract,
        BinaryOperator::Multiplication => Operator::Multiply,
        BinaryOperator::Equality | BinaryOperator::StrictEquality => Operator::Equal,
        BinaryOperator::Inequality | BinaryOperator::StrictInequality => Operator::NotEqual,
        BinaryOperator::LessThan => Operator::Less,
        BinaryOperator::LessEqualThan => Operator::LessOrEqual,
        BinaryOperator::GreaterThan => Operator::Greater,
        BinaryOperator::GreaterEqualThan => Operator::GreaterOrEqual,
        BinaryOperator::In => Operator::In,
        _ => Operator::Arithmetic,
    }
}
