//! Turns the replacements that a model proposes into edits of the working tree, or refuses them.

use std::collections::BTreeMap;
use std::path::Path;

use cycle::backend::Replacement;
use cycle::change::Tree;
use worktree::repo_path;
use worktree::snapshot::{Edit, Entry, Files};

use crate::secrets::masked;

const NEW_FILE_MODE: u32 = 0o644;

/// The inner error says why the proposal is no good. Then none of it is used.
pub(super) fn edits(
    proposal: &[Replacement],
    root: &Path,
    reviewed: &dyn Tree,
    files: &Files,
) -> cycle::Result<Result<Vec<Edit>, String>> {
    let mut texts: BTreeMap<String, (Option<Entry>, String)> = BTreeMap::new();
    for replacement in proposal {
        let refuse = |why: &str| Ok(Err(format!("its edit of {} {why}", replacement.path)));
        let path = repo_path::inside(root, &root.join(&replacement.path));
        let Some(path) = path.filter(|path| !repo_path::is_foreign(path)) else {
            return refuse("is outside the repository");
        };
        if !texts.contains_key(&path) {
            let is_in_the_way = |folder: &str| {
                reviewed.contains(folder) || folder.is_empty() && files.exists(&path)
            };
            if !reviewed.contains(&path) && repo_path::ancestors(&path).any(is_in_the_way) {
                return refuse(
                    "is of something that was not reviewed, such as an ignored file or a link",
                );
            }
            let before = files.preserve(&path)?;
            let Ok(text) = String::from_utf8(files.read(&path)?.unwrap_or_default()) else {
                return refuse("cannot be made, as the file is not UTF-8");
            };
            texts.insert(path.clone(), (before, text));
        }
        let text = &mut texts.entry(path).or_default().1;
        match replaced(text, &replacement.old, &replacement.new) {
            Ok(new) => *text = new,
            Err(why) => return refuse(why),
        }
    }
    let mut edits = BTreeMap::new();
    for (path, (before, text)) in texts {
        for folder in repo_path::ancestors(&path).filter(|it| !it.is_empty() && !files.exists(it)) {
            edits.insert(folder.to_owned(), (None, Entry::ANY_FOLDER));
        }
        let mode = if let Some(Entry::File { mode, .. }) = before { mode } else { NEW_FILE_MODE };
        edits.insert(path, (before, Entry::File { mode, content: files.keep(text.as_bytes())? }));
    }
    let edits =
        edits.into_iter().map(|(path, (before, after))| Edit { path, before, after: Some(after) });
    Ok(Ok(edits.filter(|edit| edit.before != edit.after).collect()))
}

/// The model saw the file with LF line ends and its secrets masked. Both stay as they are.
fn replaced(text: &str, old: &str, new: &str) -> Result<String, &'static str> {
    if old.is_empty() {
        return if text.is_empty() {
            Ok(new.to_owned())
        } else {
            Err("has an empty `old`, but the file exists")
        };
    }
    let seen = masked(text);
    let crlf = |text: &str| text.replace("\r\n", "\n").replace('\n', "\r\n");
    let (old, new) = match seen.contains("\r\n") && seen.contains(&crlf(old)) {
        true => (crlf(old), crlf(new)),
        false => (old.to_owned(), new.to_owned()),
    };
    let at = seen.find(&old).ok_or("has an `old` that is not in the file")?;
    if seen.rfind(&old) != Some(at) {
        return Err("has an `old` that is in the file more than once");
    }
    let [text, old, new] = [text, &old, &new].map(|it| it.chars().collect::<Vec<_>>());
    let start = seen[..at].chars().count();
    let real = &text[start..start + old.len()];
    // What the model left as it was is taken from the file.
    let kept = similar::capture_diff_slices(similar::Algorithm::Myers, &old, &new);
    let middle = kept.iter().flat_map(|op| match op.tag() {
        similar::DiffTag::Equal => &real[op.old_range()],
        _ => &new[op.new_range()],
    });
    let middle: String = middle.collect();
    if real != old && middle.contains("****") {
        return Err("would write a masked secret's stars into the file");
    }
    Ok(text[..start]
        .iter()
        .copied()
        .chain(middle.chars())
        .chain(text[start + old.len()..].iter().copied())
        .collect())
}
