use crate::record::Record;
use crate::{Comparison, History, Spent};

/// Whoever is watching a command.
pub trait Ui {
    fn comparing(&self, comparison: &Comparison);

    fn resuming(&self, history: &History);

    /// `record` has just been added to `history`.
    fn recorded(&self, record: &Record, history: &History);

    /// Something that may take long has begun, or with `None` has ended.
    fn activity(&self, what: Option<&str>);

    /// The latest line that the activity printed.
    fn progress(&self, line: &str);

    /// Outside a run, which tells of this through its records.
    fn spent(&self, step: &Spent);

    fn note(&self, text: &str);

    /// `paths` hold an interrupted fixer's edits, and perhaps a person's.
    fn choose_recovery(&self, paths: &[&str]) -> Recovery;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recovery {
    RollBack,
    Keep,
    Cancel,
}

pub(crate) fn during<T>(ui: &dyn Ui, what: &str, work: impl FnOnce() -> T) -> T {
    ui.activity(Some(what));
    let result = work();
    ui.activity(None);
    result
}
