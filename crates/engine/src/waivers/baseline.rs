//! The committed record of the findings that a project had when it took up review-cycle.

use std::collections::{HashMap, HashSet};

use cycle::change::{Tree, plain_text};
use cycle::{Error, Finding, Result, digest};
use serde::Deserialize;
use worktree::git::GitTree;

use crate::config::{Settings, on_disk};
use crate::sides::Sides;
use crate::workspace::Workspace;

pub const FILE_NAME: &str = "review-cycle-baseline.toml";

#[derive(Default, Deserialize)]
pub(crate) struct Baseline {
    pub findings: Vec<Entry>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub(crate) struct Entry {
    pub path: String,
    pub rule: String,
    id: String,
    /// Digests of the finding's first line and of its message.
    line: String,
    message: String,
}

fn line_digest(line: &str) -> String {
    digest(&[&line.split_whitespace().collect::<String>()])
}

/// The digests of the lines of each file that was asked for.
struct Digests<'t>(&'t GitTree, HashMap<String, Vec<String>>);

impl Digests<'_> {
    fn of(&mut self, path: &str) -> &[String] {
        let read = || self.0.text(path).iter().flat_map(|it| it.lines()).map(line_digest).collect();
        self.1.entry(path.to_owned()).or_insert_with(read)
    }

    fn count(&mut self, entry: &Entry) -> usize {
        self.of(&entry.path).iter().filter(|it| **it == entry.line).count()
    }
}

impl Baseline {
    pub fn of<'f>(findings: impl IntoIterator<Item = &'f Finding>, tree: &GitTree) -> Self {
        let mut digests = Digests(tree, HashMap::new());
        let entry = |finding: &Finding| {
            let path = finding.path.clone().unwrap_or_default();
            let line = finding.line.and_then(|it| digests.of(&path).get(it as usize - 1).cloned());
            let (rule, id) = (finding.rule_or_kind().to_owned(), finding.id.clone());
            Entry {
                path,
                rule,
                id,
                line: line.unwrap_or_default(),
                message: digest(&[&finding.message]),
            }
        };
        Self { findings: findings.into_iter().map(entry).collect() }
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        toml::from_str(&plain_text(bytes)).map_err(|cause| {
            let hint =
                "mend it or take back its last edit; after a merge, keep the lines of both sides";
            Error::new(format!("{FILE_NAME} cannot be read: {}", cause.message()), hint)
        })
    }

    /// The working tree's, or else the new side's. A strict review takes no entry from the change.
    pub fn in_force(workspace: &Workspace, settings: &Settings, new: &GitTree) -> Result<Self> {
        if settings.request.strict && !settings.request.accept_new_waivers {
            return Ok(Self::default());
        }
        let own =
            workspace.repo.root().ok().map(|root| on_disk(&root.join(FILE_NAME))).transpose()?;
        let committed = || new.contains(FILE_NAME).then(|| new.read(FILE_NAME).ok())?;
        own.flatten().or_else(committed).map_or(Ok(Self::default()), |it| Self::parse(&it))
    }

    /// Whether each finding is an old one. An entry covers one finding at most.
    pub fn covers(mut self, findings: &[Finding], sides: &Sides) -> Vec<bool> {
        let mut covered = vec![false; findings.len()];
        if self.findings.is_empty() || findings.is_empty() {
            return covered;
        }
        // What the old side had is not reported at all, so its entry could only hide a copy or a relapse.
        let earlier = sides
            .old
            .contains(FILE_NAME)
            .then(|| Self::parse(&sides.old.read(FILE_NAME).ok()?).ok());
        let spent: HashSet<_> =
            earlier.flatten().into_iter().flat_map(|it| it.findings).map(|it| it.id).collect();
        let [mut old, mut new] = [&sides.old, &sides.new].map(|tree| Digests(tree, HashMap::new()));
        let found = Self::of(findings, &sides.new).findings;
        let reported: HashSet<_> = found.iter().map(|it| &it.id).collect();
        self.findings.retain(|entry| {
            let [before, now] = [&mut old, &mut new].map(|it| it.count(entry));
            // A line can be older than its fault, as when a type has changed elsewhere.
            let is_fault_newer = before == now && reported.contains(&entry.id);
            !spent.contains(&entry.id) && (before == 0 || is_fault_newer)
        });

        type Key = fn(&Entry) -> [&str; 3];
        // As it was; in a renamed function; moved to another file; edited in place.
        let passes: [(Key, bool); 4] = [
            (|it| [&it.rule, &it.id, ""], false),
            (|it| [&it.rule, &it.line, &it.path], false),
            (|it| [&it.rule, &it.line, ""], true),
            (|it| [&it.rule, &it.message, &it.path], true),
        ];
        let mut is_used = vec![false; self.findings.len()];
        for (key, must_be_gone) in passes {
            let mut unused: HashMap<_, Vec<usize>> = HashMap::new();
            for (at, entry) in self.findings.iter().enumerate() {
                if !(is_used[at] || must_be_gone && new.count(entry) > 0) {
                    unused.entry(key(entry)).or_default().push(at);
                }
            }
            for (finding, is_covered) in found.iter().zip(&mut covered).filter(|it| !*it.1) {
                if let Some(at) = unused.get_mut(&key(finding)).and_then(Vec::pop) {
                    (is_used[at], *is_covered) = (true, true);
                }
            }
        }
        covered
    }

    /// One finding to a line, so that branches merge.
    pub fn text(mut self) -> String {
        self.findings.sort();
        let quote = |text: &str| serde_json::Value::from(text).to_string();
        let lines = self.findings.iter().map(|Entry { path, rule, id, line, message }| {
            let [path, rule, id] = [path, rule, id].map(|it| quote(it));
            format!("  {{ path = {path}, rule = {rule}, id = {id}, line = \"{line}\", message = \"{message}\" }},\n")
        });
        format!(
            "# Findings that were here before review-cycle. `review-cycle baseline` drops those that are fixed.\n\
             findings = [\n{}]\n",
            String::from_iter(lines)
        )
    }
}
