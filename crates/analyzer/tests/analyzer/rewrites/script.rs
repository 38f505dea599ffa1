//! A file's syntax tree, and edits to it. The parsers are not set up by the analyzer, so that a
//! mistake of a front end cannot hide in a rewrite too.

use std::ops::Range;

use cycle::files::extension;
pub use syntax::Language;
use tree_sitter::{Node, Parser, Tree};

pub struct Script<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub language: Language,
    tree: Tree,
}

pub enum Edit {
    Write(Range<usize>, String),
    /// Fills the first range with the text of the second.
    Move(Range<usize>, Range<usize>),
}

impl Edit {
    pub fn replace(node: Node<'_>, text: String) -> Self {
        Self::Write(node.byte_range(), text)
    }

    pub fn insert(at: usize, text: String) -> Self {
        Self::Write(at..at, text)
    }

    fn range(&self) -> &Range<usize> {
        let (Self::Write(range, _) | Self::Move(range, _)) = self;
        range
    }
}

impl<'a> Script<'a> {
    /// `None` for another language, or for text that does not parse.
    pub fn parse(path: &'a str, text: &'a str) -> Option<Self> {
        let (language, grammar) = match extension(path) {
            "py" => (Language::Python, tree_sitter_python::LANGUAGE),
            "ts" => (Language::JavaScript, tree_sitter_typescript::LANGUAGE_TYPESCRIPT),
            "js" | "mjs" | "cjs" | "jsx" | "tsx" => {
                (Language::JavaScript, tree_sitter_typescript::LANGUAGE_TSX)
            }
            "go" => (Language::Go, tree_sitter_go::LANGUAGE),
            "java" => (Language::Java, tree_sitter_java::LANGUAGE),
            "rs" => (Language::Rust, tree_sitter_rust::LANGUAGE),
            _ => return None,
        };
        let mut parser = Parser::new();
        parser.set_language(&grammar.into()).unwrap();
        let tree = parser.parse(text, None).filter(|it| !it.root_node().has_error())?;
        Some(Self { path, text, language, tree })
    }

    /// In source order.
    pub fn nodes(&self) -> Vec<Node<'_>> {
        descendants(self.tree.root_node())
    }

    pub fn code(&self, node: Node<'_>) -> &'a str {
        &self.text[node.byte_range()]
    }

    /// The new text, and for each of its bytes the offset that it comes from.
    pub fn apply(&self, mut edits: Vec<Edit>) -> (String, Vec<usize>) {
        edits.push(Edit::insert(self.text.len(), String::new()));
        edits.sort_by_key(|it| (it.range().start, it.range().end));
        let (mut text, mut origins, mut done) = (String::new(), Vec::new(), 0);
        for edit in &edits {
            text += &self.text[done..edit.range().start];
            origins.extend(done..edit.range().start);
            match edit {
                Edit::Write(range, written) => {
                    text += written;
                    origins.resize(text.len(), range.start);
                }
                Edit::Move(_, from) => {
                    text += &self.text[from.clone()];
                    origins.extend(from.clone());
                }
            }
            done = edit.range().end;
        }
        assert!(Script::parse(self.path, &text).is_some(), "a rewrite broke this:\n{text}");
        (text, origins)
    }
}

pub fn descendants(node: Node<'_>) -> Vec<Node<'_>> {
    let (mut all, mut pending) = (Vec::new(), vec![node]);
    while let Some(next) = pending.pop() {
        all.push(next);
        pending.extend(next.children(&mut next.walk()).collect::<Vec<_>>().into_iter().rev());
    }
    all
}

/// From the parent outwards.
pub fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.parent(), Node::parent)
}

pub fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|it| !it.is_extra()).collect()
}

/// `list` holds kinds of node between spaces.
pub fn is(node: Node<'_>, list: &str) -> bool {
    list.split_whitespace().any(|kind| kind == node.kind())
}

/// `list` holds places between spaces: `parent.field`, or `parent` for any of its children.
pub fn stands_in(node: Node<'_>, list: &str) -> bool {
    let Some(parent) = node.parent() else { return false };
    list.split_whitespace().any(|place| match place.split_once('.') {
        Some((kind, field)) => {
            kind == parent.kind()
                && parent.children_by_field_name(field, &mut parent.walk()).any(|it| it == node)
        }
        None => place == parent.kind(),
    })
}

pub fn is_function(node: Node<'_>) -> bool {
    is(
        node,
        "function_definition function_declaration function_expression arrow_function \
         generator_function_declaration method_definition method_declaration func_literal \
         constructor_declaration function_item",
    )
}
