//! The fixes that are Java's own.

mod bound;
mod commands;
mod jdbc;
mod mappers;
mod options;
mod placement;
mod query;
mod writer;

use semantic::project::Project;
use syntax::languages::java::mapper::SQL_TEXT;
use taint::Flow;
pub use writer::{Java, type_of};

use crate::fixes::{Fix, Origins};

pub fn of(project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let flow = flows.first().filter(|flow| flow.site == flow.sink)?;
    let origins = Origins { project, flows };
    let edits = match flow.kind {
        "sql" if flow.callee == SQL_TEXT => mappers::bind(origins),
        "sql" => jdbc::prepare(origins).or_else(|| bound::in_call(origins)),
        "command" => return commands::as_list(project, flows),
        "deserialization" => options::safe_yaml(flow),
        "xml" => return options::keep_entities_inside(flow),
        "random" => options::secure_generator(flow),
        _ => None,
    };
    Some(Fix::to(flow.sink.file, edits?))
}
