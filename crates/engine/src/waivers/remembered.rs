//! "Approve anyway", remembered for a finding on a branch until its code changes.

use std::collections::BTreeSet;

use cycle::change::Tree;
use cycle::{Decision, Finding, Result, digest};
use serde::{Deserialize, Serialize};
use worktree::store::Facts;

use crate::sides::Sides;
use crate::workspace::Workspace;

const TOPIC: &str = "remembered";

#[derive(Serialize, Deserialize)]
struct Memory {
    subject: Subject,
    decision: Decision,
    #[serde(default)]
    gist: Option<Gist>,
}

/// What a later reviewer is told of the finding.
#[derive(Serialize, Deserialize)]
pub(super) struct Gist {
    pub path: String,
    pub rule: String,
    pub message: String,
}

/// A reviewer can do without one that cannot be read.
pub(super) fn all(workspace: &Workspace) -> impl Iterator<Item = (Gist, Decision)> {
    let facts = workspace.store.shared_facts(TOPIC);
    let keys = facts.keys().unwrap_or_default().into_iter();
    let memories = keys.filter_map(move |key| facts.get::<Memory>(&key).ok()?);
    memories.filter_map(|memory| Some((memory.gist?, memory.decision)))
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
struct Subject {
    branch: Option<String>,
    finding: String,
    code: String,
}

impl Subject {
    fn of(finding: &Finding, sides: &Sides, branch: Option<&str>) -> Self {
        let mut code: Vec<String> = Vec::new();
        for (side, path, lines) in finding.lines() {
            let text = sides.tree(side).verbatim(path).unwrap_or_default();
            let wanted = text.lines().zip(1..).filter(|(_, number)| lines.contains(number));
            code.extend(wanted.map(|(line, _)| line.trim().to_owned()));
        }
        if code.is_empty() {
            // With no line to go by, any edit of its file, or else of the tree, may be its code.
            let file = finding.path.as_ref().and_then(|path| sides.new.blob_id(path));
            code.push(file.unwrap_or(sides.new.id()).to_owned());
        }
        let code = digest(&code.iter().map(String::as_str).collect::<Vec<_>>());
        Self { branch: branch.map(str::to_owned), finding: finding.id.clone(), code }
    }

    fn key(&self) -> String {
        key_start(self.branch.as_deref(), &self.finding) + &self.code
    }
}

fn key_start(branch: Option<&str>, finding: &str) -> String {
    digest(&[branch.unwrap_or_default(), finding])
}

pub(crate) fn remember<'a>(
    workspace: &Workspace,
    sides: &Sides,
    findings: impl IntoIterator<Item = &'a Finding>,
    decision: &Decision,
) -> Result<()> {
    let branch = workspace.repo.branch();
    findings.into_iter().try_for_each(|finding| {
        let subject = Subject::of(finding, sides, branch.as_deref());
        let facts = workspace.store.shared_facts(TOPIC);
        let (rule, message) = (finding.rule_or_kind().to_owned(), finding.message.clone());
        let gist = finding.path.clone().map(|path| Gist { path, rule, message });
        facts.put(&subject.key(), &Memory { subject, decision: decision.clone(), gist })
    })
}

pub(super) struct Memories {
    facts: Facts,
    keys: BTreeSet<String>,
    branch: Option<String>,
}

impl Memories {
    pub fn of(workspace: &Workspace) -> Result<Self> {
        let facts = workspace.store.shared_facts(TOPIC);
        let keys = BTreeSet::from_iter(facts.keys()?);
        let branch = if keys.is_empty() { None } else { workspace.repo.branch() };
        Ok(Self { facts, keys, branch })
    }

    pub fn recall(&self, sides: &Sides, finding: &Finding) -> Result<Option<Decision>> {
        // Its code is read only if the finding has ever been approved.
        let start = key_start(self.branch.as_deref(), &finding.id);
        if !self.keys.range(start.clone()..).next().is_some_and(|key| key.starts_with(&start)) {
            return Ok(None);
        }
        let subject = Subject::of(finding, sides, self.branch.as_deref());
        let memory: Option<Memory> = self.facts.get(&subject.key())?;
        Ok(memory.filter(|memory| memory.subject == subject).map(|memory| memory.decision))
    }
}

impl Workspace {
    /// While a squash merge waits for its commit, the decisions of its branch pass to this one.
    pub fn carry_decisions_of_squash(&self) -> Result<()> {
        let (squashed, facts) = (self.repo.squashed_branches(), self.store.shared_facts(TOPIC));
        if squashed.is_empty() {
            return Ok(());
        }
        for mut memory in facts.all::<Memory>()? {
            if memory.subject.branch.as_ref().is_some_and(|it| squashed.contains(it)) {
                memory.subject.branch = self.repo.branch();
                facts.put(&memory.subject.key(), &memory)?;
            }
        }
        Ok(())
    }
}
