//! Tests through the binary, in one executable so that it is linked once.

#![allow(clippy::unwrap_used)]

mod approvals;
mod backends;
mod bad_input;
mod baseline;
mod builtin;
mod cheats;
mod checks;
mod commands;
mod configuration;
mod crashes;
mod example;
mod fixed_lines;
mod git_hooks;
mod git_state;
mod grounds;
mod ignored_files;
mod modes;
mod ordinary_input;
mod other_agents;
mod output;
mod preview;
mod project_tests;
mod repeatable;
mod reports;
mod routes;
mod sandbox;
mod secrets;
mod selections;
mod setup;
mod single_findings;
mod stop_hook;
mod stored;
mod stored_pruning;
mod team_rules;
mod terminal;
mod tested_approvals;
mod transactions;
mod undo;
mod unread;
mod waivers;
mod writing_reviewers;
