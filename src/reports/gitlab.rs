//! GitLab's Code Quality report. It has no notion of a waiver, so waived findings are left out.

use cycle::{Kind, Result, Severity};
use serde_json::{Value, json};

use super::issues::{self, Issue, REVIEW_FAILED};
use super::{Document, json};
use crate::text::safe;

pub fn render(document: &Document<'_>) -> Result<String> {
    let issues = issues::all(document, document.revisit()?.as_ref());
    Ok(json::printed(&issues.iter().filter(|issue| issue.waiver.is_none()).map(entry).collect()))
}

fn entry(issue: &Issue<'_>) -> Value {
    let Issue { finding, place, .. } = issue;
    json!({
        "type": "issue",
        "check_name": safe(finding.rule_or_kind()),
        "description": issue.message(),
        "categories": [match finding.kind {
            Kind::Security => "Security",
            Kind::Performance => "Performance",
            Kind::Breaking => "Compatibility",
            Kind::DataLoss | Kind::Correctness => "Bug Risk",
            Kind::Architecture | Kind::Maintainability => "Complexity",
        }],
        "severity": match finding.severity {
            Severity::Critical if finding.rule_or_kind() == REVIEW_FAILED => "blocker",
            Severity::Critical => "critical",
            Severity::Warning => "minor",
            Severity::Suggestion => "info",
        },
        "fingerprint": issue.fingerprint,
        "location": {
            "path": place.path,
            "lines": {"begin": place.line, "end": place.end_line.unwrap_or(place.line)},
        },
    })
}
