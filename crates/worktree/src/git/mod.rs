//! A repository, read through git's plumbing, which users' settings do not reshape.
//!
//! The repository is written to only to put back what a fixer moved. The objects that describe the
//! working tree or the index go to a temporary object folder, laid over the repository's own.

mod capture;
mod committed;
mod hooks;
mod ids;
mod joining;
mod messages;
mod objects;
mod packs;
mod refs;
mod revisions;
mod staged;
mod status;
mod tree;
mod upstream;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use cycle::{Error, Result};
use tempfile::TempDir;

pub use capture::{Capture, Exceptions};
pub use hooks::{Commit, HooksFolder, Unpushed};
pub(crate) use ids::Ids;
pub use joining::Brought;
pub use refs::Extent;
pub(crate) use refs::Refs;
pub use revisions::Base;
pub use tree::GitTree;
pub use upstream::Followed;

use crate::{OrFail, platform, repo_path, scratch};

/// Git sets these for its hooks. They are meant for us, and would mislead tests and fixers.
const REPOSITORY_VARIABLES: [&str; 9] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
    "GIT_IMPLICIT_WORK_TREE",
];

/// Settings that would run a user's programs, write beside the real index, hide an edit or hold a
/// large file in memory.
const OVERRIDES: [&str; 10] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.untrackedCache=false",
    "core.ignoreStat=false",
    "core.trustCtime=true",
    "core.safecrlf=false",
    "core.looseCompression=0",
    "core.fsync=none",
    "core.bigFileThreshold=32m",
];

const OUTSIDE: &str = "is not in a git repository";
const OLDEST_GIT: [u32; 2] = [2, 36];

#[derive(Clone)]
pub struct Repo(Arc<Inner>);

struct Inner {
    started_in: PathBuf,
    root: Option<PathBuf>,
    git_dir: PathBuf,
    common_dir: PathBuf,
    index: PathBuf,
    objects: PathBuf,
    ids: Ids,
    is_shallow: bool,
    overlay: TempDir,
    reader: objects::Reader,
    listings: tree::Listings,
    unmarked_index: capture::UnmarkedIndex,
}

pub(crate) fn forget_repository(command: &mut Command) {
    for name in REPOSITORY_VARIABLES {
        command.env_remove(name);
    }
}

impl Repo {
    /// The repository that holds `folder`, found as git finds it.
    pub fn discover(folder: &Path) -> Result<Self> {
        Self::open(folder, |_| {})
    }

    /// `None` for a folder that is in no repository, or that is gone.
    pub fn discover_if_any(folder: &Path) -> Result<Option<Self>> {
        match Self::discover(folder) {
            Err(error) if error.message.ends_with(OUTSIDE) || !folder.exists() => Ok(None),
            found => found.map(Some),
        }
    }

    /// The submodule or nested repository at `folder`, whatever the environment names.
    pub(crate) fn nested(folder: &Path) -> Result<Self> {
        Self::open(folder, forget_repository)
    }

    fn open(folder: &Path, prepare: fn(&mut Command)) -> Result<Self> {
        let started_in = platform::real_path(folder).or_fail("enter", folder)?;
        let rev_parse = |arguments: &str| {
            let mut git = Command::new("git");
            prepare(git.current_dir(&started_in).env("LC_ALL", "C"));
            output(
                git.args(["rev-parse", "--path-format=absolute"]).args(arguments.split(' ')),
                &[],
            )
        };
        let facts = rev_parse(
            "--git-dir --git-common-dir --git-path index --git-path objects \
             --show-object-format --is-shallow-repository --is-inside-work-tree",
        )
        .map_err(|error| explain_missing_repository(error, &started_in))?;
        let facts: Vec<&[u8]> = facts.trim_ascii_end().split(|byte| *byte == b'\n').collect();
        let [git_dir, common_dir, index, objects, format, shallow, in_work_tree] = facts[..] else {
            return Err(Error::new(
                "git's description of this repository cannot be read",
                "review-cycle needs git 2.36 or newer, and a repository path with no line break",
            ));
        };
        let path = |bytes: &[u8]| PathBuf::from(platform::os_string(bytes.to_vec()));
        let root = match in_work_tree {
            b"true" => rev_parse("--show-toplevel")?.strip_suffix(b"\n").map(path),
            _ => None,
        };
        Ok(Self(Arc::new(Inner {
            started_in,
            root,
            git_dir: path(git_dir),
            common_dir: path(common_dir),
            index: path(index),
            objects: path(objects),
            ids: if format == b"sha256" { Ids::Sha256 } else { Ids::Sha1 },
            is_shallow: shallow == b"true",
            overlay: scratch::folder()?,
            reader: objects::Reader::default(),
            listings: tree::Listings::default(),
            unmarked_index: capture::UnmarkedIndex::default(),
        })))
    }

    /// The top of the working tree.
    pub fn root(&self) -> Result<&Path> {
        self.0.root.as_deref().ok_or_else(|| {
            Error::new(
                format!("{} has no working tree", self.0.git_dir.display()),
                "in a bare repository, use `review --from A --to B` or `review --all --to B`",
            )
        })
    }

    /// Where commands start: the root, or the git directory of a bare repository.
    pub fn home(&self) -> &Path {
        self.0.root.as_deref().unwrap_or(&self.0.git_dir)
    }

    /// The repository's name for a path that the user typed.
    pub fn locate(&self, typed: &Path) -> Option<String> {
        match &self.0.root {
            Some(root) => repo_path::inside(root, &self.0.started_in.join(typed)),
            None => repo_path::inside(&self.0.started_in, &self.0.started_in.join(typed)),
        }
    }

    pub(crate) fn git_dir(&self) -> &Path {
        &self.0.git_dir
    }

    pub(crate) fn common_dir(&self) -> &Path {
        &self.0.common_dir
    }

    pub(crate) fn ids(&self) -> Ids {
        self.0.ids
    }

    /// A git command that sees the repository's objects and the temporary ones.
    pub(crate) fn git(&self) -> Command {
        self.git_writing_to(&self.0.objects, self.0.overlay.path())
    }

    /// A git command that sees the repository as a fixer does, and syncs what it writes.
    fn git_in_earnest(&self) -> Command {
        let mut git = self.git_writing_to(&self.0.objects, &self.0.objects);
        git.env_remove("GIT_INDEX_FILE").args(["-c", "core.fsync=all"]);
        git
    }

    fn git_writing_to(&self, objects: &Path, also_reading: &Path) -> Command {
        const ALTERNATES: &str = "GIT_ALTERNATE_OBJECT_DIRECTORIES";
        let mut alternates = quoted(also_reading);
        if let Some(inherited) = std::env::var_os(ALTERNATES) {
            alternates.push(platform::PATH_LIST_SEPARATOR);
            alternates.push(inherited);
        }
        // Git LFS stores a copy of each file that git hashes through its filter.
        let mut lfs_storage = OsString::from("lfs.storage=");
        lfs_storage.push(self.0.overlay.path().join("lfs"));
        let mut git = Command::new("git");
        forget_repository(&mut git);
        git.current_dir(self.home())
            .env("GIT_DIR", &self.0.git_dir)
            .env("GIT_INDEX_FILE", &self.0.index)
            .env("GIT_OBJECT_DIRECTORY", objects)
            .env(ALTERNATES, alternates)
            .env("GIT_OPTIONAL_LOCKS", "0")
            .envs(self.0.root.iter().map(|root| ("GIT_WORK_TREE", root)))
            .args(OVERRIDES.iter().flat_map(|setting| ["-c", setting]))
            .args(["-c".into(), lfs_storage]);
        git
    }
}

/// In git's own quoting, because a bare colon would split the list of object folders.
fn quoted(path: &Path) -> OsString {
    let bytes = path.as_os_str().as_encoded_bytes();
    let octal: String = bytes.iter().map(|byte| format!("\\{byte:03o}")).collect();
    format!("\"{octal}\"").into()
}

fn explain_missing_repository(error: Error, folder: &Path) -> Error {
    if !error.message.contains("not a git repository") {
        return error;
    }
    Error::new(
        format!("{} {OUTSIDE}", folder.display()),
        "go to a repository, name one with `-C DIR`, or make one with `git init`",
    )
}

/// An error if git is missing or too old.
pub fn version() -> Result<String> {
    let told = line(Command::new("git").arg("version"))?;
    let version = told.trim_start_matches("git version ");
    let numbers: Vec<u32> = version.split('.').map_while(|part| part.parse().ok()).collect();
    match numbers[..] < OLDEST_GIT[..] {
        true => Err(unusable(format!("git {version} is too old"))),
        false => Ok(version.to_owned()),
    }
}

fn unusable(message: String) -> Error {
    let [major, minor] = OLDEST_GIT;
    Error::new(message, format!("install git {major}.{minor} or newer and put it on PATH"))
}

fn cannot_start(cause: &std::io::Error) -> Error {
    unusable(format!("cannot run git: {cause}"))
}

pub(crate) fn output(git: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
    output_to(Stdio::piped(), git, input)
}

fn output_to(stdout: Stdio, git: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
    let piped = git.stdin(Stdio::piped()).stdout(stdout).stderr(Stdio::piped());
    let mut child = piped.spawn().map_err(|cause| cannot_start(&cause))?;
    let stdin = child.stdin.take();
    let done = std::thread::scope(|scope| {
        if let Some(mut stdin) = stdin.filter(|_| !input.is_empty()) {
            // A failed write means that git has left, and its status says why.
            scope.spawn(move || stdin.write_all(input));
        }
        child.wait_with_output()
    })
    .map_err(|cause| cannot_start(&cause))?;
    printed(done)
}

fn printed(done: std::process::Output) -> Result<Vec<u8>> {
    if !done.status.success() {
        return Err(Error::new(
            format!("git failed: {}", String::from_utf8_lossy(&done.stderr).trim()),
            "mend what git reports (`git status` may show it too), then try again",
        ));
    }
    Ok(done.stdout)
}

fn line(git: &mut Command) -> Result<String> {
    Ok(String::from_utf8_lossy(&output(git, &[])?).trim().to_owned())
}

/// The fields of a command that was given `-z`.
pub(crate) fn fields(git: &mut Command) -> Result<Vec<String>> {
    let bytes = output(git, &[])?;
    let fields = bytes.split(|byte| *byte == 0).filter(|field| !field.is_empty());
    Ok(fields.map(repo_path::from_bytes).collect())
}
