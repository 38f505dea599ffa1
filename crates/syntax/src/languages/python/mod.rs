//! The Python front end. The parser's unstable API stays inside this folder.

mod constraints;
pub(super) mod declarations;
mod definitions;
mod exports;
mod expressions;
mod statements;
mod strings;
mod types;

use ruff_python_ast::token::TokenKind;
use ruff_text_size::Ranged;

use super::ParseError;
use super::builder::{Builder, Lowering};
use crate::ir::{Module, Span};

pub fn lower(path: &str, text: &str) -> Result<Module, ParseError> {
    let parsed = ruff_python_parser::parse_module(text).map_err(|error| ParseError {
        offset: error.location.start().into(),
        message: error.error.to_string(),
    })?;
    let mut lowerer = Lowerer { builder: Builder::new(text) };
    let body = lowerer.statements(&parsed.syntax().body);
    let mut module = lowerer.builder.finish(body)?;
    let comments = parsed.tokens().iter().filter(|token| token.kind() == TokenKind::Comment);
    module.comments.extend(comments.map(span));
    module.comments.sort();
    exports::list(&mut module, path);
    Ok(module)
}

struct Lowerer {
    builder: Builder,
}

impl Lowering for Lowerer {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

fn span(node: &impl Ranged) -> Span {
    Span::new(node.start().into(), node.end().into())
}
