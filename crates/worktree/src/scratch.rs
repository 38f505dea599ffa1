//! One private temporary folder for the process, which can be removed on any way out.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use cycle::Result;
use tempfile::TempDir;

use crate::OrFail;

static ROOT: OnceLock<Result<PathBuf>> = OnceLock::new();

pub(crate) fn root() -> Result<&'static Path> {
    let made = ROOT.get_or_init(|| {
        let folder = crate::platform::private_folder("review-cycle-");
        folder.or_fail("make a folder in", &std::env::temp_dir())
    });
    made.as_deref().map_err(Clone::clone)
}

pub fn folder() -> Result<TempDir> {
    let root = root()?;
    TempDir::new_in(root).or_fail("make a folder in", root)
}

pub fn remove() {
    if let Some(Ok(root)) = ROOT.get() {
        let _ = std::fs::remove_dir_all(root);
    }
}
