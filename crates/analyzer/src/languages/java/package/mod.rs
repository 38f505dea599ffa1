//! The API of Java libraries.

mod declarations;
mod manifest;

use cycle::change::Tree;

use super::Java;
use crate::file::File;
use crate::fixes::Edit;
use crate::languages::package::*;
use crate::languages::syntax_tree;
use crate::words::has_word;

impl Dialect for Java {
    fn habits(&self) -> Habits {
        Habits { imports_classes: true, has_overloads: true, separator: ".", ..Habits::default() }
    }

    fn outline(&self, file: &File) -> Option<Item> {
        let grammar = file.path.ends_with(".java").then(|| tree_sitter_java::LANGUAGE.into())?;
        let tree = syntax_tree::parse(&grammar, &file.skeleton()).ok()?;
        Some(declarations::read(tree.root_node(), &file.source))
    }

    fn package(&self, tree: &dyn Tree, path: &str) -> Option<Package> {
        manifest::around(tree, path)
    }

    fn alias(&self, rename: &Rename<'_>) -> Option<Vec<Edit>> {
        let (new, offer) = (rename.new_name(), rename.offer);
        let mut lines =
            vec![format!("/** @deprecated Use {{@link #{new}}}. */"), "@Deprecated".to_owned()];
        if let Some(header) = rename.header().filter(|it| !it.contains("@Override")) {
            let result = if offer.types == [Some("void".into())] { "" } else { "return " };
            let call =
                format!("{}{result}{new}({});", rename.step(), rename.arguments(str::to_owned)?);
            lines.extend([format!("{header} {{"), call, "}".to_owned()]);
        } else {
            let start = rename.respelled(offer.span.start, offer.name_span.end);
            let is_constant = offer.kind == Kind::Field
                && has_word(&start, "static")
                && has_word(&start, "final");
            lines.push((is_constant && !start.contains('=')).then(|| format!("{start} = {new};"))?);
        }
        rename.after(1, &lines)
    }
}
