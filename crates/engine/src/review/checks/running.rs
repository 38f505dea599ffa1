//! Running one check on one tree: in the working tree if it is that tree, and else in a copy.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use cycle::change::{Tree, plain_text};
use cycle::files::file_name;
use cycle::{Error, Finding, Result};
use worktree::Export;
use worktree::child::{self, Ending, Job};
use worktree::git::GitTree;
use worktree::platform::VIRTUAL_ENV_PROGRAMS;
use worktree::repo_path;

use super::Panel;
use crate::config::Check;
use crate::progress::during;
use crate::secrets::{mask_finding, masked};
use crate::testing::{path_with, upward};

const FILES: &str = "{files}";

impl Check {
    pub(super) fn script_for(&self, files: &[&str]) -> String {
        let near =
            files.iter().map(|it| format!("./{}", it[self.dir.len()..].trim_start_matches('/')));
        self.script.replace(FILES, &shell_words::join(near))
    }

    /// With the programs that the project has installed first.
    pub(crate) fn search_path(&self, root: &Path) -> String {
        let own = [".venv", "venv"].map(|it| format!("{it}/{VIRTUAL_ENV_PROGRAMS}"));
        let folders = upward(&self.dir).flat_map(|top| {
            own.iter()
                .map(String::as_str)
                .chain(["node_modules/.bin"])
                .map(move |it| repo_path::on_disk(root, top).join(it))
        });
        path_with(folders)
    }
}

#[derive(Default)]
pub(super) struct Complaints {
    /// Those in the tree's own files.
    pub findings: Vec<Finding>,
    /// One of them kept the tool from checking the rest.
    pub are_partial: bool,
}

/// What a file holds in place of the tree's version, or `None` to leave it out.
pub(super) type Replaced<'a> = BTreeMap<&'a str, Option<Vec<u8>>>;

impl Panel<'_> {
    pub(super) fn run_check(
        &self,
        check: &Check,
        tree: &GitTree,
        files: &[&str],
        replaced: &Replaced<'_>,
    ) -> Result<Complaints> {
        if files.is_empty() && check.script.contains(FILES) {
            return Ok(Complaints::default());
        }
        let home = self.workspace.repo.home();
        let is_on_disk =
            self.workspace.repo.root().is_ok() && self.workspace.last_look()?.tree == tree.id();
        let copy = (!is_on_disk || !replaced.is_empty())
            .then(|| self.copy_of(tree, replaced))
            .transpose()?;
        let root = copy.as_ref().map_or(home, Export::root);
        let mut variables = vec![("PATH".to_owned(), check.search_path(home).into())];
        let builds = repo_path::on_disk(home, &check.dir).join("target");
        if copy.is_some() && builds.is_dir() {
            variables.push(("CARGO_TARGET_DIR".to_owned(), builds.join("review-cycle").into()));
        }
        if copy.is_some() {
            // Its cache would give the paths of another folder that holds the same code.
            variables.push(("GOLANGCI_LINT_CACHE".to_owned(), root.join(".lint-cache").into()));
        }
        let job = Job {
            script: &check.script_for(files),
            folder: &repo_path::on_disk(root, &check.dir),
            input: "",
            variables,
            timeout: check.timeout.unwrap_or(self.settings.reviewer_timeout),
            capture: true,
            registry: &self.registry,
        };
        let work = || child::run(&job, &|line| self.ui.progress(&masked(line)));
        let finished = during(self.ui, &format!("Checking with {}", check.name), work)?;

        let output = plain_text(&finished.captured);
        let failure = |what: String| {
            let last_words =
                [cycle::words::last_lines(&output, 5), finished.last_lines(5)].join("\n");
            Error::new(
                masked(
                    format!("the check `{}` {what}\n{}", check.name, last_words.trim()).trim_end(),
                ),
                "install what it needs, or mend its entry under [[checks]] in review-cycle.toml",
            )
        };
        let read = backends::read_diagnostics(&output, &finished.log, &check.name, job.folder);
        let mut findings = read.map_err(|cause| failure(format!("gave no report: {cause}")))?;
        let (mut seen, prefix) = (HashSet::new(), format!("{}/", root.display()));
        findings.retain_mut(|it| {
            it.path =
                it.path.take().and_then(|path| repo_path::inside(root, &job.folder.join(path)));
            it.message = it.message.replace(&prefix, "");
            mask_finding(it);
            // A compiler reports a file once for each target that holds it.
            it.path.as_ref().is_some_and(|path| tree.contains(path))
                && seen.insert((it.place(), it.column, it.message.clone()))
        });
        let are_partial =
            check.tool.iter().flat_map(|it| it.gives_up).any(|it| output.contains(it));
        match finished.ending {
            Ending::Exited(code) if code == 0 || !findings.is_empty() => {
                Ok(Complaints { findings, are_partial })
            }
            ending => Err(failure(ending.describe(job.timeout))),
        }
    }

    /// It borrows what git ignores, such as dependencies and generated types, but no cache or build.
    fn copy_of(&self, tree: &GitTree, replaced: &Replaced<'_>) -> Result<Export> {
        let mut copy = Export::as_of_now()?;
        let mut paths = Vec::from_iter(tree.paths().iter().map(String::as_str));
        paths.retain(|it| !replaced.contains_key(it));
        for (path, bytes) in replaced {
            bytes.iter().try_for_each(|it| copy.add(path, it))?;
        }
        for batch in paths.chunks(256) {
            for (path, bytes) in batch.iter().zip(tree.read_many(batch)) {
                copy.add(path, &bytes.unwrap_or_default())?;
            }
        }
        if let Ok(root) = self.workspace.repo.root() {
            for path in self.workspace.repo.ignored()? {
                let path = path.trim_end_matches('/');
                let name = file_name(path);
                if name != "target" && !name.contains("cache") && !name.ends_with(".tsbuildinfo") {
                    copy.lend(path, root)?;
                }
            }
        }
        Ok(copy)
    }
}
