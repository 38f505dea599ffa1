//! `doctor`: everything that a run needs, checked without running any of it.

use std::path::{Path, PathBuf};

use cycle::words::{count, some_of};
use cycle::{Error, Result};
use worktree::{git, platform, repo_path};

use super::{GitHook, Survey};
use crate::config::{self, BUILTIN, FILE_NAME, HOST, Settings, Sources};
use crate::history::Status;
use crate::request::Request;
use crate::testing::TestCommand;
use crate::waivers;
use crate::workspace::Workspace;

pub struct Check {
    pub subject: &'static str,
    pub health: Health,
    pub finding: String,
    /// Empty if there is nothing to mend.
    pub advice: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Health {
    Good,
    /// A run works, but does less than it could.
    Lacking,
    Broken,
}

impl Check {
    fn of(subject: &'static str, result: Result<String>) -> Self {
        match result {
            Ok(finding) => Self { subject, health: Health::Good, finding, advice: String::new() },
            Err(Error { message, hint }) => {
                Self { subject, health: Health::Broken, finding: message, advice: hint }
            }
        }
    }

    fn lacking(subject: &'static str, finding: impl Into<String>, advice: &str) -> Self {
        Self { subject, health: Health::Lacking, finding: finding.into(), advice: advice.into() }
    }

    /// Stops at a fault that the later checks depend on.
    pub fn all(folder: &Path) -> Vec<Self> {
        let mut checks = vec![Self::of("git", git::version()), on_path()];
        if checks[0].health == Health::Broken {
            return checks;
        }
        let opened = Workspace::open(folder).and_then(|it| it.repo.root().map(drop).map(|()| it));
        match opened {
            Ok(workspace) => workspace.diagnose(&mut checks),
            Err(error) => checks.push(Self::of("repository", Err(error))),
        }
        checks
    }
}

fn on_path() -> Check {
    match platform::find_program("review-cycle") {
        Some(path) => Check::of("program", Ok(path.display().to_string())),
        None => Check::lacking(
            "program",
            "`review-cycle` is not on PATH, where the plugin and agents look for it",
            "add its folder to PATH",
        ),
    }
}

impl Workspace {
    fn diagnose(&self, checks: &mut Vec<Check>) {
        let request = Request::default();
        let settings = match Sources::read(self, &request, None).and_then(|it| it.settle(&request))
        {
            Ok(settings) => settings,
            Err(error) => return checks.push(Check::of("configuration", Err(error))),
        };
        let has_file = self.repo.home().join(FILE_NAME).exists();
        let origin = if has_file { FILE_NAME } else { "none in the repository" };
        let mode = settings.policy.mode.name();
        checks.push(Check::of("configuration", Ok(format!("{origin}; {mode} mode"))));
        checks
            .push(Check::of("old side", Sources::default_base(self, &request).map(|it| it.label)));

        let reviewers = settings.reviewers.iter().map(|name| ("reviewer", name.as_str()));
        let fixer = settings.outside_fixer.as_deref().unwrap_or(BUILTIN);
        for (role, name) in reviewers.chain([("fixer", fixer)]) {
            let is_own = name == BUILTIN || name == HOST;
            let ready =
                if is_own { Ok(()) } else { backends::check(name, role, &settings.backends) };
            checks.push(Check::of(role, ready.map(|()| name.to_owned())));
        }
        if let Err(error) = self.require_trust(&settings.needs_trust, false) {
            checks.push(Check::of("trust", Err(error)));
        }
        match self.survey_with(&settings) {
            Ok(survey) => {
                checks.extend(coverage(&survey, &settings));
                checks.extend(self.tests(&survey));
                checks.extend(unused(&survey));
            }
            Err(error) => checks.push(Check::of("working tree", Err(error))),
        }
        checks.extend(settings.checks.iter().map(|it| Check::of("check", self.can_check(it))));
        let misnamed = waivers::idle::misnamed(&settings).into_iter();
        checks.extend(
            misnamed
                .map(|it| Check::lacking("waivers", it, "`review-cycle rules` lists the rules")),
        );
        checks.push(self.hooks());
        checks.extend(self.latest_run().unwrap_or_else(|it| Some(Check::of("last run", Err(it)))));
    }

    fn tests(&self, survey: &Survey) -> Vec<Check> {
        if survey.tests.is_empty() {
            let advice = "name a command under [[tests]] in review-cycle.toml";
            return vec![Check::lacking("tests", "none found, so changes go untested", advice)];
        }
        survey.tests.iter().map(|command| Check::of("tests", self.can_start(command))).collect()
    }

    fn can_start(&self, command: &TestCommand) -> Result<String> {
        let folder = repo_path::on_disk(self.repo.home(), &command.dir);
        let missing = match plain_program(&command.script) {
            _ if !folder.is_dir() => "its folder",
            Some(path) if path.contains('/') && !folder.join(path).exists() => path,
            Some(name) if !name.contains('/') && platform::find_program(name).is_none() => name,
            _ => return Ok(command.to_string()),
        };
        Err(Error::new(
            format!("{command} cannot start: {missing} is missing"),
            "install it, or name another command under [[tests]] in review-cycle.toml",
        ))
    }

    pub(super) fn can_check(&self, check: &config::Check) -> Result<String> {
        let root = self.repo.home();
        let is_missing = |name: &&str| {
            let folders = Vec::from_iter(std::env::split_paths(&check.search_path(root)));
            let is_in = |folder: &PathBuf| {
                platform::find_program(&folder.join(name).to_string_lossy()).is_some()
            };
            !folders.iter().chain([&repo_path::on_disk(root, &check.dir)]).any(is_in)
        };
        let is_usual = config::tools::ALL.iter().any(|it| it.command == check.script);
        match plain_program(&check.script).or(is_usual.then_some(&check.name)).filter(is_missing) {
            None => {
                Ok(format!("{}{}", check.name, if check.blocks { ", which blocks" } else { "" }))
            }
            Some(name) => Err(Error::new(
                format!("`{}` cannot start: {name} is missing", check.name),
                "install it, or take its entry out of review-cycle.toml",
            )),
        }
    }

    fn hooks(&self) -> Check {
        let installed = GitHook::ALL.into_iter().filter(|hook| self.has_git_hook(*hook));
        let names: Vec<&str> = installed.map(GitHook::name).collect();
        match names.is_empty() {
            true => Check::lacking("git hooks", "none installed", "`review-cycle hook install`"),
            false => Check::of("git hooks", Ok(names.join(", "))),
        }
    }

    fn latest_run(&self) -> Result<Option<Check>> {
        self.refuse_unfinished_fix()?;
        let Some(latest) = self.histories()?.next().transpose()? else { return Ok(None) };
        let finding = format!("{}, {}", latest.id(), latest.status().name());
        Ok(Some(match latest.status() {
            Status::Ended(_) => Check::of("last run", Ok(finding)),
            _ => Check::lacking("last run", finding, "`review-cycle resume` continues it"),
        }))
    }
}

/// The program of a command that is sure to start one; the shell's own words are not on PATH.
fn plain_program(script: &str) -> Option<&str> {
    const SHELL_WORDS: [&str; 16] = [
        ".", "case", "cd", "command", "eval", "exec", "exit", "export", "for", "if", "set",
        "source", "trap", "ulimit", "unset", "while",
    ];
    let word = script.split_whitespace().next()?;
    let is_plain = word.chars().all(|it| it.is_alphanumeric() || "_-./".contains(it));
    (is_plain && !SHELL_WORDS.contains(&word)).then_some(word)
}

fn coverage(survey: &Survey, settings: &Settings) -> Vec<Check> {
    let named = |counts: &[(String, usize)]| -> Vec<String> {
        counts.iter().map(|(name, files)| format!("{name} ({})", count(*files, "file"))).collect()
    };
    let mut checks = Vec::new();
    if !survey.languages.is_empty() {
        checks.push(Check::of("languages", Ok(named(&survey.languages).join(", "))));
    }
    if !survey.unsupported.is_empty() && settings.reviewers.iter().all(|name| name == BUILTIN) {
        checks.push(Check::lacking(
            "languages",
            format!("no reviewer reads {}", some_of(&named(&survey.unsupported))),
            "add an agent or a linter to `reviewers` in review-cycle.toml, or `exclude` those files",
        ));
    }
    checks
}

fn unused(survey: &Survey) -> impl Iterator<Item = Check> {
    let tools = Vec::from_iter(survey.tools.iter().map(ToString::to_string));
    let advice = "`review-cycle init --checks` adds them to the review";
    let tools = (!tools.is_empty())
        .then(|| Check::lacking("checks", format!("not run: {}", some_of(&tools)), advice));
    let advice = "add an agent or a model to `reviewers`, or write its rules under [[rules]]";
    let guidelines = survey
        .has_unread_guidelines
        .then(|| Check::lacking("guidelines", "no reviewer reads REVIEW.md", advice));
    tools.into_iter().chain(guidelines)
}
