//! Line differences. Made here, not by git, so that no setting or attribute can hide a file.

use std::fmt::Write;
use std::ops::Range;

use cycle::change::{ChangedFile, Tree};
use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, DiffOp, DiffTag, DiffableStr, TextDiff};

use crate::secrets::masked;
use crate::sides::Sides;

/// Past this many lines on both sides, a minimal diff can take minutes.
const LINE_LIMIT: usize = 20_000;
const CONTEXT: usize = 3;

/// Lines that differ, counted from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// Two texts, split into lines and compared without regard to indentation or line endings.
pub(crate) struct Lines<'a> {
    pub old: Vec<&'a str>,
    pub new: Vec<&'a str>,
    pub hunks: Vec<Hunk>,
}

impl<'a> Lines<'a> {
    pub fn compare(old: &'a str, new: &'a str) -> Self {
        let split = |text: &'a str| -> Vec<&str> { text.lines().map(str::trim).collect() };
        let (old, new) = (split(old), split(new));
        let hunks = similar::capture_diff_slices(Algorithm::Patience, &old, &new)
            .iter()
            .filter(|op| op.tag() != DiffTag::Equal)
            .map(|op| Hunk { old: op.old_range(), new: op.new_range() })
            .collect();
        Self { old, new, hunks }
    }

    pub fn removed(&self) -> impl Iterator<Item = &'a str> {
        self.hunks.iter().flat_map(|hunk| &self.old[hunk.old.clone()]).copied()
    }

    pub fn added(&self) -> impl Iterator<Item = &'a str> {
        self.hunks.iter().flat_map(|hunk| &self.new[hunk.new.clone()]).copied()
    }

    /// Removed and added lines, blank ones aside.
    pub fn changed(&self) -> impl Iterator<Item = &'a str> {
        self.removed().chain(self.added()).filter(|line| !line.is_empty())
    }

    /// Whether the new line is, or took the place of, an old one that held `text`.
    pub fn inherits(&self, new_line: usize, text: &str) -> bool {
        let hunk = self.hunks.iter().find(|hunk| hunk.new.contains(&new_line));
        hunk.is_none_or(|hunk| {
            let count = |lines: &[&str]| lines.iter().filter(|line| line.contains(text)).count();
            count(&self.old[hunk.old.clone()]) >= count(&self.new[hunk.new.clone()]).max(1)
        })
    }
}

/// The hunks of a unified diff, with secrets masked.
#[derive(Default)]
pub(crate) struct Body {
    pub text: String,
    pub edits: Vec<Hunk>,
    /// The lines of the new side that it holds, counted from 0.
    pub shown: Vec<Range<usize>>,
}

/// With secrets masked.
pub(crate) fn unified<'a>(
    sides: &Sides,
    files: impl IntoIterator<Item = &'a ChangedFile>,
) -> String {
    files.into_iter().map(|file| header(file) + &body(sides, file, &|_| false).text).collect()
}

/// For `git apply`, with less context where more would hold a secret. `None` if the least does.
pub(crate) fn appliable(path: &str, before: &str, after: &str) -> Option<String> {
    let hidden = [masked(before), masked(after)];
    let [old, new, hidden_old, hidden_new] =
        [before, after, &hidden[0], &hidden[1]].map(|it| Vec::from_iter(it.split_inclusive('\n')));
    let diff = TextDiff::configure()
        .algorithm(Algorithm::Patience)
        .newline_terminated(true)
        .diff_slices(&old, &new);
    let is_open = |it: &DiffOp| {
        old.get(it.old_range()) == hidden_old.get(it.old_range())
            && new.get(it.new_range()) == hidden_new.get(it.new_range())
    };
    let context =
        [3, 2, 1].into_iter().find(|it| diff.grouped_ops(*it).iter().flatten().all(is_open))?;
    let names = edit_header(path);
    let plain = names.lines().map(|it| &it[4..]).collect::<Vec<_>>().join(" ");
    Some(format!("diff --git {plain}\n{names}{}", diff.unified_diff().context_radius(context)))
}

pub(crate) fn header(file: &ChangedFile) -> String {
    let name = |side: &str, path: &Option<String>| match path {
        Some(path) if path.contains(char::is_control) => format!("{:?}", format!("{side}/{path}")),
        Some(path) => format!("{side}/{path}"),
        None => "/dev/null".to_owned(),
    };
    format!("--- {}\n+++ {}\n", name("a", &file.old), name("b", &file.new))
}

/// A hunk also takes in the adjoining lines that are `wanted`, by their index on the new side.
pub(crate) fn body(sides: &Sides, file: &ChangedFile, wanted: &dyn Fn(usize) -> bool) -> Body {
    let note = |why: &str| Body { text: format!("({why})\n"), ..Body::default() };
    let named = [(&sides.old, &file.old), (&sides.new, &file.new)];
    if !named.iter().any(|(tree, path)| path.as_ref().is_some_and(|path| tree.contains(path))) {
        return note("a symbolic link or a submodule");
    }
    let unreadable = file.new.as_deref().filter(|path| sides.new.contains(path));
    if let Some(Err(why)) = unreadable.map(|path| sides.new.read(path)) {
        return note(&why);
    }
    let [old, new] = named
        .map(|(tree, path)| path.as_ref().and_then(|it| tree.verbatim(it)).unwrap_or_default());
    let shown = if file.new.is_some() { &new } else { &old };
    if shown.contains('\0') && !cycle::files::holds_source(file.path(), shown.as_bytes()) {
        return note("binary contents");
    }
    // Text that takes the place of a binary is all new.
    let old = if old.contains('\0') && !new.contains('\0') { String::new() } else { old };
    hunks(&old, &new, wanted)
}

/// With secrets masked.
pub(crate) fn of_edit(path: &str, before: &str, after: &str) -> String {
    edit_header(path) + &hunks(before, after, &|_| false).text
}

fn edit_header(path: &str) -> String {
    header(&ChangedFile { old: Some(path.to_owned()), new: Some(path.to_owned()) })
}

fn hunks(old: &str, new: &str, wanted: &dyn Fn(usize) -> bool) -> Body {
    let mut config = TextDiff::configure();
    config.algorithm(Algorithm::Patience);
    if old.lines().count().min(new.lines().count()) > LINE_LIMIT {
        // Giving up early makes the diff longer, never wrong.
        config.timeout(std::time::Duration::from_secs(2));
    }
    // The real lines are compared, so that a secret which changed still shows as a change.
    let diff = config.diff_lines(old, new);
    let shown = [masked(old), masked(new)];
    let [old, new] = shown.each_ref().map(|text| text.tokenize_lines());
    let edits = diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal);
    let edits = edits.map(|op| Hunk { old: op.old_range(), new: op.new_range() }).collect();
    let mut body = Body { edits, ..Body::default() };
    for ops in grouped(diff.ops(), wanted) {
        let _ = writeln!(body.text, "{}", UnifiedHunkHeader::new(&ops));
        body.shown.extend(ops.iter().map(DiffOp::new_range));
        for change in ops.iter().flat_map(|op| op.iter_changes(&old, &new)) {
            let _ = write!(body.text, "{}{}", change.tag(), change.value());
            if !change.value().ends_with(['\n', '\r']) {
                body.text += "\n\\ No newline at end of file\n";
            }
        }
    }
    body
}

fn grouped(ops: &[DiffOp], wanted: &dyn Fn(usize) -> bool) -> Vec<Vec<DiffOp>> {
    let (mut groups, mut open) = (Vec::new(), Vec::new());
    for (position, op) in ops.iter().enumerate() {
        let DiffOp::Equal { old_index, new_index, len } = *op else {
            open.push(*op);
            continue;
        };
        for at in 0..len {
            let is_near =
                position > 0 && at < CONTEXT || position + 1 < ops.len() && len - at <= CONTEXT;
            if is_near || wanted(new_index + at) {
                open.push(DiffOp::Equal {
                    old_index: old_index + at,
                    new_index: new_index + at,
                    len: 1,
                });
            } else if !open.is_empty() {
                groups.push(std::mem::take(&mut open));
            }
        }
    }
    groups.push(open);
    groups.retain(|ops| ops.iter().any(|op| op.tag() != DiffTag::Equal));
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hunks_are_the_usual_ones_and_grow_only_by_adjoining_lines() {
        let old = String::from_iter((1..=40).map(|number| format!("line {number}\n")));
        for gone in [1, 9, 10, 11, 40] {
            let new = old.replace("line 3\n", "three\n").replace(&format!("line {gone}\n"), "");
            let usual = TextDiff::from_lines(&old, &new).unified_diff().to_string();
            assert_eq!(hunks(&old, &new, &|_| false).text, usual);
        }
        let new = old.replace("line 20\n", "twenty\n");
        let wide = hunks(&old, &new, &|index| (9..25).contains(&index) || index == 35).text;
        assert!(
            wide.starts_with("@@ -10,16 +10,16 @@\n line 10\n") && wide.ends_with(" line 25\n")
        );
    }

    #[test]
    fn a_mark_is_inherited_in_place_but_not_when_moved_or_copied() {
        let old = "a # mark\nb\nc\n";
        assert!(Lines::compare(old, "top\r\n  a # mark\r\nb\r\nc\r\n").inherits(1, "# mark"));
        assert!(Lines::compare(old, "a2 # mark\nb\nc\n").inherits(0, "# mark"));
        assert!(!Lines::compare(old, "a\nb\nc # mark\n").inherits(2, "# mark"));
        assert!(!Lines::compare(old, "a2 # mark\nz # mark\nb\nc\n").inherits(1, "# mark"));
    }
}
