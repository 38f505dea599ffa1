//! What frameworks say through directives and decorators, in the terms that the engine reads.

use oxc_ast::ast;

use crate::ir::*;

/// The directive that lets a browser call a function, and the decorator that stands for it.
const SERVER_ACTION: &str = "use server";

/// Those of `class-validator` that leave no room for an attack.
const STRICT_CHECKS: [&str; 18] = [
    "IsAlpha",
    "IsAlphanumeric",
    "IsBoolean",
    "IsDate",
    "IsDateString",
    "IsEnum",
    "IsFQDN",
    "IsHexadecimal",
    "IsIP",
    "IsISO8601",
    "IsIn",
    "IsInt",
    "IsMongoId",
    "IsNumber",
    "IsNumberString",
    "IsPositive",
    "IsUUID",
    "Matches",
];

pub fn has_server_directive(directives: &[ast::Directive<'_>]) -> bool {
    directives.iter().any(|it| it.directive == SERVER_ACTION)
}

pub fn make_server_action(function: &mut Function) {
    let start = Span::at(function.span.start);
    function.decorators.push(NodeKind::Name(SERVER_ACTION.into()).at(start));
}

/// For a file that starts with the directive.
pub fn make_exports_server_actions(module: &mut Module) {
    let is_exported = |name: &Name| {
        module.exports.iter().any(|it| matches!(&it.origin, Exported::Local(own) if own == name))
    };
    for function in &mut module.functions {
        if function.parent == Some(TOP_LEVEL) && is_exported(&function.name) {
            make_server_action(function);
        }
    }
}

/// The type of a field whose decorators limit it to harmless values.
pub fn checked_type(module: &Module, decorators: &[ast::Decorator<'_>]) -> Option<Type> {
    let is_strict = |decorator: &ast::Decorator<'_>| match &decorator.expression {
        ast::Expression::CallExpression(call) => {
            call.callee_name().is_some_and(|name| STRICT_CHECKS.contains(&module.original(name)))
        }
        _ => false,
    };
    decorators.iter().any(is_strict).then(|| Type::named(CHECKED_TYPE))
}
