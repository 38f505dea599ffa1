//! Regular expressions in model files.

use regex::bytes::{Regex, RegexBuilder};
use serde::{Deserialize, Deserializer};

/// A regular expression whose classes are ASCII, which makes it quick to compile.
pub struct Pattern(Regex);

impl Pattern {
    pub fn is_match(&self, text: &str) -> bool {
        self.0.is_match(text.as_bytes())
    }

    /// The first group that took part in each match.
    pub fn captured<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let groups = self
            .0
            .captures_iter(text.as_bytes())
            .filter_map(|it| it.iter().skip(1).flatten().next());
        groups.filter_map(|group| text.get(group.range())).collect()
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        RegexBuilder::new(&String::deserialize(deserializer)?)
            .unicode(false)
            .build()
            .map(Self)
            .map_err(serde::de::Error::custom)
    }
}
