//! What GitHub and GitLab have in common.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::api::Outcome;

pub trait Host {
    fn changes(&self) -> Outcome<Changes>;

    /// Only those that this token's own account began, since anyone can paste a marker.
    fn threads(&self) -> Outcome<Vec<Thread>>;

    /// The same for comments on the whole pull request: each one's id and text.
    fn comments(&self) -> Outcome<Vec<(String, String)>>;

    /// With no id, a new one.
    fn write_comment(&self, id: Option<&str>, body: &str) -> Outcome<()>;

    /// Where that makes one notification of many. It may post all, some or none.
    fn open_together(&self, _: &Changes, _: &[&Draft]) -> Outcome<()> {
        Ok(())
    }

    fn open(&self, changes: &Changes, draft: &Draft) -> Outcome<()>;

    fn rewrite(&self, thread: &Thread, body: &str) -> Outcome<()>;

    fn set_resolved(&self, thread: &Thread, is_resolved: bool) -> Outcome<()>;

    /// The word after the fence of a suggestion that ends at its comment's line and starts so many above.
    fn suggestion(&self, above: u32) -> String;
}

pub struct Changes {
    pub head: String,
    /// What else the host needs to know of the version that a comment is on.
    pub version: serde_json::Value,
    pub files: BTreeMap<String, ChangedFile>,
}

pub struct ChangedFile {
    pub old_path: String,
    /// The new side's lines that the diff shows, each with its old number unless it is added.
    pub lines: BTreeMap<u32, Option<u32>>,
}

impl ChangedFile {
    pub fn of(old_path: String, patch: &str) -> Self {
        let (mut lines, mut old, mut new) = (BTreeMap::new(), 0, 0);
        for line in patch.split('\n') {
            let start =
                |mark: char| line.split_once(mark)?.1.split([',', ' ']).next()?.parse().ok();
            match line.as_bytes().first() {
                Some(b'@') => (old, new) = (start('-').unwrap_or(0), start('+').unwrap_or(0)),
                Some(b'-') => old += 1,
                Some(mark @ (b'+' | b' ')) => {
                    lines.insert(new, (*mark == b' ').then_some(old));
                    (old, new) = (old + u32::from(*mark == b' '), new + 1);
                }
                _ => {}
            }
        }
        Self { old_path, lines }
    }

    /// Hunks that touch are one, so lines with no gap between them lie in one hunk.
    pub fn shows(&self, lines: &RangeInclusive<u32>) -> bool {
        lines.clone().all(|line| self.lines.contains_key(&line))
    }
}

pub struct Thread {
    pub id: String,
    /// That of its first comment.
    pub comment: String,
    pub body: String,
    pub is_resolved: bool,
}

#[derive(Clone)]
pub struct Draft {
    pub path: String,
    /// `None` for the whole file.
    pub lines: Option<RangeInclusive<u32>>,
    pub body: String,
}
