//! Finding the linters and type checkers that a project already uses.

use std::collections::BTreeSet;

use cycle::change::Tree;
use cycle::files::{Role, file_name, role};
use worktree::repo_path::ancestors;

use crate::config::tools::{self, Tool};

/// A tool that the project uses, and where.
pub struct UsedTool {
    pub name: &'static str,
    pub dir: String,
    pub blocks: bool,
}

impl UsedTool {
    /// For `review-cycle.toml`.
    pub fn entry(&self) -> String {
        let dir = (!self.dir.is_empty())
            .then(|| format!("dir = {}\n", serde_json::Value::from(&*self.dir)));
        format!(
            "[[checks]]\nname = \"{}\"\n{}blocks = {}\n",
            self.name,
            dir.unwrap_or_default(),
            self.blocks
        )
    }
}

impl std::fmt::Display for UsedTool {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.dir.as_str() {
            "" => f.write_str(self.name),
            dir => write!(f, "{} in {dir}", self.name),
        }
    }
}

pub(super) fn used_in(tree: &dyn Tree, paths: &[&str]) -> Vec<UsedTool> {
    let paths = Vec::from_iter(paths.iter().copied().filter(|it| role(it) == Role::Product));
    let hooks = tree.text(".pre-commit-config.yaml").unwrap_or_default();
    let places = |tool: &'static Tool| {
        let is_sign = |path: &&&str| {
            tool.signs.iter().any(|(name, text)| {
                file_name(path).starts_with(name)
                    && tree.text(path).is_some_and(|it| it.contains(text))
            })
        };
        let folders = paths
            .iter()
            .filter(is_sign)
            .filter_map(|it| ancestors(it).find(|it| file_name(it) != ".github"));
        let mut folders = BTreeSet::from_iter(folders);
        if folders.is_empty() && hooks.contains(&format!("id: {}", tool.name)) {
            folders.insert("");
        }
        let is_inner =
            |it: &&str| !it.is_empty() && ancestors(it).any(|outer| folders.contains(outer));
        let own = folders.iter().copied().filter(|it| tool.stops_at_projects || !is_inner(it));
        Vec::from_iter(own.map(|dir| UsedTool {
            name: tool.name,
            dir: dir.to_owned(),
            blocks: tool.checks_types,
        }))
    };
    tools::ALL.iter().flat_map(places).collect()
}
