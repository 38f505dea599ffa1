//! Renames the variables of each function.

use std::collections::BTreeMap;

use tree_sitter::Node;

use super::names::{is_ambiguous, meaningless, respell, respell_captures, uses};
use super::script::{Edit, Language, Script, ancestors, descendants, is, is_function, stands_in};

/// What may lie between a declaration and a name that it binds.
const PATTERNS: &str = "pattern_list tuple_pattern list_pattern list_splat_pattern array_pattern \
    object_pattern pair_pattern.value rest_pattern object_assignment_pattern.left expression_list \
    assignment_pattern.left tuple_struct_pattern struct_pattern field_pattern reference_pattern \
    mut_pattern ref_pattern slice_pattern match_pattern";
const SCOPES: &str = "block statement_block constructor_body for_statement for_in_statement \
    enhanced_for_statement if_statement expression_switch_statement catch_clause \
    try_with_resources_statement for_expression if_expression while_expression match_arm \
    closure_expression lambda_expression";

fn declarations(language: Language) -> &'static str {
    match language {
        Language::Python => {
            "assignment.left for_statement.left for_in_clause.left named_expression.name \
             as_pattern_target"
        }
        Language::JavaScript => {
            "variable_declarator.name for_in_statement.left catch_clause.parameter"
        }
        Language::Go => {
            "short_var_declaration.left var_spec.name range_clause.left parameter_declaration.name"
        }
        Language::Java => {
            "variable_declarator.name enhanced_for_statement.name resource.name \
             catch_formal_parameter.name formal_parameter.name"
        }
        _ => {
            "let_declaration.pattern let_condition.pattern for_expression.pattern \
             match_arm.pattern closure_parameters parameter.pattern"
        }
    }
}

pub fn to_meaningless(script: &Script<'_>) -> Vec<Edit> {
    rename(script, meaningless)
}

/// Each name keeps its words.
pub fn to_similar(script: &Script<'_>) -> Vec<Edit> {
    rename(script, |name| format!("the_{name}"))
}

fn rename(script: &Script<'_>, new_name: fn(&str) -> String) -> Vec<Edit> {
    let mut edits = Vec::new();
    for function in script.nodes() {
        let holds_class = || descendants(function).iter().any(|it| it.kind().starts_with("class_"));
        if !is_function(function)
            || ancestors(function).any(is_function)
            || holds_class()
            || script.code(function).contains("locals()")
        {
            continue;
        }
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for node in uses(script, function) {
            by_name.entry(script.code(node)).or_default().push(node);
        }
        for (name, nodes) in by_name {
            let new = new_name(name);
            let captures = respell_captures(script, function, name, &new);
            // The name of a variable that is never used, such as `ignored`, is a remark.
            let is_used = nodes.len() + captures.len() > 1;
            if is_used && name.starts_with(char::is_lowercase) && are_local(script, &nodes) {
                edits.extend(nodes.iter().map(|it| respell(script, *it, &new)).chain(captures));
            }
        }
    }
    edits
}

/// Whether every use of a name is surely that of a variable which the function declares.
fn are_local(script: &Script<'_>, nodes: &[Node<'_>]) -> bool {
    let bindings: Vec<_> =
        nodes.iter().filter_map(|it| Some((*it, declaration(script, *it)?))).collect();
    let reaches = |(name, declaration): (Node<'_>, Node<'_>), node: Node<'_>| {
        let holds = |outer: Node<'_>| outer.byte_range().contains(&node.start_byte());
        if script.language == Language::Python {
            let function = ancestors(name).find(|it| is_function(*it));
            let comprehension = declaration.parent().filter(|_| is(declaration, "for_in_clause"));
            return comprehension
                .or_else(|| function?.child_by_field_name("body"))
                .is_some_and(holds);
        }
        let value = ["value", "right"].iter().find_map(|it| declaration.child_by_field_name(it));
        let scope = ancestors(name).find(|it| is(*it, SCOPES) || is_function(*it));
        node.start_byte() >= name.start_byte()
            && scope.is_some_and(holds)
            && (is(declaration, "match_arm") || !value.is_some_and(holds))
    };
    let is_other_definition = |node: Node<'_>| {
        node.parent()
            .is_some_and(|it| is_function(it) && it.child_by_field_name("name") == Some(node))
            || stands_in(
                node,
                "dotted_name aliased_import jsx_opening_element jsx_self_closing_element \
                 macro_invocation scoped_identifier",
            )
    };
    nodes.iter().all(|&node| {
        !is_ambiguous(script, node)
            && !is_other_definition(node)
            && bindings.iter().any(|it| reaches(*it, node))
    })
}

/// The declaration that binds this name, if nothing outside the function can refer to it. Python's
/// callers may name a parameter, and so may a framework where there are annotations.
fn declaration<'t>(script: &Script<'_>, name: Node<'t>) -> Option<Node<'t>> {
    let mut outwards = std::iter::successors(Some(name), Node::parent);
    let pattern = outwards.find(|it| !stands_in(*it, PATTERNS))?;
    let declaration =
        pattern.parent().filter(|_| stands_in(pattern, declarations(script.language)))?;
    let is_annotated = || {
        let function = ancestors(name).find(|it| is_function(*it));
        let is_annotation = |it: &Node<'_>| it.kind().ends_with("annotation");
        function.is_some_and(|it| {
            descendants(it).iter().any(is_annotation)
                || it.prev_named_sibling().is_some_and(|it| is(it, "attribute_item"))
        })
    };
    let is_guard = stands_in(name, "match_pattern.condition");
    let is_bound_by_name = is(declaration, "formal_parameter parameter") && is_annotated();
    (!is_guard && !is_bound_by_name).then_some(declaration)
}
