//! The JavaScript and TypeScript front end, JSX included.

mod arena;
pub mod components;
pub(super) mod declarations;
mod definitions;
mod expressions;
mod frameworks;
mod jsx;
mod modules;
mod patterns;
mod statements;

use oxc_parser::{ParseOptions, Parser};
use oxc_span::GetSpan;

use super::ParseError;
use super::builder::{Builder, Lowering};
use crate::ir::{Module, Name, Span, Timing};

/// In the order in which an import without one tries them.
pub const EXTENSIONS: &[&str] =
    &["ts", "tsx", "js", "jsx", "mts", "mjs", "cts", "cjs", "vue", "svelte", "astro"];

pub fn lower(path: &str, text: &str) -> Result<Module, ParseError> {
    let (dialect, text) = &components::code(path, text);
    let options = ParseOptions {
        allow_return_outside_function: true,
        preserve_parens: false,
        ..ParseOptions::default()
    };
    arena::with(|allocator| {
        let parsed = Parser::new(allocator, text, *dialect).with_options(options).parse();
        if let Some(error) = parsed.diagnostics.iter().next() {
            let offset = error.labels.first().map_or(0, |label| label.offset());
            return Err(ParseError { offset, message: error.message.to_string() });
        }
        let mut lowerer = Lowerer { builder: Builder::new(text), next_name: Name::default() };
        let body = lowerer.statements(&parsed.program.body);
        let mut module = lowerer.builder.finish(body)?;
        module.comments = parsed.program.comments.iter().map(|it| span(&it.span)).collect();
        if frameworks::has_server_directive(&parsed.program.directives) {
            frameworks::make_exports_server_actions(&mut module);
        }
        // A component's markup uses imports too.
        if dialect.is_typescript() && !components::is_component(path) {
            modules::mark_erased_imports(&mut module, dialect.is_typescript_definition());
        }
        // Its script runs when it is shown, by which time whatever it imports has loaded.
        let eager = module
            .imports
            .iter_mut()
            .filter(|it| it.timing == Timing::Eager && components::is_component(path));
        eager.for_each(|it| it.timing = Timing::Lazy);
        Ok(module)
    })
}

struct Lowerer {
    builder: Builder,
    /// The name for the function or class that is lowered next, if it has none of its own.
    next_name: Name,
}

impl Lowering for Lowerer {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

fn span(node: &impl GetSpan) -> Span {
    Span::new(node.span().start, node.span().end)
}
