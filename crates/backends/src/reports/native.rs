//! The native report: `{"score": 8.5, "findings": [...]}`.

use std::collections::BTreeMap;
use std::path::Path;

use cycle::backend::{Report, Status};
use cycle::{Finding, Kind, Score, Severity, Side, TraceStep};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{beginning, in_repository, kinds, verdicts};

const NO_FINDINGS: &str = "it has no `findings` list";
const VERDICTS: [&str; 5] = ["verdict", "decision", "status", "result", "outcome"];
/// In memory a value takes many times the size of its text.
const MAX_VALUES: usize = 4_000_000;

#[derive(Deserialize)]
struct WireReport {
    score: Option<Score>,
    findings: Option<Vec<WireFinding>>,
    earlier: Option<Vec<Status>>,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
struct WireFinding {
    id: Option<String>,
    severity: String,
    kind: Option<String>,
    #[serde(default)]
    category: Value,
    #[serde(default)]
    title: Value,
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
    #[serde(default)]
    quote: Value,
    #[serde(default)]
    scenario: Value,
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
    report.others.iter().try_for_each(|(name, value)| verdicts::check_field(name, value))?;
    // Findings under some other key must not pass for none.
    let findings = match report.findings {
        Some(findings) => findings,
        None if report.score.is_some() && report.others.is_empty() => Vec::new(),
        None => return Err(NO_FINDINGS.to_owned()),
    };
    let findings = findings.into_iter().map(|wire| finding(wire, reviewer, root));
    let mut findings: Vec<_> = findings.collect::<Result<_, _>>()?;
    if !findings.iter().any(Finding::is_critical) {
        let mut placeless = findings.iter().filter(|finding| finding.line.is_none());
        placeless.try_for_each(|finding| verdicts::check_text(&finding.message))?;
        let mut said = VERDICTS.iter().filter_map(|name| report.others.get(*name)?.as_str());
        findings.extend(said.find_map(|verdict| verdicts::objection(verdict, reviewer)));
    }
    Ok(Report { score: report.score, findings, earlier: report.earlier, linted: None })
}

fn finding(wire: WireFinding, reviewer: &str, root: &Path) -> Result<Finding, String> {
    let kind = match &wire.kind {
        Some(word) => kind(word)?,
        None if !wire.severity.eq_ignore_ascii_case("high") => Kind::Correctness,
        None if wire.cwe.is_some() => Kind::Security,
        None => {
            let labels = [wire.category.as_str(), wire.rule.as_deref(), wire.title.as_str()];
            kinds::named_in(labels.into_iter().flatten().chain([&*wire.message]))
        }
    };
    let counted = |number: Option<u32>| number.filter(|number| *number > 0);
    // A command may use these keys for something else.
    let text = |value: &Value| value.as_str().filter(|it| !it.trim().is_empty()).map(str::to_owned);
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
        other_paths: Vec::new(),
        proposal: None,
        quote: text(&wire.quote),
        scenario: text(&wire.scenario),
        opinions: Vec::new(),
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
    fn a_high_finding_with_no_kind_has_the_one_that_it_names() {
        for (fields, severity) in [
            (r#""message": "SQL injection in the search""#, Severity::Critical),
            (r#""message": "The join is quadratic""#, Severity::Critical),
            (r#""message": "a", "rule": "path-traversal""#, Severity::Critical),
            (r#""message": "a", "category": "Security""#, Severity::Critical),
            (r#""message": "a", "cwe": 89"#, Severity::Critical),
            (r#""message": "SQLite is opened twice", "category": 3"#, Severity::Warning),
            (r#""message": "The XSS test is slow", "kind": "maintainability""#, Severity::Warning),
        ] {
            let report = parse(&format!(r#"{{"findings": [{{"severity": "high", {fields}}}]}}"#));
            assert_eq!(report.unwrap().findings[0].severity, severity, "{fields}");
        }
    }

    #[test]
    fn a_report_that_says_that_it_failed_is_no_pass() {
        let with = |field: &str| parse(&format!(r#"{{"findings": [], {field}}}"#));
        for field in [
            r#""status": "failed""#,
            r#""state": "TIMED_OUT""#,
            r#""success": false"#,
            r#""truncated": true"#,
            r#""errors": ["a.py does not parse"]"#,
            r#""meta": {"steps": [{"status": "error"}]}"#,
            r#""summary": "The review could not be completed.""#,
        ] {
            assert!(with(field).unwrap_err().contains("the review failed"), "{field}");
        }
        for field in [
            r#""status": "ok", "error": null, "errors": [], "truncated": false"#,
            r#""summary": {"errors": 0, "text": "Failed logins are now counted."}"#,
        ] {
            assert_eq!(with(field).unwrap().findings, [], "{field}");
        }
        assert!(with(r#""verdict": "request_changes""#).unwrap().findings[0].is_critical());
        let note = r#"{"findings": [{"severity": "low", "message": "Review failed: no quota"}]}"#;
        assert!(parse(note).is_err());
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
