//! A row of the table of routes.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Route {
    pub path: String,
    /// In upper case, or `ANY`.
    pub method: String,
    pub guards: Vec<String>,
    /// Those that see its requests, and whose own code decides which paths they protect.
    pub possible_guards: Vec<String>,
    pub file: String,
    pub line: u32,
    /// The change takes its last guard away.
    pub is_opened: bool,
}
