//! Has a test command measure its lines, with no change to the project.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use cycle::Result;
use cycle::change::plain_text;
use cycle::files::{extension, is_test};
use percent_encoding::percent_decode_str;
use regex::Regex;
use tempfile::TempDir;
use worktree::child::{self, Ending, Job};
use worktree::{repo_path, scratch};

use super::reports::{self, Report, V8Report};
use super::{Executed, Fixed, Measured};
use crate::patterns::pattern;

/// One command with no operator. Bare `pytest` is left alone: `-m pytest` would find other modules.
static PYTHON: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^([^;&|<>\n]*\bpython[\d.]*) ((?:-m |\S+\.py\b)[^;&|<>\n]*)$"));
static GO: LazyLock<Regex> = LazyLock::new(|| pattern(r"^go test( [^;&|<>\n]*)?$"));

pub(crate) struct Probe<'a> {
    job: &'a Job<'a>,
    root: &'a Path,
    fixed: &'a [Fixed],
    folder: TempDir,
    way: Way,
    /// What to run in place of the job's script.
    pub script: Option<String>,
}

enum Way {
    /// The command writes this file, which was last written then.
    Configured(PathBuf, Option<SystemTime>),
    /// With this interpreter.
    Python(String),
    Go,
    Node,
}

impl<'a> Probe<'a> {
    /// `None` if nothing can measure the fixed files.
    pub fn new(
        job: &'a Job<'a>,
        root: &'a Path,
        configured: Option<&str>,
        fixed: &'a [Fixed],
    ) -> Result<Option<Self>> {
        let has =
            |language| fixed.iter().any(|it| analyzer::language_of(&it.path) == Some(language));
        if fixed.is_empty() {
            return Ok(None);
        }
        let folder = scratch::folder()?;
        let (way, script) = if let Some(path) = configured {
            let path = repo_path::on_disk(job.folder, path);
            (Way::Configured(path.clone(), last_written(&path)), None)
        } else if let Some(parts) = PYTHON.captures(job.script).filter(|_| has("Python"))
            && succeeds(job, &format!("{} -c 'import coverage'", &parts[1]))?
        {
            let run = coverage_py(&parts[1], "run", folder.path());
            (Way::Python(parts[1].to_owned()), Some(format!("{run} {}", &parts[2])))
        } else if has("Go") && GO.is_match(job.script) && !job.script.contains("-cover") {
            let flags = format!(
                "go test -coverpkg=./... -coverprofile={}",
                quoted(folder.path(), "report")
            );
            (Way::Go, Some(job.script.replacen("go test", &flags, 1)))
        } else if has("JavaScript") {
            (Way::Node, None)
        } else {
            return Ok(None);
        };
        Ok(Some(Self { job, root, fixed, folder, way, script }))
    }

    pub fn variable(&self) -> Option<(String, OsString)> {
        matches!(self.way, Way::Node)
            .then(|| ("NODE_V8_COVERAGE".to_owned(), self.folder.path().into()))
    }

    /// After the command has run.
    pub fn measured(&self) -> Result<Measured> {
        let read =
            |path: &Path| reports::read(plain_text(&fs::read(path).unwrap_or_default()).trim());
        let own = self.folder.path().join("report");
        Ok(match &self.way {
            Way::Configured(path, before) if last_written(path) == *before => Measured::new(),
            Way::Configured(path, _) => self.picked(&read(path)),
            Way::Go => self.picked(&read(&own)),
            Way::Python(python) => {
                let lcov = coverage_py(python, "lcov", self.folder.path());
                succeeds(
                    self.job,
                    &format!("{lcov} -i -o {}", quoted(self.folder.path(), "report")),
                )?;
                let report = read(&own);
                let mut measured = self.picked(&report);
                // With none of the project's modules in it, another tool took the measuring over.
                if report.keys().any(|it| !is_test(it) && !it.ends_with("manage.py")) {
                    for file in self.below().filter(|it| extension(&it.path) == "py") {
                        measured.entry(file.path.clone()).or_default();
                    }
                }
                measured
            }
            Way::Node => self.reported_by_node(),
        })
    }

    /// The fixed files in the command's folder.
    fn below(&self) -> impl Iterator<Item = &Fixed> {
        self.fixed
            .iter()
            .filter(|it| repo_path::on_disk(self.root, &it.path).starts_with(self.job.folder))
    }

    /// A report may name a file in full, from a source folder, or by its package.
    fn picked(&self, report: &Report) -> Measured {
        let pick = |file: &Fixed| {
            let full = repo_path::on_disk(self.root, &file.path);
            let near = full.strip_prefix(self.job.folder).unwrap_or(Path::new(&file.path));
            // A name that leads to a file as it stands is that file's, whatever it ends like.
            let is_it = |name: &&String| match self.job.folder.join(name).canonicalize() {
                Ok(named) => full.canonicalize().is_ok_and(|it| it == named),
                Err(_) if name.starts_with('/') || extension(name) == "go" => {
                    Path::new(name).ends_with(near) || full.ends_with(name)
                }
                Err(_) => full.ends_with(name),
            };
            let name = report.keys().filter(is_it).min_by_key(|it| it.len())?;
            Some((file.path.clone(), report[name].clone()))
        };
        self.fixed.iter().filter_map(pick).collect()
    }

    /// A file that no process loaded stays unknown, since a bundler or a test runner may have read it.
    fn reported_by_node(&self) -> Measured {
        let files = fs::read_dir(self.folder.path()).into_iter().flatten().flatten();
        let processes = files
            .filter_map(|it| serde_json::from_slice::<V8Report>(&fs::read(it.path()).ok()?).ok());
        let mut measured = Measured::new();
        for script in processes.flat_map(|it| it.result) {
            let url = percent_decode_str(&script.url).decode_utf8_lossy();
            let path = repo_path::inside(self.root, Path::new(url.trim_start_matches("file://")));
            let Some(file) = self.fixed.iter().find(|it| Some(&it.path) == path.as_ref()) else {
                continue;
            };
            for (line, ran) in script.executed(&file.text).into_iter().flatten() {
                let known: &mut Executed = measured.entry(file.path.clone()).or_default();
                *known.entry(line).or_default() |= ran;
            }
        }
        measured
    }
}

/// With none of the project's own settings, which may leave files out or fail on a low share.
fn coverage_py(python: &str, action: &str, folder: &Path) -> String {
    let data = quoted(folder, "data");
    format!(
        "{python} -m coverage {action} --rcfile=/dev/null --omit='*/site-packages/*' --data-file={data}"
    )
}

fn quoted(folder: &Path, name: &str) -> String {
    shell_words::quote(&folder.join(name).to_string_lossy()).into_owned()
}

fn succeeds(job: &Job<'_>, script: &str) -> Result<bool> {
    let job = Job { script, variables: job.variables.clone(), ..*job };
    Ok(child::run(&job, &|_| {})?.ending == Ending::Exited(0))
}

fn last_written(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|it| it.modified()).ok()
}
