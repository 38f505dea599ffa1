//! What people say that a change is for.

use serde_json::Value;
use worktree::git::Base;

use crate::request::Request;
use crate::secrets::masked;
use crate::workspace::Workspace;

const MAX_COMMITS: usize = 20;
const MAX_BYTES_EACH: usize = 3000;
const MAX_BYTES: usize = 8000;

/// Each text after its source, the most telling first.
pub(super) fn read(workspace: &Workspace, request: &Request, base: &Base) -> Vec<String> {
    let tip = request.selection.new_revision().unwrap_or("HEAD");
    let commits = workspace.repo.commit_messages(base, tip, MAX_COMMITS).into_iter();
    let stated = request.intent.iter().map(|text| ("The person who asked for it", text.clone()));
    let described = pull_request().map(|text| ("The pull request", text));
    let all = stated.chain(described).chain(commits.map(|text| ("A commit", text)));

    let mut room = MAX_BYTES;
    let quote = |(source, text): (&str, String)| {
        // Half a secret would not be masked.
        let text = masked(text.trim());
        let kept = &text[..text.floor_char_boundary(MAX_BYTES_EACH)];
        let mark = if kept.len() < text.len() { " [cut]" } else { "" };
        super::take(&mut room, kept.len()).then(|| format!("{source}: {kept}{mark}"))
    };
    all.filter(|(_, text)| !text.trim().is_empty()).filter_map(quote).collect()
}

/// Its title and description, in a job of GitHub or GitLab.
fn pull_request() -> Option<String> {
    let variable = |name| std::env::var(name).ok();
    let on_github = || {
        let event = std::fs::read(std::env::var_os("GITHUB_EVENT_PATH")?).ok()?;
        let event: Value = serde_json::from_slice(&event).ok()?;
        Some(["title", "body"].map(|key| event["pull_request"][key].as_str().map(str::to_owned)))
    };
    let on_gitlab = || ["CI_MERGE_REQUEST_TITLE", "CI_MERGE_REQUEST_DESCRIPTION"].map(variable);
    on_github().unwrap_or_else(on_gitlab).into_iter().flatten().reduce(|a, b| format!("{a}\n\n{b}"))
}
