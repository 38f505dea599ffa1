//! The team's severities. To lower a critical of a kind that always blocks is to waive it.

use cycle::{Finding, Severity};

use super::{Source, Waived, is_waivable};
use crate::config::Settings;

/// Returns the waived criticals. Each also stays among the findings, at its lower severity.
pub(crate) fn regrade(settings: &Settings, findings: &mut [Finding]) -> Vec<Waived> {
    let mut waived = Vec::new();
    for finding in findings.iter_mut().filter(|it| is_waivable(it.rule_or_kind())) {
        let Some(entry) = settings.severities.iter().rfind(|it| it.covers(finding)) else {
            continue;
        };
        if finding.is_critical()
            && finding.kind.always_blocks()
            && entry.severity != Severity::Critical
        {
            let Some(reason) = &entry.reason else { continue };
            let reason = format!("lowered to a {}: {}", entry.severity.name(), reason.0);
            waived.push(Waived {
                finding: finding.clone(),
                source: Source::Configuration,
                reason,
                is_new: false,
            });
        }
        finding.severity = entry.severity;
    }
    waived
}
