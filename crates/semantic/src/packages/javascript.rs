//! Finds the published npm package that a file belongs to.

use std::collections::BTreeSet;

use cycle::change::Tree;
use cycle::files;
use serde_json::Value;
use syntax::languages::javascript::EXTENSIONS;
use syntax::text::paths::{ancestors, below, join, parent};

use super::{Package, PublicModule, paths_below, readme};
use crate::imports::javascript::{OUTPUT_FOLDERS, read_json, source_at, source_of};

/// An entry point of such a name warns its users.
const UNPROMISED: [&str; 6] =
    ["experimental", "internal", "internals", "private", "unsafe", "unstable"];

pub fn around(tree: &dyn Tree, path: &str) -> Option<Package> {
    let manifest =
        ancestors(path).map(|it| join(it, "package.json")).find(|it| tree.contains(it))?;
    let json = read_json(tree, &manifest)?;
    let name = json["name"].as_str().filter(|_| !is_application(&json))?;
    let root = parent(&manifest);
    let is_member =
        !root.is_empty() && ancestors(root).any(|it| tree.contains(&join(it, "package.json")));
    let is_presented = ["description", "license", "repository", "files", "publishConfig"]
        .iter()
        .any(|it| !json[it].is_null());
    if is_member && !is_presented {
        return None;
    }
    let entries: Vec<(&str, Vec<&str>)> = match &json["exports"] {
        Value::Null => {
            let fields = ["source", "module", "main", "types", "typings"];
            vec![(".", fields.iter().filter_map(|field| json[field].as_str()).collect())]
        }
        Value::Object(map) if map.keys().all(|key| key.starts_with('.')) => {
            map.iter().map(|(subpath, value)| (subpath.as_str(), targets(value))).collect()
        }
        conditions => vec![(".", targets(conditions))],
    };
    let (patterns, entries): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|it| it.0.contains('*'));
    let modules = entries.into_iter().filter_map(|(subpath, targets)| {
        // A bundle is often named after the package, not after the index that it is built from.
        let index = || {
            let index = if targets.is_empty() { "index" } else { "src/index" };
            let is_default = subpath == "." && (!targets.is_empty() || json["exports"].is_null());
            source_at(tree, &join(root, index)).filter(|_| is_default)
        };
        let find = |is_declaration| {
            targets
                .iter()
                .filter(|it| it.contains(".d.") == is_declaration)
                .find_map(|it| source_of(tree, root, it))
        };
        // What runs says more than the declarations that come with it.
        let file = find(false).or_else(index).or_else(|| find(true))?;
        let types = declarations(tree, root, &file, &targets);
        let files = [file].into_iter().chain(types);
        Some(files.map(move |it| PublicModule::new(join(name, subpath), it)))
    });
    let mut modules: Vec<_> = modules.flatten().collect();
    for (subpath, targets) in patterns {
        modules.extend(
            targets
                .first()
                .map(|it| matching(tree, root, &join(name, subpath), it))
                .unwrap_or_default(),
        );
    }
    if json["exports"].is_null() {
        modules.extend(deep_modules(tree, root, name));
    }
    let is_hidden = |part: &str| UNPROMISED.contains(&part) || part.starts_with('_');
    modules.retain(|it| !below(name, &it.name).unwrap_or_default().split('/').any(is_hidden));
    Some(Package {
        name: name.to_owned(),
        version: json["version"].as_str().map(str::to_owned),
        modules,
        manifest,
    })
}

/// The types that are kept in the repository for the plain JavaScript in `file`.
fn declarations(tree: &dyn Tree, root: &str, file: &str, targets: &[&str]) -> Option<String> {
    let (bare, _) = file.rsplit_once('.').filter(|it| it.1.contains("js"))?;
    let named = targets.iter().filter(|it| it.ends_with(".d.ts")).map(|it| join(root, it));
    named.chain([format!("{bare}.d.ts")]).find(|it| tree.contains(it))
}

/// The modules that a pattern of `exports` offers.
fn matching(tree: &dyn Tree, root: &str, pattern: &str, target: &str) -> Vec<PublicModule> {
    let target = join("", target);
    let Some((start, _)) = target.split_once('*') else { return Vec::new() };
    // Such a pattern opens every file, which promises none of them.
    if pattern.ends_with("/*")
        && (start.is_empty()
            || OUTPUT_FOLDERS.contains(&start.trim_end_matches('/')) && pattern.contains(start))
    {
        return Vec::new();
    }
    let inside: Vec<_> =
        start.split('/').skip_while(|part| OUTPUT_FOLDERS.contains(part)).collect();
    let found = [join("src", &inside.join("/")), start.to_owned()].into_iter().map(|folder| {
        let folder = join(root, &folder);
        let modules = sources_below(tree, &folder).into_iter();
        modules
            .map(|(name, path)| PublicModule::new(pattern.replace('*', name), path.to_owned()))
            .collect::<Vec<_>>()
    });
    found.into_iter().find(|it| !it.is_empty()).unwrap_or_default()
}

/// With no `exports`, any file can be imported. The README shows in which folders that is meant.
fn deep_modules(tree: &dyn Tree, root: &str, name: &str) -> Vec<PublicModule> {
    let text = readme(tree, root);
    let mut modules = Vec::new();
    let mut folders = BTreeSet::new();
    for specifier in text.split(['\'', '"']) {
        let mut inside =
            [name, files::file_name(name)].into_iter().filter_map(|it| below(it, specifier));
        let Some(inside) = inside.next().filter(|it| !it.contains(char::is_whitespace)) else {
            continue;
        };
        let Some(file) = source_of(tree, root, inside) else { continue };
        modules.push(PublicModule::new(join(name, inside), file.clone()));
        let is_group = !parent(inside)
            .split('/')
            .all(|it| it.is_empty() || it == "src" || OUTPUT_FOLDERS.contains(&it));
        if is_group && folders.insert(parent(inside)) {
            let beside =
                sources_below(tree, parent(&file)).into_iter().filter(|it| !it.0.contains('/'));
            let folder = join(name, parent(inside));
            modules.extend(
                beside.map(|(own, path)| PublicModule::new(join(&folder, own), path.to_owned())),
            );
        }
    }
    modules
}

/// Each file's path from `folder` without its extension, and its whole path.
fn sources_below<'t>(tree: &'t dyn Tree, folder: &str) -> Vec<(&'t str, &'t str)> {
    let sources =
        paths_below(tree, folder).filter(|it| !files::is_test(it) && !files::is_vendored(it));
    let named = sources.filter_map(|path| {
        let (name, extension) = below(folder, path)?.rsplit_once('.')?;
        let name = name.trim_end_matches(".d").trim_end_matches("/index");
        EXTENSIONS.contains(&extension).then_some((name, path))
    });
    named.collect()
}

/// `npm init` gives every project a `main`, so a project that is started needs more than that.
fn is_application(json: &Value) -> bool {
    let is_packaged = ["exports", "files", "types", "module", "publishConfig"]
        .iter()
        .any(|it| !json[it].is_null());
    json["private"] == true
        || json["private"] == "true"
        || (json["scripts"]["start"].is_string() && !is_packaged)
}

fn targets(value: &Value) -> Vec<&str> {
    match value {
        Value::String(target) => vec![target],
        Value::Object(conditions) => conditions.values().flat_map(targets).collect(),
        Value::Array(choices) => choices.iter().flat_map(targets).collect(),
        _ => Vec::new(),
    }
}
