//! Gives what a file imports another name. Java has no aliases, so its names are written in full.

use tree_sitter::Node;

use super::names::{is_ambiguous, meaningless, respell, uses};
use super::script::{Edit, Language, Script, ancestors, is, stands_in};

const IMPORTS: &str = "import_statement import_from_statement import_declaration use_declaration";
/// A second definition of the name may hide the import.
const DEFINITIONS: &str = "function_definition.name class_definition.name assignment.left \
    function_declaration.name class_declaration.name variable_declarator.name function_item.name \
    struct_item.name trait_item.name \
    short_var_declaration.left parameters required_parameter.pattern parameter_declaration.name";

struct Alias<'t> {
    old: &'t str,
    new: String,
    import: Node<'t>,
    edit: Option<Edit>,
}

/// `is_wanted` tells whether another file may take this name from this one.
pub fn rewrite(script: &Script<'_>, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Edit> {
    let nodes = script.nodes();
    let all = uses(script, nodes[0]);
    let mut edits = Vec::new();
    for Alias { old, new, import, edit } in nodes.iter().filter_map(|it| alias(script, *it)) {
        let is_outside = |it: &&Node<'_>| !import.byte_range().contains(&it.start_byte());
        let own: Vec<_> =
            all.iter().filter(is_outside).filter(|it| script.code(**it) == old).collect();
        let is_unclear = |&&node: &&Node<'_>| {
            is_ambiguous(script, node)
                || stands_in(node, DEFINITIONS)
                || ancestors(node).any(|it| is(it, IMPORTS))
        };
        let is_quoted = script.language == Language::Python
            && ['"', '\''].iter().any(|it| script.text.contains(&format!("{it}{old}{it}")));
        if !own.is_empty() && !own.iter().any(is_unclear) && !is_quoted && !is_wanted(old) {
            edits.extend(own.iter().map(|it| respell(script, **it, &new)).chain(edit));
        }
    }
    edits
}

fn alias<'t>(script: &Script<'t>, node: Node<'t>) -> Option<Alias<'t>> {
    let code = script.code(node);
    let last = code.trim_matches('"').rsplit(['.', ':', '/']).next()?;
    let new = meaningless(last);
    let import = ancestors(node).find(|it| is(*it, IMPORTS) || is_require(script, *it))?;
    let is_plain = last.chars().all(|it| it.is_alphanumeric() || it == '_');
    let suffix = || Some(Edit::insert(node.end_byte(), format!(" as {new}")));
    let edit = match script.language {
        Language::Python
            if is(node, "dotted_name")
                && code == last
                && stands_in(node, "import_statement.name import_from_statement.name")
                && !script.path.ends_with("__init__.py") =>
        {
            suffix()
        }
        Language::JavaScript if is(node, "import_specifier") && is_plain => suffix(),
        Language::JavaScript
            if is(node, "shorthand_property_identifier_pattern")
                || is(node, "identifier")
                    && stands_in(
                        node,
                        "import_clause namespace_import variable_declarator.name",
                    ) =>
        {
            Some(respell(script, node, &new))
        }
        Language::Go if is(node, "import_spec") && code.starts_with('"') && is_plain => {
            Some(Edit::insert(node.start_byte(), format!("{new} ")))
        }
        Language::Rust
            if is(node, "identifier scoped_identifier")
                && stands_in(node, "use_declaration use_list")
                && script.code(import).starts_with("use") =>
        {
            suffix()
        }
        Language::Java
            if is(node, "scoped_identifier")
                && stands_in(node, IMPORTS)
                && !script.code(import).contains(" static ")
                && !script.code(import).contains('*') =>
        {
            return Some(Alias { old: last, new: code.to_owned(), import, edit: None });
        }
        _ => return None,
    };
    Some(Alias { old: last, new, import, edit })
}

fn is_require(script: &Script<'_>, node: Node<'_>) -> bool {
    let callee =
        node.child_by_field_name("value").and_then(|it| it.child_by_field_name("function"));
    is(node, "variable_declarator") && callee.is_some_and(|it| script.code(it) == "require")
}
