//! The rules about imports that break the project's structure.

mod import_cycle;
mod layer_violation;

use super::Rule;

pub static ALL: &[&Rule] = &[&import_cycle::RULE, &layer_violation::RULE];
