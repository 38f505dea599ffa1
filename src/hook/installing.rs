//! Puts our entries into each agent's settings in the repository, and takes them out.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use cycle::change::plain_text;
use cycle::{Error, Result};
use engine::OrFail;
use serde_json::{Value, json};

use crate::args::Agent;

/// How often in a row an agent is held. Codex has no limit of its own.
pub const MOST_HOLDS: u32 = 8;
const TIMEOUT_SECONDS: u32 = 600;
const COMMAND: &str = "review-cycle hook";

/// Every agent but Claude Code reads this folder.
const SKILL: (&str, &str) = (".agents/skills/review-cycle/SKILL.md", include_str!("skill.md"));

/// The file, and what we add to it.
fn settings_of(agent: Agent) -> Option<(&'static str, Value)> {
    let command = format!("{COMMAND} --agent {} --wait 4m", agent.name());
    let hooks = |events: [&str; 4], edits: &str, entry: Value| {
        let of = |(event, index): (&str, usize)| {
            let mut entry = entry.clone();
            if index == 2 {
                entry["matcher"] = edits.into();
            }
            (event.to_owned(), json!([entry]))
        };
        Value::Object(events.into_iter().zip(0..).map(of).collect())
    };
    let grouped = |timeout: u32| json!({"hooks": [{"type": "command", "command": command, "timeout": timeout}]});
    let usual = ["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"];
    Some(match agent {
        Agent::Claude => return None,
        Agent::Codex => (
            ".codex/hooks.json",
            json!({"hooks": hooks(usual, "apply_patch", grouped(TIMEOUT_SECONDS))}),
        ),
        Agent::Gemini => {
            let events = ["SessionStart", "BeforeAgent", "AfterTool", "AfterAgent"];
            (
                ".gemini/settings.json",
                json!({"hooks": hooks(events, "write_file|replace", grouped(TIMEOUT_SECONDS * 1000))}),
            )
        }
        Agent::Copilot => {
            let entry =
                json!({"type": "command", "command": command, "timeoutSec": TIMEOUT_SECONDS});
            let edits = "edit|create|apply_patch|Edit|Write";
            (
                ".github/hooks/review-cycle.json",
                json!({"version": 1, "hooks": hooks(usual, edits, entry)}),
            )
        }
        Agent::Cursor => {
            let events = ["sessionStart", "beforeSubmitPrompt", "postToolUse", "stop"];
            let mut hooks =
                hooks(events, "Write", json!({"command": command, "timeout": TIMEOUT_SECONDS}));
            // One more, so that the last word is ours and says what is open.
            hooks["stop"][0]["loop_limit"] = (MOST_HOLDS + 1).into();
            (".cursor/hooks.json", json!({"version": 1, "hooks": hooks}))
        }
        Agent::Opencode => (
            "opencode.json",
            json!({"mcp": {"review-cycle": {"type": "local", "command": ["review-cycle", "mcp"]}}}),
        ),
    })
}

/// Gives the files that it wrote.
pub fn install(agent: Agent, root: &Path) -> Result<Vec<&'static str>> {
    let Some((name, ours)) = settings_of(agent) else { return Ok(Vec::new()) };
    let by_hand = |why: String| {
        Error::new(format!("{name} {why}"), format!("add this to it yourself: {ours}"))
    };
    let mut settings =
        read(&root.join(name))?.map_err(|cause| by_hand(format!("is not plain JSON: {cause}")))?;
    remove(&mut settings);
    merge(&mut settings, ours.clone())
        .ok_or_else(|| by_hand("has another shape than the agent documents".to_owned()))?;
    write(&root.join(name), &format!("{settings:#}\n"))?;
    if agent != Agent::Opencode || root.join(SKILL.0).exists() {
        return Ok(vec![name]);
    }
    write(&root.join(SKILL.0), SKILL.1).map(|()| vec![name, SKILL.0])
}

/// Gives the files that it changed. One that holds nothing else is deleted.
pub fn uninstall(agent: Agent, root: &Path) -> Result<Vec<&'static str>> {
    let Some((name, _)) = settings_of(agent) else { return Ok(Vec::new()) };
    let (path, skill, mut changed) = (root.join(name), root.join(SKILL.0), Vec::new());
    let unreadable = |cause| {
        Error::new(format!("{name} is not plain JSON: {cause}"), "take our entries out yourself")
    };
    let before = read(&path)?.map_err(unreadable)?;
    let mut settings = before.clone();
    remove(&mut settings);
    if settings != before {
        match settings.as_object().is_some_and(|it| it.keys().all(|key| key == "version")) {
            true => fs::remove_file(&path).or_fail("remove", &path)?,
            false => write(&path, &format!("{settings:#}\n"))?,
        }
        changed.push(name);
    }
    // One that someone has edited is theirs.
    if agent == Agent::Opencode && fs::read(&skill).is_ok_and(|it| plain_text(&it) == SKILL.1) {
        fs::remove_file(&skill).or_fail("remove", &skill)?;
        changed.push(SKILL.0);
    }
    Ok(changed)
}

fn read(path: &Path) -> Result<serde_json::Result<Value>> {
    match fs::read(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Ok(json!({}))),
        read => Ok(serde_json::from_str(&plain_text(&read.or_fail("read", path)?))),
    }
}

fn write(path: &Path, text: &str) -> Result<()> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, text))
        .or_fail("write", path)
}

/// `None` if a list or a table of ours would take the place of something else.
fn merge(theirs: &mut Value, ours: Value) -> Option<()> {
    match (theirs, ours) {
        (Value::Object(theirs), Value::Object(ours)) => {
            ours.into_iter()
                .try_for_each(|(key, it)| merge(theirs.entry(key).or_insert(Value::Null), it))?;
        }
        // Words of a command that someone has changed stay theirs.
        (Value::Array(theirs), Value::Array(ours)) => {
            theirs.extend(ours.into_iter().filter(Value::is_object))
        }
        (theirs @ Value::Null, ours) => *theirs = ours,
        (_, Value::Object(_) | Value::Array(_)) => return None,
        _ => {}
    }
    Some(())
}

/// Takes our entries out, with what held nothing else. Says whether `value` itself is to go.
fn remove(value: &mut Value) -> bool {
    let command = &value["command"];
    let is_only_ours =
        |line: &str| line.starts_with(COMMAND) && !line.contains(['&', ';', '|', '>']);
    if command.as_str().is_some_and(is_only_ours) || command[0] == "review-cycle" {
        return true;
    }
    match value {
        Value::Array(items) if !items.is_empty() => {
            items.retain_mut(|it| !remove(it));
            items.is_empty()
        }
        Value::Object(fields) => {
            let before = fields.len();
            fields.retain(|_, it| !remove(it));
            fields.len() < before && fields.keys().all(|key| key == "matcher")
        }
        _ => false,
    }
}
