//! `doctor` and `trust`.

use std::path::Path;

use cycle::Result;

use engine::Workspace;
use engine::setup::{Check, Health};

use crate::exit::Exit;

use crate::screen::Screen;
use crate::text::{self, BAD, CAUTION, GOOD, paint};

pub fn doctor(folder: &Path, screen: &Screen) -> Exit {
    let checks = Check::all(folder);
    for Check { subject, health, finding, advice } in &checks {
        let mark = match health {
            Health::Good => paint(GOOD, "✓"),
            Health::Lacking => paint(CAUTION, "!"),
            Health::Broken => paint(BAD, "✗"),
        };
        let text =
            if advice.is_empty() { finding.clone() } else { format!("{finding}\n→ {advice}") };
        screen.say(&screen.page().hang(&format!("{mark} {subject:14}"), &text));
    }
    if checks.iter().any(|it| it.health == Health::Broken) { Exit::Blocked } else { Exit::Passed }
}

pub fn trust(workspace: &Workspace, strict: bool, revoke: bool, screen: &Screen) -> Result<Exit> {
    if revoke {
        workspace.revoke_trust()?;
        screen.say("Nothing that review-cycle.toml names is trusted any longer.");
        return Ok(Exit::Passed);
    }
    let roles: Vec<String> = workspace.trust(strict)?.iter().map(ToString::to_string).collect();
    screen.say(match roles.is_empty() {
        true => "review-cycle.toml names nothing that needs trust.",
        false => "Trusted in this repository, and free to run on any of its branches:",
    });
    screen.say(&text::list(roles.iter().map(String::as_str)));
    Ok(Exit::Passed)
}
