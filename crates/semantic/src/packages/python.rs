//! Finds the published Python distribution that a file belongs to.

use cycle::change::Tree;
use cycle::files;
use syntax::declarations::Exposure;
use syntax::text::paths::{ancestors, below, join, parent};
use syntax::text::pattern::patterns;
use syntax::text::words::has_word;

use super::{Package, PublicModule, paths_below};
use crate::imports::python::is_package;

pub const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.cfg", "setup.py"];
const VERSION_FILES: [&str; 4] = ["__version__.py", "_version.py", "version.py", "__about__.py"];
/// A project with one of these is deployed, and nobody imports it.
const APPLICATION_FILES: [&str; 6] =
    ["manage.py", "Procfile", "wsgi.py", "asgi.py", "app.py", "alembic.ini"];
const SITE_FILES: [&str; 2] = ["migrations/__init__.py", "urls.py"];
const SITE_API: [&str; 3] = ["middleware", "models", "signals"];
const INTERNAL_FOLDERS: [&str; 11] = [
    "app",
    "benchmarks",
    "docs",
    "example",
    "examples",
    "internal",
    "migrations",
    "scripts",
    "tools",
    "vendor",
    "vendored",
];

patterns! {
    unicode:
    UNPUBLISHED = r"Private ::|(?m)^package(-mode)?\s*=\s*false";
    /// What a service depends on. A library for a framework says so in its metadata.
    SERVICE = r#"(?im)(^\s*|["'])(django|flask|fastapi|starlette|uvicorn|gunicorn|celery|streamlit)\s*[\["'<>=~\n]"#;
    LIBRARY = r#"Framework ::|:: Libraries|Audience :: Developers|(?i)name\s*=\s*["']?(django|flask|fastapi)[-_]"#;
    COMMAND = r"\.scripts\]|console_scripts";
    SETTING = r#"(?m)(?:^\s*|[(,]\s*)_*(name|version)_*\s*=\s*["']?([\w.-]+)"#;
}

pub fn around(tree: &dyn Tree, path: &str) -> Option<Package> {
    let has =
        |folder: &str, names: &[&str]| names.iter().any(|it| tree.contains(&join(folder, it)));
    let root = ancestors(path).find(|folder| has(folder, &MANIFESTS))?;
    if has(root, &APPLICATION_FILES) {
        return None;
    }
    let (manifest, name, version) = MANIFESTS.iter().find_map(|file| {
        let manifest = join(root, file);
        let text = tree.text(&manifest).filter(|text| !UNPUBLISHED.is_match(text))?;
        let read = if *file == "pyproject.toml" { project_setting } else { setting };
        Some((manifest, read(&text, "name")?, read(&text, "version")))
    })?;
    let metadata: String = MANIFESTS.iter().filter_map(|it| tree.text(&join(root, it))).collect();
    let is_library = LIBRARY.is_match(&metadata);
    if !is_library && SERVICE.is_match(&metadata) {
        return None;
    }
    let is_program = !is_library && (COMMAND.is_match(&metadata) || has(root, &["Dockerfile"]));
    let public = |path: &str| {
        let module = PublicModule::new(module_name(tree, root, &name, path)?, path.to_owned());
        // A Django app with tables and pages is installed whole, and its helpers are seldom imported.
        let is_in_app = ancestors(path).any(|it| SITE_FILES.iter().all(|name| has(it, &[name])));
        let is_helper = is_in_app && !SITE_API.iter().any(|it| has_word(&module.name, it));
        Some(PublicModule {
            exposure: if is_helper { Exposure::Doubtful } else { module.exposure },
            ..module
        })
    };
    let mut modules: Vec<_> = paths_below(tree, root).filter_map(public).collect();
    // The modules of a program are its internals.
    modules.retain(|module| !is_program || !module.name.contains('.'));
    let version = version.filter(|it| it.starts_with(|c: char| c.is_ascii_digit())).or_else(|| {
        let top = &modules.iter().find(|module| !module.name.contains('.'))?.path;
        let beside = VERSION_FILES.iter().map(|it| join(parent(top), it));
        [top.clone()].into_iter().chain(beside).find_map(|it| setting(&tree.text(&it)?, "version"))
    });
    Some(Package { name, manifest, version, modules })
}

fn project_setting(text: &str, key: &str) -> Option<String> {
    let table: toml::Table = text.parse().ok()?;
    let project = table.get("project").or_else(|| table.get("tool")?.get("poetry"))?;
    Some(project.get(key)?.as_str()?.to_owned())
}

fn setting(text: &str, key: &str) -> Option<String> {
    SETTING.captures_iter(text).find(|found| &found[1] == key).map(|found| found[2].to_owned())
}

/// The dotted name of a module that users may import.
fn module_name(tree: &dyn Tree, root: &str, distribution: &str, path: &str) -> Option<String> {
    let inside = below(root, path)?.strip_suffix(".py").filter(|_| !files::is_test(path))?;
    let source = ["src", "lib"].into_iter().find(|it| below(it, inside).is_some()).unwrap_or("");
    let inside = below(source, inside)?;
    let parts: Vec<_> = inside.strip_suffix("/__init__").unwrap_or(inside).split('/').collect();
    let is_shipped = is_package(tree, &join(&join(root, source), parts[0]))
        || parts[0].eq_ignore_ascii_case(&distribution.replace('-', "_"));
    let is_hidden = |part: &&str| part.starts_with('_') || INTERNAL_FOLDERS.contains(part);
    (is_shipped && !parts.iter().any(is_hidden)).then(|| parts.join("."))
}
