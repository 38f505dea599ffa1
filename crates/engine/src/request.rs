use cycle::{Budget, Mode, Score};
use serde::{Deserialize, Serialize};
use worktree::git::Base;

/// What the user asked for with flags. The configuration fills in the rest.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    pub selection: Selection,
    /// Relative to the root. If there are any, the report is narrowed to them.
    pub paths: Vec<String>,
    pub mode: Option<Mode>,
    pub reviewers: Vec<String>,
    pub fixers: Vec<String>,
    pub tests: Vec<String>,
    pub no_tests: bool,
    pub test_first: bool,
    pub threshold: Option<Score>,
    pub max_cycles: Option<u32>,
    pub min_score: Option<Score>,
    pub strict: bool,
    pub accept_new_waivers: bool,
    pub trust: bool,
    pub budget: Budget,
    pub no_cache: bool,
    /// Only the built-in reviewer and the checks read the change.
    #[serde(skip)]
    pub leaves_out_reviewers: bool,
    /// Only `paths` are analysed, without their callers.
    #[serde(skip)]
    pub is_glance: bool,
    /// What the change is for, in the words of whoever asked for it.
    pub intent: Vec<String>,
    /// The host reviews beside the configured reviewers.
    pub adds_host: bool,
    /// The ids of the findings whose proposals are to be applied.
    pub accepted: Vec<String>,
}

impl Request {
    pub(crate) fn is_of_conversation(&self) -> bool {
        matches!(self.selection, Selection::Pinned(_))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Selection {
    #[default]
    Default,
    Base(String),
    /// The default old side of an agent's conversation, which none of its commits moves.
    Pinned(Base),
    Staged,
    Range {
        from: String,
        to: String,
    },
    All {
        to: Option<String>,
    },
}

impl Selection {
    /// The revision on the new side, unless that is the working tree or the index.
    pub(crate) fn new_revision(&self) -> Option<&str> {
        match self {
            Self::Range { to, .. } | Self::All { to: Some(to) } => Some(to),
            _ => None,
        }
    }
}
