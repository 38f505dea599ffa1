//! The packages that a repository publishes, by its manifests.

mod go;
mod java;
mod javascript;
mod python;
mod rust;

use cycle::change::Tree;
use syntax::Language;
use syntax::declarations::Exposure;
use syntax::text::Source;
use syntax::text::paths;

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

/// The published package that `path` belongs to. The file need not exist.
pub fn around(language: Language, tree: &dyn Tree, path: &str) -> Option<Package> {
    match language {
        Language::Python => python::around(tree, path),
        Language::JavaScript => javascript::around(tree, path),
        Language::Go => go::around(tree, path),
        Language::Java => java::around(tree, path),
        Language::Rust => rust::around(tree, path),
        Language::Sql | Language::Template | Language::Prisma | Language::Plain => None,
    }
}

/// The files that may add members to the types of `path`.
pub fn unit<'t>(tree: &'t dyn Tree, path: &str) -> Vec<&'t str> {
    match Language::of(path) {
        Some(Language::Go) => go::unit(tree, path),
        Some(Language::Rust) => rust::unit(tree, path),
        _ => Vec::new(),
    }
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
    names
        .iter()
        .find_map(|it| read_text(tree, &syntax::text::paths::join(folder, it)))
        .unwrap_or_default()
}

/// A folder whose files of that language all have the same answer to [`around`].
pub fn folder_of<'a>(language: Language, tree: &dyn Tree, path: &'a str) -> &'a str {
    let manifests: &[&str] = match language {
        Language::Python => &python::MANIFESTS,
        Language::JavaScript => &["package.json"],
        Language::Rust => return rust::folder_of(tree, path).unwrap_or_default(),
        _ => return paths::parent(path),
    };
    let has_manifest =
        |folder: &&str| manifests.iter().any(|it| tree.contains(&paths::join(folder, it)));
    paths::ancestors(path).find(has_manifest).unwrap_or_default()
}
