//! Reviews have no journal, so the server names them, for `poll_run` to wait for.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::lock::locked;

const PREFIX: &str = "review-";

#[derive(Default)]
pub struct Reviews {
    count: AtomicUsize,
    /// By folder, the review that was left unfinished, if no run has been started since.
    latest: Mutex<HashMap<PathBuf, String>>,
}

impl Reviews {
    pub fn new_id(&self) -> String {
        format!("{PREFIX}{}", self.count.fetch_add(1, Ordering::Relaxed) + 1)
    }

    pub fn set_latest(&self, folder: &Path, id: Option<&str>) {
        match id {
            Some(id) => locked(&self.latest).insert(folder.to_owned(), id.to_owned()),
            None => locked(&self.latest).remove(folder),
        };
    }

    /// The review that a poll is about. An older run's approval must not pass for its result.
    pub fn meant_by(&self, folder: &Path, run: Option<&str>) -> Option<String> {
        match run {
            Some(id) => id.starts_with(PREFIX).then(|| id.to_owned()),
            None => locked(&self.latest).get(folder).cloned(),
        }
    }
}
