//! Finds what names stand for on one side of a change, through re-exports and inheritance.

mod members;
mod references;

use std::cell::RefCell;
use std::rc::Rc;

pub use members::{Offer, Presence};
pub use references::Target;
use rustc_hash::FxHashMap;

use crate::languages::package::Declaration;
use crate::project::Project;
use crate::scope::{Scope, Side};

/// The blocks that add members to each type, by its name.
type Extensions<'p> = FxHashMap<&'p str, Vec<Declaration<'p>>>;

pub struct Api<'a, 'p> {
    side: &'a Side<'p>,
    /// Where unchanged files are taken from, so that each is parsed for one side only.
    shared: &'p Project<'p>,
    targets: RefCell<FxHashMap<Declaration<'p>, Target<'p>>>,
    /// By the path of each file in a unit.
    extensions: RefCell<FxHashMap<&'p str, Rc<Extensions<'p>>>>,
}

impl<'a, 'p> Api<'a, 'p> {
    pub fn of(scope: &Scope<'p>, side: &'a Side<'p>) -> Self {
        let shared = scope.new.project;
        Self { side, shared, targets: RefCell::default(), extensions: RefCell::default() }
    }

    fn holder(&self, path: &str) -> &'p Project<'p> {
        if self.side.is_changed(path) { self.side.project } else { self.shared }
    }

    pub fn root(&self, path: &str) -> Option<Declaration<'p>> {
        Declaration::root(self.holder(path).file(path).ok()?)
    }

    /// Those of `paths` that parse, read in one batch.
    pub fn roots(&self, paths: &[&str]) -> Vec<Declaration<'p>> {
        use rayon::prelude::*;
        let (changed, same): (Vec<_>, Vec<_>) =
            paths.iter().partition(|it| self.side.is_changed(it));
        let files = [self.side.project.files(&changed), self.shared.files(&same)].concat();
        let mut roots: Vec<_> = files.into_par_iter().filter_map(Declaration::root).collect();
        roots.sort_by_key(|it| &it.file.path);
        roots
    }

    /// The files of the module that `path` belongs to.
    pub fn module(&self, path: &str) -> Vec<Declaration<'p>> {
        match self.root(path) {
            Some(root) if root.dialect.habits().shares_folder => {
                self.roots(&root.dialect.unit(self.side.project.tree, path))
            }
            root => root.into_iter().collect(),
        }
    }
}
