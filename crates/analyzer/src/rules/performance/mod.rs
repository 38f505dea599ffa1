//! The rules about work that grows faster than it needs to.

mod quadratic_search;

use super::Rule;

pub static ALL: &[&Rule] = &[&quadratic_search::RULE];
