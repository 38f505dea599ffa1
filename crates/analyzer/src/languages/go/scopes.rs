//! Tells a package from a variable of the same name, as in `url, err := url.Parse(text)`.

use rustc_hash::FxHashMap;

use crate::ir::Name;

#[derive(Default)]
pub struct Scopes<'s> {
    /// Import paths, by the names that the file gives them.
    pub packages: FxHashMap<Name, &'s str>,
    pub has_dot_import: bool,
    /// The variables in scope that hide a package.
    hiding: Vec<&'s str>,
}

impl<'s> Scopes<'s> {
    pub fn enter(&self) -> usize {
        self.hiding.len()
    }

    pub fn leave(&mut self, mark: usize) {
        self.hiding.truncate(mark);
    }

    pub fn declare(&mut self, name: &'s str) -> Name {
        if self.package(name).is_some() {
            self.hiding.push(name);
        }
        self.spelling(name)
    }

    /// A variable that hides a package gets a name that no code can have.
    pub fn spelling(&self, name: &str) -> Name {
        if self.hiding.contains(&name) { format!("{name}'").into() } else { name.into() }
    }

    pub fn package(&self, name: &str) -> Option<&'s str> {
        self.packages.get(name).copied().filter(|_| !self.hiding.contains(&name))
    }
}
