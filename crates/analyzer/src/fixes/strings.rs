//! Takes apart a string that is put together with `+` and templates.

use syntax::file::File;
use syntax::ir::{Node, NodeKind, Operator, Span};

pub fn is_string(node: &Node) -> bool {
    matches!(node.kind, NodeKind::Template(_) | NodeKind::Binary(Operator::Add, ..))
}

/// The outermost string of which `hole` is a part.
pub fn whole_string(file: &File, hole: Span) -> Option<&Node> {
    let around = file.module.ancestors(hole).into_iter().rev().filter(|it| it.span != hole);
    around.take_while(|it| is_string(it)).last()
}

/// As [`Node::string_parts`], with those of a sum on the right that is sure to be text, as after `+=`.
pub fn parts_of(string: &Node) -> Vec<&Node> {
    let spread = |part| {
        let inner = if is_string(part) && !std::ptr::eq(part, string) {
            parts_of(part)
        } else {
            Vec::new()
        };
        if inner.iter().any(|it| it.as_text().is_some()) { inner } else { vec![part] }
    };
    string.string_parts().into_iter().flat_map(spread).collect()
}

/// The text before and after `hole`, with `gap` for each other value.
pub fn text_around(string: &Node, hole: Span, gap: &str) -> Option<(String, String)> {
    let parts = parts_of(string);
    let at = parts.iter().position(|it| it.span == hole && it.as_text().is_none())?;
    let text = |parts: &[&Node]| parts.iter().map(|it| it.as_text().map_or(gap, |it| it)).collect();
    Some((text(&parts[..at]), text(&parts[at + 1..])))
}
