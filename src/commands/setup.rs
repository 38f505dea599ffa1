//! `init`, `doctor`, `trust`, and putting git's hooks in and taking them out.

use std::path::Path;

use cycle::Result;
use cycle::words::some_of;
use engine::Workspace;
use engine::setup::{Check, GitHook, Health, Installation};

use crate::exit::Exit;
use crate::menu;
use crate::screen::Screen;
use crate::text::{self, BAD, CAUTION, GOOD, paint};

/// `hooks` is `None` if no flag says whether they are wanted.
pub fn init(workspace: &Workspace, hooks: Option<bool>, screen: &Screen) -> Result<Exit> {
    let survey = workspace.survey()?;
    let names = |counts: &[(String, usize)]| counts.iter().map(|it| it.0.clone()).collect();
    let rows: [(&str, Vec<String>); 4] = [
        ("Languages", names(&survey.languages)),
        ("Not read", names(&survey.unsupported)),
        ("Tests", survey.tests.iter().map(ToString::to_string).collect()),
        ("Agents", survey.agents.iter().map(ToString::to_string).collect()),
    ];
    for (title, found) in rows.iter().filter(|row| row.0 != "Not read" || !row.1.is_empty()) {
        let found = if found.is_empty() { "none found".to_owned() } else { some_of(found) };
        screen.say(&screen.page().hang(&format!("{title:11}"), &found));
    }
    done(
        screen,
        match workspace.write_first_configuration(&survey)? {
            true => "Wrote review-cycle.toml",
            false => "Kept review-cycle.toml as it is",
        },
    );

    let is_hooked = GitHook::ALL.into_iter().any(|hook| workspace.has_git_hook(hook));
    let chosen = match hooks {
        Some(true) => GitHook::ALL.to_vec(),
        None if !is_hooked && screen.can_ask() => menu::git_hooks(),
        _ => Vec::new(),
    };
    install_hooks(workspace, &chosen, screen)?;
    let advice = [
        (true, "`review-cycle run` reviews, fixes and tests your change."),
        (
            hooks.is_none() && !is_hooked && chosen.is_empty(),
            "`review-cycle hook install` reviews each commit and push.",
        ),
        (
            survey.agents.contains(&"claude"),
            "The Claude Code plugin reviews each turn: `review-cycle help hook` says how to add it.",
        ),
    ];
    screen.say("Next:");
    for (_, line) in advice.into_iter().filter(|(applies, _)| *applies) {
        screen.say(&screen.page().wrap(line, "  "));
    }
    Ok(Exit::Passed)
}

fn done(screen: &Screen, what: &str) {
    screen.say(&screen.page().hang(&paint(GOOD, "✓ "), what));
}

pub fn install_hooks(workspace: &Workspace, hooks: &[GitHook], screen: &Screen) -> Result<Exit> {
    let mut exit = Exit::Passed;
    for hook in hooks {
        let name = hook.name();
        match workspace.install_git_hook(*hook)? {
            Installation::Written => done(screen, &format!("Installed the {name} hook")),
            Installation::AlreadyThere => {
                done(screen, &format!("The {name} hook is there already"))
            }
            Installation::Chained(kept) => {
                let kept = kept.display();
                done(
                    screen,
                    &format!("Installed the {name} hook. Your own runs first, from {kept}"),
                );
            }
            Installation::Declined(why) => {
                let text = format!("Not installed: {}.\nInstead, {}.", why.message, why.hint);
                screen.say(&screen.page().hang(&paint(CAUTION, "! "), &text));
                exit = Exit::Blocked;
            }
        }
    }
    Ok(exit)
}

pub fn uninstall_hooks(workspace: &Workspace, hooks: &[GitHook], screen: &Screen) -> Result<Exit> {
    for hook in hooks {
        done(
            screen,
            &match workspace.uninstall_git_hook(*hook)? {
                true => format!("Took out the {} hook", hook.name()),
                false => format!("There is no {} hook of ours", hook.name()),
            },
        );
    }
    Ok(Exit::Passed)
}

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
        true => "review-cycle.toml names no reviewer or fixer that needs trust.",
        false => "Trusted in this repository, and free to run on any of its branches:",
    });
    screen.say(&text::list(roles.iter().map(String::as_str)));
    Ok(Exit::Passed)
}
