//! Finds the published npm package that a file belongs to.

use cycle::change::Tree;
use serde_json::Value;

use super::read_json;
use super::resolver::source_at;
use crate::languages::Package;
use crate::paths::{ancestors, join, parent};

/// Folders that a build fills from the sources.
const OUTPUT_FOLDERS: [&str; 8] = ["dist", "build", "lib", "out", "esm", "cjs", "es", "types"];

pub fn around(tree: &dyn Tree, path: &str) -> Option<Package> {
    let manifest =
        ancestors(path).map(|it| join(it, "package.json")).find(|it| tree.contains(it))?;
    let json = read_json(tree, &manifest)?;
    let name = json["name"].as_str().filter(|_| !is_application(&json))?;
    let entries: Vec<(&str, Vec<&str>)> = match &json["exports"] {
        Value::Null => {
            let fields = ["source", "module", "main", "types"];
            vec![(".", fields.iter().filter_map(|field| json[field].as_str()).collect())]
        }
        Value::Object(map) if map.keys().all(|key| key.starts_with('.')) => {
            map.iter().map(|(subpath, value)| (subpath.as_str(), targets(value))).collect()
        }
        conditions => vec![(".", targets(conditions))],
    };
    let modules = entries.into_iter().filter_map(|(subpath, targets)| {
        let root = parent(&manifest);
        // A bundle is often named after the package, not after the index that it is built from.
        let index = || {
            source_at(tree, &join(root, "src/index"))
                .filter(|_| subpath == "." && !targets.is_empty())
        };
        let find = |is_declaration| {
            targets
                .iter()
                .filter(|it| it.contains(".d.") == is_declaration)
                .find_map(|it| source_of(tree, root, it))
        };
        // What runs says more than the declarations that come with it.
        let file = find(false).or_else(index).or_else(|| find(true))?;
        Some((join(name, subpath), file))
    });
    Some(Package {
        name: name.to_owned(),
        version: json["version"].as_str().map(str::to_owned),
        modules: modules.collect(),
        manifest,
    })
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

fn source_of(tree: &dyn Tree, root: &str, target: &str) -> Option<String> {
    let target = join("", &target.replace(".d.", "."));
    let parts: Vec<_> =
        target.split('/').skip_while(|part| OUTPUT_FOLDERS.contains(part)).collect();
    let inside = parts.join("/");
    let in_sources = (inside != target).then(|| join("src", &inside));
    in_sources.into_iter().chain([target, inside]).find_map(|it| source_at(tree, &join(root, &it)))
}
