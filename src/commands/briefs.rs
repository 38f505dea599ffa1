//! `brief` and `hand-in`, for a host whose hooks do not tell of its subagents.

use std::io::{IsTerminal, Read};
use std::path::Path;

use cycle::change::plain_text;
use cycle::{Error, Result, Usage};
use engine::{Hosted, OrFail, Workspace};

use crate::exit::Exit;
use crate::screen::Screen;
use crate::text;

pub fn print(workspace: &Workspace, id: Option<&str>, screen: &Screen) -> Result<Exit> {
    match id {
        Some(id) => screen.say(&text::safe_lines(&workspace.brief(id)?)),
        None => screen.say(&text::what_is_open(&workspace.open_briefs()?)),
    }
    Ok(Exit::Passed)
}

pub fn hand_in(workspace: &Workspace, id: &str, screen: &Screen) -> Result<Exit> {
    if std::io::stdin().is_terminal() {
        return Err(Error::new(
            "there is no reply to read",
            "pipe it in: `review-cycle hand-in ID < FILE`",
        ));
    }
    let mut reply = Vec::new();
    std::io::stdin().read_to_end(&mut reply).or_fail("read", Path::new("standard input"))?;
    workspace.answer_brief(id, &plain_text(&reply), Hosted::HandedIn, Usage::default())?;
    screen.say(&text::what_is_open(&workspace.open_briefs()?));
    Ok(Exit::Passed)
}
