//! Writing to the working tree, so that neither a crash nor an editor's save loses a byte.
//!
//! A file is never written in place, and never deleted unseen. Its new version is drafted beside
//! it, the two change places in one step, and only then is the old one looked at. If it is not
//! what the caller saved, it goes back.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use cycle::files::file_name;
use cycle::{Error, Result, digest};

use super::{Edit, Entry, Files, FolderMode};
use crate::disk::{OrFail, if_present};
use crate::{platform, repo_path};

/// A file of this name may be half written, and is nobody's work.
const DRAFT: &str = ".review-cycle-draft";
/// The fact that lists the edits in progress, so that a later process can clear up after them.
const WRITING: &str = "writing";

impl Files {
    /// Takes each path from its `before`, which the caller has saved, to its `after`.
    /// Stops at a path that holds something else by now. A folder that is not empty stays.
    pub fn apply(&self, edits: &[Edit]) -> Result<()> {
        edits.iter().try_for_each(|edit| refuse_foreign(&edit.path))?;
        self.state.put(WRITING, &edits)?;
        match self.write_all(edits) {
            Ok(()) => self.state.remove(WRITING),
            Err(error) => self.clear_up().and(Err(error)),
        }
    }

    /// Leaves each path of an `apply` that was cut short whole, with nothing beside it.
    pub fn clear_up(&self) -> Result<()> {
        let Some(edits) = self.state.get::<Vec<Edit>>(WRITING)? else { return Ok(()) };
        for edit in &edits {
            self.remove(&sibling(&edit.path, DRAFT))?;
            let aside = aside(&edit.path);
            match self.standing(&aside)? {
                Some(found) if ![&edit.before, &edit.after].contains(&&Some(found.clone())) => {
                    self.put_back(edit, &found)?;
                }
                _ => self.remove(&aside)?,
            }
        }
        self.state.remove(WRITING)
    }

    /// Someone's save was set aside. If they have saved again since, they get both versions.
    fn put_back(&self, edit: &Edit, found: &Entry) -> Result<()> {
        let standing = self.standing(&edit.path)?;
        let mut place = edit.path.clone();
        if standing.is_some() && (standing != edit.after || found.is_folder()) {
            while self.exists(&place) {
                place += ".displaced";
            }
        }
        let (aside, place) = (self.on_disk(&aside(&edit.path)), self.on_disk(&place));
        let moved = platform::rename_over(&aside, &place).and_then(|()| sync_beside(&place));
        moved.or_fail("write", &place)
    }

    fn write_all(&self, edits: &[Edit]) -> Result<()> {
        let mut edits: Vec<&Edit> = edits.iter().collect();
        edits.sort_by_key(|edit| &edit.path);
        edits.iter().rev().try_for_each(|edit| self.clear_the_way(edit))?;
        edits.iter().try_for_each(|edit| self.write(edit))?;
        // Last, as a mode may forbid writing to the folder.
        for edit in edits.iter().rev() {
            if let Some(Entry::Folder { mode: FolderMode(Some(mode)) }) = edit.after {
                let folder = self.on_disk(&edit.path);
                platform::set_folder_mode(&folder, mode).or_fail("set the mode of", &folder)?;
            }
        }
        Ok(())
    }

    /// Removes what `write` cannot replace in one step.
    fn clear_the_way(&self, edit: &Edit) -> Result<()> {
        let Some(before) = edit.before.as_ref().filter(|_| self.exists(&edit.path)) else {
            return Ok(());
        };
        let on_disk = self.on_disk(&edit.path);
        let removal = match (before.is_folder(), edit.after.as_ref().map(Entry::is_folder)) {
            (true, Some(true)) | (false, Some(false)) => return Ok(()),
            (true, None) => match fs::remove_dir(&on_disk) {
                Err(cause) if cause.kind() == io::ErrorKind::DirectoryNotEmpty => Ok(()),
                other => other,
            },
            (true, Some(false)) => fs::remove_dir(&on_disk),
            (false, _) => {
                let aside = self.on_disk(&aside(&edit.path));
                platform::rename_over(&on_disk, &aside).or_fail("remove", &on_disk)?;
                self.discard_aside(&edit.path, Some(before))?;
                Ok(())
            }
        };
        removal.and_then(|()| sync_beside(&on_disk)).or_fail("remove", &on_disk)
    }

    fn write(&self, edit: &Edit) -> Result<()> {
        let Edit { path, before, after: Some(after) } = edit else { return Ok(()) };
        if let Some(obstacle) = self.first_obstacle(path) {
            return Err(Error::new(
                format!("cannot write {path}: {obstacle} is not a folder"),
                format!("move {obstacle} out of the way and try again"),
            ));
        }
        let on_disk = self.on_disk(path);
        if after.is_folder() {
            if self.standing(path)?.is_some_and(|found| !found.is_folder()) {
                return Err(saved_meanwhile(path));
            }
            fs::create_dir_all(&on_disk).or_fail("make", &on_disk)?;
        } else {
            self.draft(path, after)?;
            self.swap_in(path, before.as_ref().filter(|before| !before.is_folder()))?;
        }
        sync_beside(&on_disk).or_fail("write", &on_disk)
    }

    /// Leaves the whole of `entry` at the name that `aside` gives.
    fn draft(&self, path: &str, entry: &Entry) -> Result<()> {
        let (name, id) = (sibling(path, DRAFT), entry.content().unwrap_or_default());
        self.remove(&name)?;
        let (on_disk, draft) = (self.on_disk(path), self.on_disk(&name));
        let folder = on_disk.parent().unwrap_or(&self.root);
        fs::create_dir_all(folder).or_fail("make", folder)?;
        let drafted = if let Entry::File { mode, .. } = entry {
            let mut content = self.vault.open(id)?;
            File::create_new(&draft).and_then(|mut file| {
                let owner = on_disk.symlink_metadata().or_else(|_| folder.metadata())?;
                platform::copy_owner(&file, &owner);
                platform::set_mode(&file, *mode)?;
                io::copy(&mut content, &mut file)?;
                file.sync_all()
            })
        } else {
            platform::make_link(&platform::os_string(self.vault.read(id)?), &draft)
        };
        drafted.or_fail("write", &on_disk)?;
        if self.standing(&name)?.as_ref().and_then(Entry::content) != Some(id) {
            return Err(Error::new(
                format!("the saved content {id} is damaged, so {path} was left as it is"),
                format!("if git holds that version, `git cat-file blob {id}` prints it"),
            ));
        }
        platform::rename_over(&draft, &self.on_disk(&aside(path))).or_fail("write", &on_disk)
    }

    /// On a file system that lacks the two kinds of rename, the first look is the only one.
    fn swap_in(&self, path: &str, expected: Option<&Entry>) -> Result<()> {
        if self.standing(path)?.as_ref() != expected {
            return Err(saved_meanwhile(path));
        }
        let (aside, on_disk) = (self.on_disk(&aside(path)), self.on_disk(path));
        let swap = match expected {
            Some(_) => platform::exchange(&aside, &on_disk),
            None => platform::rename_unless_taken(&aside, &on_disk),
        };
        match swap.map_err(|cause| (cause.kind(), cause)) {
            Ok(()) => self.discard_aside(path, expected),
            Err((io::ErrorKind::AlreadyExists | io::ErrorKind::NotFound, _)) => {
                Err(saved_meanwhile(path))
            }
            Err((io::ErrorKind::Unsupported, _)) => {
                platform::rename_over(&aside, &on_disk).or_fail("write", &on_disk)
            }
            Err((_, cause)) => Err(cause).or_fail("write", &on_disk),
        }
    }

    fn discard_aside(&self, path: &str, expected: Option<&Entry>) -> Result<()> {
        match self.standing(&aside(path))?.as_ref() == expected {
            true => self.remove(&aside(path)),
            false => Err(saved_meanwhile(path)),
        }
    }

    fn remove(&self, path: &str) -> Result<()> {
        if !self.exists(path) {
            return Ok(());
        }
        let on_disk = self.on_disk(path);
        if_present(platform::remove_file_or_link(&on_disk)).or_fail("remove", &on_disk).map(drop)
    }
}

/// Where a whole version of `path` waits: the new one before the swap, the old one after it.
fn aside(path: &str) -> String {
    sibling(path, &format!("{DRAFT}-{}", digest(&[path])))
}

fn sibling(path: &str, name: &str) -> String {
    format!("{}{name}", &path[..path.len() - file_name(path).len()])
}

fn sync_beside(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), platform::sync_folder)
}

fn saved_meanwhile(path: &str) -> Error {
    Error::new(
        format!("{path} was edited just as it was to be written, and was left with that edit"),
        "`review-cycle resume` continues a run; `undo` and `restore` can be repeated",
    )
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
