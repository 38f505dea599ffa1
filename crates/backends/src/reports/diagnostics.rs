//! What linters, type checkers and compilers print.

use std::path::Path;
use std::sync::LazyLock;

use cycle::{Finding, Kind, Severity};
use percent_encoding::percent_decode_str;
use regex::Regex;
use serde_json::Value;

use super::sarif;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a built-in pattern is valid")
}

/// `a.py:3:1: error: …`, `a.ts(3,1): error TS2322: …` or `a.py:3:1 - error: …`.
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)^\s*(?:vet:\ )?(?<path>(?:\w:)?[^\s:][^:]*?) [:(](?<line>\d+) (?:[:,](?<column>\d+))? \)?(?::|\ -)\s+
          (?:(?<level>error|warning|note|information)(?:\ (?<code>TS\d+))?:\ )?
          (?<message>.+?) (?:\s+[\[(](?<rule>[a-zA-Z][\w-]+)[\])])?$",
    )
});
static ANNOTATION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^::(error|warning|notice) (.*?)::(.*)$"));

/// Paths are as the tool wrote them, or relative to `folder`. Errors are warnings, unless SARIF rates them higher.
pub fn read_diagnostics(
    output: &str,
    log: &str,
    tool: &str,
    folder: &Path,
) -> Result<Vec<Finding>, String> {
    let found = match serde_json::from_str::<Value>(output) {
        Ok(log) if log.get("runs").is_some() => {
            return Ok(sarif::read(&log, tool, folder)?.findings);
        }
        Ok(Value::Array(files)) => files.iter().flat_map(of_eslint).collect(),
        _ => {
            let read =
                |line| of_cargo(line).or_else(|| of_annotation(line)).or_else(|| of_line(line));
            Vec::from_iter(output.lines().chain(log.lines()).filter_map(read))
        }
    };
    Ok(found.into_iter().map(|it| it.into_finding(tool)).collect())
}

struct Diagnostic {
    path: String,
    line: Option<u64>,
    column: Option<u64>,
    is_note: bool,
    rule: Option<String>,
    message: String,
}

impl Diagnostic {
    fn into_finding(self, tool: &str) -> Finding {
        let severity = if self.is_note { Severity::Suggestion } else { Severity::Warning };
        let number = |it: Option<u64>| u32::try_from(it?).ok().filter(|it| *it > 0);
        Finding {
            id: String::new(),
            rule: self.rule.or(Some(tool.to_owned())),
            path: Some(self.path),
            line: number(self.line),
            end_line: number(self.line),
            column: number(self.column),
            ..Finding::new(severity, Kind::Correctness, tool, self.message)
        }
    }
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

fn of_line(line: &str) -> Option<Diagnostic> {
    let parts = LINE.captures(line)?;
    let part = |name| parts.name(name).map(|it| it.as_str());
    let is_note = matches!(part("level"), Some("note" | "information"));
    let rule = part("code").or(part("rule")).map(str::to_owned);
    // A note with no rule goes on from the error above it.
    (!is_note || rule.is_some()).then(|| Diagnostic {
        path: parts["path"].to_owned(),
        line: parts["line"].parse().ok(),
        column: part("column").and_then(|it| it.parse().ok()),
        is_note,
        rule,
        message: parts["message"].to_owned(),
    })
}

fn of_annotation(line: &str) -> Option<Diagnostic> {
    let (_, [level, properties, message]) = ANNOTATION.captures(line)?.extract();
    let plain = |it: &str| percent_decode_str(it).decode_utf8_lossy().into_owned();
    let property =
        |name: &str| properties.split(',').find_map(|it| it.strip_prefix(name)?.strip_prefix('='));
    Some(Diagnostic {
        path: plain(property("file")?),
        line: property("line").and_then(|it| it.parse().ok()),
        column: property("col").and_then(|it| it.parse().ok()),
        is_note: level == "notice",
        rule: property("title").map(plain),
        message: plain(message),
    })
}

fn of_cargo(line: &str) -> Option<Diagnostic> {
    let event: Value = serde_json::from_str(line).ok()?;
    let message = &event["message"];
    let span = message["spans"].as_array()?.iter().find(|it| it["is_primary"] == true)?;
    // A macro of a library is at fault where the project uses it.
    let span = std::iter::successors(Some(span), |it| it["expansion"].get("span")).last()?;
    Some(Diagnostic {
        path: text(&span["file_name"])?,
        line: span["line_start"].as_u64(),
        column: span["column_start"].as_u64(),
        is_note: false,
        rule: text(&message["code"]["code"]),
        message: text(&message["message"])?,
    })
}

fn of_eslint(file: &Value) -> impl Iterator<Item = Diagnostic> {
    file["messages"].as_array().into_iter().flatten().filter_map(|message| {
        Some(Diagnostic {
            path: text(&file["filePath"])?,
            line: message["line"].as_u64(),
            column: message["column"].as_u64(),
            is_note: false,
            rule: text(&message["ruleId"]),
            message: text(&message["message"])?,
        })
    })
}
