//! A route in the JSON report.

use schemars::JsonSchema;
use serde::Serialize;

use super::require_every_key;

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(transform = require_every_key)]
pub struct Route {
    /// In upper case, or `ANY`.
    pub method: String,
    /// With the prefixes of its mounts, and its parameters as the framework spells them.
    pub path: String,
    /// The name of each guard, or the code of a check in the handler.
    pub guards: Vec<String>,
    /// Guards that see its requests, and whose own code decides which paths they protect.
    pub possible_guards: Vec<String>,
    pub file: String,
    pub line: u32,
    /// Whether the change takes its last guard away.
    pub opened: bool,
}

impl From<&cycle::Route> for Route {
    fn from(route: &cycle::Route) -> Self {
        let cycle::Route { method, path, guards, possible_guards, file, line, is_opened } =
            route.clone();
        Self { method, path, guards, possible_guards, file, line, opened: is_opened }
    }
}
