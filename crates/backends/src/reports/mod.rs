//! Readers of reviewers' reports. Each gives the reason if it cannot be sure of the verdict.

mod diagnostics;
mod kinds;
mod markdown;
pub(crate) mod native;
mod sarif;
mod verdicts;
mod words;

use std::path::Path;

use cycle::backend::{Report, Ruling};
use cycle::change::plain_text;
use pulldown_cmark::{Event, Parser, Tag};
use serde_json::Value;
use worktree::repo_path;

pub use diagnostics::read_diagnostics;

/// For Markdown, and for JSON in a fenced block.
const MAX_PROSE_MEBIBYTES: usize = 4;

pub fn read(bytes: &[u8], reviewer: &str, root: &Path) -> Result<Report, String> {
    let text = anstream::adapter::strip_str(&plain_text(bytes)).to_string();
    let text = text.trim();
    if text.is_empty() {
        return Err("it is empty".to_owned());
    }
    if !text.starts_with('{') && text.len() > MAX_PROSE_MEBIBYTES << 20 {
        return Err(format!("it is not JSON, and longer than {MAX_PROSE_MEBIBYTES} MiB"));
    }
    let json = if text.starts_with("```") { json_in(text) } else { text };
    if !json.starts_with('{') {
        let fenced = text.strip_prefix("```markdown").and_then(|it| it.strip_suffix("```"));
        return markdown::read(fenced.unwrap_or(text), reviewer, root);
    }
    match native::parse::<Value>(json)? {
        log if log.get("runs").is_some() => sarif::read(&log, reviewer, root),
        _ => native::read(json, reviewer, root),
    }
}

/// A model's reply to a review's prompt.
pub fn read_review(reply: &str, reviewer: &str, root: &Path) -> Result<Report, String> {
    native::read_reply(json_in(reply), reviewer, root)
}

/// A model's reply to a check's prompt.
pub fn read_ruling(reply: &str, root: &Path) -> Result<Ruling, String> {
    let ruling: Ruling = native::parse(json_in(reply))?;
    Ok(Ruling { path: ruling.path.as_deref().map(|path| in_repository(path, root)), ..ruling })
}

/// A model that has no schema to hold it often puts its JSON in a fenced block.
pub fn json_in(reply: &str) -> &str {
    let reply = reply.trim();
    let blocks = Parser::new(reply).into_offset_iter().filter_map(|(event, range)| {
        let block = matches!(event, Event::Start(Tag::CodeBlock(_))).then(|| &reply[range])?;
        let inside = block.strip_prefix("```")?.trim_start_matches("json").trim_matches('`');
        Some(inside.trim()).filter(|inside| inside.starts_with('{'))
    });
    match blocks.collect::<Vec<_>>()[..] {
        [only] if !reply.starts_with('{') => only,
        _ => reply,
    }
}

/// Whole words only: half a secret would not be masked.
fn beginning(text: &str) -> String {
    let words = text.split_whitespace().take(12).take_while(|word| word.len() < 200);
    words.collect::<Vec<_>>().join(" ")
}

/// A path outside the repository stays as it was written.
fn in_repository(path: &str, root: &Path) -> String {
    repo_path::inside(root, &root.join(path)).unwrap_or_else(|| path.to_owned())
}

#[cfg(test)]
mod tests {
    use super::json_in;

    #[test]
    fn one_fenced_object_is_the_reply_but_two_are_not() {
        let block = "```json\n{\"findings\": []}\n```";
        assert_eq!(json_in(&format!("Here it is:\n\n{block}\n")), "{\"findings\": []}");
        assert!(json_in(&format!("{block}\n{block}")).starts_with("```"));
    }
}
