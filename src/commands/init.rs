//! `init` and `baseline`: a project's first day.

use cycle::words::{count, some_of};
use cycle::{Error, Result};
use engine::setup::{BASELINE, GitHook, Stock, Survey};
use engine::{Review, Workspace};

use super::hooks;
use crate::args::InitArgs;
use crate::exit::Exit;
use crate::screen::Screen;
use crate::{menu, text};

pub fn init(workspace: &Workspace, args: &InitArgs, screen: &Screen) -> Result<Exit> {
    let survey = workspace.survey()?;
    describe(&survey, screen);
    screen.done(match workspace.write_first_configuration(&survey)? {
        true => "Wrote review-cycle.toml",
        false => "Kept review-cycle.toml as it is",
    });
    let is_wanted =
        |flag: bool, question: &str| flag || screen.can_ask() && menu::confirm(question);
    let mut next = vec!["`review-cycle run` reviews, fixes and tests your change."];

    let tools = Vec::from_iter(survey.tools.iter().map(ToString::to_string)).join(", ");
    if !tools.is_empty() {
        if is_wanted(args.checks, &format!("Run {} in each review?", text::safe(&tools))) {
            let (ready, missing): (Vec<_>, Vec<_>) =
                survey.tools.iter().partition(|it| workspace.has_tool(it));
            workspace.adopt(&ready)?;
            ready.iter().for_each(|it| {
                screen.done(&format!(
                    "Added and trusted {it}{}",
                    if it.blocks { ", which blocks" } else { "" }
                ))
            });
            for tool in missing {
                screen.say(&screen.page().hang(
                    "! ",
                    &format!("Left out {tool}: install it, and run `review-cycle init --checks`"),
                ));
            }
        } else {
            next.push("`review-cycle init --checks` adds the project's own tools to each review.");
        }
    }

    if !workspace.has_baseline() {
        let stock = (args.baseline || screen.can_ask())
            .then(|| workspace.take_stock(screen))
            .transpose()?;
        match stock.as_ref().map(|it| (it, open_in(it))) {
            None => next.push("`review-cycle baseline` records the findings that the code has today, so that a first push passes."),
            Some((_, None)) => screen.done("The code has no findings today, so it needs no baseline"),
            Some((stock, Some(review))) => {
                let question = format!("The code has {} today. Record them, so that only new ones block?", text::tally(review));
                if is_wanted(args.baseline, &question) {
                    record(workspace, stock, true, screen)?;
                }
                next.push("`review-cycle review --all` lists what the code has today.");
            }
        }
    }

    let is_hooked = GitHook::ALL.into_iter().any(|hook| workspace.has_git_hook(hook));
    let chosen = match () {
        () if args.hooks => GitHook::ALL.to_vec(),
        () if !args.no_hooks && !is_hooked && screen.can_ask() => menu::git_hooks(),
        () => Vec::new(),
    };
    hooks::install_for_git(workspace, &chosen, screen)?;
    if !args.no_hooks && !is_hooked && chosen.is_empty() {
        next.push("`review-cycle hook install` reviews each commit and push.");
    }
    let agents = survey
        .agents
        .iter()
        .map(|it| format!("`review-cycle hook install {it}` reviews that agent's work."));
    let agents = Vec::from_iter(agents);
    next.extend(agents.iter().map(String::as_str));
    if survey.has_unread_guidelines {
        next.push("No reviewer reads REVIEW.md until you add an agent or a model to `reviewers`.");
    }
    next.push("Commit what was written, so that your team has it too.");
    screen.next(&next);
    Ok(Exit::Passed)
}

fn describe(survey: &Survey, screen: &Screen) {
    let names = |counts: &[(String, usize)]| counts.iter().map(|it| it.0.clone()).collect();
    let rows: [(&str, Vec<String>, bool); 5] = [
        ("Languages", names(&survey.languages), true),
        ("Not read", names(&survey.unsupported), false),
        ("Tests", survey.tests.iter().map(ToString::to_string).collect(), true),
        ("Tools", survey.tools.iter().map(ToString::to_string).collect(), false),
        ("Agents", survey.agents.iter().map(ToString::to_string).collect(), true),
    ];
    for (title, found, _) in rows.iter().filter(|(_, found, is_due)| *is_due || !found.is_empty()) {
        let found = if found.is_empty() { "none found".to_owned() } else { some_of(found) };
        screen.say(&screen.page().hang(&format!("{title:11}"), &found));
    }
}

fn open_in(stock: &Stock) -> Option<&Review> {
    stock.review.as_ref().filter(|it| it.recordable().next().is_some())
}

fn record(workspace: &Workspace, stock: &Stock, may_grow: bool, screen: &Screen) -> Result<()> {
    let (before, after) = workspace.write_baseline(stock, may_grow)?;
    let earlier = if before == 0 { String::new() } else { format!(", and had {before}") };
    screen.done(&format!("{BASELINE} has {}{earlier}", count(after, "finding")));
    Ok(())
}

pub fn baseline(workspace: &Workspace, adds: bool, screen: &Screen) -> Result<Exit> {
    let is_first = !workspace.has_baseline();
    if adds && !is_first && !screen.can_ask() {
        let hint = "run it in a terminal, or waive single findings with their reasons";
        return Err(Error::new("only a person adds to the baseline", hint));
    }
    let stock = workspace.take_stock(screen)?;
    let open = open_in(&stock).filter(|_| !is_first);
    let may_grow = is_first
        || open.filter(|_| adds).is_some_and(|review| {
            screen.say(&text::join(
                review.recordable().map(|it| text::finding_in_brief(screen.page(), it)),
            ));
            menu::confirm("Add these to the baseline?")
        });
    record(workspace, &stock, may_grow, screen)?;
    let left = open.filter(|_| !may_grow).map(|it| {
        format!("`review-cycle review --all` lists what is not in it: {}.", text::tally(it))
    });
    screen.next(&Vec::from_iter(left.as_deref().into_iter().chain(["Commit the file."])));
    Ok(Exit::Passed)
}
