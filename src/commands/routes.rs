//! `routes`.

use cycle::Result;
use engine::Workspace;

use crate::args::TableFormat;
use crate::exit::Exit;
use crate::reports::{json, print};
use crate::screen::Screen;
use crate::text::routes;

pub fn list(
    workspace: &Workspace,
    revision: Option<&str>,
    format: TableFormat,
    screen: &Screen,
) -> Result<Exit> {
    let found = workspace.routes(revision)?;
    match format {
        TableFormat::Json => print(json::routes(&found).as_bytes())?,
        TableFormat::Text if found.is_empty() => screen.say("No routes found"),
        TableFormat::Text => screen.say(&routes::table(&found, "")),
    }
    Ok(Exit::Passed)
}
