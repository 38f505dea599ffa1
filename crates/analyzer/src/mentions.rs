//! Which files of a language hold a word, without parsing them.

use std::hash::BuildHasher;

use cycle::change::Tree;
use cycle::files;
use rustc_hash::FxBuildHasher;

use crate::languages;

pub struct Mentions(Vec<Text>);

pub struct Text {
    pub path: String,
    pub bytes: Vec<u8>,
    /// One bit for each word's hash, which rules most files out at a glance.
    words: Vec<u64>,
}

impl Mentions {
    /// Tests are left out: they hold no entry points, and their doubles implement nothing real.
    pub fn read(tree: &dyn Tree, language: usize) -> Self {
        let mut paths: Vec<_> = tree.paths().iter().map(String::as_str).collect();
        paths.retain(|path| {
            languages::index_of(path) == Some(language)
                && !files::is_test(path)
                && !files::is_vendored(path)
        });
        let contents = tree.read_many(&paths);
        Self(
            paths
                .into_iter()
                .zip(contents)
                .filter_map(|(path, it)| Some(Text::new(path, it.ok()?)))
                .collect(),
        )
    }

    /// In the order of their paths.
    pub fn of(&self, word: &str) -> Vec<&Text> {
        self.0.iter().filter(|text| text.has(word)).collect()
    }
}

impl Text {
    fn new(path: &str, bytes: Vec<u8>) -> Self {
        let mut words = vec![0; (bytes.len() / 64).max(16).next_power_of_two()];
        for word in words_of(&bytes) {
            let (index, bit) = position(word, words.len());
            words[index] |= bit;
        }
        Self { path: path.to_owned(), bytes, words }
    }

    pub fn has(&self, word: &str) -> bool {
        let may_have = |word| {
            let (index, bit) = position(word, self.words.len());
            self.words[index] & bit != 0
        };
        words_of(word.as_bytes()).all(may_have) && offsets(&self.bytes, word).next().is_some()
    }
}

/// Where `word` stands whole.
pub fn offsets<'a>(text: &'a [u8], word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_edge = |byte: Option<&u8>| !byte.is_some_and(is_in_word);
    memchr::memmem::find_iter(text, word).filter(move |&at| {
        !word.is_empty() && is_edge(text[..at].last()) && is_edge(text.get(at + word.len()))
    })
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

fn words_of(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !is_in_word(byte)).filter(|word| !word.is_empty())
}

fn position(word: &[u8], slots: usize) -> (usize, u64) {
    let hash = FxBuildHasher.hash_one(word) as usize;
    ((hash >> 6) & (slots - 1), 1 << (hash & 63))
}
