//! Edits by words and lines. Most edits by bytes are syntax errors, which no rule gets to see.

use fastrand::Rng;

const ODD: [&str; 16] = [
    "é",
    "終",
    "𝒳",
    "İ",
    "\u{a0}",
    "\"\"",
    "''",
    "()",
    "[]",
    "{}",
    "\\",
    "%",
    "$",
    "-1",
    "_",
    "99999999999999999999",
];

pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    let text = str::from_utf8(&data[..size]).ok().filter(|text| !text.is_empty());
    match text.filter(|_| rng.u8(..5) > 0).map(|text| edited(text, &mut rng)) {
        Some(text) if text.len() <= max_size => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}

fn edited(text: &str, rng: &mut Rng) -> String {
    let mut pieces = match rng.u8(..4) {
        0 => text.split_inclusive('\n').collect(),
        _ => words_and_marks(text),
    };
    let (at, other) = (rng.usize(..pieces.len()), rng.usize(..pieces.len()));
    let mut run = |start: usize| group(&pieces, start, rng.usize(1..4));
    let (here, there) = (run(at), run(other));
    let copy = pieces[there].to_vec();
    match rng.u8(..8) {
        0 => drop(pieces.drain(here)),
        1 => drop(pieces.splice(at..at, copy)),
        2 => drop(pieces.splice(here, copy)),
        3 => pieces.insert(at, ODD[rng.usize(..ODD.len())]),
        4 => pieces[at] = ODD[rng.usize(..ODD.len())],
        _ => {
            let from = |start: usize| (start..pieces.len()).find(|&it| is_word(pieces[it]));
            if let (Some(at), Some(other)) = (from(at), from(other)) {
                pieces[at] = pieces[other];
            }
        }
    }
    pieces.concat()
}

/// `least` pieces from `start`, and more until their brackets are closed.
fn group(pieces: &[&str], start: usize, least: usize) -> std::ops::Range<usize> {
    let (mut end, mut depth) = (start, 0);
    while end < pieces.len() && (end < start + least || depth > 0) {
        match pieces[end] {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" if depth == 0 => break,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        end += 1;
    }
    start..end
}

fn words_and_marks(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while let Some(first) = text.chars().next() {
        let word = text.find(|c| !is_in_word(c)).unwrap_or(text.len());
        let (piece, rest) = text.split_at(word.max(first.len_utf8()));
        pieces.push(piece);
        text = rest;
    }
    pieces
}

fn is_word(piece: &str) -> bool {
    piece.starts_with(is_in_word)
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
