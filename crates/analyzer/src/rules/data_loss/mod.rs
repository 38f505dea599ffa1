//! The rules about changes that destroy stored data.

mod destructive_migration;

use super::Rule;

pub static ALL: &[&Rule] = &[&destructive_migration::RULE];
