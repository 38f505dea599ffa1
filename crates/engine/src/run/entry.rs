//! Starting and resuming a run.

use std::rc::Rc;

use cycle::backend::Backend;
use cycle::machine::Step;
use cycle::{Decision, Dispute, Error, Result, Severity, Via};
use worktree::store::Lock;

use super::Run;
use super::review_step::disputable;
use crate::config::{HOST, Settings, Sources};
use crate::history::{History, Status};
use crate::record::{Record, Start, Verdict, run_id};
use crate::recorder::Recorder;
use crate::request::{Request, Selection};
use crate::review::Panel;
use crate::secrets;
use crate::sides::{Comparison, Sides};
use crate::ui::Ui;
use crate::workspace::Workspace;

pub struct Reply {
    pub answer: String,
    pub via: Via,
    pub reason: Option<String>,
    /// How many records the run had when the question was put, if that is known.
    pub asked_at: Option<usize>,
}

pub enum Started {
    /// The change is empty, so no run was journalled.
    Nothing(Box<Start>),
    Run(Box<History>),
}

pub(crate) enum Begun<'a> {
    Nothing(Box<Start>),
    Run(Box<Run<'a>>),
}

impl Workspace {
    /// A failure after the run has begun is not an `Err`: it is the history's status.
    pub fn run(&self, request: &Request, ui: &dyn Ui) -> Result<Started> {
        Ok(match self.begin(self.take_over(ui)?, request, ui)? {
            Begun::Nothing(start) => Started::Nothing(start),
            Begun::Run(run) => Started::Run(Box::new(run.proceed(|_| Ok(())))),
        })
    }

    pub(crate) fn begin<'a>(
        &'a self,
        lock: Lock,
        request: &Request,
        ui: &'a dyn Ui,
    ) -> Result<Begun<'a>> {
        self.refuse_unfinished_fix()?;
        self.forget_vanished_exceptions()?;
        let (sources, base) = Sources::read_with_base(self, request)?;
        let settings = sources.settle(request)?;
        if !request.trust {
            self.require_trust(&settings.needs_trust, request.strict)?;
        }
        let outside_fixer = self.outside_fixer(&settings)?;
        let panel = Panel::new(self, ui, settings, &base, self.store.registry())?;

        let old = Rc::new(self.repo.old_side(&base)?);
        let sides = Sides::between(&old, self.working_tree()?)?;
        let is_default = || Sources::default_base(self, request).is_ok_and(|it| it.is_same(&base));
        if !request.intent.is_empty() {
            secrets::learn(self, &sides);
        }
        let intent = request.intent.iter().map(|text| secrets::masked(text)).collect();
        let start = Start {
            time: Start::now(),
            branch: self.repo.branch(),
            request: Request { intent, ..request.clone() },
            policy: panel.settings.policy,
            has_default_base: request.selection == Selection::Default
                || matches!(request.selection, Selection::Pinned(_)) && base.joined.is_empty()
                || is_default(),
            comparison: Comparison::of(base, "the working tree".to_owned(), &sides, &panel.focus)?,
            trusted: if request.trust { panel.settings.needs_trust.clone() } else { Vec::new() },
        };
        ui.comparing(&start.comparison);
        if start.comparison.files == 0 {
            return Ok(Begun::Nothing(Box::new(start)));
        }

        panel.clear_desk()?;
        let first = Record::Started(Box::new(start.clone()));
        let file = self.store.start_run(&lock, &run_id(&start.time), &first)?;
        let recorder = Recorder::new(self, ui, lock, History::new(file, start, true))?;
        ui.started(&recorder.history);
        let run = Run { workspace: self, ui, recorder, panel, outside_fixer, old, escalated: None };
        Ok(Begun::Run(Box::new(run)))
    }

    /// A run that a newer one superseded, as the latest again under a new id.
    pub(crate) fn revive(&self, lock: &Lock, history: &History) -> Result<History> {
        self.refuse_unfinished_fix()?;
        let file = self.store.start_run(lock, &run_id(&Start::now()), &history.records[0])?;
        let mut journal = file.open(lock)?;
        history.records[1..].iter().try_for_each(|record| journal.append(record))?;
        self.history(None)
    }

    /// `disputes` are the calling agent's, of the findings that it was handed.
    pub fn resume(
        &self,
        run: Option<&str>,
        reply: Option<Reply>,
        disputes: Vec<Dispute>,
        ui: &dyn Ui,
    ) -> Result<History> {
        let recorder = Recorder::open(self, ui, run)?;
        refuse_closed(&recorder.history)?;
        let decision = reply.map(|reply| decision_from(reply, &recorder.history)).transpose()?;
        refuse_idle(&disputes, &recorder.history)?;
        Ok(self.reopen(recorder, ui)?.proceed(|run| run.catch_up(decision, disputes)))
    }

    pub(crate) fn reopen<'a>(
        &'a self,
        mut recorder: Recorder<'a>,
        ui: &'a dyn Ui,
    ) -> Result<Run<'a>> {
        ui.resuming(&recorder.history);
        // First, as the interrupted fixer may have edited the configuration.
        recorder.recover()?;

        let Start { request, policy, comparison, trusted, .. } = &recorder.history.start;
        let mut settings = Sources::read(self, request, Some(&comparison.base))?.settle(request)?;
        settings.policy = *policy;
        settings.needs_trust.retain(|role| !trusted.contains(role));
        self.require_trust(&settings.needs_trust, request.strict)?;
        let outside_fixer = self.outside_fixer(&settings)?;
        let panel = Panel::new(self, ui, settings, &comparison.base, self.store.registry())?;
        let old = Rc::new(self.repo.old_side(&comparison.base)?);
        Ok(Run { workspace: self, ui, recorder, panel, outside_fixer, old, escalated: None })
    }

    fn outside_fixer(&self, settings: &Settings) -> Result<Option<Rc<dyn Backend>>> {
        let limits =
            backends::Limits { registry: self.store.registry(), timeout: settings.fixer_timeout };
        let open = |name| backends::named(name, "fixer", &settings.backends, limits).map(Rc::from);
        settings.outside_fixer.as_deref().filter(|name| *name != HOST).map(open).transpose()
    }
}

impl Run<'_> {
    pub(crate) fn history(&self) -> &History {
        &self.recorder.history
    }

    /// Does `first`, then goes on until the run ends or stops.
    pub(crate) fn proceed(mut self, first: impl FnOnce(&mut Self) -> Result<()>) -> History {
        let result = first(&mut self).and_then(|()| self.drive());
        self.recorder.close(result)
    }

    /// As `catch_up`, at the end of an agent's turn. It may not have heard of its last task.
    pub(crate) fn catch_up_with_turn(
        &mut self,
        has_heard: bool,
        is_new_turn: bool,
        disputes: Vec<Dispute>,
    ) -> Result<()> {
        let history = &self.recorder.history;
        match (history.machine.step(), history.review()) {
            (Step::Fix(_), _) if !has_heard => self.recorder.record(Record::FilesChanged),
            (Step::Ask(_) | Step::Pause, Some(review)) => {
                let criticals = review.with_severity(Severity::Critical);
                self.escalated = is_new_turn.then(|| criticals.map(|it| it.id.clone()).collect());
                // Work on a critical is a fix, whoever did it, and so it is tested.
                let may_be_fixed = review.count(Severity::Critical) > 0
                    && !self.is_still_critical(&self.sides()?)?;
                self.recorder.record(if may_be_fixed {
                    Record::ManualFixDone
                } else {
                    Record::FilesChanged
                })
            }
            _ => self.catch_up(None, disputes),
        }
    }

    /// Tells the machine what happened while the run was away.
    fn catch_up(&mut self, decision: Option<Decision>, disputes: Vec<Dispute>) -> Result<()> {
        let history = &self.recorder.history;
        if let Some(handed) = history.handed_over().cloned() {
            return self.take_back(&handed, disputes);
        }
        if let Some(Record::Briefed { escalated, .. }) = history.records.last() {
            self.escalated.clone_from(escalated);
        }
        let was_adopted = matches!(
            history.records.last(),
            Some(Record::FixEnded { verdict: Verdict::Adopted, .. })
        );
        match (history.machine.step(), decision) {
            (Step::Ask(_), Some(decision)) => {
                if decision.answer.rests_on_review() && self.notice_changed_files()? {
                    return Ok(());
                }
                self.recorder.record(Record::Decided(decision))
            }
            (Step::Ask(_), None) => self.notice_changed_files().map(drop),
            (Step::Pause, _) => self.recorder.record(Record::ManualFixDone),
            _ if was_adopted => self.recorder.record(Record::ManualFixDone),
            _ => Ok(()),
        }
    }
}

fn refuse_closed(history: &History) -> Result<()> {
    let why = match history.status() {
        Status::Ended(_) if history.is_undone() => "was undone".to_owned(),
        Status::Ended(outcome) => format!("has ended ({})", outcome.name()),
        _ if !history.is_latest => "was superseded by a newer run".to_owned(),
        _ => return Ok(()),
    };
    Err(Error::new(
        format!("run {} {why}, so it cannot be resumed", history.id()),
        "`review-cycle log` lists the runs, and `review-cycle run` starts a new one",
    ))
}

fn refuse_idle(disputes: &[Dispute], history: &History) -> Result<()> {
    let ids = disputable(history.handed_over().map_or(&[][..], |it| &it.findings));
    disputes.iter().try_for_each(|Dispute { id, reason }| match ids.contains(id.as_str()) {
        true if reason.trim().is_empty() => Err(Error::new(
            format!("the dispute of `{id}` has no reason"),
            "say what in the code shows that the finding is wrong",
        )),
        true => Ok(()),
        false => Err(Error::new(
            format!("run {} has handed over no finding `{id}` that can be disputed", history.id()),
            "`review-cycle show` lists the findings that are yours to fix, each with its id",
        )),
    })
}

fn decision_from(reply: Reply, history: &History) -> Result<Decision> {
    let is_current = reply.asked_at.is_none_or(|length| length == history.records.len());
    let (Step::Ask(question), true) = (history.machine.step(), is_current) else {
        return Err(Error::new(
            format!("run {} is not waiting for that answer", history.id()),
            "continue it with a plain `review-cycle resume`",
        ));
    };
    let ids: Vec<&str> = question.options.iter().map(|option| option.id()).collect();
    let answer =
        question.options.iter().find(|option| option.id() == reply.answer).ok_or_else(|| {
            Error::new(
                format!("the answer `{}` was not offered", reply.answer),
                format!("the options are {}", ids.join(", ")),
            )
        })?;
    let reason = reply.reason.filter(|reason| !reason.trim().is_empty());
    Ok(Decision { answer: *answer, via: reply.via, reason })
}
