//! What the commits of a change say of themselves.

use super::{Base, Repo, output};

impl Repo {
    /// Of the newest commits that `tip` has and the old side lacks. None if either is no commit.
    pub fn commit_messages(&self, base: &Base, tip: &str, limit: usize) -> Vec<String> {
        let Some(old) = &base.commit else { return Vec::new() };
        let Some(tip) = self.peel(tip, "commit") else { return Vec::new() };
        let mut git = self.git();
        git.args(["rev-list", "--no-merges", "--no-commit-header", "--encoding=UTF-8"])
            .args(["--format=%B%x00", &format!("--max-count={limit}"), &tip, "--not"])
            .arg(format!("{old}^{{commit}}"))
            .args(base.joined.iter().map(|brought| &brought.to))
            .arg("--");
        let printed = output(&mut git, &[]).unwrap_or_default();
        let messages = String::from_utf8_lossy(&printed);
        messages.split('\0').map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned).collect()
    }

    /// The local branches that hold what `git merge --squash` has staged. Its draft lists their tip first.
    pub fn squashed_branches(&self) -> Vec<String> {
        let draft = std::fs::read(self.git_dir().join("SQUASH_MSG")).unwrap_or_default();
        let draft = String::from_utf8_lossy(&draft);
        let tip = draft.lines().find_map(|line| line.strip_prefix("commit ")?.split(' ').next());
        let Some(tip) = tip.and_then(|it| self.peel(it, "commit")) else { return Vec::new() };
        let mut git = self.git();
        git.args([
            "for-each-ref",
            "--format=%(refname:lstrip=2)",
            "--contains",
            &tip,
            "refs/heads",
        ]);
        String::from_utf8_lossy(&output(&mut git, &[]).unwrap_or_default())
            .lines()
            .map(str::to_owned)
            .collect()
    }
}
