//! Declares a response that holds no markup to be text, so that Go does not guess its type.

use semantic::project::Project;
use syntax::ir::*;
use syntax::text::pattern::patterns;
use taint::Flow;

use crate::fixes::layout::Statement;
use crate::fixes::{Fix, Origins};

patterns! {
WRITER = r"(\w+) http\.ResponseWriter\b";
}

pub fn declare_text(project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let flow = flows.first().filter(|it| it.site == it.sink)?;
    let (file, source, module) = (flow.sink.file, &flow.sink.file.source, &flow.sink.file.module);
    let id = module.function_at(flow.sink.span);
    let function = &module.functions[id];
    let writer = *WRITER.captured(source.bare(function.span).lines().next()?).first()?;
    let is_writer = |it: &Node| it.as_name().is_some_and(|it| it == writer);
    let (mut mentions, mut writes) = (0, Vec::new());
    module.walk_function(id, &mut |node| {
        mentions += usize::from(is_writer(node));
        // `fmt.Fprintf` and its kin are lowered to a method of the writer.
        let is_written = |it: &&Call| match it.method() {
            Some((object, name)) if is_writer(object) => name.starts_with("Write"),
            _ => source.code(it.callee.span) == "http.Error",
        };
        writes.extend(node.as_call().filter(is_written));
    });
    let written =
        writes.iter().flat_map(|it| &it.arguments).map(|it| &it.value).filter(|it| !is_writer(it));
    let origins: Vec<_> = written.map(|it| Origins { project, flows }.of(file, it)).collect();
    if mentions != writes.len()
        || origins.iter().any(|it| it.texts.iter().any(|it| it.contains('<')))
    {
        return None;
    }
    let first = function.body.iter().find(|it| module.mentions(it, &|name| name == writer))?;
    let header = format!("{writer}.Header().Set(\"Content-Type\", \"text/plain; charset=utf-8\")");
    let fix = Fix::to(file, vec![Statement::around(file, first.span)?.before(&header)]);
    // Bytes may be a picture, whose type was guessed rightly. A middleware may have declared JSON.
    let is_text = origins.iter().all(|it| {
        it.adds_only(|it| !it.contains(['{', '[']))
            && !it.names.iter().any(|it| matches!(it.as_str(), "Body" | "ReadAll" | "FormFile"))
    });
    Some(fix.unless(is_text, "the response is always plain text"))
}
