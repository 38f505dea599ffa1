//! One call's hold on the work that it waits for: it reports the progress, and can cancel it.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use engine::interrupt::Cancellation;
use rmcp::model::ProgressNotificationParam;

use super::Context;
use super::lock::locked;

const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

/// What a thread shares with the calls that wait for it.
#[derive(Default)]
pub struct Work {
    pub cancellation: Cancellation,
    pub activity: Mutex<Option<String>>,
}

pub struct Caller {
    pub context: Context,
    awaited: Mutex<Arc<Work>>,
}

impl Caller {
    pub fn new(context: Context) -> Self {
        Self { context, awaited: Mutex::default() }
    }

    pub fn awaits(&self, work: &Arc<Work>) {
        *locked(&self.awaited) = Arc::clone(work);
    }

    /// `None` if the client cancels the call first.
    pub async fn attend<T>(&self, call: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            () = self.context.ct.cancelled() => {}
            response = call => return Some(response),
            () = self.report_progress() => {}
        }
        locked(&self.awaited).cancellation.request();
        None
    }

    /// Never returns.
    async fn report_progress(&self) {
        let Some(token) = self.context.meta.get_progress_token() else {
            return std::future::pending().await;
        };
        for beat in 1_u32.. {
            tokio::time::sleep(PROGRESS_INTERVAL).await;
            let mut note = ProgressNotificationParam::new(token.clone(), beat.into());
            note.message = locked(&locked(&self.awaited).activity).clone();
            let _ = self.context.peer.notify_progress(note).await;
        }
    }
}
