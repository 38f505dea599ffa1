//! The fix for a rename: the old name comes back as a deprecated alias.

mod go;
mod java;
mod javascript;
mod python;
mod rename;
mod rust;

pub use rename::Rename;
use syntax::Language;

use crate::fixes::Edit;

pub fn alias(rename: &Rename<'_>) -> Option<Vec<Edit>> {
    match rename.offer.file.language {
        Language::Python => python::alias(rename),
        Language::JavaScript => javascript::alias(rename),
        Language::Go => go::alias(rename),
        Language::Java => java::alias(rename),
        Language::Rust => rust::alias(rename),
        Language::Sql | Language::Template | Language::Prisma | Language::Plain => None,
    }
}
