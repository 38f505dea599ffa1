//! The API of npm packages.

mod commonjs;
mod declarations;
mod manifest;
mod members;
mod modules;

use cycle::change::Tree;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;

use super::JavaScript;
use crate::file::File;
use crate::fixes::Edit;
use crate::languages::package::*;
use crate::source::Source;

const BUILTINS: &str = "AbortController AggregateError Blob Buffer Event EventTarget File FormData Headers Map \
    Promise Request Response Set Symbol TextDecoder TextEncoder URL URLSearchParams WeakMap WebSocket __dirname \
    __filename atob btoa console crypto document escape fetch globalThis history location name navigator open \
    performance process queueMicrotask requestAnimationFrame require self setImmediate structuredClone window";

struct Reader<'s> {
    source: &'s Source,
    is_typed: bool,
}

impl Dialect for JavaScript {
    fn habits(&self) -> Habits {
        Habits {
            hides_unexported: true,
            builtins: BUILTINS,
            manifest: Some("package.json"),
            separator: ".",
            ..Habits::default()
        }
    }

    fn outline(&self, file: &File) -> Option<Item> {
        let (path, source) = (file.path.as_str(), &file.source);
        let dialect = SourceType::from_path(path).ok()?;
        let dialect = if dialect.is_javascript() { dialect.with_jsx(true) } else { dialect };
        let options =
            ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
        super::arena::with(|allocator| {
            let parsed =
                Parser::new(allocator, &source.text, dialect).with_options(options).parse();
            let reader = Reader { source, is_typed: dialect.is_typescript() };
            let members = reader.module(&parsed.program.body, dialect.is_typescript_definition());
            parsed.diagnostics.is_empty().then(|| Item::module(members))
        })
    }

    fn package(&self, tree: &dyn Tree, path: &str) -> Option<Package> {
        manifest::around(tree, path)
    }

    fn alias(&self, rename: &Rename<'_>) -> Option<Vec<Edit>> {
        let (old, new, offer) = (rename.old_name, rename.new_name(), rename.offer);
        let text = &offer.file.source.text;
        let note = format!("/** @deprecated Use `{new}`. */");
        let end = if text.contains(";\n") { ";" } else { "" };
        if rename.is_member() {
            let signature = offer.signature.as_ref().filter(|it| it.is_lenient)?;
            offer.parent().filter(|it| it.kind == Kind::Class && it.span.contains(offer.span))?;
            let start = if signature.receiver == Receiver::None { "static " } else { "" };
            let call = format!("{}return this.{new}(...args){end}", rename.step());
            return rename
                .after(1, &[note, format!("{start}{old}(...args) {{"), call, "}".to_owned()]);
        }
        let is_type = ["type ", "interface "]
            .iter()
            .any(|it| rename.definition.code().trim_start_matches("export ").starts_with(it));
        let keyword = if is_type { "export type" } else { "export" };
        let quote = if text.contains("from \"") { '"' } else { '\'' };
        let alias = match &offer.target {
            _ if text.contains("module.exports")
                || text.contains("\nexports.")
                || text.starts_with("exports.") =>
            {
                format!("module.exports.{old} = module.exports.{new}")
            }
            Some(Reference { module: Some(module), path }) => {
                format!("{keyword} {{ {} as {old} }} from {quote}{module}{quote}", path.first()?)
            }
            // An export under another name binds nothing in the file.
            _ if text.contains(&format!(" as {new}")) => return None,
            _ => format!("{keyword} {{ {new} as {old} }}"),
        };
        Some(vec![Edit::insert(text.trim_end().len() as u32, format!("\n\n{note}\n{alias}{end}"))])
    }
}
