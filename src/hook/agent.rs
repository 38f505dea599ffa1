//! Answers an agent's hook events.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use cycle::Result;
use engine::{Conversation, Due, OrFail, Word, Workspace, platform};

use super::event::{Event, Kind};
use super::installing::MOST_HOLDS;
use super::replies::{self, Reply};
use crate::args::Agent;
use crate::exit::Exit;

/// Claude Code overrides the next refusal after so many in a row. For it, 0 means no limit.
fn most_holds() -> u32 {
    match std::env::var("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP").ok().and_then(|it| it.parse().ok()) {
        Some(0) => u32::MAX,
        chosen => chosen.unwrap_or(MOST_HOLDS),
    }
}

pub fn answer_event(folder: &Path, named: Option<Agent>, wait: Duration) -> Result<Exit> {
    let event = Event::read()?;
    // An agent that a run started as its reviewer or fixer is judged by that run.
    if std::env::var_os("REVIEW_CYCLE_REQUEST").is_some() {
        return Ok(Exit::Passed);
    }
    let (agent, here) = (event.agent(named), folder.join(event.folder()));
    // The agent may have walked out of the repository that it began in, and edited.
    let home = std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from).filter(|it| *it != here);
    let folders = Vec::from_iter([here.as_path()].into_iter().chain(home.as_deref()));
    let lines = match event.kind() {
        Kind::BeforeTool => Vec::from_iter(event.call.before(&folders)),
        Kind::AfterTool if event.call.is_reviewers() => Vec::from_iter(event.call.after(&folders)),
        // Whatever is wrong is said once, when the turn ends.
        Kind::AfterTool => {
            Vec::from_iter(advice(&event, &here).ok().and_then(|it| replies::advice(&it, agent)))
        }
        Kind::Unknown => {
            Reply::unknown(event.hook_event_name.as_deref().unwrap_or_default()).in_words_of(agent)
        }
        _ => answer_turn(&event, agent, &here, home.as_deref(), Instant::now() + wait)
            .in_words_of(agent),
    };
    for json in lines {
        writeln!(std::io::stdout(), "{json}").or_fail("write to", Path::new("standard output"))?;
    }
    Ok(Exit::Passed)
}

fn advice(event: &Event, here: &Path) -> Result<Vec<cycle::Finding>> {
    let files = Vec::from_iter(
        event.edited_files().into_iter().map(|it| here.join(it)).filter(|it| it.is_file()),
    );
    let Some(workspace) =
        files.first().and_then(|it| Workspace::if_any(it.parent()?).transpose()).transpose()?
    else {
        return Ok(Vec::new());
    };
    let paths = files.iter().filter_map(|it| workspace.locate(it).ok()).collect();
    Conversation::of(&workspace, event.session()).advice(paths)
}

fn answer_turn(
    event: &Event,
    agent: Agent,
    here: &Path,
    home: Option<&Path>,
    deadline: Instant,
) -> Reply {
    let answer = |folder: &Path, is_home: bool| {
        answer_in(folder, event, agent, is_home, deadline)
            .unwrap_or_else(|error| Reply::failure(&error))
    };
    let mut reply = answer(here, false);
    for root in event.further_folders() {
        if !reply.blocks() && Workspace::root_of(root) != Workspace::root_of(here) {
            reply = reply.then(answer(root, false));
        }
    }
    match home.filter(|_| event.kind() == Kind::TurnEnds && !reply.blocks()) {
        Some(home) if Workspace::root_of(home) != Workspace::root_of(here) => {
            reply.then(answer(home, true))
        }
        _ => reply,
    }
}

fn answer_in(
    folder: &Path,
    event: &Event,
    agent: Agent,
    is_home: bool,
    deadline: Instant,
) -> Result<Reply> {
    let Some(workspace) = Workspace::if_any(folder)? else { return Ok(Reply::default()) };
    let conversation = Conversation::of(&workspace, event.session());
    match event.kind() {
        Kind::SessionStarts => conversation.begin()?,
        Kind::TurnStarts if event.repeats_refusal() && conversation.is_held() => {}
        // Whatever is wrong is said once, when the turn ends.
        Kind::TurnStarts => drop(conversation.begin_turn(event.persons_prompt())),
        Kind::TurnEnds if !is_home || conversation.has_begun()? => {
            conversation.end_turn(
                event.has_tasks(),
                event.last_assistant_message.as_deref().unwrap_or_default(),
            )?;
            return Ok(match conversation.due()? {
                Due::Nothing => Reply::default(),
                Due::Work if has_worked(folder, event.session(), deadline)? => {
                    // Only Claude Code has the tools with which to ask the person and to brief a subagent.
                    match conversation.word(most_holds(), agent == Agent::Claude)? {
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
        _ => {}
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
