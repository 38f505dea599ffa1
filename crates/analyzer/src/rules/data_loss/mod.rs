//! The rules about changes that destroy stored data.

mod destructive_migration;
mod destructive_query;
mod failing_migration;
mod knowledge;
mod lost_filter;
mod queries;
mod recursive_delete;
mod schema_reset;
mod selection;
mod values;

pub use queries::is_application;

use super::Rule;

pub static ALL: &[&Rule] = &[
    &destructive_migration::RULE,
    &destructive_query::RULE,
    &failing_migration::RULE,
    &lost_filter::RULE,
    &schema_reset::RULE,
    &recursive_delete::RULE,
];
