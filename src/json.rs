//! The JSON report. Scripts depend on these keys, so they are spelled out apart from inner types.

use cycle::{Error, Finding, Mode, Omitted};
use engine::record::{Start, Verdict};
use engine::{Attempt, History, Review, Reviewed, Spent, Status, Waived};
use serde_json::{Value, json};

const VERSION: u32 = 1;

#[derive(Default)]
pub struct Document<'a> {
    outcome: &'static str,
    mode: Option<Mode>,
    base: Option<&'a str>,
    review: Option<&'a Review>,
    history: Option<&'a History>,
    spent: Vec<&'a Spent>,
    error: Option<&'a Error>,
}

impl<'a> Document<'a> {
    pub fn of_error(error: &'a Error) -> Self {
        Self { outcome: "error", error: Some(error), ..Self::default() }
    }

    pub fn of_review(reviewed: &'a Reviewed) -> Self {
        Self {
            outcome: match (&reviewed.review, reviewed.is_blocked()) {
                (None, _) => "nothing-to-review",
                (_, true) => "blocked",
                (_, false) => "passed",
            },
            mode: Some(reviewed.policy.mode),
            base: reviewed.comparison.base.commit.as_deref(),
            review: reviewed.review.as_ref(),
            spent: reviewed.spent.iter().collect(),
            ..Self::default()
        }
    }

    pub fn of_empty_run(start: &'a Start) -> Self {
        Self {
            outcome: "nothing-to-review",
            mode: Some(start.policy.mode),
            base: start.comparison.base.commit.as_deref(),
            ..Self::default()
        }
    }

    pub fn of_run(history: &'a History) -> Self {
        let status = history.status();
        Self {
            outcome: status.name(),
            review: history.review(),
            history: Some(history),
            spent: history.spent().collect(),
            error: if let Status::Failed(error) = status { Some(error) } else { None },
            ..Self::of_empty_run(&history.start)
        }
    }

    pub fn to_value(&self) -> Value {
        let (review, history) = (self.review.iter(), self.history.iter());
        let coverage = self.review.map(|review| review.coverage.clone()).unwrap_or_default();
        let skipped =
            coverage.skipped.iter().map(|it| json!({"path": it.path, "reason": it.reason}));
        json!({
            "version": VERSION,
            "run": self.history.map(History::id),
            "mode": self.mode,
            "outcome": self.outcome,
            "base": self.base,
            "tree": self.review.map(|review| &review.tree),
            "cycles": self.history.map_or(0, History::cycles),
            "score": self.review.map(|review| review.score),
            "critical_count": self.review.map_or(0, |review| review.count(cycle::Severity::Critical)),
            "findings": list(review.clone().flat_map(|review| &review.findings).map(finding)),
            "waived": list(review.flat_map(|review| &review.waived).map(waived)),
            "coverage": {
                "reviewed": coverage.reviewed,
                "skipped": list(skipped),
                "partial": unread(&coverage.partial),
                "omitted": unread(&coverage.omitted),
            },
            "usage": list(self.spent.iter().copied().map(usage)),
            "tests": list(history.clone().flat_map(|history| tests(history))),
            "fixes": list(history.clone().flat_map(|history| history.attempts()).map(|it| fix(&it))),
            "decisions": list(history.flat_map(|history| history.decisions()).map(|decision| {
                json!({"answer": decision.answer, "via": decision.via, "reason": decision.reason})
            })),
            "question": self.history.and_then(question),
            "undone": self.history.is_some_and(History::is_undone),
            "error": self.error.map(|error| json!({"message": error.message, "hint": error.hint})),
        })
    }
}

fn list(items: impl Iterator<Item = Value>) -> Value {
    items.collect()
}

fn unread(files: &[Omitted]) -> Value {
    list(files.iter().map(|it| json!({"path": it.path, "reason": it.reason})))
}

fn usage(step: &Spent) -> Value {
    json!({
        "cycle": step.cycle,
        "step": step.task,
        "by": step.by,
        "input_tokens": step.usage.input_tokens,
        "output_tokens": step.usage.output_tokens,
        "cost": step.usage.cost,
        "seconds": step.usage.seconds,
        "reused": step.reused,
    })
}

fn finding(finding: &Finding) -> Value {
    let trace = finding.trace.iter().map(|step| {
        json!({"path": step.path, "line": step.line, "side": step.side, "message": step.message})
    });
    json!({
        "id": finding.id,
        "severity": finding.severity,
        "kind": finding.kind,
        "rule": finding.rule,
        "cwe": finding.cwe,
        "path": finding.path,
        "line": finding.line,
        "end_line": finding.end_line,
        "column": finding.column,
        "end_column": finding.end_column,
        "side": finding.side,
        "message": finding.message,
        "help": finding.help,
        "reviewer": finding.reviewer,
        "also_by": finding.also_by,
        "trace": list(trace),
    })
}

fn waived(waived: &Waived) -> Value {
    let mut value = finding(&waived.finding);
    value["reason"] = json!(waived.reason);
    value["waived_by"] = json!(waived.source);
    value["new_waiver"] = json!(waived.is_new);
    value
}

fn tests(history: &History) -> impl Iterator<Item = Value> {
    history.test_runs().flat_map(|run| {
        run.results.iter().map(|result| {
            json!({
                "cycle": run.cycle,
                "command": result.command.script,
                "passed": result.passed,
                "dir": result.command.dir,
                "purpose": run.purpose,
                "seconds": result.seconds,
                "output": (!result.passed).then_some(&result.output),
                "changed_files": run.changed_files,
            })
        })
    })
}

fn fix(attempt: &Attempt<'_>) -> Value {
    json!({
        "cycle": attempt.cycle,
        "fixer": attempt.fixer,
        "findings": attempt.findings,
        "kept": attempt.verdict.map(Verdict::is_kept),
        "rejected": match attempt.verdict {
            Some(Verdict::RolledBack { why, .. }) => Some(why),
            _ => None,
        },
        "paths": attempt.paths(),
        "diff": attempt.diff,
    })
}

fn question(history: &History) -> Option<Value> {
    let Status::Waiting(question) = history.status() else { return None };
    let options = question.options.iter().map(|it| json!({"id": it.id(), "label": it.label()}));
    Some(json!({"reason": question.reason, "options": list(options)}))
}
