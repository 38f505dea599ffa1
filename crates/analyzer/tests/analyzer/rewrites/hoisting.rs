//! Gives a call's argument to a variable first, on the same line.

use std::collections::HashMap;

use tree_sitter::Node;

use super::names::meaningless;
use super::script::{
    Edit, Language, Script, ancestors, descendants, is, is_function, parts, stands_in,
};

const BLOCKS: &str = "block statement_block statement_list";
/// An argument of these kinds has a value and a type that do not depend on where it stands.
const HOISTED: &str = "binary_operator binary_expression string template_string subscript \
    subscript_expression index_expression call call_expression method_invocation macro_invocation \
    reference_expression";

pub fn rewrite(script: &Script<'_>) -> Vec<Edit> {
    let (mut edits, mut copies) = (Vec::new(), HashMap::<_, usize>::new());
    for statement in script.nodes() {
        let is_candidate = stands_in(statement, BLOCKS)
            && statement.start_position().row == statement.end_position().row
            && ancestors(statement).any(is_function);
        if !is_candidate {
            continue;
        }
        let evaluated: Vec<_> =
            std::iter::successors(Some(statement), |it| first_part(*it)).collect();
        let Some(argument) = evaluated.iter().rev().find_map(|it| argument(script, *it)) else {
            continue;
        };
        let value = script.code(argument);
        let copy = copies.entry(value).or_default();
        *copy += 1;
        let name = meaningless(&format!("{copy}{value}"));
        let declaration = match script.language {
            Language::Python => format!("{name} = {value}; "),
            Language::JavaScript => format!("const {name} = {value}; "),
            Language::Go => format!("{name} := {value}; "),
            Language::Java => format!("var {name} = {value}; "),
            _ => format!("let {name} = {value}; "),
        };
        edits.extend([
            Edit::insert(statement.start_byte(), declaration),
            Edit::replace(argument, name),
        ]);
    }
    edits
}

/// The part that runs first, and always.
fn first_part(node: Node<'_>) -> Option<Node<'_>> {
    let wrappers = "expression_statement return_statement return_expression await await_expression \
                    try_expression lexical_declaration expression_list";
    let field = match node.kind() {
        _ if is(node, wrappers) => return parts(node).first().copied(),
        "assignment" | "assignment_expression" | "assignment_statement" => "right",
        "short_var_declaration" => "right",
        "local_variable_declaration" => "declarator",
        "variable_declarator" | "let_declaration" | "field_expression" => "value",
        "call" | "call_expression" => "function",
        "attribute" | "member_expression" | "method_invocation" => "object",
        "selector_expression" => "operand",
        _ => return None,
    };
    node.child_by_field_name(field)
}

/// The first argument that computes something.
fn argument<'t>(script: &Script<'_>, call: Node<'t>) -> Option<Node<'t>> {
    let all = parts(
        call.child_by_field_name("arguments").filter(|it| is(*it, "arguments argument_list"))?,
    );
    let argument = *all.iter().find(|it| !is(**it, "identifier"))?;
    let code = script.code(argument);
    // In Go, a lone call may stand for several arguments.
    let may_spread = script.language == Language::Go
        && all.len() == 1
        && is(argument, "call_expression")
        && !code.starts_with("fmt.Sprint");
    let is_literal =
        is(argument, "string") && !parts(argument).iter().any(|it| is(*it, "interpolation"));
    // Another statement inside it is rewritten too.
    let holds_function = descendants(argument).into_iter().any(|it| is(it, BLOCKS));
    (is(argument, HOISTED) && !may_spread && !is_literal && !holds_function).then_some(argument)
}
