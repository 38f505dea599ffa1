//! A throwaway copy of a tree, for a program that must not touch the working tree.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cycle::Result;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::{OrFail, platform, repo_path, scratch};

/// Every file bears this time, so that any write shows.
const STAMP: SystemTime = SystemTime::UNIX_EPOCH;

pub struct Export {
    root: PathBuf,
    files: BTreeSet<PathBuf>,
    stamp: SystemTime,
    _folder: TempDir,
}

impl Export {
    pub fn new() -> Result<Self> {
        let folder = scratch::folder()?;
        let root = platform::real_path(folder.path()).or_fail("find", folder.path())?;
        Ok(Self { root, files: BTreeSet::new(), stamp: STAMP, _folder: folder })
    }

    /// For build tools, which take an old file for one that they have built already.
    pub fn as_of_now() -> Result<Self> {
        Ok(Self { stamp: SystemTime::now(), ..Self::new()? })
    }

    /// Lends it a file or a folder of the working tree, unless the tree has one of that name or lacks its parent.
    pub fn lend(&self, path: &str, from: &Path) -> Result<()> {
        let link = repo_path::on_disk(&self.root, path);
        let is_free = link.symlink_metadata().is_err() && link.parent().is_some_and(Path::is_dir);
        let lend = || platform::make_link(repo_path::on_disk(from, path).as_os_str(), &link);
        if is_free { lend().or_fail("make the link", &link) } else { Ok(()) }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Leaves out a path that git would not check out.
    pub fn add(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        if repo_path::is_foreign(path) {
            return Ok(());
        }
        let on_disk = repo_path::on_disk(&self.root, path);
        let write = || -> io::Result<()> {
            fs::create_dir_all(on_disk.parent().unwrap_or(&self.root))?;
            let mut file = File::create(&on_disk)?;
            file.write_all(bytes)?;
            file.set_modified(self.stamp)
        };
        write().or_fail("write", &on_disk)?;
        self.files.insert(on_disk);
        Ok(())
    }

    /// The files that were written, added or removed since.
    pub fn changes(&self) -> Vec<String> {
        let mut changed = self.files.clone();
        let entries = WalkDir::new(&self.root).into_iter().flatten();
        for entry in entries.filter(|entry| !entry.file_type().is_dir()) {
            let is_untouched =
                entry.metadata().is_ok_and(|it| it.modified().ok() == Some(self.stamp));
            if !(is_untouched && changed.remove(entry.path())) {
                changed.insert(entry.into_path());
            }
        }
        changed.iter().filter_map(|path| repo_path::inside(&self.root, path)).collect()
    }
}
