//! Regular expressions for the rules that read text.

use regex::bytes::{Regex, RegexBuilder};
use serde::{Deserialize, Deserializer};

/// A regular expression with ASCII classes, which is quick to build and to run on any text.
pub struct Pattern(pub Regex);

impl Pattern {
    /// For patterns that are written in this crate.
    pub fn fixed(pattern: &str) -> Self {
        Self::new(pattern).expect("the tests use every fixed pattern")
    }

    fn new(pattern: &str) -> Result<Self, regex::Error> {
        RegexBuilder::new(pattern).unicode(false).build().map(Self)
    }

    pub fn is_match(&self, text: impl AsRef<[u8]>) -> bool {
        self.0.is_match(text.as_ref())
    }

    /// Where the first match ends.
    pub fn end(&self, text: &[u8]) -> Option<usize> {
        self.0.find(text).map(|found| found.end())
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Self::new(&String::deserialize(input)?).map_err(serde::de::Error::custom)
    }
}

/// Declares patterns that are built on first use.
macro_rules! patterns {
    ($($(#[$comment:meta])* $name:ident = $pattern:expr;)*) => {
        $($(#[$comment])*
        static $name: std::sync::LazyLock<$crate::rules::pattern::Pattern> =
            std::sync::LazyLock::new(|| $crate::rules::pattern::Pattern::fixed(&$pattern));)*
    };
}
pub(super) use patterns;
