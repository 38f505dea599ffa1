//! Reading single paths, never through a symbolic link.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::Path;

use cycle::Result;

use super::{Entry, Files, FolderMode};
use crate::disk::{OrFail, if_present};
use crate::{platform, repo_path};

impl Files {
    /// What stands at `path` now, with its content saved in the vault.
    pub fn preserve(&self, path: &str) -> Result<Option<Entry>> {
        let on_disk = self.on_disk(path);
        match self.standing(path)? {
            Some(Entry::File { mode, content }) if !self.vault.has(&content) => {
                let Some(mut file) = if_present(File::open(&on_disk)).or_fail("read", &on_disk)?
                else {
                    return Ok(None);
                };
                let content = self.vault.copy_in(&mut file).or_fail("save a copy of", &on_disk)?;
                Ok(Some(Entry::File { mode, content }))
            }
            Some(Entry::Link { .. }) => {
                let target = link_target(&on_disk).or_fail("read", &on_disk)?;
                Ok(Some(Entry::Link { content: self.keep(&target)? }))
            }
            other => Ok(other),
        }
    }

    /// What stands at `path` now.
    pub fn standing(&self, path: &str) -> Result<Option<Entry>> {
        let Some(found) = self.metadata(path)? else { return Ok(None) };
        self.entry(&self.on_disk(path), &found)
    }

    /// The bytes of a regular file.
    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        if !self.metadata(path)?.is_some_and(|found| found.is_file()) {
            return Ok(None);
        }
        let on_disk = self.on_disk(path);
        if_present(fs::read(&on_disk)).or_fail("read", &on_disk)
    }

    pub fn exists(&self, path: &str) -> bool {
        self.metadata(path).is_ok_and(|found| found.is_some())
    }

    /// `None` also for a path that could be reached only through a link.
    fn metadata(&self, path: &str) -> Result<Option<Metadata>> {
        if self.first_obstacle(path).is_some() {
            return Ok(None);
        }
        let on_disk = self.on_disk(path);
        let found = if_present(on_disk.symlink_metadata()).or_fail("read", &on_disk)?;
        Ok(found.filter(|_| !self.is_spelled_otherwise(path)))
    }

    /// Where case is ignored, as on macOS, `Cart.py` still answers after it was renamed to `cart.py`.
    /// To take the two for one file would have a rollback delete it.
    fn is_spelled_otherwise(&self, path: &str) -> bool {
        let answers = |other: String| self.on_disk(&other).symlink_metadata().is_ok();
        let differs = |(own, folder): (&str, &str)| {
            let name = cycle::files::file_name(own);
            let entries = fs::read_dir(self.on_disk(folder)).into_iter().flatten().flatten();
            let names = entries.map(|it| repo_path::from_bytes(it.file_name().as_encoded_bytes()));
            let alike = Vec::from_iter(names.filter(|it| it.to_lowercase() == name.to_lowercase()));
            !alike.is_empty() && !alike.iter().any(|it| it == name)
        };
        let mut steps =
            [path].into_iter().chain(repo_path::ancestors(path)).zip(repo_path::ancestors(path));
        answers(path.to_ascii_uppercase())
            && answers(path.to_ascii_lowercase())
            && steps.any(differs)
    }

    /// A link or file that stands where `path` needs a folder.
    pub(super) fn first_obstacle<'p>(&self, path: &'p str) -> Option<&'p str> {
        repo_path::ancestors(path).filter(|folder| !folder.is_empty()).find(|folder| {
            self.on_disk(folder).symlink_metadata().is_ok_and(|found| !found.is_dir())
        })
    }

    /// `None` for a socket, a pipe or a device, and for a file that has just vanished.
    pub(super) fn entry(&self, path: &Path, found: &Metadata) -> Result<Option<Entry>> {
        let mode = platform::mode_of(found);
        let read = || {
            Ok(if found.is_dir() {
                Some(Entry::Folder { mode: FolderMode(Some(mode)) })
            } else if found.is_symlink() {
                let target = link_target(path)?;
                Some(Entry::Link {
                    content: self.vault.ids.of_blob(target.len() as u64, &target[..])?,
                })
            } else if found.is_file() {
                let content = self.vault.ids.of_blob(found.len(), File::open(path)?)?;
                Some(Entry::File { mode, content })
            } else {
                None
            })
        };
        Ok(if_present(read()).or_fail("read", path)?.flatten())
    }
}

fn link_target(link: &Path) -> io::Result<Vec<u8>> {
    Ok(fs::read_link(link)?.into_os_string().into_encoded_bytes())
}
