//! A run that is open for writing. Holding one means holding the working tree's lock.

use cycle::words::count;
use cycle::{Error, Result};
use worktree::snapshot::{Edit, Files};
use worktree::store::{Journal, Lock};
use worktree::{child, interrupt};

use crate::footprint::Footprint;
use crate::record::{Overwriter, Record, Verdict};
use crate::{History, Recovery, Ui, Workspace};

pub(crate) struct Recorder<'a> {
    pub history: History,
    pub files: Files,
    ui: &'a dyn Ui,
    journal: Journal,
    _lock: Lock,
}

impl Workspace {
    /// Takes the lock, and ends whatever a killed run left running.
    pub(crate) fn take_over(&self, ui: &dyn Ui) -> Result<Lock> {
        self.repo.root()?;
        let lock = self.store.lock()?;
        match child::end_leftovers(&self.store.registry())? {
            0 => {}
            ended => ui.note(&format!(
                "Ended {} that an interrupted run left running.",
                count(ended, "command")
            )),
        }
        Ok(lock)
    }

    /// Nothing else may happen while the tree holds edits that nobody checked.
    pub(crate) fn refuse_unfinished_fix(&self) -> Result<()> {
        match self.histories()?.next().transpose()? {
            Some(latest) if latest.unfinished_fix().is_some() => Err(Error::new(
                format!(
                    "run {} was interrupted during a fix, which is still unchecked",
                    latest.id()
                ),
                "continue it with `review-cycle resume`, or take it back with `review-cycle undo`",
            )),
            _ => Ok(()),
        }
    }
}

impl<'a> Recorder<'a> {
    pub fn new(
        workspace: &Workspace,
        ui: &'a dyn Ui,
        lock: Lock,
        history: History,
    ) -> Result<Self> {
        let journal = history.file.open(&lock)?;
        Ok(Self { history, files: workspace.files()?, ui, journal, _lock: lock })
    }

    pub fn open(workspace: &Workspace, ui: &'a dyn Ui, run: Option<&str>) -> Result<Self> {
        let lock = workspace.take_over(ui)?;
        Self::new(workspace, ui, lock, workspace.history(run)?)
    }

    pub fn record(&mut self, record: Record) -> Result<()> {
        self.journal.append(&record)?;
        self.history.push(record.clone());
        self.ui.recorded(&record, &self.history);
        Ok(())
    }

    /// The history, with the failure in it even if the disk would not take it.
    pub fn close(mut self, result: Result<()>) -> History {
        if let Err(error) = result {
            let record = Record::Failed(error);
            let _ = self.journal.append(&record);
            self.history.push(record);
        }
        self.history
    }

    /// The only way to take an edit back: what is lost is written down first.
    pub fn overwrite(&mut self, by: Overwriter, edits: Vec<Edit>) -> Result<()> {
        if edits.is_empty() {
            return Ok(());
        }
        let _deferral = interrupt::defer();
        self.record(Record::Overwriting { by, edits: edits.clone() })?;
        self.files.apply(&edits)
    }

    pub fn end_fix(&mut self, verdict: Verdict, diff: String) -> Result<()> {
        let snapshot =
            self.history.unfinished_fix().and_then(|fix| fix.snapshot.map(str::to_owned));
        self.record(Record::FixEnded { verdict, diff })?;
        snapshot.iter().for_each(|id| self.files.discard(id));
        Ok(())
    }

    /// What the unfinished fix may have written, taken as it stands now.
    pub fn interrupted_footprint(&mut self) -> Result<Footprint> {
        let unlisted = self.history.unfinished_fix().filter(|fix| fix.edits.is_none());
        if let Some(id) = unlisted.and_then(|fix| fix.snapshot) {
            let edits = self.files.edits_since(&self.files.load(id)?)?;
            self.record(Record::Edited { edits })?;
        }
        let (_, mut open) = Footprint::of(&self.history);
        open.expect_what_stands(&self.files)?;
        Ok(open)
    }

    /// Settles the unfinished fix, if there is one.
    pub fn recover(&mut self) -> Result<()> {
        if self.history.unfinished_fix().is_none() {
            return Ok(());
        }
        let mut footprint = self.interrupted_footprint()?;
        let edits = footprint.retreat(&self.files)?.edits;
        let files = edits.iter().filter(|edit| edit.touches_a_file());
        let paths: Vec<&str> = files.map(|edit| edit.path.as_str()).collect();
        let choice =
            if paths.is_empty() { Recovery::RollBack } else { self.ui.choose_recovery(&paths) };
        match choice {
            Recovery::RollBack => {
                // The files may have been saved again while the question was open.
                footprint.expect_what_stands(&self.files)?;
                self.overwrite(Overwriter::Recovery, footprint.retreat(&self.files)?.edits)?;
                self.end_fix(Verdict::Abandoned, String::new())
            }
            Recovery::Keep => self.end_fix(Verdict::Adopted, String::new()),
            Recovery::Cancel => Err(Error::new(
                "the interrupted fix was left as it is",
                "settle it later with `review-cycle resume` or `review-cycle undo`",
            )),
        }
    }
}
