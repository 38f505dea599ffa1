//! Applies edits to a file's own bytes, whatever its line ends and byte order mark.

use std::collections::{BTreeMap, BTreeSet};

use cycle::change::{BYTE_ORDER_MARK, Tree, plain_text};
use rayon::prelude::*;
use syntax::Language;
use syntax::file::File;
use syntax::languages::javascript::components;

use super::findings::Found;
use crate::fixes::imports::placed;
use crate::fixes::{Edit, Fix, tidy};
use crate::{Fixes, Proposed};

/// A fix that collides with an earlier one, breaks the file or loses a comment is left out.
pub fn apply(tree: &dyn Tree, found: &[Found]) -> Fixes {
    let mut fixes = Fixes::default();
    let mut accepted: BTreeMap<&str, BTreeSet<&Edit>> = BTreeMap::new();
    for Found { finding, fix } in found {
        let Some(Fix { path, edits, .. }) = fix else { continue };
        let known = accepted.entry(path).or_default();
        let edits: BTreeSet<_> = known.iter().copied().chain(edits).collect();
        if let Some(bytes) = rewritten(tree, path, &edits) {
            *known = edits;
            fixes.files.insert(path.to_owned(), bytes);
            fixes.fixed.push(finding.id.clone());
        }
    }
    fixes
}

/// Each as if it alone were accepted.
pub fn proposals(tree: &dyn Tree, found: &[Found]) -> Vec<Proposed> {
    let proposed = |Found { finding, fix }: &Found| {
        let Fix { path, edits, assumes } = fix.as_ref()?;
        let (assumes, bytes) = (assumes.clone()?, rewritten(tree, path, &edits.iter().collect())?);
        Some(Proposed { id: finding.id.clone(), assumes, path: path.clone(), bytes })
    };
    found.par_iter().filter_map(proposed).collect()
}

fn rewritten(tree: &dyn Tree, path: &str, edits: &BTreeSet<&Edit>) -> Option<Vec<u8>> {
    // Offsets hold only for a file that was decoded without loss.
    let original = String::from_utf8(tree.read(path).ok()?).ok()?;
    let Some(language) = Language::of(path).filter(|it| *it != Language::Template) else {
        return spliced(&original, edits).map(String::into_bytes);
    };
    if components::is_component(path) {
        // An import that is put at the top of the file would be markup.
        let scripts = components::scripts(&plain_text(original.as_bytes()));
        let is_in_script =
            |edit: &&Edit| scripts.iter().any(|it| it.contains(&(edit.span.start as usize)));
        let is_markup = |edit: &&Edit| edit.span.start < edit.span.end && !edit.text.contains('\n');
        (edits.iter().all(is_in_script) || edits.iter().all(is_markup)).then_some(())?;
    }
    let parse = |text: &str| File::parse(path, language, text.as_bytes()).ok();
    let (imports, others): (BTreeSet<_>, _) = edits.iter().copied().partition(|it| it.is_import);
    let mut fixed = spliced(&original, &others)?;
    for import in imports {
        fixed = spliced(&fixed, &placed(&parse(&fixed)?, import).iter().collect())?;
    }
    let (before, after) = (parse(&original)?, parse(&fixed)?);
    if after.module.comments.len() < before.module.comments.len() {
        return None;
    }
    let last_edits = tidy(&before, &after);
    if last_edits.is_empty() {
        return Some(fixed.into_bytes());
    }
    let tidied = spliced(&fixed, &last_edits.iter().collect())?;
    parse(&tidied).map(|_| tidied.into_bytes())
}

fn spliced(original: &str, edits: &BTreeSet<&Edit>) -> Option<String> {
    let mark = if original.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len_utf8() } else { 0 };
    let dropped_returns = original[mark..].match_indices("\r\n").enumerate();
    let dropped_returns: Vec<_> = dropped_returns.map(|(earlier, (at, _))| at - earlier).collect();
    let raw = |offset: u32| {
        mark + offset as usize + dropped_returns.partition_point(|&at| at < offset as usize)
    };
    let line_end =
        if dropped_returns.len() * 2 > original.matches('\n').count() { "\r\n" } else { "\n" };

    let (mut text, mut done) = (String::new(), 0);
    for edit in edits {
        text += original.get(done..raw(edit.span.start))?;
        text += &edit.text.replace('\n', line_end);
        done = raw(edit.span.end);
    }
    Some(text + original.get(done..)?)
}
