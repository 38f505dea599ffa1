//! A reviewed change, opened again for reports that need more than the review holds.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use cycle::change::{BYTE_ORDER_MARK, Tree};
use cycle::{Result, Severity};
use similar::{Algorithm, DiffTag};
use worktree::git::{Base, GitTree};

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
    /// An agent, a model or a command takes what has no built-in fix.
    pub has_fixer: bool,
}

/// What the built-in fixer would do about one finding.
pub struct Suggestion {
    pub path: String,
    pub replacements: Vec<Replacement>,
}

/// The same as a diff, and as one replacement of whole lines where that can be shown.
pub struct Rewrite {
    pub path: String,
    pub diff: String,
    pub stretch: Option<(RangeInclusive<u32>, String)>,
}

/// The commit in whose lines a pull request counts.
pub struct Head(GitTree);

/// Positions are a line and a column in characters, both from 1, and `end` is exclusive.
#[derive(Debug, PartialEq, Eq)]
pub struct Replacement {
    pub start: (usize, usize),
    pub end: (usize, usize),
    pub text: String,
}

impl Workspace {
    /// `None` if the clone lacks the commit.
    pub fn head(&self, commit: &str) -> Option<Head> {
        self.repo.tree(Some(&self.repo.tree_id(commit).ok()?)).ok().map(Head)
    }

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
        let settings = Sources::read(self, request, Some(base))?.settle(request)?;
        let has_fixer = settings.outside_fixer.is_some() && !settings.is_fixed_by_host();
        let sides = Sides::between(&Rc::new(old), new)?;
        secrets::learn(self, &sides);
        Ok(Some(Revisit { sides, settings: settings.analyzer, has_fixer }))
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
        self.each_fix(review, |path, before, after| {
            Some(Suggestion { path, replacements: replacements(before, after)? })
        })
    }

    /// As `suggestions`, for people.
    pub fn rewrites(&self, review: &Review) -> Result<BTreeMap<String, Rewrite>> {
        self.each_fix(review, |path, before, after| {
            let (diff, stretch) = (diff::of_edit(&path, before, after), stretch(before, after));
            Some(Rewrite { path, diff, stretch })
        })
    }

    /// `shown` is given a file's path and its two texts.
    fn each_fix<T>(
        &self,
        review: &Review,
        shown: impl Fn(String, &str, &str) -> Option<T>,
    ) -> Result<BTreeMap<String, T>> {
        let rules = analyzer::rules();
        let is_fixable = |name: &str| rules.iter().any(|rule| rule.fixable && rule.name == name);
        let fixable = (review.findings.iter())
            .filter(|finding| finding.reviewer == BUILTIN && is_fixable(finding.rule_or_kind()));
        let ids: Vec<&str> = fixable.map(|finding| finding.id.as_str()).collect();
        if ids.is_empty() {
            return Ok(BTreeMap::new());
        }
        let show = |mut fixes: analyzer::Fixes| {
            let (path, bytes) = fixes.files.pop_first()?;
            let (before, after) = (self.sides.new.verbatim(&path)?, String::from_utf8(bytes).ok()?);
            Some((fixes.fixed.pop()?, shown(path, &before, &after)?))
        };
        let each = analyzer::fix_each(self.sides.change(), &self.settings, &ids)?;
        Ok(each.into_iter().filter_map(show).collect())
    }

    /// Where these lines of the reviewed tree start in that commit, unless a merge has changed them.
    pub fn line_in(&self, head: &Head, path: &str, wanted: RangeInclusive<u32>) -> Option<u32> {
        let (reviewed, own) = (self.sides.new.text(path)?, head.0.text(path)?);
        let start = line_now(&Lines::compare(&reviewed, &own), *wanted.start());
        let from = |text: &str, first: u32| {
            Vec::from_iter(
                text.lines()
                    .skip(first as usize - 1)
                    .take(wanted.clone().count())
                    .map(str::to_owned),
            )
        };
        (from(&reviewed, *wanted.start()) == from(&own, start)).then_some(start)
    }
}

/// The lines from the first that differs to the last, and what takes their place. `None` if they hold
/// a secret, or line ends that a host would not keep.
fn stretch(before: &str, after: &str) -> Option<(RangeInclusive<u32>, String)> {
    let [old, new] = [before, after].map(|it| Vec::from_iter(it.split_inclusive('\n')));
    // An insertion takes a neighbour along, as a suggestion replaces at least one line.
    let most = old.len().checked_sub(1)?.min(new.len());
    let start = old.iter().zip(&new).take(most).take_while(|(a, b)| a == b).count();
    let end = old
        .iter()
        .rev()
        .zip(new.iter().rev())
        .take(most - start)
        .take_while(|(a, b)| a == b)
        .count();
    let text = new[start..new.len() - end].concat();
    let is_plain = !text.contains(['\r', BYTE_ORDER_MARK]) && masked(after).contains(&text);
    is_plain.then(|| (start as u32 + 1..=(old.len() - end) as u32, text))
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
