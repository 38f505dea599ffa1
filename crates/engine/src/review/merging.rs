//! What several reviewers say alike is listed once, at its highest severity.

use std::collections::{BTreeMap, HashMap, HashSet};

use cycle::Finding;

use crate::config::BUILTIN;

/// Among equals the built-in finding stays, as it has a trace and perhaps a fix.
pub(super) fn merged(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| (finding.severity, finding.reviewer != BUILTIN));
    let mut kept: Vec<Finding> = Vec::new();
    // Positions in `kept`, by file and reviewer.
    let mut index: HashMap<Option<String>, BTreeMap<String, Vec<usize>>> = HashMap::new();
    for finding in findings {
        let by_reviewer = index.entry(finding.path.clone()).or_default();
        let others = by_reviewer.iter().filter(|(name, _)| **name != finding.reviewer);
        let is_twin = |at: &usize| {
            !kept[*at].also_by.contains(&finding.reviewer) && is_same(&kept[*at], &finding)
        };
        let twin = others.flat_map(|(_, positions)| positions).copied().find(is_twin);
        match twin {
            Some(at) => kept[at].also_by.push(finding.reviewer),
            None => {
                by_reviewer.entry(finding.reviewer.clone()).or_default().push(kept.len());
                kept.push(finding);
            }
        }
    }
    sort(&mut kept);
    kept
}

pub(super) fn sort(findings: &mut [Finding]) {
    findings.sort_by(|a, b| (a.severity, &a.path, a.line).cmp(&(b.severity, &b.path, b.line)));
}

fn is_same(a: &Finding, b: &Finding) -> bool {
    let overlaps =
        a.side == b.side && a.line.is_some() && a.line <= b.end_line && b.line <= a.end_line;
    let is_same_fault = match (a.cwe, b.cwe) {
        (Some(one), Some(other)) => one == other,
        _ => {
            (a.rule.is_some() && a.rule == b.rule)
                || (a.kind == b.kind && a.kind.always_blocks())
                || is_worded_alike(&a.message, &b.message)
        }
    };
    (a.id == b.id && a.message == b.message) || (overlaps && is_same_fault)
}

/// Half the longer words of the shorter message are in the other.
fn is_worded_alike(a: &str, b: &str) -> bool {
    let words = |text: &str| -> HashSet<String> {
        let words = text.split(|c: char| !c.is_alphanumeric());
        words.filter(|word| word.chars().count() > 3).map(str::to_lowercase).collect()
    };
    let (a, b) = (words(a), words(b));
    let shared = a.intersection(&b).count();
    shared >= 2 && shared * 2 >= a.len().min(b.len())
}
