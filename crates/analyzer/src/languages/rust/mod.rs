mod package;

use cycle::change::Tree;

use super::{Language, Package, ParseError};
use crate::ir::Module;
use crate::models::{Models, embedded};

pub struct Rust;

impl Language for Rust {
    fn extensions(&self) -> &'static [&'static str] {
        &["rs"]
    }

    fn lower(&self, _path: &str, _text: &str) -> Result<Module, ParseError> {
        Err(ParseError { offset: 0, message: "its language is not supported".to_owned() })
    }

    fn package(&self, tree: &dyn Tree, path: &str) -> Option<Package> {
        package::around(tree, path)
    }

    fn models(&self) -> &'static Models {
        embedded!()
    }
}
