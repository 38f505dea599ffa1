//! `review`, `run` and `resume`.

use cycle::machine::Outcome;
use cycle::{Answer, Budget, Error, Result, Via};
use engine::record::Start;
use engine::{History, Reply, Request, Selection, Started, Status, Workspace};

use crate::args::{ResumeArgs, ReviewArgs, RunArgs, SharedArgs};
use crate::exit::Exit;
use crate::pull_request::Commenter;
use crate::reports::{self, Document};
use crate::screen::Screen;
use crate::text::asking::Asking;
use crate::{menu, text};

fn request(workspace: &Workspace, args: SharedArgs) -> Result<Request> {
    Ok(Request {
        selection: match args.base {
            Some(revision) => Selection::Base(revision),
            None if args.all => Selection::All { to: None },
            None => Selection::Default,
        },
        paths: args.paths.iter().map(|path| workspace.locate(path)).collect::<Result<_>>()?,
        reviewers: args.reviewers,
        min_score: args.min_score,
        strict: args.strict,
        accept_new_waivers: args.accept_new_waivers,
        trust: args.trust,
        budget: Budget {
            tokens: args.max_tokens.map(Into::into),
            cost: args.max_cost,
            seconds: args.max_time.map(|time| time.as_secs_f64()),
        },
        no_cache: args.no_cache,
        intent: Vec::from_iter(args.intent),
        ..Request::default()
    })
}

pub fn review(workspace: &Workspace, args: ReviewArgs, screen: &Screen) -> Result<Exit> {
    let mut request =
        Request { mode: args.mode, accepted: args.accepted, ..request(workspace, args.shared)? };
    match (args.from, args.to) {
        (Some(from), Some(to)) => request.selection = Selection::Range { from, to },
        (None, Some(to)) => request.selection = Selection::All { to: Some(to) },
        _ if args.staged => request.selection = Selection::Staged,
        _ => {}
    }
    let commenter = args.comment.then(|| Commenter::in_this_job(screen)).transpose()?.flatten();
    let reviewed = workspace.review(&request, screen).inspect_err(|error| {
        // The summary of an earlier commit must not go on saying that all is well.
        commenter.iter().for_each(|it| drop(it.summarise(&Document::of_error(error))));
    })?;
    screen.say(&text::verdict(screen.page(), &reviewed));
    if args.diff
        && let Some(review) = &reviewed.review
        && let Some(revisit) =
            workspace.revisit(&reviewed.request, &reviewed.comparison.base, review)?
    {
        let (patch, left_out) = revisit.patch(review)?;
        reports::print(patch.as_bytes())?;
        for path in left_out {
            screen.say(&format!(
                "The fix of {} is not shown, since a secret lies beside it",
                text::safe(&path)
            ));
        }
    }
    let document = Document::of_review(&reviewed).within(workspace);
    screen.publish(&document)?;
    let commented = commenter.map_or(Ok(()), |it| it.comment(workspace, &document, screen));
    Ok(match commented.inspect_err(|error| screen.complain(error)) {
        _ if reviewed.is_blocked() => Exit::Blocked,
        Ok(()) => Exit::Passed,
        Err(_) => Exit::Error,
    })
}

pub fn run(workspace: &Workspace, args: RunArgs, screen: &Screen) -> Result<Exit> {
    let request = Request {
        mode: args.mode,
        fixers: args.fixers,
        tests: args.tests,
        no_tests: args.no_tests,
        test_first: args.test_first,
        accepted: args.accepted,
        threshold: args.threshold,
        max_cycles: args.max_cycles,
        ..request(workspace, args.shared)?
    };
    match workspace.run(&request, screen)? {
        Started::Run(history) => converse(workspace, *history, screen),
        Started::Nothing(start) => nothing_to_review(&start, screen),
    }
}

pub(super) fn nothing_to_review(start: &Start, screen: &Screen) -> Result<Exit> {
    screen.say("Nothing to review");
    screen.publish(&Document::of_empty_run(start)).map(|()| Exit::Passed)
}

pub fn resume(workspace: &Workspace, args: ResumeArgs, screen: &Screen) -> Result<Exit> {
    let (reason, via) = (args.reason, if args.relayed { Via::Agent } else { Via::Flag });
    let reply = args.answer.map(|answer| Reply { answer, via, reason, asked_at: None });
    converse(
        workspace,
        workspace.resume(args.run.as_deref(), reply, args.disputes, screen)?,
        screen,
    )
}

pub fn question(workspace: &Workspace, run: Option<&str>) -> Result<Exit> {
    let history = workspace.history(run)?;
    let asking = Asking::about(&history).ok_or_else(|| {
        let message = format!("run {} has no open question", history.id());
        Error::new(message, "`review-cycle show` says how it stands")
    })?;
    reports::print(format!("{:#}\n", asking.for_ask_user_question()).as_bytes())?;
    Ok(Exit::Passed)
}

/// Puts each question as a menu. The run is saved and unlocked while the menu is open.
pub(super) fn converse(
    workspace: &Workspace,
    mut history: History,
    screen: &Screen,
) -> Result<Exit> {
    while let Status::Waiting(question) = history.status()
        && screen.can_ask()
        && let Some(answer) = {
            screen.say(&text::one_by_one(&history));
            menu::answer(question)
        }
    {
        let asked_at = Some(history.records.len());
        let reason = (answer == Answer::ApproveAnyway)
            .then(|| menu::reason("Why, for the record?"))
            .flatten();
        let reply = Reply { answer: answer.id().to_owned(), via: Via::Terminal, reason, asked_at };
        history = workspace.resume(Some(history.id()), Some(reply), Vec::new(), screen)?;
    }
    screen.say(&text::how_to_answer(&history));
    let exit = match history.status() {
        Status::Ended(Outcome::Aborted) => Exit::Blocked,
        Status::Ended(_) => Exit::Passed,
        Status::Waiting(_) | Status::Paused | Status::Briefed(_) => Exit::Waiting,
        Status::Failed(error) => {
            screen.complain(error);
            Exit::Error
        }
        Status::Unfinished | Status::Superseded => Exit::Error,
    };
    screen.publish(&Document::of_run(&history).within(workspace))?;
    Ok(exit)
}
