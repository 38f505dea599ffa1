//! What a file is for: what its path says, unless the code that loads it shows otherwise.

use std::sync::PoisonError;

use cycle::files::{self, Role};
use rustc_hash::FxHashSet;
use syntax::Language;
use syntax::file::File;
use syntax::ir::Timing;
use syntax::text::paths::parent;
use syntax::text::pattern::patterns;
use syntax::text::words::has_word;

use super::Project;
use super::mentions::Text;

patterns! {
    /// Files beside the product that load tests in order to run or to serve them.
    TOOLING = r"(?xi) (^|[/._-])(run)?test | \.(config|setup|stories|bench)\.
        | (^|/)(scripts|tools|benches|\.storybook|mocks?|seeds?)[/.] | (^|/)(setup|noxfile|build)\.\w+$";
    /// A line that may be part of an import.
    IMPORT = r#"\b(import|from|require|mod|use)\b|^\s*(\S+ )?"\S+"\s*(//.*)?$"#;
}

impl Project<'_> {
    pub fn role(&self, path: &str) -> Role {
        match files::role(path) {
            _ if self.is_test(path) => Role::Test,
            Role::Sample if !self.is_loaded_by_product(path) => Role::Sample,
            _ => Role::Product,
        }
    }

    pub fn is_test(&self, path: &str) -> bool {
        let find = || {
            self.resolver(path).is_some_and(|it| it.is_test(path))
                || files::is_test(path) && !self.is_loaded_by_product(path)
        };
        let Some(known) = self.slot(path).map(|it| &it.is_test) else { return find() };
        // Not `get_or_init`: while a thread waits for others, it may take up work that asks again.
        known.get().copied().unwrap_or_else(|| {
            let is_test = find();
            *known.get_or_init(|| is_test)
        })
    }

    fn is_loaded_by_product(&self, path: &str) -> bool {
        let (Some(language), Some((_, mark))) = (Language::of(path), files::marks(path).next())
        else {
            return false;
        };
        let key = (language, mark.to_owned());
        let known = || self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if !known().contains_key(&key) {
            let units = self.loaded_through(path, mark);
            known().insert(key.clone(), units);
        }
        !path.ends_with("_test.go") && known()[&key].contains(unit(path))
    }

    /// The tests and samples that the product loads, starting from its imports that spell `mark`.
    fn loaded_through(&self, path: &str, mark: &str) -> FxHashSet<String> {
        let may_import = |text: &&Text| {
            let code = String::from_utf8_lossy(&text.bytes);
            files::role(&text.path) == Role::Product
                && !TOOLING.is_match(&text.path)
                && code.lines().any(|line| has_word(line, mark) && IMPORT.is_match(line))
                && self.resolver(&text.path).is_some_and(|it| !it.is_test(&text.path))
        };
        let importers = self.mentioning(path, mark).into_iter().filter(may_import);
        let mut pending: Vec<_> = importers.filter_map(|it| self.file_of(it)).collect();
        let mut loaded = FxHashSet::default();
        while let Some(file) = pending.pop() {
            for target in self.loaded_by(file).filter(|it| files::role(it) != Role::Product) {
                if loaded.insert(unit(target).to_owned()) {
                    pending.extend(self.file(target));
                }
            }
        }
        loaded
    }

    fn loaded_by<'a>(&'a self, file: &'a File) -> impl Iterator<Item = &'a str> {
        let imports = file.module.imports.iter().enumerate().filter(|(_, import)| {
            // Rust keeps helpers for other crates' tests behind a feature.
            let is_conditional = file.source.bare(import.span).contains("#[cfg");
            import.timing != Timing::TypeOnly && !is_conditional
        });
        imports.filter_map(|(id, _)| self.imported_path(file, id))
    }
}

/// What an import of the file loads: in Go, all of its folder.
fn unit(path: &str) -> &str {
    if Language::of(path) == Some(Language::Go) { parent(path) } else { path }
}
