//! The rules about how an application uses its database.

mod missing_transaction;
mod unbounded_query;

use super::Rule;

pub static ALL: &[&Rule] = &[&missing_transaction::RULE, &unbounded_query::RULE];
