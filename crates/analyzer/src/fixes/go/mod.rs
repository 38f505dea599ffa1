//! Fixes in Go. They keep a file as `gofmt` would write it.

mod appended;
mod command;
mod drivers;
mod escape;
mod plain;
mod query;
mod random;
mod text;
mod values;

use semantic::project::Project;
use syntax::file::File;
use syntax::ir::Node;
use taint::Flow;

use crate::fixes::{Fix, imports};

pub fn fix(project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let flow = flows.first()?;
    let edits = match flow.kind {
        "sql" => {
            query::bind_parameters(project, flows).or_else(|| appended::bind(project, flows))?
        }
        "command" => return command::separate_arguments(project, flows),
        "random" => {
            imports::go::secure_random(flow.sink.file).or_else(|| random::secure_index(flow))?
        }
        "html" => {
            return plain::declare_text(project, flows)
                .or_else(|| escape::escape_output(project, flows));
        }
        _ => return None,
    };
    Some(Fix::to(flow.sink.file, edits))
}

pub fn is_text(project: &Project<'_>, file: &File, value: &Node) -> bool {
    let parent = file.module.ancestors(value.span).into_iter().rfind(|it| it.span != value.span);
    parent.is_some_and(|it| text::Text::new(project, file, it).conversion(value).0.is_empty())
}
