//! Regular expressions, built on first use: building costs more than most reviews spend on matching.

use std::cell::Cell;
use std::ops::Deref;
use std::sync::OnceLock;

use regex::bytes::{Match, Regex, RegexBuilder};
use serde::{Deserialize, Deserializer};

use crate::ir::Span;

/// Matches bytes. Its classes are ASCII, which makes it quick to build.
pub struct Pattern {
    text: String,
    built: OnceLock<Regex>,
}

thread_local! {
    static IS_CHECKING: Cell<bool> = const { Cell::new(false) };
}

impl Pattern {
    /// Makes a bad pattern an error of the `read` that deserializes it. For what users write.
    pub fn checking<T>(read: impl FnOnce() -> T) -> T {
        IS_CHECKING.set(true);
        let result = read();
        IS_CHECKING.set(false);
        result
    }

    fn build(&self) -> Result<Regex, regex::Error> {
        RegexBuilder::new(&self.text).unicode(false).build()
    }

    pub fn is_match(&self, text: impl AsRef<[u8]>) -> bool {
        // Where its search for a literal stalls, the library's own `is_match` takes its slowest engine.
        self.shortest_match(text.as_ref()).is_some()
    }

    /// Where the first match ends.
    pub fn end(&self, text: &[u8]) -> Option<usize> {
        self.find(text).map(|found| found.end())
    }

    /// The first group that took part in each match.
    pub fn captured<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let matches = self.captures_iter(text.as_bytes());
        let groups = matches.filter_map(|it| it.iter().skip(1).flatten().next());
        groups.filter_map(|group| text.get(group.range())).collect()
    }
}

pub fn span_of(found: Match<'_>) -> Span {
    Span::new(found.start() as u32, found.end() as u32)
}

impl Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        self.built.get_or_init(|| self.build().expect(TESTED))
    }
}

impl From<String> for Pattern {
    fn from(text: String) -> Self {
        Self { text, built: OnceLock::new() }
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let pattern = Self::from(String::deserialize(deserializer)?);
        if IS_CHECKING.get() {
            pattern.build().map_err(serde::de::Error::custom)?;
        }
        Ok(pattern)
    }
}

pub const TESTED: &str = "the tests build each of the built-in patterns";

/// Declares each as a [`Pattern`], or after `unicode:` as a regular expression over text, whose
/// classes know every script.
#[macro_export]
macro_rules! patterns {
    (unicode: $($(#[$comment:meta])* $name:ident = $pattern:expr;)*) => {
        $($(#[$comment])*
        static $name: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new($pattern).expect($crate::text::pattern::TESTED)
        });)*
    };
    ($($(#[$comment:meta])* $name:ident = $pattern:expr;)*) => {
        $($(#[$comment])*
        static $name: std::sync::LazyLock<$crate::text::pattern::Pattern> =
            std::sync::LazyLock::new(|| String::from($pattern).into());)*
    };
}
pub use patterns;
