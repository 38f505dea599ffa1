//! Saved contents, one plain file each, where `git gc` cannot drop them and no push sends them.

use std::fs;
use std::io::{self, Read, Write};
use std::path::PathBuf;

use cycle::Result;
use sha1::Digest;

use crate::disk::{self, OrFail};
use crate::git::Repo;

pub struct Vault {
    folder: PathBuf,
}

impl Vault {
    pub(crate) fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub(super) fn has(&self, id: &str) -> bool {
        self.folder.join(id).exists()
    }

    pub(super) fn put(&self, id: &str, bytes: &[u8]) -> Result<()> {
        if self.has(id) { Ok(()) } else { disk::write_whole(&self.folder.join(id), bytes) }
    }

    pub(super) fn read(&self, id: &str) -> Result<Vec<u8>> {
        let path = self.folder.join(id);
        fs::read(&path).or_fail("read the saved content", &path)
    }

    pub(super) fn remove(&self, id: &str) {
        let _ = fs::remove_file(self.folder.join(id));
    }
}

/// The id that git gives these bytes, which shows whether a commit already holds them.
pub(super) fn blob_id(repo: &Repo, size: u64, bytes: impl Read) -> io::Result<String> {
    fn hash<H: Digest + Write>(size: u64, mut bytes: impl Read) -> io::Result<String> {
        let mut hasher = H::new_with_prefix(format!("blob {size}\0"));
        io::copy(&mut bytes, &mut hasher)?;
        Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
    }
    match repo.uses_sha256() {
        true => hash::<sha2::Sha256>(size, bytes),
        false => hash::<sha1::Sha1>(size, bytes),
    }
}
