//! Which files of a language hold a word, without parsing them.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use cycle::change::Tree;
use cycle::files;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use syntax::Language;

/// A set of the texts of one shelf.
type Holders = u64;

const MAX_FILTER_SLOTS: usize = 1 << 15;

pub struct Mentions {
    shelves: Vec<Shelf>,
    /// For each word that was asked for, its holders on each shelf.
    known: Mutex<FxHashMap<String, Arc<[Holders]>>>,
}

/// Files that are read together, and that one look at their filter rules out together.
struct Shelf {
    paths: Vec<String>,
    texts: OnceLock<Vec<Text>>,
}

pub struct Text {
    pub path: String,
    pub bytes: Vec<u8>,
    filter: Arc<Filter>,
    itself: Holders,
}

/// A Bloom filter of words for each text of a shelf, side by side.
struct Filter(Vec<Holders>);

impl Mentions {
    /// Tests are left out: they hold no entry points, and their doubles implement nothing real.
    pub fn among<'a>(paths: impl Iterator<Item = &'a String>, language: Language) -> Self {
        let is_wanted = |path: &&String| {
            Language::of(path) == Some(language)
                && !files::is_test(path)
                && !files::is_vendored(path)
        };
        let paths: Vec<_> = paths.filter(is_wanted).cloned().collect();
        let shelf = |paths: &[String]| Shelf { paths: paths.to_vec(), texts: OnceLock::new() };
        Self {
            shelves: paths.chunks(Holders::BITS as usize).map(shelf).collect(),
            known: Mutex::default(),
        }
    }

    /// In the order of their paths.
    pub fn of(&self, tree: &dyn Tree, word: &str) -> Vec<&Text> {
        if self.shelves.iter().any(|shelf| shelf.texts.get().is_none()) {
            self.shelves.par_iter().for_each(|shelf| _ = shelf.texts(tree));
        }
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let found = known().get(word).cloned();
        let holders = found.unwrap_or_else(|| {
            let holders: Arc<[_]> =
                self.shelves.iter().map(|it| holders(it.texts(tree), word)).collect();
            known().entry(word.to_owned()).or_insert(holders).clone()
        });
        let shelves = self.shelves.iter().zip(holders.iter()).filter(|it| *it.1 != 0);
        shelves
            .flat_map(|(shelf, own)| {
                shelf.texts(tree).iter().filter(move |it| it.itself & own != 0)
            })
            .collect()
    }
}

fn holders(texts: &[Text], word: &str) -> Holders {
    let likely = texts.first().map_or(0, |text| text.filter.likely_holders(word));
    texts
        .iter()
        .filter(|it| it.itself & likely != 0 && it.spells(word))
        .fold(0, |all, it| all | it.itself)
}

impl Shelf {
    fn texts(&self, tree: &dyn Tree) -> &[Text] {
        self.texts.get_or_init(|| {
            let paths: Vec<_> = self.paths.iter().map(String::as_str).collect();
            let contents = tree.read_many(&paths).into_iter().map(Result::unwrap_or_default);
            let contents: Vec<_> = contents.collect();
            let filter = Arc::new(Filter::of(&contents));
            let text = |(index, (path, bytes)): (usize, (&String, _))| Text {
                path: path.clone(),
                bytes,
                filter: Arc::clone(&filter),
                itself: 1 << index,
            };
            self.paths.iter().zip(contents).enumerate().map(text).collect()
        })
    }
}

impl Text {
    pub fn has(&self, word: &str) -> bool {
        self.filter.likely_holders(word) & self.itself != 0 && self.spells(word)
    }

    fn spells(&self, word: &str) -> bool {
        offsets(&self.bytes, word).next().is_some()
    }
}

impl Filter {
    fn of(contents: &[Vec<u8>]) -> Self {
        let longest = contents.iter().map(Vec::len).max().unwrap_or_default();
        let mut filter = Self(vec![0; (longest / 2).next_power_of_two().min(MAX_FILTER_SLOTS)]);
        for (index, bytes) in contents.iter().enumerate() {
            each_word(bytes, |word| {
                filter.slots(word).into_iter().for_each(|slot| filter.0[slot] |= 1 << index);
            });
        }
        filter
    }

    fn likely_holders(&self, words: &str) -> Holders {
        let mut holders = Holders::MAX;
        each_word(words.as_bytes(), |word| {
            self.slots(word).into_iter().for_each(|slot| holders &= self.0[slot]);
        });
        holders
    }

    fn slots(&self, word: &[u8]) -> [usize; 2] {
        let hash = FxBuildHasher.hash_one(word) as usize;
        [hash, hash >> 16].map(|bits| bits & (self.0.len() - 1))
    }
}

/// Where `word` stands whole.
pub fn offsets<'a>(text: &'a [u8], word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_edge = |byte: Option<&u8>| !byte.is_some_and(|byte| is_in_word(*byte));
    memchr::memmem::find_iter(text, word).filter(move |&at| {
        !word.is_empty() && is_edge(text[..at].last()) && is_edge(text.get(at + word.len()))
    })
}

pub fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() | (byte == b'_')
}

/// Finds the edges of words in a mask of 64 bytes at a time, which spares a branch for each byte.
fn each_word(text: &[u8], mut visit: impl FnMut(&[u8])) {
    let mut start = None;
    for (number, chunk) in text.chunks(64).enumerate() {
        let inside = chunk.iter().rev().fold(0, |mask, it| mask << 1 | u64::from(is_in_word(*it)));
        let mut edges = inside ^ (inside << 1 | u64::from(start.is_some()));
        while edges != 0 {
            let at = number * 64 + edges.trailing_zeros() as usize;
            match start.take() {
                Some(start) => visit(&text[start..at]),
                None => start = Some(at),
            }
            edges &= edges - 1;
        }
    }
    start.into_iter().for_each(|start| visit(&text[start..]));
}
