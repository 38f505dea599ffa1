//! `hook install` and `hook uninstall`.

use cycle::Result;
use engine::Workspace;
use engine::setup::{GitHook, Installation};

use crate::args::{Agent, PLUGIN, Which};
use crate::exit::Exit;
use crate::hook::installing;
use crate::screen::Screen;
use crate::text::{CAUTION, paint};

pub fn install(workspace: &Workspace, which: &Which, screen: &Screen) -> Result<Exit> {
    let Some(agent) = which.agent() else {
        return install_for_git(workspace, &which.git_hooks(), screen);
    };
    let next = match agent {
        Agent::Claude => {
            screen.say(PLUGIN);
            return Ok(Exit::Blocked);
        }
        Agent::Codex => {
            "Start Codex, and trust the new hooks under `/hooks`: it skips them until then."
        }
        Agent::Opencode => {
            "opencode has no hook that can hold a turn, so ask it to use the skill `review-cycle`."
        }
        Agent::Copilot | Agent::Cursor | Agent::Gemini => {
            "Start the agent anew, and trust this folder if it asks."
        }
    };
    for path in installing::install(agent, workspace.root()?)? {
        screen.done(&format!("Wrote {path}"));
    }
    screen.next(&[next, "Commit these files to give them to your team."]);
    Ok(Exit::Passed)
}

pub fn uninstall(workspace: &Workspace, which: &Which, screen: &Screen) -> Result<Exit> {
    let Some(agent) = which.agent() else {
        return uninstall_for_git(workspace, &which.git_hooks(), screen);
    };
    screen.done(&match &installing::uninstall(agent, workspace.root()?)?[..] {
        [] => format!("There is nothing of ours for {} here", agent.name()),
        paths => format!("Took review-cycle out of {}", paths.join(" and ")),
    });
    Ok(Exit::Passed)
}

pub fn install_for_git(workspace: &Workspace, hooks: &[GitHook], screen: &Screen) -> Result<Exit> {
    let mut exit = Exit::Passed;
    for hook in hooks {
        let name = hook.name();
        match workspace.install_git_hook(*hook)? {
            Installation::Written => screen.done(&format!("Installed the {name} hook")),
            Installation::AlreadyThere => screen.done(&format!("The {name} hook is there already")),
            Installation::Chained(kept) => {
                let kept = kept.display();
                screen
                    .done(&format!("Installed the {name} hook. Your own runs first, from {kept}"));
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

fn uninstall_for_git(workspace: &Workspace, hooks: &[GitHook], screen: &Screen) -> Result<Exit> {
    for hook in hooks {
        screen.done(&match workspace.uninstall_git_hook(*hook)? {
            true => format!("Took out the {} hook", hook.name()),
            false => format!("There is no {} hook of ours", hook.name()),
        });
    }
    Ok(Exit::Passed)
}
