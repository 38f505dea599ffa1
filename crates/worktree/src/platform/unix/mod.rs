//! Linux and macOS.

pub(super) mod files;
pub(super) mod names;
pub(super) mod processes;
