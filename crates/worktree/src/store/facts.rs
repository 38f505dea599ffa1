//! Small JSON documents, one to a file, so that writers need no lock.

use std::fs;
use std::path::{Path, PathBuf};

use cycle::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::disk::{self, OrFail, if_present};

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
        let names = disk::names_in(&self.folder)?;
        let keys = names.iter().filter_map(|name| name.strip_suffix(".json"));
        keys.filter_map(|key| self.get(key).transpose()).collect()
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
}

fn damaged(path: &Path, cause: &serde_json::Error) -> Error {
    Error::new(
        format!("{} is damaged: {cause}", path.display()),
        "delete that file; review-cycle then forgets what it recorded there",
    )
}
