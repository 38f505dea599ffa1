//! A reviewed change, opened again for reports that need more than the review holds.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use cycle::change::{BYTE_ORDER_MARK, Tree};
use cycle::{Result, Severity};
use similar::{Algorithm, DiffTag};
use worktree::git::Base;

use crate::config::{BUILTIN, Sources};
use crate::diff::{self, Lines};
use crate::request::Request;
use crate::review::Review;
use crate::secrets::{self, masked};
use crate::sides::Sides;
use crate::workspace::Workspace;

pub struct Revisit {
    sides: Sides,
    settings: analyzer::Settings,
}

/// What the built-in fixer would do about one finding.
pub struct Suggestion {
    pub path: String,
    pub replacements: Vec<Replacement>,
}

/// Positions are a line and a column in characters, both from 1, and `end` is exclusive.
#[derive(Debug, PartialEq, Eq)]
pub struct Replacement {
    pub start: (usize, usize),
    pub end: (usize, usize),
    pub text: String,
}

impl Workspace {
    /// `None` if the reviewed tree is gone: it was never committed, and the files changed since.
    pub fn revisit(
        &self,
        request: &Request,
        base: &Base,
        review: &Review,
    ) -> Result<Option<Revisit>> {
        let open = |id: Option<&str>| self.repo.tree(id).ok();
        let is_on_disk = || self.working_tree_id().is_ok_and(|id| id == review.tree);
        let new = open(Some(&review.tree))
            .or_else(|| is_on_disk().then(|| open(Some(&review.tree))).flatten());
        let Some((old, new)) = self.repo.old_side(base).ok().zip(new) else { return Ok(None) };
        let settings = Sources::read(self, request, Some(base))?.settle(request)?.analyzer;
        let sides = Sides::between(&Rc::new(old), new)?;
        secrets::learn(self, &sides);
        Ok(Some(Revisit { sides, settings }))
    }
}

impl Revisit {
    /// The new side's path and line where an old line stood. `None` if the file is deleted.
    pub fn place_now<'a>(&'a self, path: &'a str, line: u32) -> Option<(&'a str, u32)> {
        let name = self.sides.new_name(path)?;
        let (old, new) = (self.sides.old.text(path)?, self.sides.new.text(name)?);
        Some((name, line_now(&Lines::compare(&old, &new), line)))
    }

    /// The built-in fixes of the criticals and the accepted proposals, untested, and the files that it leaves out because a secret
    /// lies beside a fix: shown it would leak, and masked the patch would not apply.
    pub fn patch(&self, review: &Review) -> Result<(String, Vec<String>)> {
        let accepted = review.proposing(&self.settings.accepted)?;
        let wanted = review.with_severity(Severity::Critical).chain(&accepted);
        let ids: Vec<_> = wanted.map(|it| it.id.as_str()).collect();
        let (mut patch, mut left_out) = (String::new(), Vec::new());
        for (path, bytes) in analyzer::fix(self.sides.change(), &self.settings, &ids)?.files {
            let before = self.sides.new.verbatim(&path).unwrap_or_default();
            match diff::appliable(&path, &before, &String::from_utf8_lossy(&bytes)) {
                Some(text) => patch += &text,
                None => left_out.push(path),
            }
        }
        Ok((patch, left_out))
    }

    /// By finding id. Each applies alone to the reviewed tree, and none has been tested.
    pub fn suggestions(&self, review: &Review) -> Result<BTreeMap<String, Suggestion>> {
        let rules = analyzer::rules();
        let is_fixable = |name: &str| rules.iter().any(|rule| rule.fixable && rule.name == name);
        let fixable = (review.findings.iter())
            .filter(|finding| finding.reviewer == BUILTIN && is_fixable(finding.rule_or_kind()));
        let ids: Vec<&str> = fixable.map(|finding| finding.id.as_str()).collect();
        if ids.is_empty() {
            return Ok(BTreeMap::new());
        }
        let suggest = |mut fixes: analyzer::Fixes| {
            let (path, bytes) = fixes.files.pop_first()?;
            let replacements =
                replacements(&self.sides.new.verbatim(&path)?, &String::from_utf8(bytes).ok()?)?;
            Some((fixes.fixed.pop()?, Suggestion { path, replacements }))
        };
        let each = analyzer::fix_each(self.sides.change(), &self.settings, &ids)?;
        Ok(each.into_iter().filter_map(suggest).collect())
    }
}

fn line_now(lines: &Lines<'_>, old_line: u32) -> u32 {
    let index = (old_line as usize).saturating_sub(1);
    let now = match lines.hunks.iter().rfind(|hunk| hunk.old.start <= index) {
        Some(hunk) if hunk.old.contains(&index) => hunk.new.start,
        Some(hunk) => hunk.new.end + index - hunk.old.end,
        None => index,
    };
    (now + 1).min(lines.new.len()).max(1) as u32
}

/// `None` if a line that changes holds a secret: shown it would leak, and masked it would be lost.
fn replacements(before: &str, after: &str) -> Option<Vec<Replacement>> {
    let [before, after] = [before, after].map(|text| text.trim_start_matches(BYTE_ORDER_MARK));
    let hidden = [masked(before), masked(after)];
    let [old, new, hidden_old, hidden_new] = [before, after, &hidden[0], &hidden[1]]
        .map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let position_after = |count: usize| match old[..count].last() {
        Some(last) if !last.ends_with('\n') => (count, last.chars().count() + 1),
        _ => (count + 1, 1),
    };
    let replace = |from: Range<usize>, to: Range<usize>| {
        let has_no_secret = old.get(from.clone()) == hidden_old.get(from.clone())
            && new.get(to.clone()) == hidden_new.get(to.clone());
        has_no_secret.then(|| Replacement {
            start: position_after(from.start),
            end: position_after(from.end),
            text: new[to].concat(),
        })
    };
    let steps = similar::capture_diff_slices(Algorithm::Patience, &old, &new);
    let changes = steps.iter().filter(|step| step.tag() != DiffTag::Equal);
    changes.map(|step| replace(step.old_range(), step.new_range())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_line_is_followed_to_where_it_stood() {
        let lines = Lines::compare("a\nguard\nb\nlast\n", "new\nnewer\na\nb\n");
        assert_eq!([1, 2, 3, 4].map(|line| line_now(&lines, line)), [3, 4, 4, 4]);
        assert_eq!(line_now(&Lines::compare("a\n", ""), 1), 1);
    }

    #[test]
    fn a_replacement_never_reaches_past_the_end_of_the_file() {
        let replaced = |start, end, text: &str| Replacement { start, end, text: text.to_owned() };
        assert_eq!(
            replacements("\u{feff}a\r\nяb", "\u{feff}top\r\na\r\nяc"),
            Some(vec![replaced((1, 1), (1, 1), "top\r\n"), replaced((2, 1), (2, 3), "яc")])
        );
    }
}
