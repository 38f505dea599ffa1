//! The findings that the tool raises about a run: failing tests, and a cheat.

use cycle::words::last_lines;
use cycle::{Finding, Kind, Severity, digest};

use crate::testing::TestResult;
use crate::waivers::{FIX_CHEATS, TESTS_FAILING};

pub(crate) const TOOL: &str = "review-cycle";

pub(super) fn finding(severity: Severity, rule: &str, message: String, help: String) -> Finding {
    Finding {
        id: digest(&[rule]),
        rule: Some(rule.to_owned()),
        help: Some(help),
        ..Finding::new(severity, Kind::Correctness, TOOL, message)
    }
}

pub(super) fn is_tests_failing(finding: &Finding) -> bool {
    finding.reviewer == TOOL && finding.rule_or_kind() == TESTS_FAILING
}

pub(super) fn is_cheat(finding: &Finding) -> bool {
    finding.reviewer == TOOL && finding.rule_or_kind() == FIX_CHEATS
}

/// `how` follows "it".
pub(super) fn cheat(how: &str) -> Finding {
    let help = "Take that part of the edit back, and fix the cause of the finding.".to_owned();
    finding(Severity::Critical, FIX_CHEATS, format!("the fix cheats: it {how}"), help)
}

pub(crate) fn tests_failing(failures: &[TestResult]) -> Option<Finding> {
    let summaries: Vec<String> = failures.iter().map(TestResult::summary).collect();
    let output = last_lines(&failures.first()?.output, 40);
    let help = format!("Make the tests pass, and let review-cycle run them again.\n{output}");
    let message = format!("the tests fail on this tree: {}", summaries.join("; "));
    Some(finding(Severity::Critical, TESTS_FAILING, message, help.trim_end().to_owned()))
}
