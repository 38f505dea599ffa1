//! Regular expressions for the rules that read text.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

/// One of this crate's own regular expressions. Its classes are ASCII and it is built on first
/// use, since building costs more than most reviews spend on matching.
#[derive(Deserialize)]
#[serde(from = "String")]
pub struct Pattern {
    text: String,
    built: OnceLock<Regex>,
}

impl From<String> for Pattern {
    fn from(text: String) -> Self {
        Self { text, built: OnceLock::new() }
    }
}

impl Pattern {
    pub fn regex(&self) -> &Regex {
        self.built.get_or_init(|| {
            let built = RegexBuilder::new(&self.text).unicode(false).build();
            built.expect("the tests use every pattern")
        })
    }

    pub fn is_match(&self, text: impl AsRef<[u8]>) -> bool {
        self.regex().is_match(text.as_ref())
    }

    /// Where the first match ends.
    pub fn end(&self, text: &[u8]) -> Option<usize> {
        self.regex().find(text).map(|found| found.end())
    }
}

/// Declares patterns.
macro_rules! patterns {
    ($($(#[$comment:meta])* $name:ident = $pattern:expr;)*) => {
        $($(#[$comment])*
        static $name: std::sync::LazyLock<$crate::rules::pattern::Pattern> =
            std::sync::LazyLock::new(|| String::from($pattern).into());)*
    };
}
pub(super) use patterns;
