//! `hook`: an agent's events and git's.

pub mod agent;
pub mod git;
mod replies;
mod subagent;
