//! What follows from changed files that nobody read.

use cycle::files::is_source;
use cycle::machine::Read;
use cycle::words::{count, some_of};
use cycle::{Coverage, Finding, Severity, Skipped, digest};

use super::raised::finding;
use crate::config::Settings;

pub(crate) const NOT_REVIEWED: &str = "not-reviewed";

pub(super) fn extent(coverage: &Coverage) -> Read {
    let Coverage { reviewed, skipped, partial, unparsed, other_source, .. } = coverage;
    let has_source = !other_source.is_empty() || reviewed.iter().any(|it| is_source(it));
    match (skipped.len() + partial.len(), has_source && unparsed.is_empty()) {
        (0, _) => Read::All,
        (_, false) => Read::TooLittle,
        (_, true) => Read::Enough,
    }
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
        let help = "Mend the cause, or list the file under `exclude` in review-cycle.toml.";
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
            "Add a reviewer that can read it with `--reviewer`, \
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
