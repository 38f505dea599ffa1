//! An agent's hook events, in Claude Code's format.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use cycle::{Error, Result};
use engine::{Conversation, Due, OrFail, Word, Workspace, platform};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::replies::Reply;
use super::subagent::Call;
use crate::exit::Exit;

#[derive(Deserialize)]
struct Event {
    session_id: String,
    cwd: Option<PathBuf>,
    #[serde(default)]
    hook_event_name: Kind,
    /// With `UserPromptSubmit`.
    prompt: Option<String>,
    /// With `Stop`: those that are still going on.
    background_tasks: Option<Vec<IgnoredAny>>,
    last_assistant_message: Option<String>,
    /// With `PreToolUse` and `PostToolUse`.
    #[serde(flatten)]
    call: Call,
}

impl Event {
    /// `None` if a background task's end starts the turn.
    fn persons_prompt(&self) -> Option<&str> {
        let prompt = self.prompt.as_deref().unwrap_or_default();
        Some(prompt).filter(|it| !it.trim_start().starts_with("<task-notification"))
    }
}

/// Claude Code overrides the next refusal after so many in a row. For it, 0 means no limit.
fn most_holds() -> u32 {
    match std::env::var("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP").ok().and_then(|it| it.parse().ok()) {
        Some(0) => u32::MAX,
        chosen => chosen.unwrap_or(8),
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
enum Kind {
    SessionStart,
    UserPromptSubmit,
    PreToolUse,
    PostToolUse,
    #[default]
    Stop,
    #[serde(other)]
    Other,
}

fn read_event() -> Result<Event> {
    const HINT: &str = "an agent runs `review-cycle hook` with a JSON event on standard input; \
        for git's hooks, use `review-cycle hook install`";
    if std::io::stdin().is_terminal() {
        return Err(Error::new("there is no event to read", HINT));
    }
    serde_json::from_reader(std::io::stdin().lock())
        .map_err(|cause| Error::new(format!("the hook's event cannot be read: {cause}"), HINT))
}

pub fn answer_event(folder: &Path, wait: Duration) -> Result<Exit> {
    let event = read_event()?;
    // An agent that a run started as its reviewer or fixer is judged by that run.
    if std::env::var_os("REVIEW_CYCLE_REQUEST").is_some() {
        return Ok(Exit::Passed);
    }
    let here = folder.join(event.cwd.as_deref().unwrap_or(Path::new("")));
    // The agent may have walked out of the repository that it began in, and edited.
    let home = std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from).filter(|it| *it != here);
    let folders = Vec::from_iter([here.as_path()].into_iter().chain(home.as_deref()));
    let reply = match event.hook_event_name {
        Kind::PreToolUse => event.call.before(&folders),
        Kind::PostToolUse => event.call.after(&folders),
        _ => answer_turn(&event, &here, home.as_deref(), Instant::now() + wait).to_json(),
    };
    if let Some(json) = reply {
        writeln!(std::io::stdout(), "{json}").or_fail("write to", Path::new("standard output"))?;
    }
    Ok(Exit::Passed)
}

fn answer_turn(event: &Event, here: &Path, home: Option<&Path>, deadline: Instant) -> Reply {
    let answer = |folder: &Path, is_home: bool| {
        answer_in(folder, event, is_home, deadline).unwrap_or_else(|error| Reply::failure(&error))
    };
    let reply = answer(here, false);
    match home.filter(|_| matches!(event.hook_event_name, Kind::Stop) && !reply.blocks()) {
        Some(home) if Workspace::root_of(home) != Workspace::root_of(here) => {
            reply.then(answer(home, true))
        }
        _ => reply,
    }
}

fn answer_in(folder: &Path, event: &Event, is_home: bool, deadline: Instant) -> Result<Reply> {
    let Some(workspace) = Workspace::if_any(folder)? else { return Ok(Reply::default()) };
    let conversation = Conversation::of(&workspace, &event.session_id);
    match event.hook_event_name {
        Kind::SessionStart => conversation.begin()?,
        // Whatever is wrong is said once, when the turn ends.
        Kind::UserPromptSubmit => drop(conversation.begin_turn(event.persons_prompt())),
        Kind::Stop if !is_home || conversation.has_begun()? => {
            let has_tasks = event.background_tasks.iter().any(|all| !all.is_empty());
            conversation
                .end_turn(has_tasks, event.last_assistant_message.as_deref().unwrap_or_default())?;
            return Ok(match conversation.due()? {
                Due::Nothing => Reply::default(),
                Due::Work if has_worked(folder, &event.session_id, deadline)? => {
                    match conversation.word(most_holds())? {
                        Word::Nothing => Reply::default(),
                        Word::Failed(error) => Reply::failure(&error),
                        Word::Fix(history) => Reply::fix(&history),
                        Word::Brief(history) => Reply::brief(&history),
                        Word::Ask(history) => Reply::ask(&history),
                        Word::Tell(history) => Reply::tell(&history),
                        Word::Release(history) => Reply::release(&history),
                    }
                }
                Due::Work | Due::Patience => Reply::pending(),
            });
        }
        Kind::Stop | Kind::PreToolUse | Kind::PostToolUse | Kind::Other => {}
    }
    Ok(Reply::default())
}

/// Starts the worker, which goes on alone if it is not done by the deadline.
fn has_worked(folder: &Path, session: &str, deadline: Instant) -> Result<bool> {
    let program = std::env::current_exe().or_fail("find", Path::new("review-cycle"))?;
    let wait = deadline.saturating_duration_since(Instant::now()).as_millis();
    let mut worker = Command::new(&program);
    worker.current_dir(folder).args(["hook", &format!("--wait={wait}ms"), "work", "--", session]);
    platform::detach(&mut worker);
    let (mut worker, started) = (worker.spawn().or_fail("start", &program)?, Instant::now());
    while Instant::now() < deadline {
        if let Some(status) = worker.try_wait().or_fail("wait for", &program)? {
            return Ok(status.code() != Some(Exit::Waiting as i32));
        }
        let pause = started.elapsed() / 20;
        std::thread::sleep(pause.clamp(Duration::from_millis(2), Duration::from_millis(100)));
    }
    Ok(false)
}

pub fn work(workspace: &Workspace, session: &str, wait: Duration) -> Result<Exit> {
    let had_turn = Conversation::of(workspace, session).work(wait)?;
    Ok(if had_turn { Exit::Passed } else { Exit::Waiting })
}
