//! A throwaway repository and home folder, with scripted reviewers and fixers.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_review-cycle");

pub const SAFE: &str = "\
import sqlite3
from flask import request


def find():
    db = sqlite3.connect(\"shop.db\")
    name = request.args[\"name\"]
    return db.execute(\"SELECT * FROM items WHERE name = ?\", (name,)).fetchall()
";

/// `SAFE` with an injection on line 8 that the built-in fixer can mend.
pub fn injection() -> String {
    SAFE.replace(
        "\"SELECT * FROM items WHERE name = ?\", (name,)",
        "f\"SELECT * FROM items WHERE name = '{name}'\"",
    )
}

pub const DROP_TABLE: &str = "DROP TABLE orders;\n";

/// A fixer whose every attempt gives a tree that has not been seen before.
pub const BUSY_FIXER: &str = "cmd:echo 'x = 1' >> app.py";

pub struct Sandbox {
    folder: TempDir,
    pub root: PathBuf,
    variables: Vec<(String, String)>,
}

impl Sandbox {
    pub fn without_commits() -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap().join("repo");
        fs::create_dir(&root).unwrap();
        let sandbox = Self { folder, root, variables: Vec::new() };
        sandbox.git("init -q -b main");
        sandbox
    }

    /// With `files` committed on `main`, and the branch `feature` checked out.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::without_commits();
        files.iter().for_each(|(path, text)| sandbox.write(path, text));
        sandbox.commit();
        sandbox.git("checkout -q -b feature");
        sandbox
    }

    /// With a harmless change to `app.py`, for scripted reviewers to judge.
    pub fn changed() -> Self {
        let sandbox = Self::with(&[("app.py", "a = 1\n")]);
        sandbox.write("app.py", "a = 1\nb = 2\nc = 3\n");
        sandbox
    }

    /// With a new file `shop.py` that holds an injection.
    pub fn injected() -> Self {
        let sandbox = Self::with(&[("app.py", "a = 1\n")]);
        sandbox.write("shop.py", injection());
        sandbox
    }

    /// A path outside the repository. Scripts know its folder as `$HOME`.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn has(&self, path: &str) -> bool {
        self.root.join(path).symlink_metadata().is_ok()
    }

    /// With none of the settings of whoever runs the tests.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.root)
            .env_clear()
            .envs(
                ["PATH", "PYENV_ROOT"]
                    .into_iter()
                    .filter_map(|name| Some((name, std::env::var_os(name)?))),
            )
            .env("HOME", self.folder.path())
            .env("TMPDIR", self.folder.path())
            .env("GIT_CEILING_DIRECTORIES", self.folder.path())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .envs(["AUTHOR", "COMMITTER"].map(|role| (format!("GIT_{role}_NAME"), "Test")))
            .envs(
                ["AUTHOR", "COMMITTER"]
                    .map(|role| (format!("GIT_{role}_EMAIL"), "test@example.invalid")),
            )
            .envs(self.variables.iter().cloned());
        command
    }

    /// Sets a variable for every later command.
    pub fn set(&mut self, name: &str, value: &str) {
        self.variables.push((name.to_owned(), value.to_owned()));
    }

    /// Writes the user's own configuration.
    pub fn configure_user(&self, text: &str) {
        self.write(self.outside(".config/review-cycle/config.toml"), text);
    }

    pub fn shell(&self, script: &str) -> String {
        let ran = Ran::from(self.command("sh").args(["-ec", script]).output().unwrap());
        ran.exits(0).stdout.trim().to_owned()
    }

    pub fn git(&self, arguments: &str) -> String {
        self.shell(&format!("git {arguments}"))
    }

    pub fn commit(&self) {
        self.shell("git add -A && git commit -q --allow-empty -m step");
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.command(BINARY).args(arguments).output().unwrap().into()
    }

    pub fn feed(&self, arguments: &[&str], input: &str) -> Ran {
        fs::write(self.outside("input"), input).unwrap();
        let input = fs::File::open(self.outside("input")).unwrap();
        self.command(BINARY).args(arguments).stdin(input).output().unwrap().into()
    }

    /// Runs with `--format json`, checks the exit code, and returns the document.
    pub fn json(&self, arguments: &[&str], code: i32) -> Value {
        let (command, rest) = arguments.split_first().unwrap();
        self.run(&[&[*command, "--format", "json"], rest].concat()).exits(code).json()
    }

    pub fn spawn(&self, arguments: &[&str]) -> Child {
        let mut command = self.command(BINARY);
        command.args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.spawn().unwrap()
    }

    /// A reviewer that gives these reports in turn, and the last one ever after.
    pub fn reviewer(&self, reports: &[Value]) -> String {
        let lines: Vec<String> = reports.iter().map(|report| format!("{report}\n")).collect();
        fs::write(self.outside("reports"), lines.concat()).unwrap();
        "cmd:echo >> ~/reviews; head -n $(wc -l < ~/reviews) ~/reports | tail -n 1".to_owned()
    }

    /// How many lines scripts have appended to `~/NAME`.
    pub fn tally(&self, name: &str) -> usize {
        fs::read_to_string(self.outside(name)).unwrap_or_default().lines().count()
    }

    /// The process id that a script writes to `~/NAME`, once it is there.
    pub fn await_id(&self, name: &str) -> i32 {
        let read = || fs::read_to_string(self.outside(name)).ok()?.trim().parse().ok();
        eventually(name, || read().is_some());
        read().unwrap()
    }
}

/// A report with one finding for each severity named.
pub fn report(severities: &[&str]) -> Value {
    let finding =
        |(severity, number)| json!({"severity": severity, "message": format!("fault {number}")});
    json!({"findings": severities.iter().zip(1..).map(finding).collect::<Vec<_>>()})
}

/// One field of each item of a list.
pub fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

pub fn eventually(what: &str, condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(30), "still waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A process that has ended but has no parent to collect it does not count.
pub fn is_running(id: i32) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", &id.to_string()]).output().unwrap();
    !matches!(state.stdout.trim_ascii().first(), None | Some(b'Z'))
}

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Ran {
    pub fn all(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.all());
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.all().contains(text), "`{text}` is missing from:\n{}", self.all());
        self
    }

    #[track_caller]
    pub fn prints_line(self, line: &str) -> Self {
        assert!(
            self.stdout.lines().any(|it| it == line),
            "`{line}` is missing from:\n{}",
            self.all()
        );
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.all().contains(text), "`{text}` is in:\n{}", self.all());
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON:\n{}", self.all()))
    }
}
