//! The rules that give warnings and suggestions.

use super::Rule;

pub static ALL: &[&Rule] = &[];
