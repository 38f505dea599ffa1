//! The rules about changes that break others' code.

mod removed_public_name;

use super::Rule;

pub static ALL: &[&Rule] = &[&removed_public_name::RULE];
