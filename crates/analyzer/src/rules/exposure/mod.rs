//! The rules about secrets that a running program gives away.

mod plaintext_password;
mod secret_in_browser;
mod secret_in_log;
mod secret_in_response;

use super::Rule;

pub static ALL: &[&Rule] = &[
    &plaintext_password::RULE,
    &secret_in_browser::RULE,
    &secret_in_log::RULE,
    &secret_in_response::RULE,
];
