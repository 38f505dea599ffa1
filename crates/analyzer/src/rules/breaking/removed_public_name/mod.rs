mod api;
mod notice;

use std::collections::{BTreeMap, BTreeSet};

use cycle::{Kind, Severity, Side};

use self::api::{Api, Item};
use self::notice::Notices;
use crate::candidate::{Candidate, Identity};
use crate::languages::{self, Package};
use crate::rules::{Check, Rule};
use crate::scope::Scope;
use crate::source::has_word;

pub static RULE: Rule = Rule {
    name: "removed-public-name",
    kind: Kind::Breaking,
    severity: Severity::Critical,
    cwe: None,
    summary: "A published package no longer offers a name that its users can import",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Change(check),
};

const EXPLANATION: &str = r#"Code that imports the name stops working when its owner upgrades. Only published packages are checked, by
the path that users import, so a move that leaves a re-export is no break. A removal has its migration if
the name was already deprecated, if the change's changelog or changeset names it, or if the change bumps
the major version. Removing a name from a module behind the package's own list of exports is a warning.

## Faulty

```diff
# package.json
 { "name": "slugs", "version": "1.4.0", "main": "index.js" }
# index.js
-export function slugify(title) { return title.toLowerCase(); }
+export function toSlug(title) { return title.toLowerCase(); }
```

## Good

```diff
# package.json
 { "name": "slugs", "version": "1.4.0", "main": "index.js" }
# index.js
-export function slugify(title) { return title.toLowerCase(); }
+export function toSlug(title) { return title.toLowerCase(); }
+/** @deprecated Use `toSlug`. */
+export const slugify = toSlug;
```

## When to waive it

When the name was never released, or is documented as internal.
"#;

const HELP: &str = "Keep the old name as a deprecated alias. If the break is intended, name it in the \
                    changelog or bump the major version.";

fn check<'p>(scope: &Scope<'p>) -> Vec<Candidate<'p>> {
    let mut packages = BTreeMap::new();
    let mut folders = BTreeSet::new();
    for path in scope.change.files.iter().filter_map(|file| file.old.as_deref()) {
        if scope.is_product(path)
            && folders.insert((crate::paths::parent(path), languages::index_of(path)))
        {
            let package = languages::of(path).and_then(|it| it.package(scope.change.old, path));
            if let Some(package) = package {
                packages.entry(package.manifest.clone()).or_insert((path, package));
            }
        }
    }
    packages.into_values().flat_map(|(path, old)| check_package(scope, path, &old)).collect()
}

fn check_package<'p>(scope: &Scope<'p>, member: &str, old: &Package) -> Vec<Candidate<'p>> {
    let moved = scope.old().counterpart(member).into_iter().chain([member]);
    let mut found = moved.filter_map(|path| languages::of(path)?.package(scope.change.new, path));
    // A package that is no longer published leaves its users on the last release.
    let Some(new) = found.find(|new| new.name == old.name) else { return Vec::new() };
    if notice::is_major_step(old.version.as_deref(), new.version.as_deref()) {
        return Vec::new();
    }
    let notices = Notices::of(scope.change);
    let top = old.modules.iter().min_by_key(|(name, _)| name.len());
    let top = top.map(|(_, path)| Api::of(scope.old().project, path)).unwrap_or_default();
    let is_curated = top.items.values().any(|item| item.is_explicit);

    let mut faults: Vec<Candidate<'p>> = Vec::new();
    for (module, path) in &old.modules {
        if !scope.old().is_changed(path)
            && !api::may_offer_more(scope.old().project, path, old.modules.len())
        {
            continue;
        }
        let before = Api::of(scope.old().project, path);
        let new_path = new.modules.iter().find(|(name, _)| name == module).map(|(_, path)| path);
        let after = new_path.map(|path| Api::of(scope.new.project, path)).unwrap_or_default();
        let new_file = new_path.and_then(|path| scope.new.project.file(path).ok());
        let is_served = |name| {
            new_file
                .is_some_and(|it| it.module.has_computed_exports && has_word(&it.source.text, name))
        };
        for (name, item) in &before.items {
            let own_name = name.rsplit('.').next().unwrap_or(name);
            let is_module_told = new_path.is_none() && notices.tell_of(module, &old.name);
            if after.may_offer(name, item)
                || item.is_deprecated()
                || is_served(own_name)
                || is_module_told
                || notices.tell_of(own_name, &old.name)
                || !scope.is_product(&item.place.file.path)
            {
                continue;
            }
            let mut fault = describe(scope, module, name, item);
            if is_curated && !item.is_explicit && module.contains('.') {
                fault.severity = Severity::Warning;
            }
            // One definition can be offered by several modules.
            let same = faults.iter_mut().find(|it| it.identity.cause == fault.identity.cause);
            match same {
                Some(known) if fault.severity < known.severity => *known = fault,
                Some(_) => {}
                None => faults.push(fault),
            }
        }
    }
    faults
}

fn describe<'p>(scope: &Scope<'p>, module: &str, name: &str, item: &Item<'p>) -> Candidate<'p> {
    let message = format!("`{name}` can no longer be imported from `{module}`");
    let message =
        if name.contains('.') { format!("`{module}` no longer offers `{name}`") } else { message };
    let is_changed = scope.old().is_changed(&item.definition.file.path);
    let is_gone = |path| {
        let file = scope.old().counterpart(path).and_then(|path| scope.new.project.file(path).ok());
        file.is_none_or(|file| {
            !file.source.text.contains(item.headline().excerpt().trim_end_matches("..."))
        })
    };
    let place = if is_changed && is_gone(&item.definition.file.path) {
        item.headline()
    } else {
        api::first_line(item.place)
    };
    let cause = format!("{} {name}", item.definition.file.path);
    let identity = Identity { code: format!("{module} {name}"), cause, ..Identity::default() };
    Candidate { side: Side::Old, identity, ..Candidate::new(place, message, HELP.to_owned()) }
}
