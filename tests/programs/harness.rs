//! A program in a throwaway repository, which can be run, fixed and run again.

use std::process::Command;

use crate::sandbox::{Ran, Sandbox};

pub struct Program {
    sandbox: Sandbox,
}

impl Program {
    /// With `files`, as paths and texts, making up the change to review.
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::changed(&[], files)
    }

    /// With `base` committed, and `change` written over it.
    pub fn changed(base: &[(&str, &str)], change: &[(&str, &str)]) -> Self {
        let sandbox = Sandbox::with(base);
        change.iter().for_each(|(path, text)| sandbox.write(path, text));
        sandbox.git("add -A");
        Self { sandbox }
    }

    /// Runs a shell command at the repository's root. It keeps the caller's environment, through
    /// which toolchains find their libraries and caches.
    pub fn run(&self, script: &str) -> Ran {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(&self.sandbox.root).output().unwrap().into()
    }

    /// What a command that must succeed prints.
    #[track_caller]
    pub fn output(&self, script: &str) -> String {
        self.run(script).exits(0).stdout
    }

    /// The rule of each finding that blocks the change, which must be blocked. Whatever earlier
    /// commands left in the repository is removed first.
    #[track_caller]
    pub fn criticals(&self) -> Vec<String> {
        self.sandbox.git("clean -fdxq");
        let report = self.sandbox.json(&["review"], 1);
        let findings = report["findings"].as_array().unwrap().iter();
        let critical = findings.filter(|it| it["severity"] == "critical");
        critical.map(|it| it["rule"].as_str().unwrap().to_owned()).collect()
    }

    /// Checks that `rule` blocks the change, and that the built-in fixer then gets it approved.
    #[track_caller]
    pub fn fix(&self, rule: &str) {
        let rules = self.criticals();
        assert!(rules.iter().any(|it| it == rule), "`{rule}` is not in {rules:?}");
        let run = self.sandbox.json(&["run", "--no-tests"], 0);
        assert_eq!(run["critical_count"], 0, "{run:#}");
    }

    pub fn read(&self, path: &str) -> String {
        self.sandbox.read(path)
    }
}
