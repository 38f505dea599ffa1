//! A repository together with what the tool keeps about it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cycle::files::is_source;
use cycle::{Error, Result};
use worktree::git::{Capture, Exceptions, GitTree, Repo};
use worktree::repo_path;
use worktree::snapshot::Files;
use worktree::store::Store;

const EXCEPTIONS: &str = "untracked";

pub struct Workspace {
    pub(crate) repo: Repo,
    pub(crate) store: Store,
    last_look: Mutex<Option<Arc<Capture>>>,
}

impl Workspace {
    pub fn open(folder: &Path) -> Result<Self> {
        Repo::discover(folder).map(Self::of)
    }

    fn of(repo: Repo) -> Self {
        Self { store: Store::of(&repo), repo, last_look: Mutex::default() }
    }

    /// `None` where there is no working tree to review.
    pub fn if_any(folder: &Path) -> Result<Option<Self>> {
        let repo = Repo::discover_if_any(folder)?.filter(|repo| repo.root().is_ok());
        Ok(repo.map(Self::of))
    }

    pub fn root(&self) -> Result<&Path> {
        self.repo.root()
    }

    pub fn root_of(folder: &Path) -> Option<PathBuf> {
        Some(Repo::discover(folder).ok()?.root().ok()?.to_owned())
    }

    /// The repository's name for a path that the user typed.
    pub fn locate(&self, typed: &Path) -> Result<String> {
        self.repo.locate(typed).ok_or_else(|| {
            Error::new(
                format!("{} is outside the repository", typed.display()),
                "paths are relative to the current folder, or to the one given with `-C`",
            )
        })
    }

    /// Keeps a report file out of the trees that are reviewed and verified.
    pub fn claim_output(&self, typed: &Path) -> Result<()> {
        let path = self.repo.root().ok().and_then(|_| self.repo.locate(typed));
        path.map_or(Ok(()), |path| self.leave_out([path]))
    }

    pub(crate) fn files(&self) -> Result<Files> {
        Files::new(&self.repo)
    }

    pub(crate) fn working_tree_id(&self) -> Result<String> {
        self.forget_look();
        Ok(self.last_look()?.tree.clone())
    }

    pub(crate) fn working_tree(&self) -> Result<GitTree> {
        self.repo.tree(Some(&self.working_tree_id()?))
    }

    /// The working tree as it was last seen, since a look costs a pass over every file.
    /// Within a run, the recorder forgets it after each step that writes or takes time.
    pub(crate) fn last_look(&self) -> Result<Arc<Capture>> {
        let mut last = self.remembered_look();
        let look = match last.take() {
            Some(look) => look,
            None => Arc::new(self.repo.capture_working_tree(&self.exceptions()?)?),
        };
        Ok(Arc::clone(last.insert(look)))
    }

    pub(crate) fn last_seen_tree(&self) -> Result<GitTree> {
        self.repo.tree(Some(&self.last_look()?.tree))
    }

    pub(crate) fn forget_look(&self) {
        *self.remembered_look() = None;
    }

    fn remembered_look(&self) -> MutexGuard<'_, Option<Arc<Capture>>> {
        self.last_look.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Source files are always reviewed, and so is any file once it is tracked.
    pub(crate) fn leave_out(&self, paths: impl IntoIterator<Item = String>) -> Result<()> {
        let by_products = paths.into_iter().filter(|path| !is_source(path));
        self.change_exceptions(|exceptions| exceptions.left_out.extend(by_products))
    }

    /// For files that a fixer hid with an ignore rule that no rollback reaches.
    pub(crate) fn keep_in(&self, paths: impl IntoIterator<Item = String>) -> Result<()> {
        self.change_exceptions(|exceptions| exceptions.kept_in.extend(paths))
    }

    /// A file that takes the name of a deleted by-product is the user's own.
    pub(crate) fn forget_vanished_exceptions(&self) -> Result<()> {
        self.change_exceptions(|_| {})
    }

    fn exceptions(&self) -> Result<Exceptions> {
        Ok(self.store.state().get(EXCEPTIONS)?.unwrap_or_default())
    }

    fn change_exceptions(&self, change: impl FnOnce(&mut Exceptions)) -> Result<()> {
        let (root, old) = (self.repo.root()?, self.exceptions()?);
        let mut new = old.clone();
        change(&mut new);
        for paths in [&mut new.left_out, &mut new.kept_in] {
            paths.retain(|path| repo_path::on_disk(root, path).symlink_metadata().is_ok());
        }
        if new == old {
            return Ok(());
        }
        self.forget_look();
        self.store.state().put(EXCEPTIONS, &new)
    }
}
