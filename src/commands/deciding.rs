//! `decide`: fixing, skipping or dismissing findings one by one.

use cycle::{Error, Mode, Result, Via};
use engine::{Choices, Dismissal, History, Request, Started, Status, Workspace};

use super::reviewing::{converse, nothing_to_review};
use crate::args::DecideArgs;
use crate::exit::Exit;
use crate::menu::{self, Verdict};
use crate::screen::Screen;
use crate::text;

pub fn decide(workspace: &Workspace, args: DecideArgs, screen: &Screen) -> Result<Exit> {
    let reason = args.reason.unwrap_or_default();
    let dismiss =
        args.dismiss.into_iter().map(|id| Dismissal { id, reason: reason.clone() }).collect();
    let given =
        Choices { fix: args.fix, dismiss, via: if args.relayed { Via::Agent } else { Via::Flag } };
    if given.is_empty() && !screen.can_ask() {
        let hint = "name them with `--fix ID` or `--dismiss ID --reason TEXT`";
        return Err(Error::new("there is no terminal on which to go through the findings", hint));
    }
    let history = match workspace.history(args.run.as_deref()) {
        named if args.run.is_some() => named?,
        Ok(latest) if workspace.waits_on_these_files(&latest)? => latest,
        // The run's own reviewers, tests and strictness hold after an edit too.
        Ok(latest) if workspace.is_open_here(&latest) => match latest.status() {
            Status::Briefed(_) => latest,
            _ => match workspace.resume(Some(latest.id()), None, Vec::new(), screen)? {
                waiting if matches!(waiting.status(), Status::Waiting(_)) => waiting,
                other => return converse(workspace, other, screen),
            },
        },
        _ => match workspace
            .run(&Request { mode: Some(Mode::Human), ..Request::default() }, screen)?
        {
            Started::Run(history) => *history,
            Started::Nothing(start) => return nothing_to_review(&start, screen),
        },
    };
    let choices = match (given.is_empty(), history.status()) {
        (_, Status::Failed(_) | Status::Briefed(_)) => return converse(workspace, history, screen),
        (true, _) => go_through(workspace, &history, screen)?,
        (false, _) => given,
    };
    converse(workspace, workspace.decide(Some(history.id()), choices, screen)?, screen)
}

/// Nothing is done before the last one, so that every finding is shown as it was reviewed.
fn go_through(workspace: &Workspace, history: &History, screen: &Screen) -> Result<Choices> {
    let mut choices = Choices { fix: Vec::new(), dismiss: Vec::new(), via: Via::Terminal };
    let Some(review) = history.review() else { return Ok(choices) };
    let revisit =
        workspace.revisit(&history.start.request, &history.start.comparison.base, review)?;
    let rewrites = revisit.as_ref().map(|it| it.rewrites(review)).transpose()?.unwrap_or_default();
    let findings = Vec::from_iter(review.recordable());
    for (finding, number) in findings.iter().zip(1..) {
        screen.say(&format!("\n{}", text::finding_in_full(screen.page(), finding, review)));
        let rewrite = rewrites.get(&finding.id);
        rewrite
            .iter()
            .for_each(|it| screen.say(&format!("The built-in fix:\n{}", text::patch(&it.diff))));
        let can_fix = rewrite.is_some()
            || finding.proposal.is_some()
            || revisit.as_ref().is_some_and(|it| it.has_fixer);
        match menu::verdict(&format!("Finding {number} of {}", findings.len()), can_fix) {
            None => break,
            Some(Verdict::Skip) => {}
            Some(Verdict::Fix) => choices.fix.push(finding.id.clone()),
            Some(Verdict::Dismiss) => {
                let reason = menu::reason("Why is it acceptable? (empty to skip it)");
                choices
                    .dismiss
                    .extend(reason.map(|reason| Dismissal { id: finding.id.clone(), reason }));
            }
        }
    }
    Ok(choices)
}
