//! Keeps a pull request's comments in step with a review: one summary, and a thread for each finding.
//!
//! All state is in the comments themselves, so a job that failed halfway is mended by the next.

mod api;
mod drafts;
mod github;
mod gitlab;
mod host;

use std::collections::HashSet;

use cycle::{Error, Result};
use engine::{HOST_TOKEN, Ui, Workspace};

use crate::reports::{self, Document, markdown};
use crate::screen::Screen;
use api::{Api, Outcome, Refusal};
use drafts::Drafter;
use host::{Changes, Host};

const SUMMARY_MARK: &str = "<!-- review-cycle summary -->\n";
/// GitHub lets a job create 80 things a minute, and nobody reads more at once.
const MOST_NEW_THREADS: usize = 50;
const SUMMARY_BYTES: usize = 60_000;

pub struct Commenter {
    host: Box<dyn Host>,
    shows_annotations: bool,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|it| !it.is_empty())
}

impl Commenter {
    /// `None` in a job that is about no pull request, or has no token.
    pub fn in_this_job(screen: &Screen) -> Result<Option<Self>> {
        let on_github = variable("GITHUB_API_URL").zip(variable("GITHUB_REPOSITORY"));
        let on_gitlab = variable("CI_API_V4_URL");
        let number = match (&on_github, &on_gitlab) {
            (Some(_), _) => variable("GITHUB_REF")
                .and_then(|it| it.strip_prefix("refs/pull/")?.split('/').next()?.parse().ok()),
            (_, Some(_)) => variable("CI_MERGE_REQUEST_IID").and_then(|it| it.parse().ok()),
            _ => {
                return Err(Error::new(
                    "`--comment` works in a job of GitHub or GitLab, and this is neither",
                    "leave it out",
                ));
            }
        };
        let Some((number, api)) = number.zip(variable(HOST_TOKEN).map(Api::new)) else {
            let why = if number.is_some() {
                format!("{HOST_TOKEN} is not set")
            } else {
                "this job is about no pull request".to_owned()
            };
            screen.note(&format!("No comments are posted, as {why}."));
            return Ok(None);
        };
        let shows_annotations = on_github.is_some();
        let host: Box<dyn Host> = match on_github {
            Some((rest, repository)) => {
                let graphql =
                    variable("GITHUB_GRAPHQL_URL").unwrap_or_else(|| format!("{rest}/graphql"));
                Box::new(github::GitHub { api, rest, graphql, repository, number })
            }
            None => {
                let project = variable("CI_MERGE_REQUEST_PROJECT_ID").unwrap_or_default();
                Box::new(gitlab::GitLab {
                    api,
                    rest: on_gitlab.unwrap_or_default(),
                    project,
                    number,
                })
            }
        };
        Ok(Some(Self { host, shows_annotations }))
    }

    pub fn comment(
        &self,
        workspace: &Workspace,
        document: &Document<'_>,
        screen: &Screen,
    ) -> Result<()> {
        let post = || {
            let changes = self.host.changes()?;
            let Some(head) = workspace.head(&changes.head) else {
                return Ok("No comments are posted, as the pull request has a newer commit.");
            };
            let threads = self.update_threads(&changes, &head, document);
            self.summarise(document)
                .and(threads)
                .map(|()| "The pull request's comments are up to date.")
        };
        match post() {
            Ok(what) => screen.note(what),
            Err(Refusal::Failed(error) | Refusal::Invalid(error)) => return Err(error),
            Err(Refusal::Forbidden) => {
                screen.note("No comments are posted, as the token may only read. A fork's token is such a one.");
                if self.shows_annotations && screen.format() == reports::Format::Text {
                    reports::print(reports::annotations(document)?.as_bytes())?;
                }
            }
        }
        Ok(())
    }

    pub fn summarise(&self, document: &Document<'_>) -> Outcome<()> {
        let text = drafts::without_quick_actions(&markdown::render(document, SUMMARY_BYTES));
        let body = format!("{SUMMARY_MARK}{}", text.trim_end());
        match self
            .host
            .comments()?
            .into_iter()
            .find(|(_, it)| it.starts_with(SUMMARY_MARK.trim_end()))
        {
            Some((_, old)) if old == body => Ok(()),
            old => self.host.write_comment(old.as_ref().map(|(id, _)| id.as_str()), &body),
        }
    }

    fn update_threads(
        &self,
        changes: &Changes,
        head: &engine::Head,
        document: &Document<'_>,
    ) -> Outcome<()> {
        let (host, threads) = (&*self.host, self.host.threads()?);
        let open: HashSet<_> = document.findings().iter().map(drafts::key).collect();
        for thread in &threads {
            let Some((key, is_closed)) = drafts::read_mark(&thread.body) else { continue };
            let is_gone = !open.contains(key);
            // What a part of the review did not see may be there still.
            if is_gone == is_closed || is_gone && !document.is_whole() {
                continue;
            }
            // Resolving takes a right that a job seldom has. The edit then says it alone.
            match (thread.is_resolved != is_gone).then(|| host.set_resolved(thread, is_gone)) {
                Some(Err(Refusal::Forbidden) | Ok(())) | None => {}
                Some(failure) => failure?,
            }
            host.rewrite(
                thread,
                &if is_gone {
                    drafts::closed(&thread.body)
                } else {
                    drafts::reopened(&thread.body)
                },
            )?;
        }

        let (Some(review), Some(revisit)) = (document.review, &document.revisit()?) else {
            return Ok(());
        };
        let mut missing = Drafter { host, changes, head, review, revisit }.all()?;
        let posted = |threads: &[host::Thread]| -> HashSet<String> {
            threads
                .iter()
                .filter_map(|it| Some(drafts::read_mark(&it.body)?.0.to_owned()))
                .collect()
        };
        let known = posted(&threads);
        let keys = review.findings.iter().map(drafts::key).filter(|it| !known.contains(it));
        let due = Vec::from_iter(
            keys.filter_map(|key| missing.remove_entry(&key)).take(MOST_NEW_THREADS),
        );
        if due.is_empty() {
            return Ok(());
        }
        match host.open_together(changes, &Vec::from_iter(due.iter().map(|(_, [draft, _])| draft)))
        {
            Ok(()) | Err(Refusal::Invalid(_)) => {}
            failure => failure?,
        }
        let known = posted(&host.threads()?);
        for (_, [draft, on_file]) in due.iter().filter(|(key, _)| !known.contains(key)) {
            match host.open(changes, draft) {
                Err(Refusal::Invalid(_)) if draft.lines.is_some() => host.open(changes, on_file)?,
                result => result?,
            }
        }
        Ok(())
    }
}
