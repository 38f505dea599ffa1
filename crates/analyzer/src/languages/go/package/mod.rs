//! The API of Go packages.

mod declarations;
mod manifest;

use cycle::change::Tree;

use super::Go;
use crate::file::File;
use crate::fixes::Edit;
use crate::languages::package::*;
use crate::paths::parent;

const PLAIN_TYPES: &[&str] = &[
    "bool", "chan", "Context", "Duration", "error", "float32", "float64", "func", "int", "int8",
    "int16", "int32", "int64", "map", "string", "Time", "uint", "uint8", "uint16", "uint32",
    "uint64", "uintptr",
];

impl Dialect for Go {
    fn habits(&self) -> Habits {
        Habits {
            shares_folder: true,
            builtins: "any clear close copy len max min new print",
            separator: ".",
            plain_types: PLAIN_TYPES,
            ..Habits::default()
        }
    }

    fn outline(&self, file: &File) -> Option<Item> {
        let tree = super::parse(&file.skeleton()).ok()?;
        Some(declarations::read(tree.root_node(), &file.source))
    }

    fn package(&self, tree: &dyn Tree, path: &str) -> Option<Package> {
        manifest::around(tree, path)
    }

    fn unit<'t>(&self, tree: &'t dyn Tree, path: &str) -> Vec<&'t str> {
        files_in(tree, parent(path))
    }

    fn alias(&self, rename: &Rename<'_>) -> Option<Vec<Edit>> {
        let (old, new, offer) = (rename.old_name, rename.new_name(), rename.offer);
        let is_generic =
            offer.file.source.text.get(offer.name_span.end as usize..)?.starts_with('[');
        let mut lines = vec![format!("// Deprecated: Use {new}.")];
        if is_generic {
            return None;
        } else if let Some(header) = rename.header() {
            let owner = match header.strip_prefix("func (") {
                Some(receiver) => format!("{}.", receiver.split_once(')')?.0.split_once(' ')?.0),
                None => String::new(),
            };
            let result = if offer.types.is_empty() { "" } else { "return " };
            let arguments = rename.arguments(|it| format!("{it}..."))?;
            let call = (owner != "_.").then(|| format!("\t{result}{owner}{new}({arguments})"))?;
            lines.extend([format!("{header} {{"), call, "}".to_owned()]);
        } else if rename.is_member() {
            return None;
        } else {
            // The alias goes last, since the declaration may be one of a group.
            let source = &offer.file.source;
            let before = source.text.get(..offer.name_span.start as usize)?;
            let keyword = ["type", "const", "var"]
                .into_iter()
                .max_by_key(|it| before.rfind(&format!("\n{it} ")))?;
            // A copy of a variable would not follow writes, but errors are never written.
            if keyword == "var" && !new.starts_with("Err") {
                return None;
            }
            let text = format!("\n\n{}\n{keyword} {old} = {new}", lines.concat());
            return Some(vec![Edit::insert(source.text.trim_end().len() as u32, text)]);
        }
        rename.after(1, &lines)
    }
}

fn files_in<'t>(tree: &'t dyn Tree, folder: &str) -> Vec<&'t str> {
    let is_source = |it: &&str| it.ends_with(".go") && !it.ends_with("_test.go");
    paths_below(tree, folder).filter(is_source).filter(|it| parent(it) == folder).collect()
}
