//! The rules that the library models drive: each gives words to one kind of sink or misuse.

mod argument_injection;
mod backtracking_regex;
mod code_injection;
mod command_injection;
mod custom_sink;
mod debug_mode;
mod disabled_signature_check;
mod disabled_tls_check;
mod error_disclosure;
mod insecure_cookie;
mod ldap_injection;
mod mass_assignment;
mod nosql_injection;
mod open_redirect;
mod path_traversal;
mod permissive_cors;
mod prototype_pollution;
mod regex_injection;
mod sql_injection;
mod ssrf;
mod template_injection;
mod unsafe_deserialization;
mod untrusted_session_data;
mod weak_cipher;
mod weak_hash;
mod weak_randomness;
mod weakened_header;
mod xpath_injection;
mod xss;
mod xxe;

use super::{Check, Rule, flow};

pub static ALL: &[&Rule] = &[
    &argument_injection::RULE,
    &backtracking_regex::RULE,
    &code_injection::RULE,
    &command_injection::RULE,
    &custom_sink::RULE,
    &debug_mode::RULE,
    &disabled_signature_check::RULE,
    &disabled_tls_check::RULE,
    &error_disclosure::RULE,
    &insecure_cookie::RULE,
    &ldap_injection::RULE,
    &mass_assignment::RULE,
    &nosql_injection::RULE,
    &open_redirect::RULE,
    &path_traversal::RULE,
    &permissive_cors::RULE,
    &prototype_pollution::RULE,
    &regex_injection::RULE,
    &sql_injection::RULE,
    &ssrf::RULE,
    &template_injection::RULE,
    &unsafe_deserialization::RULE,
    &untrusted_session_data::RULE,
    &weak_cipher::RULE,
    &weak_hash::RULE,
    &weak_randomness::RULE,
    &weakened_header::RULE,
    &xpath_injection::RULE,
    &xss::RULE,
    &xxe::RULE,
];
