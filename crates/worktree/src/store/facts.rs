//! Small JSON documents, one to a file, so that writers need no lock.

use std::fs;
use std::path::{Path, PathBuf};

use cycle::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::disk::{self, OrFail, if_present};

/// How many facts of a topic `trim` keeps, and how many more it lets gather before it sorts them.
const KEPT: usize = 1000;
const SLACK: usize = 100;

pub struct Facts {
    folder: PathBuf,
}

impl Facts {
    pub(super) fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    fn path(&self, key: &str) -> PathBuf {
        self.folder.join(format!("{key}.json"))
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let path = self.path(key);
        let bytes = if_present(fs::read(&path)).or_fail("read", &path)?;
        let parse = |bytes: Vec<u8>| serde_json::from_slice(&bytes).map_err(|e| damaged(&path, &e));
        bytes.map(parse).transpose()
    }

    pub fn all<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        self.keys()?.iter().filter_map(|key| self.get(key).transpose()).collect()
    }

    pub fn keys(&self) -> Result<Vec<String>> {
        let names = disk::names_in(&self.folder)?;
        Ok(names.iter().filter_map(|name| name.strip_suffix(".json")).map(str::to_owned).collect())
    }

    /// The topics within this one.
    pub fn topics(&self) -> Result<Vec<Self>> {
        Ok(disk::names_in(&self.folder)?.iter().map(|it| Self::at(self.folder.join(it))).collect())
    }

    pub fn put<T: Serialize>(&self, key: &str, fact: &T) -> Result<()> {
        let path = self.path(key);
        let bytes = serde_json::to_vec(fact).map_err(Into::into).or_fail("write", &path)?;
        disk::write_whole(&path, &bytes)
    }

    pub fn remove(&self, key: &str) -> Result<()> {
        let path = self.path(key);
        if_present(fs::remove_file(&path)).or_fail("remove", &path).map(drop)
    }

    /// Forgets the facts that were written longest ago, if there are too many.
    pub fn trim(&self) -> Result<()> {
        self.trim_sparing(|_| false)
    }

    /// The same for facts or topics, of which those with a spared name do not count.
    pub fn trim_sparing(&self, is_spared: impl Fn(&str) -> bool) -> Result<()> {
        let mut names = disk::names_in(&self.folder)?;
        if names.len() <= KEPT + SLACK {
            return Ok(());
        }
        names.retain(|name| !is_spared(name));
        names.sort_by_cached_key(|name| {
            std::cmp::Reverse(disk::written_at(&self.folder.join(name)))
        });
        for path in names.iter().skip(KEPT).map(|name| self.folder.join(name)) {
            let removal =
                if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
            if_present(removal).or_fail("remove", &path)?;
        }
        Ok(())
    }
}

fn damaged(path: &Path, cause: &serde_json::Error) -> Error {
    Error::new(
        format!("{} is damaged: {cause}", path.display()),
        "delete that file; review-cycle then forgets what it recorded there",
    )
}
