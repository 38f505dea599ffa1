//! The front ends, which turn text into the IR and into declarations.

mod builder;
pub mod go;
pub mod java;
pub mod javascript;
mod python;
pub mod rust;
mod spelling;
mod sql;
pub mod syntax_tree;
pub mod templates;

use crate::declarations::{Item, Semantics};
use crate::ir::Module;
use crate::text::Source;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Language {
    Python,
    /// TypeScript, JSX, and the components of Vue, Svelte and Astro too.
    JavaScript,
    Go,
    /// MyBatis mappers too.
    Java,
    Rust,
    Sql,
    /// Pages that a server fills in, with their inline scripts.
    Template,
    /// `schema.prisma`, which is read as text.
    Prisma,
    /// Of a file that is read only as text.
    Plain,
}

#[derive(Debug)]
pub struct ParseError {
    pub offset: u32,
    pub message: String,
}

impl Language {
    /// Those that have a front end, each at the position of its discriminant.
    pub const ALL: [Self; 8] = [
        Self::Python,
        Self::JavaScript,
        Self::Go,
        Self::Java,
        Self::Rust,
        Self::Sql,
        Self::Template,
        Self::Prisma,
    ];

    pub fn of(path: &str) -> Option<Self> {
        let extension = cycle::files::extension(path);
        let is_its = |known: &&str| known.eq_ignore_ascii_case(extension);
        let found = Self::ALL.into_iter().find(|language| language.extensions().iter().any(is_its));
        found.filter(|it| *it != Self::Template || templates::gives_page(path))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Python => "Python",
            Self::JavaScript => "JavaScript",
            Self::Go => "Go",
            Self::Java => "Java",
            Self::Rust => "Rust",
            Self::Sql => "SQL",
            Self::Template => "HTML templates",
            Self::Prisma => "Prisma",
            Self::Plain => "text",
        }
    }

    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Python => &["py", "pyi", "pyw", "wsgi", "asgi", "tac"],
            Self::JavaScript => javascript::EXTENSIONS,
            Self::Go => &["go"],
            Self::Java => &["java", "xml"],
            Self::Rust => &["rs"],
            Self::Sql => &["sql", "ddl", "dml", "psql", "pgsql", "mysql", "tsql"],
            Self::Template => templates::EXTENSIONS,
            Self::Prisma => &["prisma"],
            Self::Plain => &[],
        }
    }

    /// Whether a method can name its object's fields and methods with no receiver before them.
    pub fn has_implicit_receiver(self) -> bool {
        self == Self::Java
    }

    /// `None` if the language has no packages.
    pub fn semantics(self) -> Option<Semantics> {
        Some(match self {
            Self::Python => python::declarations::semantics(),
            Self::JavaScript => javascript::declarations::semantics(),
            Self::Go => go::declarations::semantics(),
            Self::Java => java::declarations::semantics(),
            Self::Rust => rust::declarations::semantics(),
            Self::Sql | Self::Template | Self::Prisma | Self::Plain => return None,
        })
    }

    pub(crate) fn lower(self, path: &str, text: &str) -> Result<Module, ParseError> {
        match self {
            Self::Python => python::lower(path, text),
            Self::JavaScript => javascript::lower(path, text),
            Self::Go => go::lower(text),
            Self::Java => java::lower(path, text),
            Self::Rust => rust::lower(text),
            Self::Sql => sql::lower(text),
            Self::Template => templates::lower(path, text),
            Self::Prisma | Self::Plain => builder::Builder::new(text).finish(Vec::new()),
        }
    }

    /// Of a file that is known to parse.
    pub(crate) fn declarations(self, path: &str, source: &Source, module: &Module) -> Option<Item> {
        match self {
            Self::Python => python::declarations::read(path, source),
            Self::JavaScript => javascript::declarations::read(path, source),
            Self::Go => go::declarations::read(source, module),
            Self::Java => java::declarations::read(path, source, module),
            Self::Rust => rust::declarations::read(source, module),
            Self::Sql | Self::Template | Self::Prisma | Self::Plain => None,
        }
    }
}
