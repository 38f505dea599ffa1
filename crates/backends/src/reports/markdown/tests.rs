use std::path::Path;

use cycle::backend::Report;

fn read(text: &str) -> Result<Report, String> {
    crate::reports::read(text.as_bytes(), "cmd:agent", Path::new("/repository"))
}

/// `severity: message`, for each finding. Line endings and a byte order mark must not matter.
#[track_caller]
fn findings(text: &str) -> Vec<String> {
    let report = read(text).unwrap();
    assert_eq!(read(&format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap(), report);
    report.findings.iter().map(|it| format!("{}: {}", it.severity.name(), it.message)).collect()
}

const FULL: &str = "\
# Review of the invoice export

**Previous Score:** 6/10
**Quality Score:** 7.5 / 10

## 🔴 Critical Issues (2) (Must Fix)

### C1. SQL injection in the search

**File:** `shop/search.py` (lines 34-37)

- The name comes from the query string
- It reaches `execute` unchanged

```python
# Critical
## not a heading
```

#### Example

**Fix:** Bind the name.

### C2. Totals are rounded twice ✅ FIXED

## High Priority Findings

### H1 — Retry never gives up at `shop/mail.py:12`

## Low Priority Suggestions

1. Rename `tmp`
   - it holds the total
2. Sort the imports

## Positive Observations

- Critical paths have tests

## Recommended Actions

1. **[Critical]** Bind the name
";

#[test]
fn a_full_report_gives_its_open_items_and_its_own_score() {
    assert_eq!(
        findings(FULL),
        [
            "critical: SQL injection in the search",
            "warning: Retry never gives up at shop/mail.py:12",
            "suggestion: Rename tmp",
            "suggestion: Sort the imports",
        ]
    );
    let report = read(FULL).unwrap();
    assert_eq!(report.score.unwrap().to_string(), "7.5/10");
    let [first, second, ..] = &report.findings[..] else { panic!() };
    assert_eq!((first.place().unwrap(), first.end_line), ("shop/search.py:34".into(), Some(37)));
    assert_eq!((first.kind.name(), first.help.as_deref()), ("security", Some("Bind the name.")));
    assert_eq!(second.place().unwrap(), "shop/mail.py:12");
}

#[test]
fn items_come_in_many_shapes() {
    for text in [
        "## Blockers\n- Cart is emptied",
        "## ⚠️ Critical Issues ⚠️\n### 1. Cart is emptied\n**Severity:** Medium",
        "## Findings\n- **Critical C1:** Cart is emptied\n- **Medium M1 (resolved):** Slow start",
        "\x1b[1m## Showstoppers\x1b[0m\n- Cart is emptied\n## Minor\nNone.",
        "```markdown\n## Critical Design Issues To Settle\n- Cart is emptied\n```",
        "## CRITICAL\n\nCart is emptied",
        "## Critical\n**CRIT-01: Cart is emptied**\n\n- on every login\n- for every user",
        "## Critical\n| # | Issue | File |\n|--|--|--|\n| 1 | Cart is emptied | a.py:3 |",
        "## Critical Issues\n### Checkout\n#### 1. Cart is emptied\ntext",
        "## Lỗi nghiêm trọng (Critical)\n### 1. Cart is emptied\ntext",
        "**Critical Issues:**\n- Cart is emptied\n\n**Warnings:** none",
        "- **Critical:**\n  - Cart is emptied\n- **Minor:** none",
        "## Findings\n### Finding 1 — Critical\nLocation: a.py:3\nFlaw: Cart is emptied",
        "## Findings\n### 1. Cart is emptied\n- **Severity:** Critical\n- **File:** a.py",
        "## Checkout\n### D1. CRITICAL — Cart is emptied\ntext",
        "Notes:\n\n- [Critical] Cart is emptied\n- The rest is fine",
        "[P0] Cart is emptied",
        "## Overview\n| Severity | Issue |\n|--|--|\n| 🔴 Critical | Cart is emptied |",
        "| Severity | Issue |\n|--|--|\n| Critical | Cart |\n\n## Critical\n### 1. Cart is emptied\ntext",
        "## Critical Issues\nNone.\n### 1. Cart is emptied\ntext",
    ] {
        assert_eq!(findings(text), ["critical: Cart is emptied"], "{text}");
    }
}

#[test]
fn an_empty_section_holds_no_finding() {
    for text in [
        "## Critical Issues\nNone.",
        "## Critical Issues\n**NONE** ✅\n\n- Inputs are checked\n- Keys stay in the vault",
        "## Critical Issues\n**Count: 0**",
        "## Critical Issues\n- No findings.",
        "## Critical Issues\nNo security or data loss issues were found.",
        "## Critical Issues\n### ✅ None Found\n- Inputs are checked\n### Inputs\nChecked.",
        "## Critical Issues (0)\n- Inputs are checked",
        "## Critical Issues: None",
        "## No critical issues found\n- Inputs are checked",
        "## Critical\n### 1. Cart is emptied\n**Status:** Resolved",
        "## Critical\n- [FIXED] Cart is emptied",
        "## Verdict\n\n**APPROVE**\n\n## Critical path analysis\n- It is short",
        "No issues found.",
    ] {
        assert_eq!(findings(text), [""; 0], "{text}");
    }
}

#[test]
fn a_finding_may_sound_like_none_or_like_a_fix() {
    for title in [
        "No input validation on the login form",
        "None of the routes checks the session",
        "No issues found, except that the token is logged",
        "Fixed salt is used for every password",
        "The race is not fixed",
        "Symbolic links are not resolved",
    ] {
        assert_eq!(findings(&format!("## Critical\n- {title}")), [format!("critical: {title}")]);
    }
}

#[test]
fn high_is_critical_only_for_a_blocking_kind() {
    assert_eq!(
        findings("## High\n- Stored XSS in the bio\n- Slow start\n## Medium\n- Possible data loss"),
        ["critical: Stored XSS in the bio", "warning: Slow start", "warning: Possible data loss"]
    );
}

#[test]
fn a_verdict_against_the_change_blocks() {
    assert_eq!(
        findings("## Critical\nNone.\n## Verdict: REQUEST CHANGES"),
        ["critical: The reviewer's verdict: REQUEST CHANGES"]
    );
}

#[test]
fn only_the_overall_score_counts() {
    for (text, score) in [
        ("Score: 8.5 / 10", Some("8.5/10")),
        ("**Grade: A- (8.5/10)**", Some("8.5/10")),
        ("## Overall Score\n95/100", Some("9.5/10")),
        ("---\nscore: 9\n---", Some("9/10")),
        ("| Measure | Value |\n|--|--|\n| Score | 7/10 |", Some("7/10")),
        ("Security Score: 10/10\nProjected score: 9/10\nTasks: 9/10 complete", None),
    ] {
        let report = read(&format!("{text}\n\n## Critical\nNone.")).unwrap();
        assert_eq!(report.score.map(|it| it.to_string()).as_deref(), score, "{text}");
    }
}

#[test]
fn an_unclear_report_is_no_pass() {
    for (text, cause) in [
        ("Looks good!", "no verdict"),
        ("I could not read the diff.", "no verdict"),
        ("# Review\nScore: 9.8/10\n\nThe query is built from the name.", "no verdict"),
        ("Verdict: approve once the query is bound", "no verdict"),
        ("Verdict: approve\n## Issues\n1. The query is built from the name", "no severity"),
        ("Critical: 2\n## Minor\n- Rename it", "counts 2 critical"),
        ("## Minor\n- Rename it\n## Critical Issues", "breaks off"),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.contains(cause), "{text}: {error}");
    }
}
