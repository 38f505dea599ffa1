//! Which version of a dependency a file runs with, by the nearest manifest or lock file.

mod go;
mod java;
mod javascript;
mod python;
mod rust;
mod versions;

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use cycle::change::Tree;
use syntax::Language;
use syntax::text::paths::{ancestors, join, parent};
pub use versions::{Version, Versions};

use crate::packages::read_text;

/// By language, folder and package.
type Known = HashMap<(usize, String, String), Option<Versions>>;

#[derive(Default)]
pub struct Dependencies(Mutex<Known>);

impl Dependencies {
    /// `package` is named as its ecosystem does: `org.yaml:snakeyaml` in Java. `python` and `go`
    /// stand for the languages.
    pub fn versions(&self, tree: &dyn Tree, path: &str, package: &str) -> Option<Versions> {
        let language = Language::of(path)?;
        let read = match language {
            Language::Python => python::versions,
            Language::JavaScript => javascript::versions,
            Language::Go => go::versions,
            Language::Java => java::versions,
            Language::Rust => rust::versions,
            Language::Sql | Language::Template | Language::Prisma | Language::Plain => return None,
        };
        let find = || ancestors(path).find_map(|path| read(&Folder { tree, path }, package));
        let key = (language as usize, parent(path).to_owned(), package.to_owned());
        *self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert_with(find)
    }
}

struct Folder<'t> {
    tree: &'t dyn Tree,
    path: &'t str,
}

impl Folder<'_> {
    fn text(&self, name: &str) -> Option<String> {
        read_text(self.tree, &join(self.path, name))
    }

    fn table(&self, name: &str) -> Option<toml::Table> {
        self.text(name)?.parse().ok()
    }

    /// The texts of the files of this name, here and in the folders above.
    fn inherited(&self, name: &str) -> Vec<String> {
        let own = join(self.path, name);
        let folders = ancestors(&own).take(self.path.split('/').count() + 1);
        folders.filter_map(|path| Folder { tree: self.tree, path }.text(name)).collect()
    }
}

/// The first group that took part in each match of `pattern`.
fn captured<'t>(pattern: &str, text: &'t str) -> Vec<&'t str> {
    let Ok(pattern) = regex::bytes::RegexBuilder::new(pattern).unicode(false).build() else {
        return Vec::new();
    };
    let matches = pattern.captures_iter(text.as_bytes());
    let groups = matches.filter_map(|it| it.iter().skip(1).flatten().next());
    groups.filter_map(|group| text.get(group.range())).collect()
}

/// From a lock file of `[[package]]` tables, as Cargo, Poetry, PDM and uv write it.
fn locked(lock: &str, name_pattern: &str) -> Option<Versions> {
    let entry = format!(r#"(?m)^name = "{name_pattern}"\nversion = "([^"]+)""#);
    Versions::spanning(captured(&entry, lock).into_iter().filter_map(Versions::exactly))
}

/// A dependency that TOML gives as a string, or as a table with a `version`.
fn requirement(dependency: &toml::Value) -> Option<&str> {
    dependency.get("version").unwrap_or(dependency).as_str()
}
