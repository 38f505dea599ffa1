//! Settings: flags over the repository's file over the user's own.

pub(crate) mod file;
pub(crate) mod globs;
mod team;
pub(crate) mod tools;
mod trust;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use cycle::change::Tree;
use cycle::{Budget, Error, Policy, Result};
use globset::GlobSet;
use indexmap::IndexSet;
use worktree::OrFail;
use worktree::git::Base;

pub use file::configuration_schema;
use file::{ConfigFile, Fixers, NotReviewed, Timeout};
pub(crate) use file::{TestEntry, WaiverEntry};
pub(crate) use team::{Check, Example, SeverityEntry};
pub use trust::Role;

use crate::request::{Request, Selection};
use crate::workspace::Workspace;

pub(crate) const FILE_NAME: &str = "review-cycle.toml";

/// The name of the analyzer, as a reviewer and as a fixer.
pub const BUILTIN: &str = "builtin";

/// The name of the agent that calls review-cycle, as a fixer, and of its subagents as a reviewer.
pub const HOST: &str = "host";

const REVIEWER_TIMEOUT: Duration = Duration::from_secs(10 * 60);
const FIXER_TIMEOUT: Duration = Duration::from_secs(20 * 60);
const TEST_TIMEOUT: Duration = Duration::from_secs(10 * 60);

pub(crate) struct Settings {
    pub request: Request,
    pub policy: Policy,
    pub reviewers: Vec<String>,
    /// Every reviewer that the files name is among `reviewers`.
    pub has_configured_reviewers: bool,
    pub uses_builtin_fixer: bool,
    /// It gets what the built-in fixer leaves.
    pub outside_fixer: Option<String>,
    pub guidelines: Option<Vec<String>>,
    pub budget: Budget,
    pub backends: backends::Setups,
    /// The reviewers and the fixer in use that only the repository's file vouches for.
    pub needs_trust: Vec<Role>,
    pub analyzer: analyzer::Settings,
    pub skipped_is_critical: bool,
    pub reviewer_timeout: Duration,
    pub fixer_timeout: Duration,
    pub test_timeout: Duration,
    pub tests: Option<Vec<TestEntry>>,
    pub waivers: Vec<WaiverEntry>,
    /// The change's own, when a strict review accepts them.
    pub new_waivers: Vec<WaiverEntry>,
    pub severities: Vec<SeverityEntry>,
    pub checks: Vec<Check>,
    /// For each of the analyzer's house rules.
    pub examples: Vec<Vec<Example>>,
    /// The files name a reviewer or a check whose rules are not known here.
    pub has_foreign_rules: bool,
}

impl Settings {
    pub fn uses_builtin_reviewer(&self) -> bool {
        self.reviewers.iter().any(|name| name == BUILTIN)
    }

    pub fn has_outside_reviewer(&self) -> bool {
        self.reviewers.iter().any(|name| name != BUILTIN)
    }

    pub fn is_fixed_by_host(&self) -> bool {
        self.outside_fixer.as_deref() == Some(HOST)
    }

    pub fn exclude(&self) -> &GlobSet {
        &self.analyzer.exclude
    }
}

/// The configuration files that apply to one request.
pub(crate) struct Sources {
    user: ConfigFile,
    project: ConfigFile,
    new_waivers: Vec<WaiverEntry>,
}

impl Sources {
    /// `base` is the old side, whose file a strict review goes by.
    pub fn read(workspace: &Workspace, request: &Request, base: Option<&Base>) -> Result<Self> {
        let user = user_file("config.toml").map(|path| parsed(&path, &path.to_string_lossy()));
        let user = user.transpose()?.flatten();
        let project = match request.strict {
            true => in_tree(workspace, base.and_then(|base| base.commit.as_deref()), "old")?,
            false => new_side_file(workspace, request)?,
        };
        if project.backends.is_some() {
            return Err(Error::new(
                format!(
                    "{FILE_NAME} has `[backends]`, but a repository may not choose programs or endpoints"
                ),
                "move that table to your own ~/.config/review-cycle/config.toml",
            ));
        }
        let new_waivers = match request.strict && request.accept_new_waivers {
            true => new_side_file(workspace, request)?.waivers,
            false => Vec::new(),
        };
        Ok(Self { user: user.unwrap_or_default(), project, new_waivers })
    }

    /// Chooses the old side too, which the files may name and a strict review reads them from.
    pub fn read_with_base(workspace: &Workspace, request: &Request) -> Result<(Self, Base)> {
        let repo = &workspace.repo;
        let base = match &request.selection {
            Selection::Default => Self::default_base(workspace, request)?,
            Selection::Base(revision) => repo.merge_base_with(revision)?,
            Selection::Pinned(base) => base.clone(),
            Selection::Staged => repo.head(),
            Selection::Range { from, .. } => repo.exactly(from)?,
            Selection::All { .. } => Base::nothing("every file is new"),
        };
        Ok((Self::read(workspace, request, Some(&base))?, base))
    }

    pub fn default_base(workspace: &Workspace, request: &Request) -> Result<Base> {
        let repo = &workspace.repo;
        repo.root()?;
        let sources = Self::read(workspace, request, None)?;
        let base = match sources.project.base.as_ref().or(sources.user.base.as_ref()) {
            Some(revision) => repo.merge_base_with(revision)?,
            None => repo.default_base()?,
        };
        if !request.strict {
            return Ok(base);
        }
        // The change's own file could name a base that hides the change.
        let named = in_tree(workspace, base.commit.as_deref(), "old")?.base;
        named.map_or(Ok(base), |revision| repo.merge_base_with(&revision))
    }

    pub fn settle(self, request: &Request) -> Result<Settings> {
        let Self { user, project, new_waivers } = self;
        let by_user = user.roles();
        let mut needs_trust = project.roles();
        needs_trust.retain(|role| match role {
            _ if by_user.contains(role) => false,
            Role::Reviewer(_) => request.reviewers.is_empty() && !request.leaves_out_reviewers,
            Role::Check(_) => request.reviewers.is_empty(),
            Role::Fixer(_) => request.fixers.is_empty(),
        });

        let defaults = Policy::of(request.mode.or(project.mode).or(user.mode).unwrap_or_default());
        let threshold = request.threshold.or(project.threshold.or(user.threshold).map(|bar| bar.0));
        let max_cycles = request.max_cycles.or(project.max_cycles).or(user.max_cycles);
        let policy = Policy {
            threshold: threshold.unwrap_or(defaults.threshold),
            max_cycles: max_cycles.unwrap_or(defaults.max_cycles),
            min_score: request.min_score.or(project.min_score.or(user.min_score).map(|bar| bar.0)),
            ..defaults
        };

        let configured = project.reviewers.or(user.reviewers);
        let configured = configured.map_or_else(|| vec![BUILTIN.to_owned()], |names| names.0);
        let named = if request.reviewers.is_empty() { &configured } else { &request.reviewers };
        let added = request.adds_host.then(|| HOST.to_owned());
        let reviewers: IndexSet<String> = match request.leaves_out_reviewers {
            true => [BUILTIN.to_owned()].into(),
            false => named.iter().cloned().chain(added).collect(),
        };
        let mut checks =
            Vec::from_iter(project.checks.into_iter().chain(user.checks).map(|it| it.0));
        let has_foreign_rules =
            !checks.is_empty() || configured.iter().chain(named).any(|it| it != BUILTIN);
        // To name the reviewers is how CI keeps a stranger's commands from running.
        let lacks_checks = !request.reviewers.is_empty() && !std::mem::take(&mut checks).is_empty();
        let (house_rules, examples) =
            project.rules.into_iter().chain(user.rules).map(|it| it.0).unzip();

        let fixers = project.fixer.or(user.fixer).filter(|_| request.fixers.is_empty());
        let (uses_builtin_fixer, outside_fixer) =
            chain(fixers.as_ref().map_or(&request.fixers, Fixers::names))?;
        let timeout = |chosen: Option<Timeout>, default| chosen.map_or(default, |time| time.0);
        Ok(Settings {
            request: request.clone(),
            policy,
            has_configured_reviewers: !lacks_checks
                && configured.iter().all(|name| reviewers.contains(name)),
            reviewers: reviewers.into_iter().collect(),
            uses_builtin_fixer,
            outside_fixer,
            guidelines: project.guidelines.or(user.guidelines),
            // A repository may lower the user's budget, but not raise it.
            budget: request.budget.or(Budget::from(project.budget).within(user.budget.into())),
            backends: user.backends.unwrap_or_default(),
            needs_trust,
            analyzer: analyzer::Settings {
                exclude: project.exclude.or(user.exclude).map(|globs| globs.0).unwrap_or_default(),
                strict: request.strict,
                accepted: request.accepted.clone(),
                house_rules,
                skips_callers: request.is_glance,
                models: project.models.or(user.models).map(|it| it.0).unwrap_or_default(),
                layers: project.architecture.layers.into_iter().map(|layer| layer.0).collect(),
                forbidden: project.architecture.forbidden.into_iter().map(|it| it.0).collect(),
            },
            skipped_is_critical: project.not_reviewed.or(user.not_reviewed)
                == Some(NotReviewed::Critical),
            reviewer_timeout: timeout(
                project.reviewer_timeout.or(user.reviewer_timeout),
                REVIEWER_TIMEOUT,
            ),
            fixer_timeout: timeout(project.fixer_timeout.or(user.fixer_timeout), FIXER_TIMEOUT),
            test_timeout: timeout(project.test_timeout.or(user.test_timeout), TEST_TIMEOUT),
            tests: project.tests.or(user.tests),
            waivers: project.waivers.into_iter().chain(user.waivers).collect(),
            new_waivers,
            severities: user
                .severities
                .into_iter()
                .chain(project.severities)
                .map(|it| it.0)
                .collect(),
            checks,
            examples,
            has_foreign_rules,
        })
    }
}

/// The working tree's file; failing that, the one in the revision under review.
fn new_side_file(workspace: &Workspace, request: &Request) -> Result<ConfigFile> {
    if let Ok(root) = workspace.repo.root()
        && let Some(file) = parsed(&root.join(FILE_NAME), FILE_NAME)?
    {
        return Ok(file);
    }
    let tree = request.selection.new_revision().map(|to| workspace.repo.tree_id(to)).transpose()?;
    in_tree(workspace, tree.as_deref(), "new")
}

/// Whether the built-in fixer goes first, and who gets the rest. Work that is paid for comes last.
fn chain(names: &[String]) -> Result<(bool, Option<String>)> {
    match names.iter().filter(|name| *name != BUILTIN).collect::<Vec<_>>()[..] {
        [] => Ok((true, None)),
        [only] => {
            let works_alone = only.starts_with("cmd:") || only == HOST;
            Ok((names.len() > 1 || !works_alone, Some(only.clone())))
        }
        [first, second, ..] => Err(Error::new(
            format!("both `{first}` and `{second}` are named as fixers"),
            "name one, and `builtin` with it if you like",
        )),
    }
}

pub(crate) fn user_file(name: &str) -> Option<PathBuf> {
    Some(worktree::platform::user_config_folder()?.join("review-cycle").join(name))
}

pub(crate) fn on_disk(path: &Path) -> Result<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        read => read.or_fail("read", path).map(Some),
    }
}

fn parsed(path: &Path, origin: &str) -> Result<Option<ConfigFile>> {
    on_disk(path)?.map(|bytes| ConfigFile::parse(&bytes, origin)).transpose()
}

fn in_tree(workspace: &Workspace, id: Option<&str>, side: &str) -> Result<ConfigFile> {
    let Some(id) = id else { return Ok(ConfigFile::default()) };
    let tree = workspace.repo.tree(Some(id))?;
    if !tree.contains(FILE_NAME) {
        return Ok(ConfigFile::default());
    }
    let origin = format!("the {side} side's {FILE_NAME}");
    let bytes = tree.read(FILE_NAME).map_err(|cause| {
        Error::new(format!("cannot read {origin}: {cause}"), "fetch the missing objects")
    })?;
    ConfigFile::parse(&bytes, &origin)
}
