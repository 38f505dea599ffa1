//! What a language's front end tells about published packages and their declarations.

mod item;
pub mod marks;
mod outline;
mod rename;
pub mod trees;

use cycle::change::Tree;
pub use item::*;
pub use outline::{Declaration, Outline};
pub use rename::Rename;

use crate::file::File;
use crate::fixes::Edit;
use crate::source::Source;

/// Something that others install and import.
pub struct Package {
    pub name: String,
    pub manifest: String,
    pub version: Option<String>,
    /// Where modules stand alone, as in Go and Java, only those of the folder that was asked about.
    pub modules: Vec<PublicModule>,
}

pub struct PublicModule {
    /// What users write to import it.
    pub name: String,
    pub path: String,
    /// The most that any of its names can have.
    pub exposure: Exposure,
}

impl PublicModule {
    pub fn new(name: String, path: String) -> Self {
        Self { name, path, exposure: Exposure::Declared }
    }

    /// A module may be listed twice: for its code, and for the file that declares its types.
    pub fn key(&self) -> (&str, bool) {
        (&self.name, self.path.ends_with(".d.ts"))
    }
}

/// The ways in which languages differ when two APIs are compared.
#[derive(Clone, Copy, Default)]
pub struct Habits {
    /// The files of a folder make one module.
    pub shares_folder: bool,
    /// A file is known to users by the classes in it, not by its own name.
    pub imports_classes: bool,
    /// A call is bound to exact parameter types, and constructors are not inherited.
    pub has_overloads: bool,
    /// Other files of the package cannot import what a module keeps to itself either.
    pub hides_unexported: bool,
    /// A path may start with another package's name, or at the root of its own, with no import.
    pub has_bare_paths: bool,
    /// The names that work with no definition and that projects often define too, between spaces.
    pub builtins: &'static str,
    /// The files that say what is published, if a change to one alone can remove a module.
    pub manifest: Option<&'static str>,
    /// Between the parts of a path.
    pub separator: &'static str,
    /// The built-in types that no other type can stand in for.
    pub plain_types: &'static [&'static str],
}

pub trait Dialect: Sync {
    fn habits(&self) -> Habits;

    /// The declarations of a file that is known to parse.
    fn outline(&self, file: &File) -> Option<Item>;

    /// The published package that `path` belongs to. The file need not exist.
    fn package(&self, tree: &dyn Tree, path: &str) -> Option<Package>;

    /// The files that may add members to the types of `path`.
    fn unit<'t>(&self, _tree: &'t dyn Tree, _path: &str) -> Vec<&'t str> {
        Vec::new()
    }

    /// Brings the old name back as a deprecated alias.
    fn alias(&self, rename: &Rename<'_>) -> Option<Vec<Edit>>;
}

/// The paths at any depth below `folder`.
pub fn paths_below<'t>(
    tree: &'t dyn Tree,
    folder: &str,
) -> impl Iterator<Item = &'t str> + use<'t> {
    let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    let paths = tree.paths();
    let rest = &paths[paths.partition_point(|path| *path < prefix)..];
    rest.iter().map(String::as_str).take_while(move |path| path.starts_with(&prefix))
}

/// A file's text without its byte order mark, and with LF line ends.
pub fn read_text(tree: &dyn Tree, path: &str) -> Option<String> {
    Some(Source::new(&tree.contains(path).then(|| tree.read(path).ok())??).text)
}

/// The text of the README in `folder`, or nothing.
pub fn readme(tree: &dyn Tree, folder: &str) -> String {
    let names = ["README.md", "readme.md", "Readme.md", "README.rst", "README"];
    names.iter().find_map(|it| read_text(tree, &crate::paths::join(folder, it))).unwrap_or_default()
}
