//! What a repository and this machine have, and a first configuration that reflects it.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};

use cycle::Result;
use cycle::change::Tree;
use cycle::files::{extension, file_name, is_source, is_vendored};
use worktree::OrFail;

use super::{UsedTool, tools};
use crate::config::file::ConfigFile;
use crate::config::{FILE_NAME, Settings};
use crate::testing::{self, TestCommand};
use crate::workspace::Workspace;

/// More test commands than this would bury the rest of the file.
const LISTED_TESTS: usize = 3;

pub struct Survey {
    /// Each language that the built-in reviewer reads, with its number of files, largest first.
    pub languages: Vec<(String, usize)>,
    /// The same for other source files, by extension.
    pub unsupported: Vec<(String, usize)>,
    /// Those that a change to every file would run.
    pub tests: Vec<TestCommand>,
    pub agents: Vec<&'static str>,
    /// Those that no check runs yet.
    pub tools: Vec<UsedTool>,
    /// A `REVIEW.md` that only an agent or a model could follow, while none reviews.
    pub has_unread_guidelines: bool,
}

impl Workspace {
    pub fn survey(&self) -> Result<Survey> {
        self.survey_with(&self.own_settings()?)
    }

    pub(super) fn survey_with(&self, settings: &Settings) -> Result<Survey> {
        let tree = self.working_tree()?;
        let is_own = |path: &&str| !is_vendored(path) && !settings.exclude().is_match(path);
        let paths: Vec<&str> = tree.paths().iter().map(String::as_str).filter(is_own).collect();
        let others = paths.iter().filter(|it| is_source(it) && analyzer::language_of(it).is_none());
        let mut tools = tools::used_in(&tree, &paths);
        tools.retain(|tool| {
            !settings.checks.iter().any(|it| it.name == tool.name && it.dir == tool.dir)
        });
        Ok(Survey {
            languages: tally(paths.iter().filter_map(|it| language_name(it)).map(Into::into)),
            tools,
            has_unread_guidelines: !settings.has_outside_reviewer()
                && paths.iter().any(|it| file_name(it) == "REVIEW.md"),
            unsupported: tally(others.map(|path| format!(".{}", extension(path)))),
            tests: testing::commands(settings, self.repo.root()?, &tree, &paths),
            agents: settings.backends.installed_agents(),
        })
    }

    pub fn has_tool(&self, tool: &UsedTool) -> bool {
        let file = ConfigFile::parse(tool.entry().as_bytes(), FILE_NAME);
        file.is_ok_and(|file| file.checks.iter().all(|it| self.can_check(&it.0).is_ok()))
    }

    /// Adds them to the configuration as checks, and trusts those alone.
    pub fn adopt(&self, tools: &[&UsedTool]) -> Result<()> {
        let path = self.repo.root()?.join(FILE_NAME);
        let entries = String::from_iter(tools.iter().map(|it| format!("\n{}", it.entry())));
        let file = std::fs::File::options().append(true).open(&path);
        file.and_then(|mut it| it.write_all(entries.as_bytes())).or_fail("write", &path)?;
        self.accept(ConfigFile::parse(entries.as_bytes(), FILE_NAME)?.roles())
    }

    /// Says whether it wrote the file. One that exists is left alone.
    pub fn write_first_configuration(&self, survey: &Survey) -> Result<bool> {
        let path = self.repo.root()?.join(FILE_NAME);
        match std::fs::File::create_new(&path) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => Ok(false),
            opened => {
                let text = first_configuration(survey);
                opened.and_then(|mut it| it.write_all(text.as_bytes())).or_fail("write", &path)?;
                Ok(true)
            }
        }
    }
}

/// As people name it. One front end may read several, and most XML is no program.
fn language_name(path: &str) -> Option<&'static str> {
    match extension(path) {
        "ts" | "tsx" | "mts" | "cts" => Some("TypeScript"),
        "vue" => Some("Vue"),
        "svelte" => Some("Svelte"),
        "astro" => Some("Astro"),
        "xml" => None,
        _ => analyzer::language_of(path),
    }
}

fn tally(names: impl Iterator<Item = String>) -> Vec<(String, usize)> {
    let mut counts = BTreeMap::new();
    names.for_each(|name| *counts.entry(name).or_insert(0) += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    counts
}

/// What was detected stands in comments: the file is the team's, and this machine is one person's.
fn first_configuration(survey: &Survey) -> String {
    // JSON's strings are TOML's too, and never take more than one line.
    let quote = |text: &str| serde_json::Value::from(text).to_string();
    let mut text = String::from(
        "# `review-cycle schema config` describes every key.\n\
         mode = \"autonomous\"  # or \"human\", which always asks, or \"quick\"\n\
         # exclude = [\"generated/**\"]\n",
    );
    if let Some(agent) = survey.agents.first() {
        text += &format!(
            "\n# Lets an agent fix what the built-in fixes cannot, once you run `review-cycle trust`.\n\
             # fixer = \"{agent}\"\n"
        );
    }
    if survey.tests.is_empty() {
        text += "\n# No tests were found, so changes go untested until you name a command.\n\
                 # [[tests]]\n# command = \"make check\"\n";
    } else {
        text += "\n# The tests are found anew on each run. Entries here take their place.\n";
    }
    for command in survey.tests.iter().take(LISTED_TESTS) {
        text += &format!("# [[tests]]\n# command = {}\n", quote(&command.script));
        if !command.dir.is_empty() {
            let paths = quote(&format!("{}/**", globset::escape(&command.dir)));
            text += &format!("# dir = {}\n# paths = [{paths}]\n", quote(&command.dir));
        }
    }
    text
}
