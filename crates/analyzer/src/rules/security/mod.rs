//! The rules that the library models drive: each gives words to one kind of sink or misuse.

mod sql_injection;
mod xss;

use super::{Check, Rule, flow};

pub static ALL: &[&Rule] = &[&sql_injection::RULE, &xss::RULE];
