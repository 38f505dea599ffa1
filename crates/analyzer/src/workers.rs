//! Threads with stacks deep enough for any file that is within the limits.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Address space only: pages are taken as they are touched.
const STACK_BYTES: usize = 256 << 20;

static POOL: LazyLock<Option<ThreadPool>> =
    LazyLock::new(|| ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().ok());

pub fn run<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match &*POOL {
        Some(pool) => pool.install(work),
        None => stacker::grow(STACK_BYTES, work),
    }
}
