//! Regular expressions that are part of the source.

/// For patterns written in this crate, each of which some test compiles.
pub(crate) fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("a built-in pattern is valid")
}
