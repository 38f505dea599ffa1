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
}
