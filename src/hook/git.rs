//! The checks that git runs before a commit and before a push.

use std::collections::HashSet;
use std::io::IsTerminal;
use std::path::Path;

use cycle::words::{count, short_id};
use cycle::{Error, Finding, Result};
use engine::{OrFail, Request, Reviewed, Selection, Workspace};

use crate::exit::Exit;
use crate::screen::Screen;
use crate::text;

/// The pre-commit framework reads git's input itself, and passes it on in these.
fn framework_variable(name: &str) -> Option<String> {
    std::env::var(format!("PRE_COMMIT_{name}")).ok().filter(|value| !value.is_empty())
}

pub fn pre_commit(workspace: &Workspace, screen: &Screen) -> Result<Exit> {
    // `pre-commit run --from-ref A --to-ref B`, as in CI, where nothing is staged.
    let selection = match framework_variable("FROM_REF").zip(framework_variable("TO_REF")) {
        Some((from, to)) => workspace.since_fork(&from, &to)?,
        None => Selection::Staged,
    };
    workspace.carry_decisions_of_squash()?;
    let (_, is_blocked) = gate(workspace, selection, "stage the result and commit again", screen)?;
    Ok(if is_blocked { Exit::Blocked } else { Exit::Passed })
}

pub fn pre_push(workspace: &Workspace, screen: &Screen) -> Result<Exit> {
    let (mut selections, mut secrets) = (Vec::new(), Vec::new());
    for (ours, theirs) in pushed()? {
        secrets.extend(workspace.secrets_in_commits(&ours, theirs.as_deref())?);
        let unpushed = workspace.unpushed(&ours, theirs.as_deref())?;
        selections.extend(unpushed.filter(|it| !selections.contains(it)));
    }
    let gate = |selection| gate(workspace, selection, "commit the result and push again", screen);
    let (reviews, blocks): (Vec<_>, Vec<_>) =
        selections.into_iter().map(gate).collect::<Result<_>>()?;

    // A secret that is waived where it stands now is waived in the commit that brought it.
    let waived = reviews.iter().flat_map(|it| &it.review).flat_map(|review| &review.waived);
    let mut settled: HashSet<String> = waived.map(|it| it.finding.id.clone()).collect();
    secrets.retain(|(_, finding)| settled.insert(finding.id.clone()));
    if !secrets.is_empty() {
        screen.say(&about_history(&secrets, screen.page()));
    }
    let is_blocked = blocks.contains(&true) || !secrets.is_empty();
    Ok(if is_blocked { Exit::Blocked } else { Exit::Passed })
}

fn about_history(secrets: &[(String, Finding)], page: text::Page) -> String {
    let headline = format!("✗ Blocked: the commits hold {}", count(secrets.len(), "secret"));
    let places = secrets.iter().map(|(commit, finding)| {
        let place = finding.place().unwrap_or_default();
        let lead = format!("  {} ", short_id(commit));
        page.hang(&lead, &text::safe(&format!("{place}: {}", finding.message)))
    });
    let advice = "A push sends every commit, so a later one that removes a secret is not enough. \
        Take it out of the history with `git rebase -i`, or waive `committed-secret` for its path \
        in review-cycle.toml.";
    text::join([headline].into_iter().chain(places).chain([page.wrap(advice, "")]))
}

/// Each commit that is pushed, with the one that it replaces.
fn pushed() -> Result<Vec<(String, Option<String>)>> {
    if let Some(ours) = framework_variable("TO_REF").or_else(|| framework_variable("LOCAL_BRANCH"))
    {
        return Ok(vec![(ours, None)]);
    }
    if std::io::stdin().is_terminal() {
        return Ok(vec![("HEAD".to_owned(), None)]);
    }
    let input =
        std::io::read_to_string(std::io::stdin()).or_fail("read", Path::new("standard input"))?;
    let existing = |id: &str| id.bytes().any(|digit| digit != b'0').then(|| id.to_owned());
    let mut pushed = Vec::new();
    for line in input.lines().filter(|line| !line.is_empty()) {
        // The first field is as the user typed it, and may hold blanks.
        let [theirs, _, ours, _] = line.rsplitn(4, ' ').collect::<Vec<_>>()[..] else {
            let hint = "pass git's standard input on to `review-cycle hook pre-push`";
            return Err(Error::new(format!("`{line}` does not describe a push"), hint));
        };
        pushed.extend(existing(ours).map(|ours| (ours, existing(theirs))));
    }
    Ok(pushed)
}

/// Reviews, and says whether that stops git. `then` is what to do once the faults are fixed.
fn gate(
    workspace: &Workspace,
    selection: Selection,
    then: &str,
    screen: &Screen,
) -> Result<(Reviewed, bool)> {
    let reviewed = workspace.review(&Request { selection, ..Request::default() }, screen)?;
    screen.say(&text::verdict(screen.page(), &reviewed));
    let Some(review) = reviewed.review.as_ref().filter(|_| reviewed.is_blocked()) else {
        return Ok((reviewed, false));
    };
    if let Some(run) = workspace.approver_of(&review.tree)? {
        screen.done(&format!("Let through, since run {run} approved exactly this tree"));
        return Ok((reviewed, false));
    }
    // A plain `run` would compare with another old side, and may find nothing to review.
    let run = match (&reviewed.request.selection, &reviewed.comparison.base.commit) {
        (_, None) => "run --all".to_owned(),
        (Selection::Range { from, .. }, _) => format!("run --base {}", short_id(from)),
        _ => "run".to_owned(),
    };
    let mut advice = format!("`review-cycle {run}` fixes what it can, or asks you. Then {then}.");
    if reviewed.comparison.base.commit.is_none() && !workspace.has_baseline() {
        advice += " If these faults are old, `review-cycle baseline` records them, and only new ones block.";
    }
    screen.say(&screen.page().wrap(&advice, ""));
    Ok((reviewed, true))
}
