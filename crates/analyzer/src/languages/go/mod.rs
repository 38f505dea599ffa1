use super::{Language, ParseError};
use crate::ir::Module;
use crate::models::{Models, embedded};

pub struct Go;

impl Language for Go {
    fn extensions(&self) -> &'static [&'static str] {
        &["go"]
    }

    fn lower(&self, _path: &str, _text: &str) -> Result<Module, ParseError> {
        Err(ParseError { offset: 0, message: "its language is not supported".to_owned() })
    }

    fn models(&self) -> &'static Models {
        embedded!()
    }
}
