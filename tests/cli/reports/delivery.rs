//! Several reports from one review, and what each says of an error.

use serde_json::Value;

use crate::sandbox::{Sandbox, report};

const FORMATS: [&str; 6] = ["json", "sarif", "github", "gitlab", "markdown", "html"];

#[track_caller]
fn assert_failed(format: &str, report: &str) {
    let json = || serde_json::from_str::<Value>(report).unwrap();
    let has_failed = match format {
        "json" => json()["outcome"] == "error",
        "sarif" => {
            let run = &json()["runs"][0];
            run["invocations"][0]["executionSuccessful"] == false
                && run["results"][0]["ruleId"] == "review-failed"
        }
        "github" => report.starts_with("::error title=review-failed"),
        "gitlab" => json()[0]["severity"] == "blocker",
        _ => report.contains("Failed with an error") && report.contains("not a pass"),
    };
    assert!(has_failed, "{format}: {report}");
}

#[test]
fn an_error_never_looks_clean() {
    let sandbox = Sandbox::changed();
    let failures: [&[&str]; 5] = [
        &["review", "--base", "none"],
        &["review", "--no-such-flag"],
        &["review", "--report", "sarif=no/such/folder"],
        &["run", "--reviewer", "cmd:exit 9"],
        &["show", "no-such-run"],
    ];
    for format in FORMATS {
        for arguments in failures {
            let ran = sandbox.run(&[arguments, &["--format", format]].concat()).exits(2);
            assert_failed(format, &ran.stdout);
        }
        assert_failed(format, &sandbox.run(&["show", "--format", format]).exits(0).stdout);
    }
}

#[test]
fn an_error_replaces_the_clean_reports_of_an_earlier_review() {
    let sandbox = Sandbox::changed();
    let flags = FORMATS.map(|format| format!("--report={format}=../{format}"));
    let flags = flags.each_ref().map(String::as_str);
    for failure in ["--base=none", "--report=html=no/such/folder"] {
        sandbox.run(&[&["review"], &flags[..]].concat()).exits(0);
        sandbox.run(&[&["review", failure], &flags[..]].concat()).exits(2);
        FORMATS
            .iter()
            .for_each(|format| assert_failed(format, &sandbox.read(format!("../{format}"))));
    }
}

#[test]
fn a_summary_that_cannot_be_written_leaves_no_clean_report() {
    let mut sandbox = Sandbox::changed();
    sandbox.set("GITHUB_STEP_SUMMARY", "no/such/folder");
    let ran = sandbox.run(&["review", "--format", "github", "--report", "sarif=../sarif"]).exits(2);
    assert_failed("github", &ran.stdout);
    assert_failed("sarif", &sandbox.read("../sarif"));
}

#[test]
fn one_review_writes_many_reports_and_none_is_part_of_the_change() {
    let sandbox = Sandbox::changed();
    let reviewer = sandbox.reviewer(&[report(&["warning"])]);
    let reports =
        ["--report", "sarif=a=b.sarif", "--report", "text=log.txt", "--report", "html=a.html"];
    let review = [&["review", "--reviewer", &reviewer], &reports[..]].concat();
    assert_eq!(sandbox.json(&review, 0)["coverage"]["omitted"], serde_json::json!([]));
    assert_eq!(sandbox.tally("reviews"), 1);
    for file in ["a=b.sarif", "log.txt", "a.html"] {
        assert!(sandbox.read(file).contains("ault 1"), "{file}");
    }
}

#[test]
fn a_report_that_cannot_be_is_refused() {
    let sandbox = Sandbox::changed();
    sandbox.run(&["review", "--report", "sarif"]).exits(2).says("`sarif=review.sarif`");
    sandbox.run(&["review", "--report", "pdf=a"]).exits(2).says("is none of text, json, sarif");
    sandbox.run(&["review", "--output", "a", "--report", "html=a"]).exits(2).says("two reports");
}
