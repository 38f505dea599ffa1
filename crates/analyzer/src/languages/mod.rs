//! Front ends. Everything that differs between languages is behind [`Language`].

mod builder;
mod go;
mod java;
mod javascript;
pub mod package;
mod python;
mod rust;
mod sql;
mod syntax_tree;

use cycle::change::Tree;

use crate::file::File;
use crate::fixes::{Edit, Fix, Writer};
use crate::ir::{Import, Module, Name};
use crate::models::Models;
use crate::project::Project;
use crate::taint::Flow;

pub static LANGUAGES: &[&dyn Language] =
    &[&python::Python, &javascript::JavaScript, &go::Go, &java::Java, &rust::Rust, &sql::Sql];

/// The position in [`LANGUAGES`] of the file's front end.
pub fn index_of(path: &str) -> Option<usize> {
    let extension = cycle::files::extension(path);
    LANGUAGES.iter().position(|language| {
        language.extensions().iter().any(|known| known.eq_ignore_ascii_case(extension))
    })
}

pub fn of(path: &str) -> Option<&'static dyn Language> {
    index_of(path).map(|index| LANGUAGES[index])
}

pub trait Language: Sync {
    fn name(&self) -> &'static str;

    fn extensions(&self) -> &'static [&'static str];

    fn lower(&self, path: &str, text: &str) -> Result<Module, ParseError>;

    /// What is known about the language's libraries.
    fn models(&self) -> &'static Models;

    /// `None` if the language has no imports.
    fn resolver<'t>(&self, _tree: &'t dyn Tree) -> Option<Box<dyn Resolver + 't>> {
        None
    }

    /// Whether a method can name its object's fields and methods with no receiver before them.
    fn has_implicit_receiver(&self) -> bool {
        false
    }

    /// A fix of the language's own for the flows, all of one kind, that end at one place.
    /// It is tried before those that are written through `writer`.
    fn fix(&self, _project: &Project<'_>, _flows: &[&Flow<'_>]) -> Option<Fix> {
        None
    }

    /// Edits to `after`, the file with all its fixes in, that no one fix could know to be needed,
    /// such as the removal of an import.
    fn tidy(&self, _before: &File, _after: &File) -> Vec<Edit> {
        Vec::new()
    }

    /// How its public API is read. `None` if it has no packages.
    fn dialect(&self) -> Option<&'static dyn package::Dialect> {
        None
    }

    /// `None` if no fix is written in this language.
    fn writer(&self) -> Option<&'static dyn Writer> {
        None
    }
}

/// Stands for the language of a file that is read only as text.
pub struct Plain;

impl Language for Plain {
    fn name(&self) -> &'static str {
        "text"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &[]
    }

    fn lower(&self, _path: &str, text: &str) -> Result<Module, ParseError> {
        builder::Builder::new(text).finish(Vec::new())
    }

    fn models(&self) -> &'static Models {
        crate::models::embedded!()
    }
}

pub struct ParseError {
    pub offset: u32,
    pub message: String,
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

    /// The library paths that `name` may stand for if nothing defines it, as under an import of
    /// everything. The first that some model mentions is taken, and otherwise the bare name.
    fn library_candidates(&self, _file: &File, _name: &str) -> Vec<String> {
        Vec::new()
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
