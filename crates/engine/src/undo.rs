//! Taking back a run's fixes.

use cycle::Result;

use crate::footprint::Footprint;
use crate::history::{History, Status};
use crate::record::{Overwriter, Record};
use crate::recorder::Recorder;
use crate::ui::Ui;
use crate::workspace::Workspace;

const HINT: &str = "revert that edit, or pass `--force`: what it overwrites is saved, \
    and `review-cycle restore` gives it back";

impl Workspace {
    /// Returns the run as it was before. One that was waiting ends as aborted.
    pub fn undo(&self, run: Option<&str>, force: bool, ui: &dyn Ui) -> Result<History> {
        let mut recorder = Recorder::open(self, ui, run)?;
        let before = recorder.history.clone();
        if !before.is_latest {
            self.refuse_unfinished_fix()?;
        }
        if before.unfinished_fix().is_some() && !force {
            // If the kept fixes cannot be taken back, the interrupted one must stay too.
            let (mut everything, _) = Footprint::of(&before);
            everything.extend(recorder.interrupted_footprint()?);
            everything.retreat(&recorder.files)?.unless_edited(HINT)?;
        }
        recorder.recover()?;

        let (kept, _) = Footprint::of(&recorder.history);
        let retreat = kept.retreat(&recorder.files)?;
        let edits = if force { retreat.edits } else { retreat.unless_edited(HINT)? };
        recorder.overwrite(Overwriter::Undo, edits)?;
        if before.has_fixes() || !matches!(before.status(), Status::Ended(_)) {
            recorder.record(Record::Undone)?;
        }
        Ok(before)
    }
}
