//! Trees that a later process must compare with, as git packs.

use std::fs;
use std::path::PathBuf;

use cycle::{Error, Result};

use crate::disk::{self, OrFail, if_present};

pub struct Shelf {
    folder: PathBuf,
}

impl Shelf {
    pub(super) fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.pack"))
    }

    pub fn put(&self, name: &str, pack: &[u8]) -> Result<()> {
        disk::write_whole(&self.path(name), pack)
    }

    pub fn get(&self, name: &str) -> Result<Vec<u8>> {
        let path = self.path(name);
        if_present(fs::read(&path)).or_fail("read", &path)?.ok_or_else(|| {
            Error::new(
                format!("{} is gone, so the agent's fix cannot be checked", path.display()),
                "end that run with `review-cycle undo`, and start a new one",
            )
        })
    }

    pub fn discard(&self, name: &str) {
        let _ = fs::remove_file(self.path(name));
    }

    pub fn names(&self) -> Result<Vec<String>> {
        let files = disk::names_in(&self.folder)?;
        Ok(files.iter().filter_map(|it| it.strip_suffix(".pack")).map(str::to_owned).collect())
    }
}
