//! Lets the server fetch only from hosts that its environment lists.

use semantic::project::Project;
use syntax::Language;
use taint::Flow;

use crate::fixes::Fix;
use crate::fixes::imports::Wanted;
use crate::fixes::layout::{fresh_name, is_typescript, quoted_like};
use crate::fixes::refusal::{Refusal, Tested};

const VARIABLE: &str = "ALLOWED_FETCH_HOSTS";

pub fn allow_listed(_: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let flow = flows.first()?;
    let (file, call) = (flow.sink.file, flow.sink.call()?);
    // These take a method or options first.
    if flow.callee.ends_with("request") || flow.callee.ends_with("stream") {
        return None;
    }
    let value = call.keyword("url").or(call.positional(0))?;
    let is_address = !matches!(value.kind, syntax::ir::NodeKind::Record(_));
    let tested = Tested::as_it_is(file, value).or_else(|| {
        let name = fresh_name(
            file,
            value.span,
            &format!("url {}", file.source.line(value.span.start)),
            0,
        )?;
        Some(Tested::in_variable(file, value, name, ""))
    });
    let (tested, mut edits) = (tested.filter(|_| is_address)?, Vec::new());
    let (name, comma) = (&tested.name, quoted_like(file, "\",\""));
    let condition = match file.language {
        Language::Python => {
            edits.extend(Wanted::module("os").import(file, value.span)?);
            edits.extend(Wanted::member("urllib.parse", "urlsplit").import(file, value.span)?);
            // `requests` ends the host at a backslash, and `urlsplit` does not, so the user's part counts too.
            let hosts = quoted_like(file, &format!("os.environ[\"{VARIABLE}\"]"));
            format!("urlsplit({name}).netloc not in {hosts}.split({comma})")
        }
        Language::JavaScript => {
            let text = if is_typescript(file) { format!("String({name})") } else { name.clone() };
            format!("!process.env.{VARIABLE}?.split({comma}).includes(new URL({text}).host)")
        }
        _ => return None,
    };
    let refusal = Refusal { status: Some(400), message: "Host is not allowed" };
    let assumes = format!(
        "`{VARIABLE}` lists the hosts that may be fetched, with commas, and none of them redirects elsewhere"
    );
    Some(tested.refused_if(&condition, refusal, edits)?.assuming(assumes))
}
