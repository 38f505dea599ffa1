//! One side of a change. Files are parsed when first needed, and only once.

pub mod mentions;
mod parsed;
mod roles;
mod templates;

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use cycle::change::{ChangedFile, Tree};
use cycle::files;
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::Language;
use syntax::file::File;
use syntax::ir::{Bindings, FunctionId, ImportId};

use self::mentions::{Mentions, Text};
use self::parsed::Parsed;
use crate::dependencies::{Dependencies, Versions};
use crate::imports::{self, Resolved, Resolver};
use crate::packages;
use crate::workers::{self, read_each};

pub struct Project<'t> {
    pub tree: &'t dyn Tree,
    /// In the order of the tree's paths.
    slots: Vec<Slot>,
    positions: FxHashMap<&'t str, usize>,
    resolvers: Vec<Option<Box<dyn Resolver + 't>>>,
    /// For each language.
    mentions: Vec<OnceLock<Mentions>>,
    settings: OnceLock<HashMap<String, Option<String>>>,
    /// By language and by a name that marks files as tests or samples, those that the product loads.
    loaded: Mutex<HashMap<(Language, String), FxHashSet<String>>>,
    templates: OnceLock<Vec<String>>,
    /// By language and folder.
    published: Mutex<HashMap<(Language, String), bool>>,
    dependencies: Dependencies,
    twin: Option<Twin<'t>>,
}

/// The other side, which reads and parses the unchanged files for both.
struct Twin<'t> {
    project: &'t Project<'t>,
    changed: FxHashSet<&'t str>,
}

#[derive(Default)]
struct Slot {
    file: OnceLock<Result<Parsed, String>>,
    imports: OnceLock<Vec<Resolved>>,
    plain: OnceLock<Option<Box<File>>>,
    is_test: OnceLock<bool>,
}

impl<'t> Project<'t> {
    pub fn new(tree: &'t dyn Tree) -> Self {
        Self {
            tree,
            mentions: Language::ALL.iter().map(|_| OnceLock::new()).collect(),
            settings: OnceLock::new(),
            slots: tree.paths().iter().map(|_| Slot::default()).collect(),
            positions: tree.paths().iter().map(String::as_str).zip(0..).collect(),
            resolvers: Language::ALL.map(|language| imports::resolver(language, tree)).into(),
            loaded: Mutex::default(),
            templates: OnceLock::new(),
            published: Mutex::default(),
            dependencies: Dependencies::default(),
            twin: None,
        }
    }

    /// The side from which `changes` lead to this one.
    pub fn before(&'t self, tree: &'t dyn Tree, changes: &'t [ChangedFile]) -> Self {
        let changed = changes.iter().flat_map(|it| [&it.old, &it.new]).flatten();
        let twin = Twin { project: self, changed: changed.map(String::as_str).collect() };
        Self { twin: Some(twin), ..Self::new(tree) }
    }

    /// As dropping it, which takes long enough to leave to another thread.
    pub fn discard(self) {
        workers::discard(self.slots);
    }

    fn parsed_slot(&self, path: &str) -> Option<&OnceLock<Result<Parsed, String>>> {
        let twin = self.twin.as_ref().filter(|twin| !twin.changed.contains(path));
        Some(&twin.and_then(|twin| twin.project.slot(path)).or_else(|| self.slot(path))?.file)
    }

    fn slot(&self, path: &str) -> Option<&Slot> {
        self.slots.get(*self.positions.get(path)?)
    }

    /// As `file`, for a caller that has the bytes at hand.
    pub fn parsed(
        &self,
        path: &str,
        read: impl FnOnce() -> Result<Vec<u8>, String>,
    ) -> Result<&File, &str> {
        let parsed = self.parsed_slot(path).ok_or("no such file")?.get_or_init(|| {
            let language = Language::of(path).ok_or("its language is not supported")?;
            File::parse(path, language, &read()?).map(Parsed::of)
        });
        parsed.as_ref().map(Parsed::borrow_owner).map_err(String::as_str)
    }

    /// The file, or why it cannot be analysed.
    pub fn file(&self, path: &str) -> Result<&File, &str> {
        self.parsed(path, || self.tree.read(path))
    }

    /// Those of `paths` that parse, read and parsed in parallel.
    pub fn files(&self, paths: &[&str]) -> Vec<&File> {
        let is_pending = |path: &&str| self.parsed_slot(path).is_some_and(|it| it.get().is_none());
        let pending: Vec<_> = paths.iter().copied().filter(is_pending).collect();
        read_each(self.tree, &pending, |index, bytes| _ = self.parsed(pending[index], || bytes));
        paths.iter().filter_map(|path| self.file(path).ok()).collect()
    }

    pub fn file_of(&self, text: &Text) -> Option<&File> {
        self.parsed(&text.path, || Ok(text.bytes.clone())).ok()
    }

    /// The names that a function defines. `None` for a file that is not of this side.
    pub fn bindings(&self, file: &File, function: FunctionId) -> Option<&Bindings<'_>> {
        let parsed = self.parsed_slot(&file.path)?.get()?.as_ref().ok()?;
        (parsed.borrow_owner() == file).then(|| parsed.bindings(function))
    }

    /// Any text file, with an empty module.
    pub fn plain(&self, path: &str) -> Option<&File> {
        let read = || File::plain(path, &self.tree.read(path).ok()?).map(Box::new);
        self.slot(path)?.plain.get_or_init(read).as_deref()
    }

    /// The files in the language of `path` that hold `word`, tests aside.
    pub fn mentioning(&self, path: &str, word: &str) -> Vec<&Text> {
        Language::of(path).map(|it| self.mentioning_in(it, word)).unwrap_or_default()
    }

    pub fn mentioning_in(&self, language: Language, word: &str) -> Vec<&Text> {
        let is_own = |path: &str| self.twin.as_ref().is_none_or(|it| it.changed.contains(path));
        let list = || Mentions::among(self.tree.paths().iter().filter(|it| is_own(it)), language);
        let mut texts = self.mentions[language as usize].get_or_init(list).of(self.tree, word);
        if let Some(twin) = &self.twin {
            let shared = twin.project.mentioning_in(language, word).into_iter();
            texts.extend(shared.filter(|text| !is_own(&text.path)));
            texts.sort_by_key(|text| &text.path);
        }
        texts
    }

    /// The files that may define `name` for `file` with no import.
    pub fn neighbours(&self, file: &File, name: &str) -> Vec<&File> {
        let paths =
            self.resolver(&file.path).map(|it| it.neighbours(file, name)).unwrap_or_default();
        let holders = if paths.len() > 2 { self.mentioning(&file.path, name) } else { Vec::new() };
        let load = |path: &String| match holders.iter().find(|text| text.path == *path) {
            Some(text) => self.file_of(text),
            None if paths.len() > 2 => None,
            None => self.file(path).ok(),
        };
        paths.iter().filter(|path| **path != file.path).filter_map(load).collect()
    }

    /// Whether files beside `path` can use its names with no import.
    pub fn has_neighbours(&self, path: &str, name: &str) -> bool {
        let found = self.file(path).ok().zip(self.resolver(path));
        found.is_some_and(|(file, resolver)| !resolver.neighbours(file, name).is_empty())
    }

    /// The versions of `package` that the file at `path` may run with, if a manifest tells.
    pub fn versions(&self, path: &str, package: &str) -> Option<Versions> {
        self.dependencies.versions(self.tree, path, package)
    }

    /// Whether the file is part of a package that others install and import.
    pub fn is_published(&self, file: &File) -> bool {
        let key =
            (file.language, packages::folder_of(file.language, self.tree, &file.path).to_owned());
        let known = || self.published.lock().unwrap_or_else(PoisonError::into_inner);
        let found = known().get(&key).copied();
        found.unwrap_or_else(|| {
            let package = packages::around(file.language, self.tree, &file.path);
            *known().entry(key).or_insert(package.is_some_and(|it| !it.modules.is_empty()))
        })
    }

    /// Whether the file is part of a program that depends on a web framework, and is not published.
    pub fn is_web_application(&self, file: &File) -> bool {
        let frameworks: &[&str] = match file.language {
            Language::JavaScript => &[
                "next",
                "express",
                "fastify",
                "koa",
                "hono",
                "@nestjs/core",
                "react",
                "vue",
                "svelte",
            ],
            Language::Python => &["flask", "django", "fastapi"],
            Language::Go => &[
                "github.com/gin-gonic/gin",
                "github.com/labstack/echo/v4",
                "github.com/go-chi/chi/v5",
                "github.com/gofiber/fiber/v2",
                "github.com/gorilla/mux",
            ],
            // Spring Boot manages the versions, so its manifests state none.
            Language::Java => {
                return !self.mentioning(&file.path, "SpringBootApplication").is_empty()
                    && !self.is_published(file);
            }
            Language::Rust => &["axum", "actix-web"],
            _ => &[],
        };
        frameworks.iter().any(|it| self.versions(&file.path, it).is_some())
            && !self.is_published(file)
    }

    /// The value that the `.properties` files give `key`, if they agree.
    pub fn setting(&self, key: &str) -> Option<&str> {
        let read = || {
            let mut settings = HashMap::new();
            let is_wanted = |path: &&String| path.ends_with(".properties") && !files::is_test(path);
            for text in
                self.tree.paths().iter().filter(is_wanted).filter_map(|path| self.tree.text(path))
            {
                for (key, value) in text.lines().filter_map(|line| line.split_once(['=', ':'])) {
                    let known = settings
                        .entry(key.trim().to_owned())
                        .or_insert(Some(value.trim().to_owned()));
                    known.take_if(|known| known != value.trim());
                }
            }
            settings
        };
        self.settings.get_or_init(read).get(key)?.as_deref()
    }

    pub fn resolver(&self, path: &str) -> Option<&dyn Resolver> {
        self.resolvers[Language::of(path)? as usize].as_deref()
    }

    /// What each of the file's imports names, in their order.
    pub fn imports(&self, file: &File) -> &[Resolved] {
        let (Some(slot), Some(resolver)) = (self.slot(&file.path), self.resolver(&file.path))
        else {
            return &[];
        };
        slot.imports.get_or_init(|| {
            file.module.imports.iter().map(|import| resolver.resolve(&file.path, import)).collect()
        })
    }

    pub fn imported_path(&self, file: &File, import: ImportId) -> Option<&str> {
        match self.imports(file).get(import)? {
            Resolved::File { path, .. } => Some(path),
            Resolved::Library(_) => None,
        }
    }

    pub fn imported_paths<'a>(&'a self, file: &'a File) -> impl Iterator<Item = &'a str> {
        (0..file.module.imports.len()).filter_map(move |import| self.imported_path(file, import))
    }
}
