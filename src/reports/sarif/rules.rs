//! What a SARIF log says of each rule that it has results for.

use std::collections::BTreeSet;

use cycle::{Finding, Kind, Severity};
use serde_json::{Value, json};

use super::{level, message, weight};
use crate::reports::issues::{Issue, REVIEW_FAILED};
use crate::text::safe;

/// Code scanning refuses a file that goes past these.
const LONGEST_ID: usize = 255;
const MOST_TAGS: usize = 20;

pub fn id(finding: &Finding) -> String {
    match safe(finding.rule_or_kind().trim()) {
        id if id.is_empty() => finding.kind.name().to_owned(),
        id => id.chars().take(LONGEST_ID).collect(),
    }
}

/// `issues` are all of one rule's, and there is at least one.
pub fn describe(issues: &[&Issue<'_>]) -> Value {
    let first = &*issues[0].finding;
    let id = id(first);
    let builtin = analyzer::rule(&id).ok();
    let (summary, help) = match builtin {
        Some(rule) => (rule.summary.to_owned(), rule.explanation.trim()),
        None => without_explanation(&id, first.kind),
    };
    let first_paragraph = help.split("\n\n").next().unwrap_or_default().replace('\n', " ");
    let worst = issues.iter().map(|issue| weight(issue)).min().unwrap_or(first.severity);

    let cwes: BTreeSet<u32> = issues.iter().filter_map(|issue| issue.finding.cwe).collect();
    let cwes = cwes.iter().map(|cwe| format!("external/cwe/cwe-{cwe:03}"));
    let tags = [first.kind.name().to_owned()].into_iter().chain(cwes).take(MOST_TAGS);
    json!({
        "id": id,
        "name": id,
        "shortDescription": message(&summary),
        "fullDescription": message(&first_paragraph),
        "help": {"text": help, "markdown": help},
        "defaultConfiguration": {"level": level(builtin.map_or(worst, |rule| rule.severity))},
        "properties": {
            "tags": Value::from_iter(tags),
            // Code scanning blocks a merge by this, whatever the level of the result.
            "security-severity": (first.kind == Kind::Security).then_some(match worst {
                Severity::Critical => "9.1",
                Severity::Warning => "5.5",
                Severity::Suggestion => "2.0",
            }),
        },
    })
}

fn without_explanation(id: &str, kind: Kind) -> (String, &'static str) {
    let (summary, help) = match id {
        REVIEW_FAILED => (
            "The review did not finish",
            "A review that did not happen is no pass. Mend the cause that the message names.",
        ),
        "not-reviewed" => (
            "A changed source file was not reviewed",
            "No reviewer could read the file in full, so it may hold faults that are not reported.",
        ),
        "tests-failing" => ("The tests fail", "The project's tests fail on the reviewed tree."),
        "fix-cheats" => ("A fix cheats", "An edit clears a finding without removing its cause."),
        _ => {
            let help = "A reviewer other than the built-in one reports this. See its message.";
            return (format!("A reviewer's {} finding", kind.name()), help);
        }
    };
    (summary.to_owned(), help)
}
