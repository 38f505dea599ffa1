//! The JavaScript and TypeScript front end, JSX included.

mod arena;
mod definitions;
mod expressions;
mod fixes;
mod frameworks;
mod jsx;
mod modules;
mod package;
mod patterns;
mod resolver;
mod statements;
mod writer;

use cycle::change::Tree;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType};

use super::builder::{Builder, Lowering};
use super::{Language, ParseError, Resolver};
use crate::file::File;
use crate::fixes::{Edit, Fix, Writer};
use crate::ir::{Module, Name, Span};
use crate::models::{Models, embedded};
use crate::project::Project;
use crate::taint::Flow;

/// In the order in which an import without one tries them.
const EXTENSIONS: &[&str] = &["ts", "tsx", "js", "jsx", "mts", "mjs", "cts", "cjs"];

pub struct JavaScript;

impl Language for JavaScript {
    fn name(&self) -> &'static str {
        "JavaScript"
    }

    fn extensions(&self) -> &'static [&'static str] {
        EXTENSIONS
    }

    fn lower(&self, path: &str, text: &str) -> Result<Module, ParseError> {
        let dialect = SourceType::from_path(path).unwrap_or_default();
        let dialect = if dialect.is_javascript() { dialect.with_jsx(true) } else { dialect };
        let options = ParseOptions {
            allow_return_outside_function: true,
            preserve_parens: false,
            ..ParseOptions::default()
        };
        arena::with(|allocator| {
            let parsed = Parser::new(allocator, text, dialect).with_options(options).parse();
            if let Some(error) = parsed.diagnostics.iter().next() {
                let offset = error.labels.first().map_or(0, |label| label.offset());
                return Err(ParseError { offset, message: error.message.to_string() });
            }
            let mut lowerer = Lowerer { builder: Builder::new(text), next_name: Name::default() };
            let body = lowerer.statements(&parsed.program.body);
            let mut module = lowerer.builder.finish(body)?;
            if frameworks::has_server_directive(&parsed.program.directives) {
                frameworks::make_exports_server_actions(&mut module);
            }
            if dialect.is_typescript() {
                modules::mark_erased_imports(&mut module, dialect.is_typescript_definition());
            }
            Ok(module)
        })
    }

    fn models(&self) -> &'static Models {
        embedded!(
            "javascript/core",
            "javascript/browser",
            "javascript/clients",
            "javascript/crypto",
            "javascript/databases",
            "javascript/files",
            "javascript/interpreters",
            "javascript/servers",
            "javascript/frameworks"
        )
    }

    fn resolver<'t>(&self, tree: &'t dyn Tree) -> Option<Box<dyn Resolver + 't>> {
        Some(Box::new(resolver::Modules::new(tree)))
    }

    fn fix(&self, project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
        fixes::fix(project, flows)
    }

    fn tidy(&self, before: &File, after: &File) -> Vec<Edit> {
        fixes::tidy(before, after)
    }

    fn dialect(&self) -> Option<&'static dyn super::package::Dialect> {
        Some(&JavaScript)
    }

    fn writer(&self) -> Option<&'static dyn Writer> {
        Some(&JavaScript)
    }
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

/// Reads a manifest or a compiler configuration, which may hold comments.
fn read_json(tree: &dyn Tree, path: &str) -> Option<serde_json::Value> {
    /// The parser recurses once for each level.
    const MAX_BRACKETS: usize = 10_000;
    let text = tree.contains(path).then(|| tree.text(path))??;
    (text.matches(['{', '[']).count() <= MAX_BRACKETS).then(|| json5::from_str(&text).ok())?
}
