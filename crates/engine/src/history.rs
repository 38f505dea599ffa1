//! A run's state, which is nothing but its journal replayed.

use std::collections::BTreeMap;

use cycle::machine::{Event, Machine, Outcome, Step};
use cycle::{Decision, Error, Opinion, Question, Result, Stance, Usage};
use worktree::snapshot::Edit;
use worktree::store::RunFile;

use crate::record::{Handed, Record, Start, Verdict};
use crate::review::{Review, Ticket};
use crate::spending::Spent;
use crate::testing::TestRun;
use crate::workspace::Workspace;

#[derive(Clone)]
pub struct History {
    pub(crate) file: RunFile,
    pub start: Start,
    pub records: Vec<Record>,
    pub(crate) machine: Machine,
    pub(crate) is_latest: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status<'a> {
    Ended(Outcome),
    Waiting(&'a Question),
    Paused,
    /// The host's subagents are to answer these.
    Briefed(&'a [Ticket]),
    Failed(&'a Error),
    /// Still at work, or killed.
    Unfinished,
    /// It had not ended when a newer run began.
    Superseded,
}

impl Status<'_> {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Ended(outcome) => outcome.name(),
            Self::Waiting(_) => "awaiting-decision",
            Self::Paused => "awaiting-manual-fix",
            Self::Briefed(_) => "awaiting-review",
            Self::Failed(_) => "error",
            Self::Unfinished => "unfinished",
            Self::Superseded => "superseded",
        }
    }
}

/// One transaction, from `FixStarted` to `FixEnded`.
pub struct Attempt<'a> {
    pub cycle: u32,
    pub fixer: &'a str,
    pub findings: &'a [String],
    pub(crate) snapshot: Option<&'a str>,
    /// `None` until the fixer is done.
    pub edits: Option<&'a [Edit]>,
    /// The ignored files and folders that it changed.
    pub ignored: Vec<&'a str>,
    /// What it changed in git. `None` until that is put back.
    pub put_back: Option<&'a [String]>,
    /// `None` while the fix is unfinished.
    pub verdict: Option<&'a Verdict>,
    pub diff: &'a str,
}

impl History {
    pub(crate) fn new(file: RunFile, start: Start, is_latest: bool) -> Self {
        let machine = Machine::new(start.policy, start.request.test_first);
        let records = vec![Record::Started(Box::new(start.clone()))];
        Self { file, start, records, machine, is_latest }
    }

    pub(crate) fn read(file: RunFile, is_latest: bool) -> Result<Self> {
        let mut records = file.read::<Record>()?.into_iter();
        let Some(Record::Started(start)) = records.next() else {
            return Err(file.damaged("it does not begin with the run's start"));
        };
        let mut history = Self::new(file, *start, is_latest);
        records.for_each(|record| history.push(record));
        Ok(history)
    }

    pub(crate) fn push(&mut self, record: Record) {
        if let Some(event) = self.event_of(&record) {
            self.machine.apply(event);
        }
        self.records.push(record);
    }

    fn event_of(&self, record: &Record) -> Option<Event> {
        Some(match record {
            // The tests inside a fix are that fix's business.
            Record::Tested(_) | Record::Untested { .. } if *self.machine.step() == Step::Test => {
                Event::Tested
            }
            Record::Reviewed { review, .. } => Event::Reviewed(review.standing()),
            Record::Emptied => Event::Emptied,
            Record::CycleEnded { tree, tests_fail_regardless } => Event::CycleEnded {
                tree: tree.clone(),
                tests_fail_regardless: *tests_fail_regardless,
            },
            Record::NoFix => Event::NoFix,
            Record::BudgetSpent { .. } => Event::BudgetSpent,
            Record::Decided(decision) => Event::Answered(decision.answer),
            Record::FilesChanged => Event::FilesChanged,
            Record::ManualFixDone => Event::ManualFixDone,
            Record::Extended => Event::Extended(self.start.policy.max_cycles),
            _ => return None,
        })
    }

    /// Calls `visit` with each record and the history up to and including it.
    pub fn replay(&self, mut visit: impl FnMut(&Record, &Self)) {
        let mut so_far = Self::new(self.file.clone(), self.start.clone(), self.is_latest);
        for (record, index) in self.records.iter().zip(0..) {
            if index > 0 {
                so_far.push(record.clone());
            }
            visit(record, &so_far);
        }
    }

    pub fn id(&self) -> &str {
        &self.file.id
    }

    pub fn cycles(&self) -> u32 {
        self.machine.cycle()
    }

    pub fn cycle_limit(&self) -> u32 {
        self.machine.cycle_limit()
    }

    pub fn status(&self) -> Status<'_> {
        let outcome = self.records.iter().find_map(|record| match record {
            Record::Finished { outcome, .. } => Some(*outcome),
            Record::Undone => Some(Outcome::Aborted),
            _ => None,
        });
        let last =
            self.records.iter().rfind(|record| !matches!(record, Record::Overwriting { .. }));
        match (outcome, last) {
            (Some(outcome), _) => Status::Ended(outcome),
            (None, Some(Record::Failed(error))) => Status::Failed(error),
            _ if !self.is_latest => Status::Superseded,
            (None, Some(Record::Asked(question))) => Status::Waiting(question),
            (None, Some(Record::Paused | Record::HandedOver(_))) => Status::Paused,
            (None, Some(Record::Briefed { briefs, .. })) => Status::Briefed(briefs),
            _ => Status::Unfinished,
        }
    }

    /// What the calling agent was given to fix, until its cycle ends.
    pub fn handed_over(&self) -> Option<&Handed> {
        let latest = self.records.iter().rev().find_map(|record| match record {
            Record::HandedOver(handed) => Some(Some(handed)),
            Record::CycleEnded { .. } | Record::FilesChanged | Record::Undone => Some(None),
            _ => None,
        });
        latest.flatten()
    }

    /// What the run has put on the shelf.
    pub(crate) fn packs(&self) -> impl Iterator<Item = &str> {
        self.records.iter().filter_map(|record| match record {
            Record::HandedOver(handed) => Some(handed.pack.as_str()),
            Record::Reviewed { review, .. } => review.pack.as_deref(),
            _ => None,
        })
    }

    /// Whether the calling agent has findings to fix, even if a newer run has begun.
    pub fn awaits_host(&self) -> bool {
        matches!(self.records.last(), Some(Record::HandedOver(_)))
    }

    /// Those that the run waits for.
    pub fn briefs(&self) -> &[Ticket] {
        if let Status::Briefed(tickets) = self.status() { tickets } else { &[] }
    }

    pub(crate) fn awaits_person(&self) -> bool {
        matches!(self.records.last(), Some(Record::Asked(_) | Record::Paused))
    }

    /// Since the last review, the last one on each finding, by its id.
    pub(crate) fn open_disputes(&self) -> BTreeMap<String, Opinion> {
        let since =
            self.records.iter().rev().take_while(|it| !matches!(it, Record::Reviewed { .. }));
        let mut open = BTreeMap::new();
        for record in since {
            let Record::Disputed { by, disputes } = record else { continue };
            for dispute in disputes.iter().rev() {
                let (by, reason) = (by.clone(), dispute.reason.clone());
                open.entry(dispute.id.clone()).or_insert(Opinion {
                    by,
                    stance: Stance::Disputes,
                    reason,
                });
            }
        }
        open
    }

    pub fn is_undone(&self) -> bool {
        self.records.iter().any(|record| matches!(record, Record::Undone))
    }

    pub fn reviews(&self) -> impl DoubleEndedIterator<Item = &Review> {
        self.records.iter().filter_map(|record| match record {
            Record::Reviewed { review, .. } => Some(&**review),
            _ => None,
        })
    }

    /// The last review, unless the change has become empty since.
    pub fn review(&self) -> Option<&Review> {
        let is_empty = *self.machine.step() == Step::Finish(Outcome::NothingToReview);
        self.reviews().next_back().filter(|_| !is_empty)
    }

    /// The review on which an agent's turn was approved, unless it rests on a report that was handed in.
    pub(crate) fn review_to_build_on(&self) -> Option<&Review> {
        let is_approved = matches!(self.status(), Status::Ended(outcome) if outcome.is_approval());
        self.review()
            .filter(|it| is_approved && self.start.request.is_of_conversation() && !it.is_unvouched)
    }

    pub fn test_runs(&self) -> impl DoubleEndedIterator<Item = &TestRun> {
        self.records.iter().filter_map(|record| match record {
            Record::Tested(run) => Some(run),
            _ => None,
        })
    }

    pub fn is_test_output(&self, output: &str) -> bool {
        self.test_runs().flat_map(|run| &run.results).any(|result| result.output == output)
    }

    pub fn spent(&self) -> impl Iterator<Item = &Spent> {
        self.records.iter().filter_map(|record| match record {
            Record::Spent(step) => Some(step),
            _ => None,
        })
    }

    /// What counts against the budget. To resume after a manual fix is to grant it anew.
    pub(crate) fn used(&self) -> Usage {
        let since = self.records.iter().rev().take_while(|it| !matches!(it, Record::ManualFixDone));
        let usage = |record: &Record| match record {
            Record::Spent(step) => step.usage,
            Record::Tested(run) => {
                Usage { seconds: run.results.iter().map(|it| it.seconds).sum(), ..Usage::default() }
            }
            _ => Usage::default(),
        };
        since.map(usage).sum()
    }

    pub fn decisions(&self) -> impl DoubleEndedIterator<Item = &Decision> {
        self.records.iter().filter_map(|record| match record {
            Record::Decided(decision) => Some(decision),
            _ => None,
        })
    }

    pub fn attempts(&self) -> Vec<Attempt<'_>> {
        let (mut attempts, mut current_cycle) = (Vec::<Attempt<'_>>::new(), 0);
        for record in &self.records {
            match (record, attempts.last_mut()) {
                (Record::CycleStarted { cycle, .. }, _) => current_cycle = *cycle,
                (Record::FixStarted { fixer, findings, snapshot }, _) => attempts.push(Attempt {
                    cycle: current_cycle,
                    fixer,
                    findings,
                    snapshot: snapshot.as_deref(),
                    edits: None,
                    ignored: Vec::new(),
                    put_back: None,
                    verdict: None,
                    diff: "",
                }),
                (Record::PutBack { changes }, Some(attempt)) => attempt.put_back = Some(changes),
                (Record::Edited { edits, ignored, unsaved }, Some(attempt)) => {
                    attempt.edits = Some(edits);
                    attempt.ignored =
                        Edit::files(ignored).chain(unsaved.iter().map(|it| &**it)).collect();
                }
                (Record::FixEnded { verdict, diff }, Some(attempt)) => {
                    (attempt.verdict, attempt.diff) = (Some(verdict), diff);
                }
                _ => {}
            }
        }
        attempts
    }

    pub fn unfinished_fix(&self) -> Option<Attempt<'_>> {
        self.attempts().pop().filter(|attempt| attempt.verdict.is_none())
    }

    /// Whether the working tree still has something from this run that `undo` would take back.
    pub fn has_fixes(&self) -> bool {
        let counts = |attempt: &Attempt<'_>| attempt.verdict.is_none_or(Verdict::is_kept);
        !self.is_undone() && self.attempts().iter().any(counts)
    }
}

impl Attempt<'_> {
    pub fn paths(&self) -> Vec<&str> {
        Edit::files(self.edits.unwrap_or_default()).collect()
    }
}

impl Workspace {
    /// Newest first, each read when it is reached.
    pub fn histories(&self) -> Result<impl Iterator<Item = Result<History>>> {
        let runs = self.store.runs()?.into_iter().rev().enumerate();
        Ok(runs.map(|(age, file)| History::read(file, age == 0)))
    }

    pub fn has_run(&self, id: &str) -> Result<bool> {
        Ok(self.store.runs()?.iter().chain(&self.store.asides()?).any(|run| is_called(run, id)))
    }

    /// The run with this id, or the latest.
    pub fn history(&self, id: Option<&str>) -> Result<History> {
        let mut runs = self.store.runs()?.into_iter().rev().enumerate();
        match (runs.find(|(_, run)| id.is_none_or(|id| is_called(run, id))), id) {
            (Some((age, file)), _) => History::read(file, age == 0),
            (None, Some(id)) => {
                match self.store.asides()?.into_iter().rfind(|it| is_called(it, id)) {
                    Some(file) => History::read(file, false),
                    None => Err(Error::new(
                        format!("there is no run `{id}`"),
                        "`review-cycle log` lists the runs",
                    )),
                }
            }
            (None, None) => Err(Error::new(
                "this working tree has had no run yet",
                "start one with `review-cycle run`",
            )),
        }
    }
}

/// The last four characters of an id are enough.
fn is_called(run: &RunFile, id: &str) -> bool {
    run.id == id || run.id.rsplit('-').next() == Some(id)
}
