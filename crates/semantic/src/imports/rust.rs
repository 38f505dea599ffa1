//! Finds the files of modules, by the layout that the language prescribes.

use std::sync::{Mutex, OnceLock, PoisonError};

use cycle::change::{Tree, plain_text};
use cycle::files::{file_name, is_test};
use rustc_hash::FxHashMap;
use syntax::file::File;
use syntax::ir::{ClassRole, EVERYTHING, Import};
use syntax::languages::rust::attributes::test_modules;
use syntax::text::paths::{ancestors, join, parent, stem};
use syntax::text::pattern::patterns;
use syntax::text::words::names_in;

use super::crates::{Crates, Dependency};
use super::{Resolved, Resolver};
use crate::project::mentions::offsets;

patterns! {
    unicode:
    /// The head of an `impl` block, up to the name of its type.
    IMPLEMENTED = r"(?m)^[ \t]*(?:unsafe )?impl[<\s]([^{;]*)\{";
}

pub struct Modules<'t> {
    tree: &'t dyn Tree,
    crates: OnceLock<Crates<'t>>,
    /// For each package's folder, the files whose `impl` heads hold each word.
    implementers: Mutex<FxHashMap<String, FxHashMap<String, Vec<&'t str>>>>,
    /// For each file, the modules that it declares for tests only.
    test_modules: Mutex<FxHashMap<String, Vec<String>>>,
    parents: Mutex<FxHashMap<String, Option<String>>>,
}

impl<'t> Modules<'t> {
    pub fn new(tree: &'t dyn Tree) -> Self {
        Self {
            tree,
            crates: OnceLock::new(),
            implementers: Mutex::default(),
            test_modules: Mutex::default(),
            parents: Mutex::default(),
        }
    }

    fn crates(&self) -> &Crates<'t> {
        self.crates.get_or_init(|| Crates::read(self.tree))
    }

    fn is_root(&self, path: &str) -> bool {
        let is_target = matches!(file_name(parent(path)), "bin" | "examples" | "benches" | "tests")
            && file_name(path) != "mod.rs"
            && !self.tree.contains(&join(parent(path), "mod.rs"));
        let is_conventional = matches!(file_name(path), "lib.rs" | "main.rs" | "build.rs")
            && !self.tree.contains(&join(parent(path), "mod.rs"))
            && (file_name(path) != "build.rs"
                || self.tree.contains(&join(parent(path), "Cargo.toml")));
        is_target || is_conventional || self.crates().named_roots(path).iter().any(|it| it == path)
    }

    /// Where the files of its submodules are.
    fn folder_of(&self, path: &str) -> String {
        match file_name(path) == "mod.rs" || self.is_root(path) {
            true => parent(path).to_owned(),
            false => join(parent(path), stem(path)),
        }
    }

    fn module_in(&self, folder: &str, name: &str) -> Option<String> {
        let candidates = [format!("{name}.rs"), format!("{name}/mod.rs")];
        candidates.iter().map(|it| join(folder, it)).find(|it| self.tree.contains(it))
    }

    /// The file that declares the module at `path`.
    fn parent_of(&self, path: &str) -> Option<String> {
        let mut known = self.parents.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(path.to_owned()).or_insert_with(|| self.find_parent(path)).clone()
    }

    fn find_parent(&self, path: &str) -> Option<String> {
        if self.is_root(path) {
            return None;
        }
        let own = self.folder_of(path);
        let mut holders = ancestors(&own).map(|folder| {
            let usual = ["mod.rs", "lib.rs", "main.rs"].map(|it| join(folder, it));
            let named =
                self.crates().named_roots(path).into_iter().filter(|it| parent(it) == folder);
            let all = usual.into_iter().chain([format!("{folder}.rs")]).chain(named);
            all.filter(|it| it != path && self.tree.contains(it)).collect::<Vec<_>>()
        });
        let holders = holders.find(|found| !found.is_empty())?;
        let declaration = format!("mod {};", file_name(&own));
        let declares = |it: &&String| {
            holders.len() > 1 && self.tree.text(it).is_some_and(|text| text.contains(&declaration))
        };
        holders.iter().find(declares).or(holders.first()).cloned()
    }

    /// The file, and those of the modules around it.
    fn outward(&self, path: &str) -> impl Iterator<Item = String> {
        let outward = std::iter::successors(Some(path.to_owned()), |it| self.parent_of(it));
        // Files named as each other's parents must not be followed for ever.
        outward.take(path.matches('/').count() + 2)
    }

    fn root_of(&self, path: &str) -> String {
        self.outward(path).last().unwrap_or_default()
    }

    /// The file that a path starts in and the number of words that say so, or else a library's name.
    fn start(&self, importer: &str, head: &str) -> Result<(String, usize), String> {
        match head {
            "crate" => return Ok((self.root_of(importer), 1)),
            "self" => return Ok((importer.to_owned(), 1)),
            "super" => return Ok((importer.to_owned(), 0)),
            "std" | "core" | "alloc" => return Err("std".to_owned()),
            _ if head.ends_with(".rs") => return Ok((join(parent(importer), head), 1)),
            _ => {}
        }
        match self.crates().dependency(importer, head) {
            Some(Dependency::Own(root)) if self.tree.contains(&root) => Ok((root, 1)),
            Some(Dependency::Published(name)) => Err(name),
            // A module that a glob brought in, or a path of the 2015 edition.
            _ => {
                let holders = self.parent_of(importer).into_iter().chain([self.root_of(importer)]);
                let mut holders = holders
                    .filter(|it| self.submodule(it, head).is_some_and(|found| found != importer));
                holders.next().map(|it| (it, 0)).ok_or_else(|| head.to_owned())
            }
        }
    }

    fn read_implementers(&self, folder: Option<&str>) -> FxHashMap<String, Vec<&'t str>> {
        let is_wanted = |it: &&str| {
            it.ends_with(".rs") && !is_test(it) && self.crates().folder_of(it) == folder
        };
        let paths: Vec<_> =
            self.tree.paths().iter().map(String::as_str).filter(is_wanted).collect();
        let mut index: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (&path, bytes) in paths.iter().zip(self.tree.read_many(&paths)) {
            let text = plain_text(&bytes.unwrap_or_default());
            let original =
                |alias: &str| names_in(&text[..text.find(&format!(" as {alias}"))?]).next_back();
            for found in IMPLEMENTED.captures_iter(&text) {
                let head = found[1].rsplit(" for ").next().unwrap_or_default();
                for word in names_in(head).flat_map(|it| [Some(it), original(it)]).flatten() {
                    let files = index.entry(word.to_owned()).or_default();
                    files.extend((files.last() != Some(&path)).then_some(path));
                }
            }
        }
        index
    }
}

impl Resolver for Modules<'_> {
    fn resolve(&self, importer: &str, import: &Import) -> Resolved {
        let member = import.member.as_deref().filter(|it| *it != EVERYTHING);
        let words: Vec<_> = import.specifier.split("::").chain(member).collect();
        let (mut path, mut next) = match self.start(importer, words[0]) {
            Ok(start) => start,
            Err(name) => {
                return Resolved::Library(
                    [&[name.as_str()], &words[1..]].concat().join(".").into(),
                );
            }
        };
        let (mut folder, mut at) = (self.folder_of(&path), next);
        while let Some(&word) = words.get(at) {
            at += 1;
            let found =
                if word == "super" { self.parent_of(&path) } else { self.module_in(&folder, word) };
            match found.filter(|it| *it != path) {
                Some(found) => (folder, path, next) = (self.folder_of(&found), found, at),
                // An inline module may have submodules in files.
                None => folder = join(&folder, word),
            }
        }
        // Where a module and its function share a name, `use` takes both, and only one is a value.
        let is_function = |name: &&str| {
            let has_it =
                |text: String| offsets(text.as_bytes(), name).any(|at| text[..at].ends_with("fn "));
            next == words.len() && self.tree.text(&path).is_some_and(has_it)
        };
        let rest = Some(words[next..].join(".")).filter(|it| !it.is_empty());
        Resolved::File {
            member: rest.as_deref().or(member.filter(is_function)).map(Into::into),
            path,
        }
    }

    fn import_word<'a>(&self, path: &'a str) -> &'a str {
        match stem(path) {
            "lib" | "main" => "use",
            "mod" => file_name(parent(path)),
            other => other,
        }
    }

    /// The files that may add methods to a type that `file` declares.
    fn neighbours(&self, file: &File, name: &str) -> Vec<String> {
        let is_declared =
            file.module.classes.iter().any(|it| it.name == name && it.role != ClassRole::Extension);
        let Some(mut known) = is_declared.then(|| self.implementers.lock().ok()).flatten() else {
            return Vec::new();
        };
        let folder = self.crates().folder_of(&file.path);
        let index = known
            .entry(folder.unwrap_or("/").to_owned())
            .or_insert_with(|| self.read_implementers(folder));
        let others = index.get(name).into_iter().flatten().filter(|it| **it != file.path);
        others.map(|it| (*it).to_owned()).collect()
    }

    /// It, or a module around it, is declared under `#[cfg(test)]`.
    fn is_test(&self, path: &str) -> bool {
        let chain: Vec<_> = self.outward(path).collect();
        chain.windows(2).any(|pair| {
            let mut known = self.test_modules.lock().unwrap_or_else(PoisonError::into_inner);
            let read = || test_modules(&self.tree.text(&pair[1]).unwrap_or_default());
            known
                .entry(pair[1].clone())
                .or_insert_with(read)
                .iter()
                .any(|it| it == self.import_word(&pair[0]))
        })
    }

    fn submodule(&self, path: &str, name: &str) -> Option<String> {
        self.module_in(&self.folder_of(path), name)
    }
}
