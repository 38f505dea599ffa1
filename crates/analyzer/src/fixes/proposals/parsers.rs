//! Reads as data what was run as code, and as text what was a pattern.

use semantic::project::Project;
use syntax::Language;
use taint::{Flow, StepKind};

use crate::fixes::imports::Wanted;
use crate::fixes::{Edit, Fix, string_of};

pub fn as_data(_: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let flow = flows.first()?;
    let (file, call) = (flow.sink.file, flow.sink.call()?);
    let is_built = flow.steps.iter().any(|it| matches!(it.kind, StepKind::Embedded(_)));
    let (module, function, assumes) = match (file.language, &*flow.callee) {
        _ if is_built || call.arguments.len() != 1 => return None,
        (Language::Python, "eval") => {
            (Some("ast"), "ast.literal_eval", "the text is a literal, never a formula")
        }
        (Language::JavaScript, "eval") => (None, "JSON.parse", "the text is JSON, never a formula"),
        (
            Language::Python,
            "pickle.loads" | "marshal.loads" | "dill.loads" | "jsonpickle.decode",
        ) => (Some("json"), "json.loads", "whatever writes this data is changed to write JSON"),
        (Language::Python, "pickle.load") => {
            (Some("json"), "json.load", "whatever writes this data is changed to write JSON")
        }
        _ => return None,
    };
    let mut edits =
        module.map_or(Some(Vec::new()), |it| Wanted::module(it).import(file, flow.sink.span))?;
    edits.push(Edit::replace(call.callee.span, function));
    Some(Fix::to(file, edits).assuming(assumes))
}

pub fn as_plain_text(_: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let mend = |flow: &&Flow<'_>| {
        let hole = flow.steps.iter().find(|it| matches!(it.kind, StepKind::Embedded(_)));
        let pattern = match flow.callee.is_empty() {
            true => flow.sink.file.module.ancestors(flow.sink.span).pop()?,
            false => flow.sink.call()?.positional(0)?,
        };
        let (file, span) =
            hole.map_or((flow.sink.file, pattern.span), |it| (it.place.file, it.place.span));
        let (mut edits, before, after) = match file.language {
            Language::Python => (Wanted::module("re").import(file, span)?, "re.escape(", ")"),
            Language::JavaScript => {
                (Vec::new(), "String(", r#").replace(/[.*+?^${}()|[\]\\]/g, "\\$&")"#)
            }
            Language::Java => (
                Wanted::member("java.util.regex", "Pattern").import(file, span)?,
                "Pattern.quote(",
                ")",
            ),
            _ => return None,
        };
        // A pattern that is kept in a variable may have other uses.
        if hole.is_some() {
            string_of(flow.sink.file, pattern)?;
        }
        edits.extend(Edit::wrap(span, before, after));
        Some(
            Fix::to(file, edits)
                .assuming("callers search for plain text, and never send a pattern"),
        )
    };
    Fix::all(flows.iter().map(mend))
}
