//! Reading and writing single paths, never through a symbolic link or into `.git`.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::Path;

use cycle::{Error, Result};

use super::{Edit, Entry, Files};
use crate::disk::{OrFail, if_present};
use crate::{platform, repo_path};

/// A fixed name, so that the next write to a folder clears what a crash left there.
const DRAFT: &str = ".review-cycle-draft";

impl Files {
    /// What stands at `path` now, with its content saved in the vault.
    pub fn preserve(&self, path: &str) -> Result<Option<Entry>> {
        let Some(found) = self.metadata(path)? else { return Ok(None) };
        let on_disk = self.on_disk(path);
        Ok(if found.is_dir() {
            Some(Entry::Folder)
        } else if found.is_symlink() {
            let target = fs::read_link(&on_disk).or_fail("read", &on_disk)?.into_os_string();
            Some(Entry::Link { content: self.keep(target.as_encoded_bytes())? })
        } else if let Some(bytes) = self.read(path)? {
            Some(Entry::File { mode: platform::mode_of(&found), content: self.keep(&bytes)? })
        } else {
            None
        })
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
        if_present(on_disk.symlink_metadata()).or_fail("read", &on_disk)
    }

    /// A link or file that stands where `path` needs a folder.
    fn first_obstacle<'p>(&self, path: &'p str) -> Option<&'p str> {
        repo_path::ancestors(path).filter(|folder| !folder.is_empty()).find(|folder| {
            self.on_disk(folder).symlink_metadata().is_ok_and(|found| !found.is_dir())
        })
    }

    /// Gives each path its `after`. The caller has saved what stands there.
    /// A folder that holds something else by now stays.
    pub fn apply(&self, edits: &[Edit]) -> Result<()> {
        let mut edits: Vec<&Edit> = edits.iter().collect();
        edits.sort_by_key(|edit| &edit.path);
        edits.iter().try_for_each(|edit| refuse_foreign(&edit.path))?;
        for edit in edits.iter().rev() {
            self.clear_the_way(edit)?;
        }
        for edit in edits {
            if let Some(entry) = &edit.after {
                self.write(&edit.path, entry)?;
            }
        }
        Ok(())
    }

    /// Removes what a write beside `path` left when it was cut short.
    pub fn remove_draft_beside(&self, path: &str) -> Result<()> {
        if self.first_obstacle(path).is_some() {
            return Ok(());
        }
        let draft = self.on_disk(path).with_file_name(DRAFT);
        if_present(platform::remove_file_or_link(&draft)).or_fail("remove", &draft).map(drop)
    }

    fn clear_the_way(&self, edit: &Edit) -> Result<()> {
        self.remove_draft_beside(&edit.path)?;
        let Some(found) = self.metadata(&edit.path)? else { return Ok(()) };
        let on_disk = self.on_disk(&edit.path);
        let removal = match (&edit.after, found.is_dir()) {
            (Some(Entry::Folder), true)
            | (Some(Entry::File { .. } | Entry::Link { .. }), false) => Ok(()),
            (None, true) => fs::remove_dir(&on_disk).or_else(|cause| match cause.kind() {
                io::ErrorKind::DirectoryNotEmpty => Ok(()),
                _ => Err(cause),
            }),
            (Some(_), true) => fs::remove_dir(&on_disk),
            (_, false) => platform::remove_file_or_link(&on_disk),
        };
        removal.or_fail("remove", &on_disk)
    }

    fn write(&self, path: &str, entry: &Entry) -> Result<()> {
        if let Some(obstacle) = self.first_obstacle(path) {
            return Err(Error::new(
                format!("cannot write {path}: {obstacle} is not a folder"),
                format!("move {obstacle} out of the way and try again"),
            ));
        }
        let on_disk = self.on_disk(path);
        let bytes = entry.content().map(|id| self.vault.read(id)).transpose()?;
        replace(&on_disk, entry, bytes.unwrap_or_default()).or_fail("write", &on_disk)
    }
}

/// In one step, so that a crash never leaves half a file.
fn replace(path: &Path, entry: &Entry, bytes: Vec<u8>) -> io::Result<()> {
    let (folder, draft) = (path.parent().unwrap_or(path), path.with_file_name(DRAFT));
    fs::create_dir_all(folder)?;
    let drafted = match entry {
        Entry::Folder => return fs::create_dir_all(path),
        Entry::Link { .. } => platform::make_link(&platform::os_string(bytes), &draft),
        Entry::File { mode, .. } => File::create_new(&draft).and_then(|mut file| {
            platform::copy_owner(&file, &path.symlink_metadata().or_else(|_| folder.metadata())?);
            platform::set_mode(&file, *mode)?;
            file.write_all(&bytes)?;
            file.sync_all()
        }),
    };
    drafted
        .and_then(|()| platform::rename_over(&draft, path))
        .inspect_err(|_| drop(platform::remove_file_or_link(&draft)))?;
    platform::sync_folder(folder)
}

fn refuse_foreign(path: &str) -> Result<()> {
    if repo_path::is_foreign(path) {
        return Err(Error::new(
            format!("refusing to write {path}: it is not a file of the working tree"),
            "the run's journal may be damaged; check the working tree with `git status`",
        ));
    }
    Ok(())
}
