//! One side of a change. Files are parsed when first needed, and only once.

use std::sync::OnceLock;

use cycle::change::Tree;
use rayon::prelude::*;

use crate::file::File;
use crate::ir::ImportId;
use crate::languages::{self, LANGUAGES, Resolved, Resolver};

pub struct Project<'t> {
    pub tree: &'t dyn Tree,
    /// In the order of the tree's paths.
    slots: Vec<Slot>,
    resolvers: Vec<Option<Box<dyn Resolver + 't>>>,
}

#[derive(Default)]
struct Slot {
    file: OnceLock<Result<Box<File>, String>>,
    imports: OnceLock<Vec<Resolved>>,
}

impl<'t> Project<'t> {
    pub fn new(tree: &'t dyn Tree) -> Self {
        Self {
            tree,
            slots: tree.paths().iter().map(|_| Slot::default()).collect(),
            resolvers: LANGUAGES.iter().map(|language| language.resolver(tree)).collect(),
        }
    }

    fn slot(&self, path: &str) -> Option<&Slot> {
        let index = self.tree.paths().binary_search_by(|known| known.as_str().cmp(path)).ok()?;
        self.slots.get(index)
    }

    fn parsed(
        &self,
        path: &str,
        read: impl FnOnce() -> Result<Vec<u8>, String>,
    ) -> Result<&File, &str> {
        let parsed = self.slot(path).ok_or("no such file")?.file.get_or_init(|| {
            let language = languages::of(path).ok_or("its language is not supported")?;
            File::parse(path, language, &read()?).map(Box::new)
        });
        parsed.as_deref().map_err(String::as_str)
    }

    /// The file, or why it cannot be analysed.
    pub fn file(&self, path: &str) -> Result<&File, &str> {
        self.parsed(path, || self.tree.read(path))
    }

    /// Those of `paths` that parse, read in one batch and parsed in parallel.
    pub fn files(&self, paths: &[&str]) -> Vec<&File> {
        let is_pending =
            |path: &&str| self.slot(path).is_some_and(|slot| slot.file.get().is_none());
        let pending: Vec<_> = paths.iter().copied().filter(is_pending).collect();
        if !pending.is_empty() {
            let contents = self.tree.read_many(&pending);
            pending
                .par_iter()
                .zip(contents)
                .for_each(|(path, bytes)| _ = self.parsed(path, || bytes));
        }
        paths.iter().filter_map(|path| self.file(path).ok()).collect()
    }

    /// As `file`, for a caller that has already read the bytes.
    pub fn file_from(&self, path: &str, bytes: &[u8]) -> Option<&File> {
        self.parsed(path, || Ok(bytes.to_vec())).ok()
    }

    pub fn resolver(&self, path: &str) -> Option<&dyn Resolver> {
        let index = languages::index_of(path)?;
        self.resolvers[index].as_deref()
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
