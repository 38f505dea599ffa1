//! The rules about imports that break the project's structure.

mod contract;
mod edge;
mod forbidden_import;
mod import_contract;
mod import_cycle;
mod layer_violation;
mod search;

use super::Rule;

pub static ALL: &[&Rule] =
    &[&forbidden_import::RULE, &import_contract::RULE, &import_cycle::RULE, &layer_violation::RULE];
