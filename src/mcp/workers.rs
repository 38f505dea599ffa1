//! The engine blocks, so each call has a thread. That of a run or a review outlives the call.

use std::cell::Cell;
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use cycle::{Error, Result};
use engine::record::Start;
use engine::{History, Progress, Started, Ui, Workspace};
use tokio::sync::{oneshot, watch};

use super::caller::{Caller, Work};
use super::lock::locked;
use crate::reports::json::Report;

/// A run's id, or the start of one that had nothing to review.
type Beginning = std::result::Result<String, Box<Start>>;

#[derive(Default)]
pub struct Workers {
    threads: Mutex<Vec<JoinHandle<()>>>,
    /// By the id of the run or the review.
    jobs: Mutex<HashMap<String, Job>>,
}

/// A review's report. That of a run is in its journal.
type Ending = Result<Option<Report>>;

#[derive(Clone)]
struct Job {
    work: Arc<Work>,
    /// Closes when the thread is done.
    ended: watch::Receiver<Ending>,
}

fn crashed() -> Error {
    Error::new("review-cycle crashed", "the server's standard error says where")
}

/// Tells the caller once the run has an id.
struct Herald {
    caller: Cell<Option<oneshot::Sender<Result<Beginning>>>>,
    work: Arc<Work>,
}

impl Herald {
    fn announce(&self, beginning: Result<Beginning>) {
        if let Some(caller) = self.caller.take() {
            let _ = caller.send(beginning);
        }
    }
}

impl Progress for Herald {
    fn activity(&self, what: Option<&str>) {
        *locked(&self.work.activity) = what.map(str::to_owned);
    }
}

impl Ui for Herald {
    fn started(&self, history: &History) {
        self.announce(Ok(Ok(history.id().to_owned())));
    }

    fn resuming(&self, history: &History) {
        self.started(history);
    }
}

impl Workers {
    fn spawn(&self, work: impl FnOnce() + Send + 'static) {
        let mut threads = locked(&self.threads);
        threads.retain(|thread| !thread.is_finished());
        threads.push(std::thread::spawn(work));
    }

    pub async fn get<T: Send + 'static>(
        &self,
        folder: &Path,
        work: impl FnOnce(&Workspace) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (folder, (caller, result)) = (folder.to_owned(), oneshot::channel());
        self.spawn(move || drop(caller.send(Workspace::open(&folder).and_then(|it| work(&it)))));
        result.await.map_err(|_| crashed())?
    }

    fn begin(
        &self,
        caller: &Caller,
        announce: Option<oneshot::Sender<Result<Beginning>>>,
        task: impl FnOnce(&Herald) -> Ending + Send + 'static,
    ) -> Job {
        let (work, (ending, ended)) = (Arc::<Work>::default(), watch::channel(Err(crashed())));
        caller.awaits(&work);
        let herald = Herald { caller: Cell::new(announce), work: Arc::clone(&work) };
        self.spawn(move || {
            herald.work.cancellation.clone().cover_this_thread();
            drop(ending.send_replace(task(&herald)));
        });
        Job { work, ended }
    }

    pub async fn start_run(
        &self,
        folder: &Path,
        caller: &Caller,
        run: impl FnOnce(&Workspace, &dyn Ui) -> Result<Started> + Send + 'static,
    ) -> Result<Beginning> {
        let (folder, (announce, beginning)) = (folder.to_owned(), oneshot::channel());
        let job = self.begin(caller, Some(announce), move |herald| {
            let started = Workspace::open(&folder).and_then(|workspace| run(&workspace, herald));
            if let Started::Nothing(start) =
                started.inspect_err(|error| herald.announce(Err(error.clone())))?
            {
                herald.announce(Ok(Err(start)));
            }
            Ok(None)
        });
        let beginning = beginning.await.map_err(|_| crashed())??;
        if let Ok(run) = &beginning {
            locked(&self.jobs).insert(run.clone(), job);
        }
        Ok(beginning)
    }

    pub fn start_review(
        &self,
        id: &str,
        folder: &Path,
        caller: &Caller,
        review: impl FnOnce(&Workspace, &dyn Ui) -> Result<Report> + Send + 'static,
    ) {
        let folder = folder.to_owned();
        let task = move |herald: &Herald| review(&Workspace::open(&folder)?, herald).map(Some);
        let job = self.begin(caller, None, task);
        locked(&self.jobs).insert(id.to_owned(), job);
    }

    pub fn has(&self, id: &str) -> bool {
        locked(&self.jobs).contains_key(id)
    }

    /// Returns when the thread is done or the time is up. A report or an error is told once.
    pub async fn wait_for(&self, id: &str, patience: Duration, caller: &Caller) -> Ending {
        let Some(Job { work, mut ended }) = locked(&self.jobs).get(id).cloned() else {
            return Ok(None);
        };
        caller.awaits(&work);
        let closed = async { while ended.changed().await.is_ok() {} };
        if tokio::time::timeout(patience, closed).await.is_err() {
            return Ok(None);
        }
        locked(&self.jobs).retain(|_, other| !other.ended.same_channel(&ended));
        ended.borrow().clone()
    }

    pub fn join(&self) {
        for thread in std::mem::take(&mut *locked(&self.threads)) {
            let _ = thread.join();
        }
    }
}
