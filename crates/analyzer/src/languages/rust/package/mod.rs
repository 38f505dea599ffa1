//! The API of Rust crates.

mod functions;
mod items;
mod macros;
mod manifest;
mod paths;
mod types;

use cycle::change::Tree;

use super::Rust;
use crate::file::File;
use crate::fixes::Edit;
use crate::ir::Span;
use crate::languages::package::*;

const PLAIN_TYPES: &[&str] = &[
    "Arc", "bool", "Box", "BTreeMap", "char", "Cow", "Duration", "f32", "f64", "HashMap",
    "HashSet", "i8", "i16", "i32", "i64", "i128", "isize", "mut", "Option", "OsStr", "OsString",
    "Path", "PathBuf", "Rc", "str", "String", "u8", "u16", "u32", "u64", "u128", "usize", "Vec",
];

const BUILTINS: &str =
    "Box Default Err Iterator None Ok Option Result Some String TryFrom TryInto Vec drop size_of";

impl Dialect for Rust {
    fn habits(&self) -> Habits {
        Habits {
            has_bare_paths: true,
            builtins: BUILTINS,
            separator: "::",
            plain_types: PLAIN_TYPES,
            ..Habits::default()
        }
    }

    fn outline(&self, file: &File) -> Option<Item> {
        items::read(file)
    }

    fn package(&self, tree: &dyn Tree, path: &str) -> Option<Package> {
        manifest::around(tree, path)
    }

    fn unit<'t>(&self, tree: &'t dyn Tree, path: &str) -> Vec<&'t str> {
        let Some(folder) = manifest::folder_of(tree, path) else { return Vec::new() };
        let sources = crate::paths::join(folder, "src");
        let folder = if crate::paths::below(&sources, path).is_some() { &sources } else { folder };
        paths_below(tree, folder)
            .filter(|it| it.ends_with(".rs") && !cycle::files::is_test(it))
            .collect()
    }

    fn alias(&self, rename: &Rename<'_>) -> Option<Vec<Edit>> {
        let (old, new, offer) = (rename.old_name, rename.new_name(), rename.offer);
        let attributes = offer.file.source.code(Span::new(offer.span.start, offer.name_span.start));
        let conditions = attributes.lines().map(str::trim).filter(|it| it.starts_with("#[cfg("));
        let mut lines = conditions
            .map(|it| it.ends_with(")]").then(|| it.to_owned()))
            .collect::<Option<Vec<_>>>()?;
        lines.push(format!("#[deprecated(note = \"use `{new}`\")]"));
        let is_in_trait = offer.parent().is_some_and(|it| it.kind == Kind::Interface);
        // Only a function of its own makes the compiler warn, and only if its types can be inferred.
        match rename.header().filter(|it| !it.contains("unsafe ") && !it.contains("<const ")) {
            Some(header) if !is_in_trait => {
                let signature = offer.signature.as_ref()?;
                let owner = match signature.receiver {
                    Receiver::None if rename.is_member() => "Self::",
                    Receiver::None => "",
                    _ => "self.",
                };
                let wait = if signature.is_async { ".await" } else { "" };
                let call = format!(
                    "{}{owner}{new}({}){wait}",
                    rename.step(),
                    rename.arguments(str::to_owned)?
                );
                let header = header.replace("(mut ", "(").replace(", mut ", ", ");
                lines.extend([format!("{header} {{"), call, "}".to_owned()]);
            }
            _ if rename.is_member() || new.ends_with('!') => return None,
            _ => lines.push(format!("pub use self::{new} as {old};")),
        }
        rename.after(1, &lines)
    }
}
