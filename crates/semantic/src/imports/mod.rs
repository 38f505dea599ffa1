//! Finds the files that imports name.

mod crates;
mod go;
mod java;
pub(crate) mod javascript;
pub(crate) mod python;
mod rust;

use cycle::change::Tree;
use syntax::Language;
use syntax::file::File;
use syntax::ir::{Import, Name};

/// `None` if the language has no imports.
pub fn resolver<'t>(language: Language, tree: &'t dyn Tree) -> Option<Box<dyn Resolver + 't>> {
    Some(match language {
        Language::Python => Box::new(python::Modules::new(tree)),
        Language::JavaScript => Box::new(javascript::Modules::new(tree)),
        Language::Go => Box::new(go::Packages::new(tree)),
        Language::Java => Box::new(java::Sources::new(tree)),
        Language::Rust => Box::new(rust::Modules::new(tree)),
        Language::Sql | Language::Template | Language::Prisma | Language::Plain => return None,
    })
}

/// Finds the files that imports name, in one tree.
pub trait Resolver: Send + Sync {
    fn resolve(&self, importer: &str, import: &Import) -> Resolved;

    /// A word that any file that imports `path` is all but sure to hold.
    fn import_word<'a>(&self, path: &'a str) -> &'a str;

    /// The other files whose top level may define `name` for `file` with no import of that name,
    /// such as those of its package. An import of a package resolves to any one of its files.
    fn neighbours(&self, _file: &File, _name: &str) -> Vec<String> {
        Vec::new()
    }

    /// Whether only the files of its own folder can use what has this name.
    fn is_kept_to_folder(&self, _name: &str) -> bool {
        false
    }

    /// The library module whose names every file has with no import.
    fn prelude(&self) -> Option<&'static str> {
        None
    }

    /// The file that `name` stands for as a member of the module at `path`.
    fn submodule(&self, _path: &str, _name: &str) -> Option<String> {
        None
    }

    /// Whether other files declare `path` to be test code, although its name does not say so.
    fn is_test(&self, _path: &str) -> bool {
        false
    }

    /// Whether `path` has always begun to load before `importer` does, with or without an import.
    fn loads_before(&self, _path: &str, _importer: &str) -> bool {
        false
    }
}

#[derive(Debug)]
pub enum Resolved {
    File {
        path: String,
        member: Option<Name>,
    },
    /// Outside the repository, under the name by which models know it.
    Library(Name),
}
