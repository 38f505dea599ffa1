//! The rules about work that grows faster than it needs to.

mod check;
mod code;
mod costs;
mod fault;
mod fixes;
mod quadratic;
mod query_in_loop;
mod unbounded_cache;
mod wording;
mod work;

use cycle::{Kind, Severity};

use super::{Check, JointCheck, Rule};

pub static ALL: &[&Rule] = &[&SEARCH, &SHIFT, &COPY, &QUERY, &unbounded_cache::RULE];

static CHECK: JointCheck = JointCheck(check::all);

static SEARCH: Rule = Rule {
    name: "quadratic-search",
    kind: Kind::Performance,
    severity: Severity::Critical,
    cwe: Some(407),
    summary: "A list is searched once for each item of a loop",
    fixable: true,
    explanation: include_str!("explanations/quadratic-search.md"),
    check: Check::Joint(&CHECK),
};

static SHIFT: Rule = Rule {
    name: "quadratic-shift",
    kind: Kind::Performance,
    severity: Severity::Critical,
    cwe: Some(407),
    summary: "A loop inserts or removes at the front of an array",
    fixable: true,
    explanation: include_str!("explanations/quadratic-shift.md"),
    check: Check::Joint(&CHECK),
};

static COPY: Rule = Rule {
    name: "quadratic-copy",
    kind: Kind::Performance,
    severity: Severity::Critical,
    cwe: Some(407),
    summary: "A whole string or collection is rebuilt or read on each pass of a loop",
    fixable: true,
    explanation: include_str!("explanations/quadratic-copy.md"),
    check: Check::Joint(&CHECK),
};

static QUERY: Rule = Rule {
    name: "query-in-loop",
    kind: Kind::Performance,
    severity: Severity::Warning,
    cwe: Some(1073),
    summary: "A query runs for each row of another query",
    fixable: false,
    explanation: include_str!("explanations/query-in-loop.md"),
    check: Check::Joint(&CHECK),
};

/// Whether such things, named in the singular with `_` between the words, are as a rule few.
pub fn is_few(name: &str) -> bool {
    costs::NAMES.few.has(&code::plural(syntax::text::words::last_word(name)))
}
