//! Which of the commands that a repository's file names the user has agreed to run.

use std::collections::BTreeSet;

use cycle::{Error, Result};
use serde::{Deserialize, Serialize};

use super::file::{ConfigFile, Fixers};
use super::{FILE_NAME, Sources};
use crate::config::{BUILTIN, HOST};
use crate::request::Request;
use crate::workspace::Workspace;

const TOPIC: &str = "trust";
const KEY: &str = "accepted";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Reviewer(String),
    Fixer(String),
    Check(String),
}

impl std::fmt::Display for Role {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Reviewer(name) => write!(f, "reviewer `{name}`"),
            Self::Fixer(name) => write!(f, "fixer `{name}`"),
            Self::Check(script) => write!(f, "check `{script}`"),
        }
    }
}

impl ConfigFile {
    /// What it names that needs trust.
    pub(crate) fn roles(&self) -> Vec<Role> {
        let is_outside = |name: &&String| *name != BUILTIN && *name != HOST;
        let reviewers = self.reviewers.iter().flat_map(|names| &names.0).filter(is_outside);
        let fixer = self.fixer.iter().flat_map(Fixers::names).filter(is_outside);
        let checks = self.checks.iter().map(|it| Role::Check(it.0.script.clone()));
        reviewers
            .cloned()
            .map(Role::Reviewer)
            .chain(fixer.cloned().map(Role::Fixer))
            .chain(checks)
            .collect()
    }
}

impl Workspace {
    /// Accepts what the repository's file names now, or under `strict` on the default old side.
    pub fn trust(&self, strict: bool) -> Result<Vec<Role>> {
        let request = Request { strict, ..Request::default() };
        let sources = match strict {
            true => Sources::read_with_base(self, &request)?.0,
            false => Sources::read(self, &request, None)?,
        };
        let named = sources.project.roles();
        self.accept(named.clone()).map(|()| named)
    }

    pub(crate) fn accept(&self, roles: Vec<Role>) -> Result<()> {
        let mut accepted = self.accepted()?;
        accepted.extend(roles);
        self.store.shared_facts(TOPIC).put(KEY, &accepted)
    }

    pub fn revoke_trust(&self) -> Result<()> {
        self.store.shared_facts(TOPIC).remove(KEY)
    }

    fn accepted(&self) -> Result<BTreeSet<Role>> {
        Ok(self.store.shared_facts(TOPIC).get(KEY)?.unwrap_or_default())
    }

    pub(crate) fn require_trust(&self, roles: &[Role], strict: bool) -> Result<()> {
        let accepted = self.accepted()?;
        let missing = roles.iter().filter(|role| !accepted.contains(role));
        let missing: Vec<String> = missing.map(Role::to_string).collect();
        if missing.is_empty() {
            return Ok(());
        }
        Err(Error::new(
            format!("{FILE_NAME} names what you have not trusted: {}", missing.join(", ")),
            format!(
                "if these may run on your machine, accept them with `review-cycle trust{}` \
                 (in CI, pass `--trust`); or override them with `--reviewer` and `--fixer`",
                if strict { " --strict" } else { "" }
            ),
        ))
    }
}
