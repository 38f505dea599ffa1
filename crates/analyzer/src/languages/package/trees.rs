//! What the readers of tree-sitter's trees share.

use tree_sitter::Node;

use super::Type;
use crate::ir::Name;
use crate::languages::syntax_tree::children;

pub fn text<'s>(node: Node<'_>, source: &'s str) -> &'s str {
    source.get(node.byte_range()).unwrap_or_default()
}

pub fn field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    node.child_by_field_name(name)
}

pub fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).filter(Node::is_named).collect()
}

pub fn child_of_kind<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    node.children(&mut node.walk()).find(|child| child.kind() == kind)
}

/// The named children of a field.
pub fn inside<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    field(node, name).map(children).unwrap_or_default()
}

/// The tokens of a type. `keeps` is asked about each node and its parent.
pub fn tokens<'s>(
    node: Node<'_>,
    source: &'s str,
    keeps: &dyn Fn(Node<'_>, Node<'_>) -> bool,
) -> Vec<&'s str> {
    let (mut found, mut pending) = (Vec::new(), vec![node]);
    while let Some(node) = pending.pop() {
        if node.child_count() == 0 {
            found.push(text(node, source));
        }
        let parts: Vec<_> = node.children(&mut node.walk()).collect();
        pending.extend(parts.into_iter().rev().filter(|it| !it.is_extra() && keeps(*it, node)));
    }
    found
}

/// Joins tokens as they are usually written. A type with one of `generics` in it is unknown.
pub fn spell(tokens: &[&str], generics: &[Name]) -> Type {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut spelled = String::new();
    for token in tokens {
        if generics.iter().any(|it| it == token) {
            return None;
        }
        if [")", ">", "]"].contains(token) {
            spelled.truncate(spelled.trim_end_matches([',', '<']).len());
            if *token == ">" && spelled.matches('<').count() <= spelled.matches('>').count() {
                continue;
            }
        }
        if spelled.ends_with(is_word) && token.starts_with(is_word) {
            spelled.push(' ');
        }
        spelled += token;
    }
    Some(spelled.replace("<,", "<").into())
}
