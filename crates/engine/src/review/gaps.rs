//! The findings that the tool raises itself: files that nobody read, failing tests, a cheat.

use cycle::words::{count, last_lines, some_of};
use cycle::{Coverage, Finding, Kind, Severity, Skipped, digest};

use crate::config::Settings;
use crate::testing::TestResult;
use crate::waivers::{FIX_CHEATS, TESTS_FAILING};

const NOT_REVIEWED: &str = "not-reviewed";
const TOOL: &str = "review-cycle";

fn finding(severity: Severity, rule: &str, message: String, help: String) -> Finding {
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

pub(super) fn tests_failing(failures: &[TestResult]) -> Option<Finding> {
    let summaries: Vec<String> = failures.iter().map(TestResult::summary).collect();
    let output = last_lines(&failures.first()?.output, 40);
    let help = format!("Make the tests pass, and let review-cycle run them again.\n{output}");
    let message = format!("the tests fail on this tree: {}", summaries.join("; "));
    Some(finding(Severity::Critical, TESTS_FAILING, message, help.trim_end().to_owned()))
}

/// One warning for all files, but one critical for each, so that a waiver covers only its own.
pub(super) fn not_reviewed(coverage: &Coverage, settings: &Settings) -> Vec<Finding> {
    let (critical, tolerated): (Vec<&Skipped>, _) = coverage.skipped.iter().partition(|file| {
        settings.skipped_is_critical || (settings.request.strict && file.supported)
    });
    let mut findings: Vec<Finding> =
        critical.into_iter().map(|file| about(Severity::Critical, &[file])).collect();
    if !tolerated.is_empty() {
        findings.push(about(Severity::Warning, &tolerated));
    } else if !coverage.partial.is_empty() {
        let named = coverage.partial.iter().map(|it| format!("{} ({})", it.path, it.reason));
        let files = count(coverage.partial.len(), "changed file");
        let message =
            format!("not every reviewer read {files}: {}", some_of(&Vec::from_iter(named)));
        let help = "Raise the limit, or list the file under `exclude` in review-cycle.toml.";
        findings.push(finding(Severity::Warning, NOT_REVIEWED, message, help.to_owned()));
    }
    findings
}

fn about(severity: Severity, files: &[&Skipped]) -> Finding {
    let named: Vec<String> =
        files.iter().map(|file| format!("{} ({})", file.path, file.reason)).collect();
    let message = format!(
        "no reviewer could read {}: {}",
        count(files.len(), "changed file"),
        some_of(&named)
    );
    let help = match files.iter().any(|file| file.supported) {
        true => "Mend the cause, or list the file under `exclude` in review-cycle.toml.",
        false => {
            "Add a reviewer that reads this language with `--reviewer`, \
             or list the file under `exclude` in review-cycle.toml."
        }
    };
    let path = (files.len() == 1).then(|| files[0].path.clone());
    Finding {
        id: digest(&[NOT_REVIEWED, path.as_deref().unwrap_or_default()]),
        path,
        ..finding(severity, NOT_REVIEWED, message, help.to_owned())
    }
}
