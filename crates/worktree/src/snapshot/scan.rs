//! Taking a snapshot, and finding what has changed since.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Metadata};
use std::io;
use std::time::{SystemTime, UNIX_EPOCH};

use cycle::Result;
use cycle::files::file_name;
use rayon::prelude::*;

use super::{Edit, Entry, Files, Snapshot, vault};
use crate::disk::{OrFail, if_present};
use crate::git::Repo;
use crate::{platform, repo_path};

/// A file written within this many seconds may be written again with the same time stamp.
const CLOCK_GRAIN: i64 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stamp {
    size: u64,
    changed_at: (i64, i64),
}

#[derive(Default)]
struct Listing {
    found: BTreeMap<String, Metadata>,
    ignored: BTreeSet<String>,
    /// This repository and those nested in it.
    repos: Vec<Repo>,
}

impl Files {
    /// Saves whatever HEAD does not hold byte for byte.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let listing = self.list(|_| true, &BTreeSet::new())?;
        let mut snapshot = self.hash(&listing, &Snapshot::default())?;
        let mut committed = BTreeSet::new();
        for repo in &listing.repos {
            committed.extend(repo.tree(repo.head_commit().as_deref())?.into_blob_ids());
        }
        let is_unsaved = |id: &str| !committed.contains(id) && !self.vault.has(id);
        snapshot
            .entries
            .par_iter_mut()
            .filter(|(_, entry)| entry.content().is_some_and(is_unsaved))
            .try_for_each(|(path, entry)| {
                self.preserve(path)?.into_iter().for_each(|saved| *entry = saved);
                Ok(())
            })?;
        snapshot.ignored = listing.ignored;
        Ok(snapshot)
    }

    /// What differs from the snapshot. Both sides of each edit are in the vault afterwards.
    pub fn edits_since(&self, snapshot: &Snapshot) -> Result<Vec<Edit>> {
        let is_new = |path: &str| !snapshot.entries.contains_key(path);
        let mut paths = self.differences(snapshot, is_new)?;
        // New ignore rules may hide new files, so the old rules' verdict alone counts.
        if paths.iter().any(|path| file_name(path) == ".gitignore") {
            paths = self.differences(snapshot, |_| false)?;
        }
        let mut edits = Vec::new();
        for path in paths {
            let before = snapshot.entries.get(&path).cloned();
            if let Some(id) = before.as_ref().and_then(Entry::content) {
                self.save_committed(&path, id)?;
            }
            edits.push(Edit { after: self.preserve(&path)?, before, path });
        }
        Ok(edits)
    }

    fn differences(
        &self,
        old: &Snapshot,
        may_ignore: impl Fn(&str) -> bool,
    ) -> Result<Vec<String>> {
        let new = self.hash(&self.list(may_ignore, &old.ignored)?, old)?;
        let paths: BTreeSet<&String> = old.entries.keys().chain(new.entries.keys()).collect();
        let differs = |path: &&String| old.entries.get(*path) != new.entries.get(*path);
        Ok(paths.into_iter().filter(differs).cloned().collect())
    }

    /// Copies a content that the snapshot left to git, from whichever repository holds the path.
    fn save_committed(&self, path: &str, id: &str) -> Result<()> {
        if self.vault.has(id) {
            return Ok(());
        }
        let nested = repo_path::ancestors(path)
            .filter(|folder| !folder.is_empty())
            .filter_map(|folder| self.nested_repo(folder))
            .find_map(|repo| repo.whole_blob(id).ok());
        self.vault.put(id, &nested.map_or_else(|| self.repo.whole_blob(id), Ok)?)
    }

    fn nested_repo(&self, folder: &str) -> Option<Repo> {
        let folder = self.on_disk(folder);
        let repo = folder.join(".git").exists().then(|| Repo::nested(&folder))?.ok()?;
        (repo.root().ok()? == folder).then_some(repo)
    }

    /// Walks the tree, passing over `skipped` and the ignored paths that `may_ignore` allows.
    fn list(
        &self,
        may_ignore: impl Fn(&str) -> bool,
        skipped: &BTreeSet<String>,
    ) -> Result<Listing> {
        let mut listing = Listing::default();
        let mut folders = vec![String::new()];
        while let Some(folder) = folders.pop() {
            let repo =
                if folder.is_empty() { Some(self.repo.clone()) } else { self.nested_repo(&folder) };
            if let Some(repo) = repo {
                let ignored =
                    repo.ignored()?.into_iter().map(|path| repo_path::join(&folder, &path));
                listing.ignored.extend(ignored.filter(|path| may_ignore(path)));
                listing.repos.push(repo);
            }
            let on_disk = self.on_disk(&folder);
            let entries = if_present(fs::read_dir(&on_disk)).or_fail("list", &on_disk)?;
            for entry in entries.into_iter().flatten() {
                let entry = entry.or_fail("list", &on_disk)?;
                let name = repo_path::from_bytes(entry.file_name().as_encoded_bytes());
                let path = repo_path::join(&folder, &name);
                let is_gits = name == ".git" || entry.path() == self.repo.git_dir();
                if is_gits || listing.ignored.contains(&path) || skipped.contains(&path) {
                    continue;
                }
                if let Some(found) = if_present(entry.metadata()).or_fail("read", &entry.path())? {
                    if found.is_dir() {
                        folders.push(path.clone());
                    }
                    listing.found.insert(path, found);
                }
            }
        }
        Ok(listing)
    }

    fn hash(&self, listing: &Listing, earlier: &Snapshot) -> Result<Snapshot> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() as i64;
        let stamp =
            |path: &str, found: &Metadata| Stamp { size: found.len(), changed_at: platform::changed_at(&self.on_disk(path), found) };
        let entries = listing.found.par_iter().filter_map(|(path, found)| {
            let entry = match earlier.stamps.get(path) == Some(&stamp(path, found)) {
                true => Ok(earlier.entries.get(path).cloned()),
                false => self.entry(path, found).or_fail("read", &self.on_disk(path)),
            };
            entry.map(|entry| Some((path.clone(), entry?))).transpose()
        });
        let stamps = listing.found.iter().map(|(path, found)| (path.clone(), stamp(path, found)));
        Ok(Snapshot {
            entries: entries.collect::<Result<_>>()?,
            stamps: stamps.filter(|(_, stamp)| stamp.changed_at.0 + CLOCK_GRAIN < now).collect(),
            ignored: BTreeSet::new(),
        })
    }

    /// `None` for a socket, a pipe or a device, and for a file that has just vanished.
    fn entry(&self, path: &str, found: &Metadata) -> io::Result<Option<Entry>> {
        let path = self.on_disk(path);
        if found.is_dir() {
            return Ok(Some(Entry::Folder));
        }
        if found.is_symlink() {
            let target = fs::read_link(path)?.into_os_string().into_encoded_bytes();
            let content = vault::blob_id(&self.repo, target.len() as u64, &target[..])?;
            return Ok(Some(Entry::Link { content }));
        }
        if !found.is_file() {
            return Ok(None);
        }
        let Some(file) = if_present(File::open(path))? else { return Ok(None) };
        let content = vault::blob_id(&self.repo, found.len(), file)?;
        Ok(Some(Entry::File { mode: platform::mode_of(found), content }))
    }
}
