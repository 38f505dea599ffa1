//! The native report: `{"score": 8.5, "findings": [...]}`.

use std::collections::BTreeMap;
use std::path::Path;

use cycle::backend::{Report, Status};
use cycle::{Finding, Kind, Score, Severity, Side, TraceStep};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{beginning, in_repository};

const NO_FINDINGS: &str = "it has no `findings` list";
/// In memory a value takes many times the size of its text.
const MAX_VALUES: usize = 4_000_000;

#[derive(Deserialize)]
struct WireReport {
    score: Option<Score>,
    findings: Option<Vec<WireFinding>>,
    earlier: Option<Vec<Status>>,
    #[serde(flatten)]
    others: BTreeMap<String, Option<IgnoredAny>>,
}

#[derive(Deserialize)]
struct WireFinding {
    id: Option<String>,
    severity: String,
    kind: Option<String>,
    rule: Option<String>,
    cwe: Option<u32>,
    path: Option<String>,
    side: Option<Side>,
    line: Option<u32>,
    end_line: Option<u32>,
    column: Option<u32>,
    end_column: Option<u32>,
    message: String,
    help: Option<String>,
    trace: Option<Vec<WireStep>>,
}

#[derive(Deserialize)]
struct WireStep {
    path: String,
    side: Option<Side>,
    line: Option<u32>,
    message: Option<String>,
}

pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    if text.bytes().filter(|byte| b",[{".contains(byte)).count() > MAX_VALUES {
        return Err(format!("it holds more than {MAX_VALUES} values"));
    }
    serde_json::from_str(text).map_err(|cause| match text.split_whitespace().next() {
        None => "it is empty".to_owned(),
        Some(_) => format!("{cause}; it begins `{}`", beginning(text)),
    })
}

/// A model's reply. It was asked for findings, so a score alone is not a review.
pub(crate) fn read_reply(text: &str, reviewer: &str, root: &Path) -> Result<Report, String> {
    match parse::<WireReport>(text)?.findings {
        Some(_) => read(text, reviewer, root),
        None => Err(NO_FINDINGS.to_owned()),
    }
}

/// A finding that the report gave no id has an empty one.
pub(super) fn read(text: &str, reviewer: &str, root: &Path) -> Result<Report, String> {
    let report: WireReport = parse(text)?;
    if report.others.get("error").is_some_and(Option::is_some) {
        return Err("it reports an `error`".to_owned());
    }
    // Findings under some other key must not pass for none.
    let findings = match report.findings {
        Some(findings) => findings,
        None if report.score.is_some() && report.others.is_empty() => Vec::new(),
        None => return Err(NO_FINDINGS.to_owned()),
    };
    let findings = findings.into_iter().map(|wire| finding(wire, reviewer, root));
    let findings = findings.collect::<Result<_, _>>()?;
    Ok(Report { score: report.score, findings, earlier: report.earlier, linted: None })
}

fn finding(wire: WireFinding, reviewer: &str, root: &Path) -> Result<Finding, String> {
    let kind = wire.kind.as_deref().map_or(Ok(Kind::Correctness), kind)?;
    let counted = |number: Option<u32>| number.filter(|number| *number > 0);
    let in_repo = |path: String| in_repository(&path, root);
    let line = counted(wire.line);
    let trace = wire.trace.into_iter().flatten().map(|step| TraceStep {
        path: in_repo(step.path),
        side: step.side.unwrap_or_default(),
        line: counted(step.line),
        message: step.message.unwrap_or_default(),
    });
    Ok(Finding {
        id: wire.id.unwrap_or_default(),
        severity: severity(&wire.severity, kind)?,
        kind,
        rule: wire.rule,
        cwe: wire.cwe,
        path: wire.path.map(in_repo).filter(|path| !path.is_empty()),
        side: wire.side.unwrap_or_default(),
        line,
        end_line: line.map(|line| wire.end_line.unwrap_or(line).max(line)),
        column: counted(wire.column),
        end_column: counted(wire.end_column),
        message: wire.message,
        help: wire.help.filter(|help| !help.is_empty()),
        reviewer: reviewer.to_owned(),
        also_by: Vec::new(),
        trace: trace.collect(),
    })
}

fn kind(word: &str) -> Result<Kind, String> {
    let plain = word.to_lowercase().replace(['_', ' '], "-");
    Kind::ALL.into_iter().find(|kind| kind.name() == plain).ok_or_else(|| {
        format!("the kind `{word}` is none of {}", Kind::ALL.map(Kind::name).join(", "))
    })
}

fn severity(word: &str, kind: Kind) -> Result<Severity, String> {
    match word.to_lowercase().as_str() {
        "critical" | "blocker" => Ok(Severity::Critical),
        "high" if kind.always_blocks() => Ok(Severity::Critical),
        "warning" | "high" | "medium" | "important" => Ok(Severity::Warning),
        "suggestion" | "low" | "minor" => Ok(Severity::Suggestion),
        _ => Err(format!("the severity `{word}` is none of critical, warning, suggestion")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Report, String> {
        crate::reports::read(text.as_bytes(), "cmd:test", Path::new("/repository"))
    }

    #[test]
    fn high_is_critical_only_for_a_blocking_kind() {
        let report = parse(
            "\u{feff}{\"findings\": [\r\n{\"severity\": \"High\", \"kind\": \"Data loss\", \"message\": \"a\"},
             {\"severity\": \"high\", \"message\": \"b\"}]}",
        );
        let read: Vec<_> = report.unwrap().findings.iter().map(|f| (f.severity, f.kind)).collect();
        assert_eq!(
            read,
            [(Severity::Critical, Kind::DataLoss), (Severity::Warning, Kind::Correctness)]
        );
    }

    #[test]
    fn paths_become_relative_to_the_root() {
        for path in ["./shop/a.py", "/repository/shop/a.py"] {
            let text = format!(
                r#"{{"findings": [{{"severity": "low", "message": "", "path": "{path}"}}]}}"#
            );
            assert_eq!(parse(&text).unwrap().findings[0].path.as_deref(), Some("shop/a.py"));
        }
    }

    #[test]
    fn an_unclear_report_is_no_pass() {
        for text in [
            "",
            "Looks good!",
            "{}",
            "[]",
            r#"{"findings": ["#,
            r#"{"score": 10, "issues": [{"severity": "critical"}]}"#,
            r#"{"score": 85, "findings": []}"#,
            r#"{"error": "quota", "findings": []}"#,
            r#"{"findings": [{"severity": "dire", "message": "a"}]}"#,
            r#"{"findings": [{"severity": "critical"}]}"#,
        ] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
