//! The API of npm packages.

mod commonjs;
mod items;
mod members;
mod modules;

use oxc_parser::{ParseOptions, Parser};

use super::components;
use crate::declarations::*;
use crate::text::Source;

const BUILTINS: &str = "AbortController AggregateError Blob Buffer Event EventTarget File FormData Headers Map \
    Promise Request Response Set Symbol TextDecoder TextEncoder URL URLSearchParams WeakMap WebSocket __dirname \
    __filename atob btoa console crypto document escape fetch globalThis history location name navigator open \
    performance process queueMicrotask requestAnimationFrame require self setImmediate structuredClone window";

struct Reader<'s> {
    source: &'s Source,
    is_typed: bool,
}

pub fn semantics() -> Semantics {
    Semantics {
        hides_unexported: true,
        builtins: BUILTINS,
        manifest: Some("package.json"),
        separator: ".",
        ..Semantics::default()
    }
}

pub fn read(path: &str, source: &Source) -> Option<Item> {
    // What a component offers is its compiler's to say.
    if components::is_component(path) {
        return None;
    }
    let (dialect, _) = components::code(path, &source.text);
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    super::arena::with(|allocator| {
        let parsed = Parser::new(allocator, &source.text, dialect).with_options(options).parse();
        let reader = Reader { source, is_typed: dialect.is_typescript() };
        let members = reader.module(&parsed.program.body, dialect.is_typescript_definition());
        parsed.diagnostics.is_empty().then(|| Item::module(members))
    })
}
