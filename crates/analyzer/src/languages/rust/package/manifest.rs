//! Finds the published library crate that a Rust file belongs to.

use cycle::change::Tree;
use toml::{Table, Value};

use crate::languages::package::{Exposure, Package, PublicModule, paths_below, read_text};
use crate::paths::{ancestors, below, join, parent};

const MANIFEST: &str = "Cargo.toml";

fn read(tree: &dyn Tree, folder: &str) -> Option<Table> {
    read_text(tree, &join(folder, MANIFEST))?.parse().ok()
}

/// The folder of the crate's manifest.
pub fn folder_of<'a>(tree: &dyn Tree, path: &'a str) -> Option<&'a str> {
    ancestors(path).find(|it| tree.contains(&join(it, MANIFEST)))
}

pub fn around(tree: &dyn Tree, path: &str) -> Option<Package> {
    let folder = folder_of(tree, path)?;
    let manifest = read(tree, folder)?;
    let outer = join(folder, MANIFEST);
    let workspace =
        ancestors(&outer).find_map(|it| Some((it, read(tree, it)?.remove("workspace")?)));
    let setting = |key: &str| match manifest.get("package")?.get(key)? {
        Value::Table(_) => workspace.as_ref()?.1.get("package")?.get(key),
        value => Some(value),
    };
    let library = |key: &str| manifest.get("lib")?.get(key);
    let root = join(folder, library("path").and_then(Value::as_str).unwrap_or("src/lib.rs"));
    let is_withheld = setting("publish")
        .is_some_and(|it| it.as_bool() == Some(false) || it.as_array().is_some_and(Vec::is_empty));
    let version = setting("version").and_then(Value::as_str);
    if is_withheld
        || version == Some("0.0.0")
        || !tree.contains(&root)
        || below(parent(&root), path).is_none()
    {
        return None;
    }
    // The registry takes no crate without a description, so beside a program it is that one's insides.
    let is_program = |it: &str| it.ends_with("src/main.rs") && !it.contains("example");
    let is_beside_program =
        paths_below(tree, workspace.as_ref().map_or(folder, |it| it.0)).any(is_program);
    if setting("description").is_none() && is_beside_program {
        return None;
    }
    let is_mostly_program = tree.contains(&join(folder, "src/main.rs"));
    let exposure = if is_mostly_program { Exposure::Doubtful } else { Exposure::Declared };
    let name = setting("name")?.as_str()?;
    let module = library("name").and_then(Value::as_str).unwrap_or(name).replace('-', "_");
    Some(Package {
        name: name.to_owned(),
        manifest: outer.clone(),
        version: version.map(str::to_owned),
        modules: vec![PublicModule { name: module, path: root, exposure }],
    })
}
