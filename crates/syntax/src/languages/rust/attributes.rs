//! Attributes, which become decorators, and mark test code.

use tree_sitter::Node as Syntax;

use super::Lowerer;
use super::strings::literal;
use super::tokens::{Kind, Run, Tokens};
use crate::ir::*;
use crate::languages::builder::Lowering;
use crate::languages::syntax_tree::span;

impl<'s> Lowerer<'s> {
    fn attributes(&self, node: Syntax<'_>) -> Vec<Run> {
        attributes_before(&self.tokens, self.tokens.at(node.start_byte()))
    }

    /// With its attributes.
    pub(super) fn whole_span(&self, node: Syntax<'_>) -> Span {
        let first =
            self.attributes(node).first().map(|it| self.tokens.span(&(it.start - 2..it.end)));
        Span::new(first.unwrap_or(span(node)).start, span(node).end)
    }

    pub(super) fn has_attribute(&self, node: Syntax<'_>, name: &str) -> bool {
        self.attributes(node).iter().any(|it| self.tokens.code(it.start) == name)
    }

    /// `text` for `#[name = "text"]`.
    pub(super) fn attribute_text(&self, node: Syntax<'_>, name: &str) -> Option<&'s str> {
        let found =
            self.attributes(node).into_iter().find(|it| self.tokens.code(it.start) == name)?;
        Some(self.tokens.code(found.start + 2).trim_matches('"'))
    }

    /// Whether a field's attributes keep it from taking any text that a request holds.
    pub(super) fn limits_text(&self, field: Syntax<'_>) -> bool {
        self.attributes(field).into_iter().any(|run| {
            let tool = self.tokens.code(run.start);
            run.into_iter().any(|it| match (tool, self.tokens.code(it)) {
                ("serde", word) => matches!(word, "skip" | "skip_deserializing"),
                ("validate" | "garde", word) => {
                    matches!(word, "regex" | "pattern" | "custom" | "alphanumeric" | "ip")
                }
                _ => false,
            })
        })
    }

    pub(super) fn is_test(&self, node: Syntax<'_>) -> bool {
        let body = node.child_by_field_name("body").filter(|_| node.kind() == "mod_item");
        self.attributes(node).into_iter().any(|it| marks_test(&self.tokens, it))
            || body.is_some_and(|body| {
                starts_as_test(&self.tokens, self.tokens.at(body.start_byte()) + 1)
            })
    }

    pub(super) fn decorators(&mut self, node: Syntax<'_>) -> Vec<Node> {
        self.attributes(node).into_iter().map(|run| self.meta(run)).collect()
    }

    /// `path`, `path(list)`, `path = value` or a literal. The second and the third are calls.
    fn meta(&mut self, run: Run) -> Node {
        let place = self.tokens.span(&run);
        self.nested(place, |this| {
            let (path, next) = this.tokens.path(&run);
            if path.is_empty() {
                return literal(this.tokens.code(run.start));
            }
            let callee = this.path(&this.unaliased(path), this.tokens.span(&(run.start..next)));
            let parts = match this.tokens.inside(next) {
                _ if next >= run.end => return callee.kind,
                Some(list) => this.tokens.split(list, &[","]),
                None => this.tokens.split(next..run.end, &["="]),
            };
            let arguments = parts.into_iter().map(|part| match this.tokens.code(part.start + 1) {
                "=" => Argument {
                    keyword: Some(this.tokens.code(part.start).into()),
                    value: this.meta(part.start + 2..part.end),
                },
                _ => Argument { keyword: None, value: this.meta(part) },
            });
            NodeKind::Call(Box::new(Call { callee, arguments: arguments.collect() }))
        })
    }
}

/// What the brackets of each `#[...]` before this token hold, in order.
pub fn attributes_before(tokens: &Tokens<'_>, mut index: usize) -> Vec<Run> {
    let mut found = Vec::new();
    while let Some(Kind::Close(open)) = tokens.kind(index.wrapping_sub(1))
        && tokens.code(open.wrapping_sub(1)) == "#"
    {
        found.push(open + 1..index - 1);
        index = open - 1;
    }
    found.reverse();
    found
}

/// The names in each `#[cfg(test)] mod name;`.
pub fn test_modules(text: &str) -> Vec<String> {
    let Some(tokens) = text.contains("test").then(|| Tokens::of(text).ok()).flatten() else {
        return Vec::new();
    };
    let is_test = |&index: &usize| {
        let attribute = tokens.inside(index + 1).filter(|_| tokens.code(index) == "#");
        attribute.is_some_and(|it| marks_test(&tokens, it))
    };
    let declared = tokens.outermost(tokens.all()).filter(is_test).filter_map(|start| {
        let mut rest = tokens.outermost(start..tokens.all().end);
        let word = rest.find(|&it| !matches!(tokens.code(it), "#" | "[" | "pub" | "("))?;
        (tokens.code(word) == "mod").then(|| tokens.code(word + 1).to_owned())
    });
    declared.collect()
}

/// Whether the inner attributes that start at this token make their module test code.
pub fn starts_as_test(tokens: &Tokens<'_>, mut index: usize) -> bool {
    while (tokens.code(index), tokens.code(index + 1)) == ("#", "!") {
        if tokens.inside(index + 2).is_some_and(|it| marks_test(tokens, it)) {
            return true;
        }
        index = tokens.after(index + 2);
    }
    false
}

pub fn marks_test(tokens: &Tokens<'_>, attribute: Run) -> bool {
    let (path, next) = tokens.path(&attribute);
    match path.last().copied().unwrap_or_default() {
        "cfg" => needs_test(tokens, next),
        "test" | "bench" | "rstest" | "fixture" | "test_case" | "quickcheck" | "proptest" => true,
        other => other.ends_with("_test"),
    }
}

/// Whether the conditions in these brackets can all hold only in a test.
fn needs_test(tokens: &Tokens<'_>, open: usize) -> bool {
    let conditions = tokens.split(tokens.inside(open).unwrap_or_default(), &[","]);
    conditions.iter().any(|it| match tokens.code(it.start) {
        "all" => needs_test(tokens, it.start + 1),
        word => matches!(word, "test" | "doctest"),
    })
}
