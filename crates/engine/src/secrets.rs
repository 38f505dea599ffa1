//! Keeps secrets out of all that is shown, journalled or sent. Masking keeps lines and columns.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::{LazyLock, Mutex, PoisonError, RwLock};

use analyzer::secrets::{Known, is_env_file};
use cycle::change::{Tree, plain_text};
use cycle::{Error, Finding};
use worktree::repo_path;

use crate::sides::Sides;
use crate::workspace::Workspace;

/// How deep ignored `.env` files are looked for, other than on the way to a changed file.
const DEPTH: usize = 3;
const MAX_ENV_BYTES: u64 = 1 << 20;

/// One for the process, so that nothing which prints can be without it.
static KNOWN: LazyLock<RwLock<Known>> = LazyLock::new(|| {
    let mut known = Known::default();
    for (name, value) in std::env::vars_os() {
        known.add_variable(&name.to_string_lossy(), &value.to_string_lossy());
    }
    RwLock::new(known)
});
/// The pairs of trees whose changed files have been searched.
static SEARCHED: Mutex<BTreeSet<[String; 2]>> = Mutex::new(BTreeSet::new());

/// To be called before anything about this change is shown, recorded or sent.
pub(crate) fn learn(workspace: &Workspace, sides: &Sides) {
    let mut known = Known::default();
    let root = workspace.repo.root().ok();
    let on_disk = root.into_iter().flat_map(|root| env_files_on_disk(root, sides));
    on_disk.for_each(|text| known.add_env_file(&text));

    // Held to the end, so that no other thread goes on before the values are known.
    let mut searched = SEARCHED.lock().unwrap_or_else(PoisonError::into_inner);
    if searched.insert([&sides.old, &sides.new].map(|tree| tree.id().to_owned())) {
        let old: Vec<_> = sides.files.iter().filter_map(|file| file.old.as_deref()).collect();
        let new: Vec<_> = sides.files.iter().filter_map(|file| file.new.as_deref()).collect();
        known.absorb(Known::found_in(&*sides.old, &old));
        known.absorb(Known::found_in(&*sides.new, &new));
        for (tree, paths) in [(&sides.old, old), (&sides.new, all_paths(sides).collect())] {
            let texts =
                paths.into_iter().filter(|it| is_env_file(it)).filter_map(|it| tree.text(it));
            texts.for_each(|text| known.add_env_file(&text));
        }
    }
    known.spare_words_of(sides.new.paths());
    KNOWN.write().unwrap_or_else(PoisonError::into_inner).absorb(known);
}

fn all_paths(sides: &Sides) -> impl Iterator<Item = &str> {
    sides.new.paths().iter().map(String::as_str)
}

/// The texts of those that lie beside the project's own files, whether or not git ignores them.
fn env_files_on_disk(root: &Path, sides: &Sides) -> Vec<String> {
    fn above(path: &str) -> impl Iterator<Item = &str> {
        path.match_indices('/').map(|(at, _)| &path[..at])
    }
    let shallow = all_paths(sides).flat_map(|path| above(path).take(DEPTH));
    let changed = sides.files.iter().flat_map(|file| above(file.path()));
    let folders: BTreeSet<_> = shallow.chain(changed).collect();
    let folders = folders.into_iter().map(|it| repo_path::on_disk(root, it)).chain([root.into()]);
    let entries = folders.filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
    let files = entries.filter(|it| is_env_file(&it.file_name().to_string_lossy()));
    // A password manager may put a pipe there, which would block.
    let is_plain = |it: fs::Metadata| it.is_file() && it.len() <= MAX_ENV_BYTES;
    let files = files.map(|it| it.path()).filter(|path| fs::metadata(path).is_ok_and(is_plain));
    files.filter_map(|path| fs::read(path).ok()).map(|bytes| plain_text(&bytes)).collect()
}

pub(crate) fn masked(text: &str) -> String {
    KNOWN.read().unwrap_or_else(PoisonError::into_inner).mask(text).into_owned()
}

pub(crate) fn masked_error(error: Error) -> Error {
    Error { message: masked(&error.message), ..error }
}

pub(crate) fn mask_finding(finding: &mut Finding) {
    let steps = finding.trace.iter_mut().chain(&mut finding.other_paths).map(|it| &mut it.message);
    let said = [&mut finding.help, &mut finding.quote, &mut finding.scenario].into_iter().flatten();
    for text in [&mut finding.message].into_iter().chain(said).chain(steps) {
        *text = masked(text);
    }
}
