//! One parsed file, and the limits on what is parsed.

mod outline;

use std::sync::OnceLock;

pub use outline::Declaration;
use outline::Outline;

use crate::crash;
use crate::ir::{Call, Module, Node, Span};
use crate::languages::Language;
use crate::text::Source;

/// How the reason starts for a file that no parser was given.
pub const TOO_LARGE: &str = "over the size limit";
const MAX_MEBIBYTES: usize = 4;
const MAX_TOKENS: usize = 500_000;
/// A file up to this size fits a worker's stack even if each byte is a token.
const UNCOUNTED_BYTES: usize = (128 << 20) / STACK_BYTES_PER_TOKEN;
/// The parsers recurse, at worst once for each token.
const STACK_BYTES_PER_TOKEN: usize = if cfg!(debug_assertions) { 8192 } else { 2048 };

pub struct File {
    pub path: String,
    pub language: Language,
    pub source: Source,
    pub module: Module,
    /// Its declarations, read when a rule first asks for them.
    outline: OnceLock<Outline>,
}

impl File {
    pub fn parse(path: &str, language: Language, bytes: &[u8]) -> Result<Self, String> {
        if bytes.len() > MAX_MEBIBYTES << 20 {
            return Err(format!("{TOO_LARGE} of {MAX_MEBIBYTES} MiB"));
        }
        let mut source = Source::new(bytes);
        let tokens =
            if bytes.len() <= UNCOUNTED_BYTES { bytes.len() } else { most_tokens(&source.text) };
        if tokens > MAX_TOKENS {
            return Err(format!("{TOO_LARGE} of {MAX_TOKENS} tokens"));
        }
        let stack = (1 << 20) + tokens * STACK_BYTES_PER_TOKEN;
        let lower = || stacker::maybe_grow(stack, stack, || language.lower(path, &source.text));
        let module =
            crash::caught(lower).map_err(|cause| format!("the parser failed: {cause}"))?.map_err(
                |error| format!("line {}: {}", source.line(error.offset), error.message),
            )?;
        source.set_comments(&module.comments);
        Ok(Self { path: path.to_owned(), language, source, module, outline: OnceLock::new() })
    }

    /// Nothing is parsed, so no limit applies.
    pub fn plain(path: &str, bytes: &[u8]) -> Option<Self> {
        let (source, language) = (Source::new(bytes), Language::Plain);
        let module = language.lower(path, &source.text).ok()?;
        Some(Self { path: path.to_owned(), language, source, module, outline: OnceLock::new() })
    }

    pub fn function_name_at(&self, span: Span) -> String {
        self.module.qualified_name(self.module.function_at(span))
    }
}

/// An upper bound: every mark and every word counts, in strings and comments too.
fn most_tokens(text: &str) -> usize {
    let count = |(tokens, was_in_word): (usize, bool), c: char| {
        let is_mark = c.is_ascii_punctuation();
        let is_in_word = !(is_mark | c.is_whitespace());
        (tokens + usize::from(is_mark | is_in_word & !was_in_word), is_in_word)
    };
    text.chars().fold((0, false), count).0
}

/// A stretch of code in a file.
#[derive(Clone, Copy)]
pub struct Place<'p> {
    pub file: &'p File,
    pub span: Span,
}

impl<'p> Place<'p> {
    pub fn normalised(self) -> String {
        self.file.source.normalised(self.span)
    }

    pub fn first_line(self) -> Self {
        let Span { start, end } = self.span;
        Self { span: Span::new(start, end.min(self.file.source.line_end(start))), ..self }
    }

    /// The innermost call around it.
    pub fn call(self) -> Option<&'p Call> {
        self.file.module.ancestors(self.span).into_iter().rev().find_map(Node::as_call)
    }

    pub fn contains(self, other: Self) -> bool {
        self.file == other.file && self.span.contains(other.span)
    }

    /// Orders places as a report lists them.
    pub fn key(self) -> (&'p str, Span) {
        (&self.file.path, self.span)
    }
}

impl PartialEq for Place<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.file == other.file && self.span == other.span
    }
}

// A project parses each path once, so a file's address identifies it.
impl PartialEq for File {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for File {}

impl std::hash::Hash for File {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}
