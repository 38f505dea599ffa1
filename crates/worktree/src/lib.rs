//! Everything that touches the disk or another process: git, snapshots, the journal, children.
//!
//! Internal to review-cycle: the command line is the product's only interface.

pub mod child;
mod disk;
mod export;
pub mod git;
pub mod interrupt;
pub mod platform;
pub mod repo_path;
pub mod scratch;
pub mod snapshot;
pub mod store;

pub use disk::OrFail;
pub use export::Export;
