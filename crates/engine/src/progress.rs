//! Signs of life during long work.

pub trait Progress {
    /// Something that may take long has begun, or with `None` has ended.
    fn activity(&self, _what: Option<&str>) {}

    /// The latest line that the activity printed.
    fn progress(&self, _line: &str) {}
}

pub(crate) fn during<T>(ui: &dyn Progress, what: &str, work: impl FnOnce() -> T) -> T {
    ui.activity(Some(what));
    let result = work();
    ui.activity(None);
    result
}
