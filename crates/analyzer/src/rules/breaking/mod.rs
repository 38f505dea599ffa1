//! The rules about changes that break others' code.

mod api;
mod breaks;
mod documentation;
mod findings;
mod notice;
mod packages;
mod renames;
mod signatures;
mod texts;

use super::Rule;

pub static ALL: &[&Rule] = &[&texts::REMOVAL, &texts::SIGNATURE, &texts::REQUIREMENT];
