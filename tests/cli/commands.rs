//! `cmd:` reviewers, and what they are given.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, column, report};

fn printing(report: &Value) -> String {
    format!("cmd:echo '{report}'")
}

#[test]
fn a_reviewer_gets_a_prompt_and_a_request_at_the_root() {
    let sandbox = Sandbox::changed();
    sandbox.shell("mkdir web");
    let reviewer = r#"cmd:cat > ~/prompt; cp "$REVIEW_CYCLE_REQUEST" ~/request; test -e app.py && echo '{"findings": []}'"#;
    sandbox.run(&["-C", "web", "review", "--mode", "quick", "--reviewer", reviewer]).exits(0);

    let diff = "--- a/app.py\n+++ b/app.py\n@@ -1 +1,3 @@\n a = 1\n+b = 2\n+c = 3\n";
    assert_eq!(
        serde_json::from_str::<Value>(&sandbox.read(sandbox.outside("request"))).unwrap(),
        json!({"mode": "quick", "cycle": 0, "paths": ["app.py"], "diff": diff, "findings": [], "rejected": null, "earlier": []})
    );
    let prompt = sandbox.read(sandbox.outside("prompt"));
    for words in ["+b = 2", "quadratic", "data loss", "breaking change", "quick review"] {
        assert!(prompt.contains(words), "{words}");
    }
}

#[test]
fn findings_are_merged_and_the_lowest_score_counts() {
    let sandbox = Sandbox::changed();
    let generous = printing(&json!({"score": 9.9, "findings": report(&["warning"])["findings"]}));
    let linter = printing(&report(&["warning", "warning"])) + "; exit 1";
    let review = sandbox.json(
        &["review", "--reviewer", "builtin", "--reviewer", &generous, "--reviewer", &linter],
        0,
    );
    assert_eq!(review["score"], 8.0);
    assert_eq!(column(&review["findings"], "message"), json!(["fault 1", "fault 2"]));
    assert_eq!(column(&review["findings"], "kind"), json!(["correctness", "correctness"]));
}

#[test]
fn an_id_survives_edits_elsewhere_in_the_file() {
    let sandbox = Sandbox::changed();
    let id_at = |line: u32| {
        let finding =
            json!({"severity": "warning", "message": "odd", "path": "app.py", "line": line});
        let reviewer = printing(&json!({"findings": [finding]}));
        sandbox.json(&["review", "--reviewer", &reviewer], 0)["findings"][0]["id"].take()
    };
    let before = id_at(2);
    sandbox.write("app.py", "top = 0\na = 1\nb = 2\nc = 3\n");
    assert_eq!(id_at(3), before);
    assert_ne!(id_at(4), before);
}

#[test]
fn places_that_do_not_exist_do_no_harm() {
    let sandbox = Sandbox::changed();
    let at = |path, line: u32, column: u32| {
        json!({"severity": "critical", "message": "", "path": path, "line": line, "end_line": u32::MAX,
               "column": column, "end_column": 1, "trace": [{"path": path, "line": line}]})
    };
    let findings =
        [at("app.py", 0, 0), at("app.py", 2, 900), at("app.py", u32::MAX, 1), at("../none", 1, 1)];
    let reviewer = printing(&json!({"findings": findings}));
    sandbox
        .run(&["run", "--reviewer", &reviewer, "--fixer", "cmd:git checkout -q ."])
        .never_says("panicked");
}

#[test]
fn a_review_that_did_not_happen_is_an_error_after_one_retry() {
    for (script, cause) in [
        ("echo broken >&2; exit 3", "exited with 3"),
        (r#"echo '{"findings": []}'; kill -9 $$"#, "exited with 137"),
        ("true", "it is empty"),
        ("echo Looks good", "it begins `Looks good`"),
        (r#"echo '{"score": 9, "findings": ['"#, "unreadable"),
        ("sleep 60", "timed out"),
    ] {
        let sandbox = Sandbox::changed();
        sandbox.write("review-cycle.toml", "reviewer-timeout = '1s'\n");
        let run =
            sandbox.json(&["run", "--reviewer", &format!("cmd:echo >> ~/calls; {script}")], 2);
        assert!(run["error"]["message"].as_str().unwrap().contains(cause), "{run:#}");
        assert_eq!((sandbox.tally("calls"), &run["score"]), (2, &Value::Null));
        sandbox.run(&["verify"]).exits(1);
    }
}

#[test]
fn a_retry_may_succeed_and_a_missing_program_gets_none() {
    let sandbox = Sandbox::changed();
    sandbox
        .run(&["review", "--reviewer", &sandbox.reviewer(&[json!("oops"), report(&[])])])
        .exits(0);
    sandbox
        .run(&["review", "--reviewer", "cmd:echo >> ~/calls; no-such-program"])
        .exits(2)
        .says("could not start");
    assert_eq!(sandbox.tally("calls"), 1);
}

#[test]
fn an_outside_reviewer_covers_a_language_that_the_builtin_one_lacks() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("a.rb", "puts 1\n");
    let run =
        sandbox.json(&["run", "--reviewer", "builtin", "--reviewer", &printing(&report(&[]))], 0);
    assert_eq!(
        run["coverage"],
        json!({"reviewed": ["a.rb"], "skipped": [], "partial": [], "omitted": [], "checked": {}})
    );
}
