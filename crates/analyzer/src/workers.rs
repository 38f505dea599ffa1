//! Threads with stacks deep enough for any file that is within the limits.

use std::sync::LazyLock;

use cycle::change::Tree;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Address space only: pages are taken as they are touched.
const STACK_BYTES: usize = 256 << 20;
/// How many files a thread reads at once.
const BATCH: usize = 32;

static POOL: LazyLock<Option<ThreadPool>> =
    LazyLock::new(|| ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().ok());

pub fn run<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match &*POOL {
        Some(pool) => pool.install(work),
        None => stacker::grow(STACK_BYTES, work),
    }
}

/// The results of `work`, in order, for each position in `paths` and the contents of that file.
/// While one thread waits for git, the others work.
pub fn read_each<T: Send>(
    tree: &dyn Tree,
    paths: &[&str],
    work: impl Fn(usize, Result<Vec<u8>, String>) -> T + Sync,
) -> Vec<T> {
    let batches = paths.par_chunks(BATCH).enumerate();
    let each = batches.flat_map(|(number, batch)| {
        (number * BATCH..paths.len()).into_par_iter().zip(tree.read_many(batch))
    });
    each.map(|(index, bytes)| work(index, bytes)).collect()
}

/// Frees `value` while the caller goes on.
pub fn discard(value: impl Send + 'static) {
    if let Some(pool) = &*POOL {
        pool.spawn(|| drop(value));
    }
}
