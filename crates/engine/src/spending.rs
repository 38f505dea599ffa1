//! What reviewers and fixers have cost.

use std::sync::mpsc::Sender;
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Instant;

use cycle::Usage;
use cycle::backend::{Errand, Watcher};
use serde::{Deserialize, Serialize};
use worktree::interrupt::Cancellation;

use crate::progress::{Progress, during};
use crate::secrets::masked;

/// One step of one back end.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spent {
    pub cycle: u32,
    pub task: Errand,
    pub by: String,
    pub usage: Usage,
    /// A saved review of the same change stood in for all of it.
    pub reused: bool,
}

/// Watches one back end, which works on a thread of its own.
pub(crate) struct Meter {
    started: Instant,
    attempts: Mutex<Vec<Usage>>,
    lines: Sender<String>,
}

impl Meter {
    pub fn new(lines: Sender<String>) -> Self {
        Self { started: Instant::now(), attempts: Mutex::default(), lines }
    }

    pub fn usage(&self) -> Usage {
        let attempts = self.attempts.lock().unwrap_or_else(PoisonError::into_inner);
        let told: Usage = attempts.iter().copied().sum();
        // The host works between two commands, and tells its own time.
        Usage { seconds: told.seconds.max(self.started.elapsed().as_secs_f64()), ..told }
    }
}

impl Watcher for Meter {
    fn progress(&self, line: &str) {
        let _ = self.lines.send(line.to_owned());
    }

    fn spent(&self, usage: Usage) {
        self.attempts.lock().unwrap_or_else(PoisonError::into_inner).push(usage);
    }
}

/// Runs the jobs side by side, and `meanwhile` on this thread, which then shows their progress.
pub(crate) fn metered<T: Send>(
    ui: &dyn Progress,
    activity: &str,
    jobs: impl IntoIterator<Item = impl FnOnce(&Meter) -> T + Send>,
    meanwhile: impl FnOnce(),
) -> Vec<(T, Usage)> {
    let (sender, lines) = mpsc::channel();
    std::thread::scope(|scope| {
        let start = |job| {
            let meter = Meter::new(sender.clone());
            let cancellation = Cancellation::current();
            scope.spawn(move || {
                cancellation.cover_this_thread();
                (run(job, &meter), meter.usage())
            })
        };
        let threads: Vec<_> = jobs.into_iter().map(start).collect();
        drop(sender);
        meanwhile();
        during(ui, activity, || lines.iter().for_each(|it| ui.progress(&masked(&it))));
        let finish = |thread: std::thread::ScopedJoinHandle<'_, _>| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        threads.into_iter().map(finish).collect()
    })
}

fn run<T>(job: impl FnOnce(&Meter) -> T, meter: &Meter) -> T {
    job(meter)
}
