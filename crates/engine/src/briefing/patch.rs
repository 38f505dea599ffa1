//! One changed file, as an outside reviewer or fixer is shown it.

use std::ops::Range;

use analyzer::surroundings::Spot;
use cycle::change::{BINARY, ChangedFile, LFS_POINTER, Tree};
use cycle::{Side, files};
use worktree::git::GitTree;

use crate::config::Settings;
use crate::diff::{self, Body, Hunk};
use crate::sides::Sides;

/// All patches are in memory at once, and data beside the code can be of any size.
const DATA_MEBIBYTES: usize = 1;

pub(super) struct Patch<'a> {
    pub path: &'a str,
    pub file: &'a ChangedFile,
    pub diff: String,
    pub edits: Vec<Hunk>,
    /// The lines of the new side that `diff` holds, counted from 0.
    pub shown: Vec<Range<usize>>,
    /// It is not worth a model's tokens.
    pub is_dull: bool,
    /// Why `diff` does not show the contents.
    pub withheld: Option<String>,
}

impl<'a> Patch<'a> {
    pub fn of(settings: &Settings, sides: &Sides, file: &'a ChangedFile) -> Self {
        let withheld = why_withheld(sides, file);
        let Body { text, edits, shown } = match &withheld {
            Some(why) => Body { text: format!("({why})\n"), ..Body::default() },
            None => diff::body(sides, file, &|_| false),
        };
        let (diff, is_dull) =
            (diff::header(file) + &text, why_dull(settings, sides, file).is_some());
        Self { path: file.path(), file, diff, edits, shown, is_dull, withheld }
    }

    /// The lines that it writes, or before which it removes some, and those that it removes.
    pub fn spots(&self) -> impl Iterator<Item = Spot> {
        let spot = |side, path: &Option<String>, lines: &Range<usize>| {
            let lines = lines.start as u32 + 1..=lines.end.max(lines.start + 1) as u32;
            Some(Spot { side, path: path.clone()?, lines })
        };
        let written =
            self.edits.iter().filter_map(move |it| spot(Side::New, &self.file.new, &it.new));
        let removed = self.edits.iter().filter(|it| !it.old.is_empty());
        written.chain(removed.filter_map(move |it| spot(Side::Old, &self.file.old, &it.old)))
    }
}

fn why_withheld(sides: &Sides, file: &ChangedFile) -> Option<String> {
    let measure = |tree: &GitTree, path: &Option<String>| {
        let Some(path) = path.as_deref().filter(|it| tree.contains(it)) else { return Ok(0) };
        tree.read(path).map(|it| if files::holds_source(path, &it) { 0 } else { it.len() })
    };
    let (old, new) = (measure(&sides.old, &file.old), measure(&sides.new, &file.new));
    match new.map(|size| size.abs_diff(old.unwrap_or_default()) > DATA_MEBIBYTES << 20) {
        Ok(true) => Some(format!("it is data, and changes by over {DATA_MEBIBYTES} MiB")),
        other => other.err(),
    }
}

/// Why nobody needs to read a changed file, if that is so.
pub(crate) fn why_dull(
    settings: &Settings,
    sides: &Sides,
    file: &ChangedFile,
) -> Option<&'static str> {
    let (path, strict) = (file.path(), settings.request.strict);
    if file.is_vendored(strict) {
        return Some("it is vendored");
    }
    if files::is_lock_file(path) {
        return Some("it is a lock file");
    }
    let bytes = match sides.new.read(path) {
        Ok(bytes) => bytes,
        Err(_) if files::holds_source(path, &[]) => return None,
        Err(why) => return [BINARY, LFS_POINTER].into_iter().find(|known| *known == why),
    };
    if bytes.contains(&0) && !files::holds_source(path, &bytes) {
        return Some(BINARY);
    }
    let text = String::from_utf8_lossy(&bytes);
    sides.change().is_generated(file, &text, strict).then_some("it is generated")
}
