//! Runs programs before and after the binary has fixed them: `cargo test --test programs`.
//!
//! Needs `python3`, `node`, `go`, `java` and `rustc`.

#![allow(clippy::unwrap_used)]

mod go;
mod harness;
mod java;
mod javascript;
mod performance;
mod python;
mod rust;
#[allow(dead_code, reason = "shared with the other test group, which uses all of it")]
#[path = "../cli/sandbox.rs"]
mod sandbox;
