//! Fields and parameters that Pydantic limits to harmless values.

use ruff_python_ast::Expr;
use ruff_python_ast::name::UnqualifiedName;

use crate::ir::*;

const VALIDATORS: [&str; 2] = ["field_validator", "validator"];
const PATTERN_KEYWORDS: [&str; 2] = ["pattern", "regex"];
const LAX_CALLS: [&str; 5] = ["ValueError", "format", "isinstance", "len", "str"];
const STRICT_TESTS: [&str; 6] =
    ["fullmatch", "isalnum", "isalpha", "isdigit", "isidentifier", "match"];

/// The type of what is declared with a pattern, as in `name: str = Field(pattern=...)`.
pub fn checked_type<'e>(declarations: impl IntoIterator<Item = &'e Expr>) -> Option<Type> {
    let mut calls = declarations.into_iter().filter_map(Expr::as_call_expr);
    let pattern = calls
        .find_map(|call| PATTERN_KEYWORDS.iter().find_map(|it| call.arguments.find_keyword(it)))?;
    let name = match &pattern.value {
        Expr::StringLiteral(literal) => format!("/{}/", literal.value.to_str()),
        other => UnqualifiedName::from_expr(other).map(|it| it.to_string()).unwrap_or_default(),
    };
    Some(Type { name: PATTERN_TYPES[0].into(), arguments: vec![Type::named(name)] })
}

/// Marks the fields whose validator tests them against a list or a pattern, or has them tested.
pub fn apply_validators(class: &mut Class, module: &Module) {
    for method in class.methods.iter().map(|&id| &module.functions[id]) {
        let is_validator = |call: &&Call| {
            call.callee.last_name().is_some_and(|name| VALIDATORS.contains(&module.original(name)))
        };
        let validator = method.decorators.iter().filter_map(Node::as_call).find(is_validator);
        let Some(validator) = validator else { continue };
        for field in &mut class.fields {
            if !validator.arguments.iter().any(|it| it.value.as_text() == Some(&field.name)) {
                continue;
            }
            if is_strict(method) {
                field.ty = Some(Type::named(CHECKED_TYPE));
            } else if asks_a_helper(method) && field.ty.as_ref().is_some_and(|it| it.name == "str")
            {
                field.ty = Some(Type::named(VETTED_TYPE));
            }
        }
    }
}

fn is_strict(validator: &Function) -> bool {
    let is_value =
        |node: &Node| validator.params.first().is_some_and(|it| node.root_name() == Some(&it.name));
    let mut found = false;
    for statement in &validator.body {
        statement.walk(&mut |node| {
            found |= match &node.kind {
                NodeKind::Binary(Operator::In, member, _) => is_value(member),
                NodeKind::Field(_, name) => STRICT_TESTS.contains(&name.as_str()),
                _ => false,
            }
        });
    }
    found
}

fn asks_a_helper(validator: &Function) -> bool {
    let is_value = |it: &Argument| {
        validator.params.first().is_some_and(|param| it.value.as_name() == Some(&param.name))
    };
    let mut found = false;
    for statement in &validator.body {
        statement.walk(&mut |node| {
            found |= node.as_call().is_some_and(|call| {
                call.arguments.iter().any(is_value)
                    && call.callee.last_name().is_some_and(|it| !LAX_CALLS.contains(&it.as_str()))
            });
        });
    }
    found
}
