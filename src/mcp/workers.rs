//! The engine blocks, so each call has a thread. A run's thread outlives the call that began it.

use std::cell::Cell;
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use cycle::{Error, Result};
use engine::record::Start;
use engine::{History, Progress, Started, Ui, Workspace};
use tokio::sync::{oneshot, watch};

/// A run's id, or the start of one that had nothing to review.
type Beginning = std::result::Result<String, Box<Start>>;

#[derive(Default)]
pub struct Workers {
    threads: Mutex<Vec<JoinHandle<()>>>,
    /// By run. A channel closes when its thread is done, and holds the error if there was one.
    runs: Mutex<HashMap<String, watch::Receiver<Option<Error>>>>,
}

pub fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

fn crashed() -> Error {
    Error::new("review-cycle crashed", "the server's standard error says where")
}

/// Tells the caller once the run has an id.
struct Herald(Cell<Option<oneshot::Sender<Result<Beginning>>>>);

impl Herald {
    fn announce(&self, beginning: Result<Beginning>) {
        if let Some(caller) = self.0.take() {
            let _ = caller.send(beginning);
        }
    }
}

impl Progress for Herald {}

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

    pub async fn start(
        &self,
        folder: &Path,
        work: impl FnOnce(&Workspace, &dyn Ui) -> Result<Started> + Send + 'static,
    ) -> Result<Beginning> {
        let (folder, (caller, beginning)) = (folder.to_owned(), oneshot::channel());
        let (ending, ended) = watch::channel(Some(crashed()));
        self.spawn(move || {
            let herald = Herald(Cell::new(Some(caller)));
            let result = Workspace::open(&folder).and_then(|workspace| work(&workspace, &herald));
            ending.send_replace(result.as_ref().err().cloned());
            match result {
                Ok(Started::Run(_)) => {}
                Ok(Started::Nothing(start)) => herald.announce(Ok(Err(start))),
                Err(error) => herald.announce(Err(error)),
            }
        });
        let beginning = beginning.await.map_err(|_| crashed())??;
        if let Ok(run) = &beginning {
            locked(&self.runs).insert(run.clone(), ended);
        }
        Ok(beginning)
    }

    /// Returns when the run's thread is done or the time is up. An error is told once.
    pub async fn wait_for(&self, run: &str, patience: Duration) -> Result<()> {
        let Some(mut ended) = locked(&self.runs).get(run).cloned() else { return Ok(()) };
        let closed = async { while ended.changed().await.is_ok() {} };
        if tokio::time::timeout(patience, closed).await.is_err() {
            return Ok(());
        }
        locked(&self.runs).retain(|_, other| !other.same_channel(&ended));
        ended.borrow().clone().map_or(Ok(()), Err)
    }

    pub fn join(&self) {
        for thread in std::mem::take(&mut *locked(&self.threads)) {
            let _ = thread.join();
        }
    }
}
