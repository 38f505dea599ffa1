//! Giving back what a rollback or an undo overwrote.

use std::collections::BTreeMap;

use cycle::{Error, Result};
use worktree::repo_path::is_within;
use worktree::snapshot::{Edit, Entry};

use crate::history::History;
use crate::record::{Overwriter, Record};
use crate::recorder::Recorder;
use crate::ui::Ui;
use crate::workspace::Workspace;

pub struct SavedCopy {
    /// Counted from 1 through the run, oldest first.
    pub number: usize,
    pub path: String,
    pub by: Overwriter,
    pub cycle: u32,
    entry: Entry,
    /// Only its number gives it back: it is no edit that was taken from anyone.
    pub(crate) is_incidental: bool,
}

impl History {
    pub fn saved_copies(&self) -> Vec<SavedCopy> {
        let (mut copies, mut cycle, mut written) = (Vec::new(), 0, BTreeMap::new());
        for record in &self.records {
            if let Record::CycleStarted { cycle: number, .. } = record {
                cycle = *number;
            }
            let Record::Overwriting { by, edits } = record else { continue };
            for Edit { path, before, after } in edits {
                let is_as_we_left_it = written.insert(path, after) == Some(before);
                let Some(entry) = before.clone().filter(|it| !it.is_folder()) else { continue };
                copies.push(SavedCopy {
                    number: copies.len() + 1,
                    path: path.clone(),
                    by: *by,
                    cycle,
                    entry,
                    is_incidental: *by == Overwriter::Restore
                        || (*by == Overwriter::Reapply && is_as_we_left_it),
                });
            }
        }
        copies
    }
}

impl Workspace {
    /// The given run, or else the newest that saved something at or under `path`.
    pub fn run_with_copies(&self, run: Option<&str>, path: &str) -> Result<History> {
        if run.is_none() {
            for history in self.histories()? {
                let history = history?;
                if history.saved_copies().iter().any(|copy| is_within(&copy.path, path)) {
                    return Ok(history);
                }
            }
        }
        self.history(run)
    }

    /// Writes the newest copy of each file at or under `path`, or the copy with that number.
    /// Returns the paths that now hold their copy.
    pub fn restore(
        &self,
        run: &str,
        path: &str,
        number: Option<usize>,
        ui: &dyn Ui,
    ) -> Result<Vec<String>> {
        let mut recorder = Recorder::open(self, ui, Some(run))?;
        self.refuse_unfinished_fix()?;
        let is_wanted = |copy: &SavedCopy| match number {
            Some(number) => copy.number == number,
            None => !copy.is_incidental,
        };
        let newest: BTreeMap<String, Entry> = (recorder.history.saved_copies().into_iter())
            .filter(|copy| is_within(&copy.path, path) && is_wanted(copy))
            .map(|copy| (copy.path, copy.entry))
            .collect();
        if newest.is_empty() {
            return Err(Error::new(
                format!("run {run} saved no such copy of `{path}`"),
                format!("`review-cycle restore {run}` lists what it saved"),
            ));
        }
        let mut edits = Vec::new();
        for (path, entry) in &newest {
            let before = recorder.files.preserve(path)?;
            edits.push(Edit { path: path.clone(), before, after: Some(entry.clone()) });
        }
        edits.retain(|edit| edit.before != edit.after);
        recorder.overwrite(Overwriter::Restore, edits)?;
        Ok(newest.into_keys().collect())
    }
}
