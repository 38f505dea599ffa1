//! The rules about who may reach a route or a record.

mod disabled_csrf_check;
mod fail_open_check;
mod forgeable_check;
mod generic_views;
mod handling;
mod lost_owner_check;
mod missing_owner_check;
mod missing_row_security;
mod owners;
mod self_granted_right;
mod table;
mod unguarded_route;
mod unsigned_webhook;
mod unthrottled_login;
mod whole_writes;

pub use handling::{Stage, stages};
pub use table::{Table, review};

use super::Rule;

pub static ALL: &[&Rule] = &[
    &disabled_csrf_check::RULE,
    &fail_open_check::RULE,
    &forgeable_check::RULE,
    &lost_owner_check::RULE,
    &missing_owner_check::RULE,
    &missing_row_security::RULE,
    &self_granted_right::RULE,
    &unguarded_route::RULE,
    &unsigned_webhook::RULE,
    &unthrottled_login::RULE,
];
