//! A secret in a text.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// A vendor's format.
    Certain,
    /// A private key, which anyone can make for a test.
    Key,
    /// A random value where a secret belongs.
    Sure,
    /// A value that a person thought up, and that works as a secret.
    Chosen,
    /// It is random, but may be public or of no worth.
    Likely,
    /// It may well be a default for development.
    Weak,
}

pub struct Secret {
    /// The bytes to hide.
    pub range: Range<usize>,
    /// What tells it from other secrets, however it is laid out.
    pub value: String,
    /// The subject of a sentence about it. It holds no part of the value.
    pub subject: String,
    pub confidence: Confidence,
}

impl Secret {
    pub fn new(text: &str, range: Range<usize>, subject: String, confidence: Confidence) -> Self {
        let value = text.get(range.clone()).unwrap_or_default().to_owned();
        Self { range, value, subject, confidence }
    }
}

/// Up to `length` bytes before `offset`. Bounds keep the work linear on very long lines.
pub fn before(text: &str, offset: usize, length: usize) -> &[u8] {
    &text.as_bytes()[offset.saturating_sub(length)..offset]
}

pub fn after(text: &str, offset: usize, length: usize) -> &[u8] {
    &text.as_bytes()[offset..text.len().min(offset + length)]
}
