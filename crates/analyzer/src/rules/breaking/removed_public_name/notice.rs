//! What a change tells users about its breaks.

use std::collections::HashSet;

use cycle::change::Change;
use cycle::files;

use crate::source::{Source, has_word};

const NOTE_WORDS: [&str; 9] = [
    "change", "history", "news", "release", "upgrad", "migrat", "breaking", "whatsnew", "deprecat",
];

/// The lines that a change adds to changelogs, changesets and upgrade notes.
pub struct Notices(String);

impl Notices {
    pub fn of(change: Change<'_>) -> Self {
        let mut added = String::new();
        for file in change.files {
            let Some(path) = file.new.as_deref().filter(|path| is_note(path)) else { continue };
            let before = file.old.as_ref().and_then(|path| change.old.read(path).ok());
            let before = Source::new(&before.unwrap_or_default()).text;
            let known: HashSet<_> = before.lines().collect();
            let after = Source::new(&change.new.read(path).unwrap_or_default()).text;
            added.extend(
                after.lines().filter(|line| !known.contains(line)).flat_map(|line| [line, "\n"]),
            );
        }
        Self(added)
    }

    /// Whether they name `name`, or a changeset asks for a major release of `package`.
    pub fn tell_of(&self, name: &str, package: &str) -> bool {
        let is_major = |line: &str| {
            line.split_once(':').is_some_and(|(key, step)| {
                key.trim_matches(['"', '\'', ' ']) == package && step.trim() == "major"
            })
        };
        has_word(&self.0, name) || self.0.lines().any(is_major)
    }
}

fn is_note(path: &str) -> bool {
    let path = path.to_lowercase();
    !files::is_source(&path)
        && !files::is_test(&path)
        && NOTE_WORDS.iter().any(|word| path.contains(word))
}

/// Whether the first number that is not zero went up, as from 1.4 to 2.0 or from 0.3 to 0.4.
pub fn is_major_step(old: Option<&str>, new: Option<&str>) -> bool {
    let series = |version: Option<&str>| {
        let mut numbers = version?.split(|c: char| !c.is_ascii_digit()).map(str::parse::<u64>);
        let major = numbers.next()?.ok()?;
        Some((major, if major == 0 { numbers.next()?.ok()? } else { 0 }))
    };
    series(old).zip(series(new)).is_some_and(|(old, new)| new > old)
}
