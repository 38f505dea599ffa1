//! The `review` and `prompt` commands, which have no journal, no tests and no edits.

use std::collections::HashSet;
use std::rc::Rc;

use cycle::backend::{Reach, Task};
use cycle::{Error, Finding, Policy, Result, Severity};
use worktree::scratch;

use super::guard::{Disturbance, Guard};
use super::{Panel, Review, Round};
use crate::briefing::Reader;
use crate::config::{BUILTIN, HOST, Role, Settings, Sources};
use crate::history::History;
use crate::record::run_id;
use crate::record::{Record, Start};
use crate::request::{Request, Selection};
use crate::sides::{Comparison, Sides};
use crate::spending::Spent;
use crate::ui::Ui;
use crate::workspace::Workspace;

pub struct Reviewed {
    pub request: Request,
    pub comparison: Comparison,
    pub policy: Policy,
    /// `None` if the change is empty.
    pub review: Option<Review>,
    pub spent: Vec<Spent>,
}

impl Reviewed {
    pub fn is_blocked(&self) -> bool {
        self.review.as_ref().is_some_and(|review| {
            review.count(Severity::Critical) > 0 || self.policy.is_under_floor(review.score)
        })
    }
}

impl Workspace {
    pub fn review(&self, request: &Request, ui: &dyn Ui) -> Result<Reviewed> {
        // A look at the working tree takes long enough to find and list the old side meanwhile.
        let (new_side, old_side) = std::thread::scope(|scope| {
            let new_side = scope.spawn(|| self.new_side(&request.selection));
            let old_side = Sources::read_with_base(self, request)
                .and_then(|(sources, base)| Ok((self.repo.old_side(&base)?, sources, base)));
            (new_side.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), old_side)
        });
        let ((new_id, new), (old, sources, base)) = (new_side?, old_side?);
        let mut settings = sources.settle(request)?;
        settings.needs_trust.retain(|role| !matches!(role, Role::Fixer(_)));
        if !request.trust {
            self.require_trust(&settings.needs_trust, request.strict)?;
        }
        leave_host_out(&mut settings, ui)?;
        let registry = scratch::folder()?;
        let panel = Panel::new(self, ui, settings, &base, registry.path().to_owned())?;

        let mut sides = Sides::between(&Rc::new(old), self.repo.tree(Some(&new_id))?)?;
        if request.is_glance {
            let wanted: HashSet<&str> = request.paths.iter().map(String::as_str).collect();
            sides.files.retain(|it| wanted.contains(it.path()));
        }
        let comparison = Comparison::of(base, new, &sides, &panel.focus)?;
        ui.comparing(&comparison);
        let mut spent = Vec::new();
        let round = Round::default();
        let (request, policy) = (request.clone(), panel.settings.policy);
        if comparison.files == 0 {
            return Ok(Reviewed { request, comparison, policy, review: None, spent });
        }
        let guard = Guard::before(&panel, self, ui);
        let review = panel.review(&sides, &round, &mut spent);
        let disturbance = Guard::after(guard)?;
        spent.iter().for_each(|step| ui.spent(step));
        let reviewed = Reviewed { request, comparison, policy, review: None, spent };
        self.put_aside(&reviewed, &disturbance, ui)?;
        disturbance.refuse_moves()?;
        if reviewed.request.selection.new_revision().is_none() {
            disturbance.refuse_stale()?;
        }
        Ok(Reviewed { review: review?, ..reviewed })
    }

    /// A journal of its own is what lets `restore` give the replaced versions back.
    fn put_aside(&self, reviewed: &Reviewed, disturbance: &Disturbance, ui: &dyn Ui) -> Result<()> {
        if disturbance.replaced.is_empty() {
            return Ok(());
        }
        let start = Start {
            time: Start::now(),
            branch: self.repo.branch(),
            request: reviewed.request.clone(),
            policy: reviewed.policy,
            comparison: reviewed.comparison.clone(),
            has_default_base: false,
            trusted: Vec::new(),
        };
        let id = run_id(&start.time);
        let replaced = Record::Replaced { edits: disturbance.replaced.clone() };
        let records = [Record::Started(Box::new(start)), replaced];
        let history = History::read(self.store.put_aside(&id, &records)?, false)?;
        ui.recorded(&records[1], &history);
        Ok(())
    }

    /// The id of its tree, and its name in words.
    fn new_side(&self, selection: &Selection) -> Result<(String, String)> {
        Ok(match (selection, selection.new_revision()) {
            (_, Some(revision)) => {
                (self.repo.tree_id(revision)?, self.repo.exactly(revision)?.label)
            }
            (Selection::Staged, _) => (self.repo.capture_index()?, "the index".to_owned()),
            _ => (self.working_tree_id()?, "the working tree".to_owned()),
        })
    }

    /// The routes of the working tree, or of a commit.
    pub fn routes(&self, revision: Option<&str>) -> Result<Vec<cycle::Route>> {
        let request = Request {
            selection: Selection::All { to: revision.map(str::to_owned) },
            ..Request::default()
        };
        let settings = Sources::read_with_base(self, &request)?.0.settle(&request)?;
        let (id, _) = self.new_side(&request.selection)?;
        Ok(analyzer::routes(&self.repo.tree(Some(&id))?, &settings.analyzer))
    }

    /// What an agent would be told about the default change. A fixer gets the built-in criticals.
    pub fn prompt(&self, task: Task, request: &Request, ui: &dyn Ui) -> Result<String> {
        let (sources, base) = Sources::read_with_base(self, request)?;
        let settings = Settings {
            reviewers: vec![BUILTIN.to_owned()],
            checks: Vec::new(),
            ..sources.settle(request)?
        };
        let panel = Panel::new(self, ui, settings, &base, self.store.registry())?;
        let old = Rc::new(self.repo.old_side(&base)?);
        let sides = Sides::between(&old, self.working_tree()?)?;
        let briefing = panel.briefing(task, &sides, 0)?;
        let reader = Reader { reach: Reach::Copy, capacity: Some(usize::MAX) };
        let brief = match task {
            Task::Review => {
                let mut parts = briefing.for_model(reader, &panel.analyse(&sides), &[])?;
                parts.briefs.pop().unwrap_or_else(|| briefing.whole())
            }
            Task::Fix => {
                let review = panel.review(&sides, &Round::default(), &mut Vec::new())?;
                let criticals = review.iter().flat_map(|it| it.with_severity(Severity::Critical));
                briefing
                    .for_fix(reader, criticals.cloned().map(Finding::with_every_path).collect())?
            }
        };
        Ok(backends::prompt(task.into(), &brief, reader.reach))
    }
}

/// A single review cannot stop for the host, and git's hooks and CI share the configuration.
fn leave_host_out(settings: &mut Settings, ui: &dyn Ui) -> Result<()> {
    if !settings.reviewers.iter().any(|name| name == HOST) {
        return Ok(());
    }
    if settings.reviewers.len() == 1 || !settings.request.reviewers.is_empty() {
        return Err(Error::new(
            "the reviewer `host` needs a run, which can stop for its answer",
            "use `review-cycle run`, or name another reviewer with `--reviewer`",
        ));
    }
    ui.note("The reviewer `host` takes part only in a run, so this review is without it.");
    settings.reviewers.retain(|name| name != HOST);
    settings.has_configured_reviewers = false;
    Ok(())
}
