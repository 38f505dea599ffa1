//! Checks the signature of a token that was only decoded.

use semantic::project::Project;
use syntax::Language;
use syntax::file::File;
use syntax::ir::*;
use taint::Flow;

use crate::fixes::imports::Wanted;
use crate::fixes::layout::{is_repeatable, is_typescript, quoted_like};
use crate::fixes::{Edit, Fix, called_name};

pub fn verify(project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let flow = flows.first()?;
    let (file, call) = (flow.sink.file, flow.sink.call()?);
    let (token, mut edits) = (call.positional(0)?, Vec::new());
    let given =
        call.keyword("key").or(call.positional(1)).filter(|_| file.language == Language::Python);
    let key =
        given.or_else(|| signing_key(project, file)).map(|it| file.source.code(it.span).to_owned());
    let (key, rest) = match (file.language, &*flow.callee) {
        (Language::Python, "jwt.decode" | "jose.jwt.decode") => {
            if key.is_none() {
                edits.extend(Wanted::module("os").import(file, token.span)?);
            }
            (
                key.unwrap_or(quoted_like(file, "os.environ[\"JWT_SECRET\"]")),
                "algorithms=[\"HS256\"]",
            )
        }
        (Language::JavaScript, "jsonwebtoken.decode") if call.arguments.len() == 1 => {
            let end = call.method().map(|_| call.callee.span.end)?;
            edits.push(Edit::replace(Span::new(end - "decode".len() as u32, end), "verify"));
            let cast = if is_typescript(file) { " as string" } else { "" };
            (key.unwrap_or(format!("process.env.JWT_SECRET{cast}")), "{ algorithms: [\"HS256\"] }")
        }
        _ => return None,
    };
    let others = Span::new(token.span.end, call.arguments.last()?.value.span.end);
    edits.push(Edit::replace(others, format!(", {key}, {}", quoted_like(file, rest))));
    // A literal key is a secret, which a message must not show.
    let named =
        if key.starts_with(['"', '\'']) { "this key".to_owned() } else { format!("`{key}`") };
    Some(Fix::to(file, edits).assuming(format!(
        "the tokens are signed with {named} and HS256, and the caller handles a bad one"
    )))
}

/// That with which the same file signs its tokens, if every function can name it.
fn signing_key<'f>(project: &Project<'_>, file: &'f File) -> Option<&'f Node> {
    let mut keys = Vec::new();
    file.module.walk_function(TOP_LEVEL, &mut |node| {
        let call = node.as_call().filter(|it| matches!(called_name(it), Some("encode" | "sign")));
        let is_tokens = |it: &&Call| it.callee.root_name().is_some_and(|it| it == "jwt");
        keys.extend(call.filter(is_tokens).and_then(|it| it.positional(1)));
    });
    let is_global = |key: &&Node| {
        let scope = file.module.function_at(key.span);
        key.root_name().is_some_and(|name| {
            project.local(file, scope, name).is_none_or(|it| it.scope == TOP_LEVEL)
        })
    };
    keys.into_iter().find(|it| is_global(it) && is_repeatable(it))
}
