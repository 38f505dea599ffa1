//! `hook`: an agent's events and git's.

pub mod agent;
mod event;
pub mod git;
pub mod installing;
mod replies;
mod subagent;
