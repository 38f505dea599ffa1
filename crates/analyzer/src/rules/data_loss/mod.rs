//! The rules about changes that destroy stored data.

mod chain;
mod column_type;
mod destructive_migration;
mod destructive_query;
mod knowledge;
mod lost_filter;
mod queries;
mod recursive_delete;
mod selection;
mod sql;
mod step;
mod values;

pub use values::{Values, snake};

use super::Rule;

pub static ALL: &[&Rule] = &[
    &destructive_migration::RULE,
    &destructive_query::RULE,
    &lost_filter::RULE,
    &recursive_delete::RULE,
];
