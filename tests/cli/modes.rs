//! Every row of both tables, and every reason for a question.

use serde_json::{Value, json};

use crate::sandbox::{BUSY_FIXER, Ran, Sandbox, column, report};

fn start(reports: &[Value], flags: &[&str]) -> (Sandbox, Ran) {
    let sandbox = Sandbox::changed();
    let reviewer = sandbox.reviewer(reports);
    let fixer: &[&str] = if flags.contains(&"--fixer") { &[] } else { &["--fixer", BUSY_FIXER] };
    let ran = sandbox.run(&[&["run", "--reviewer", &reviewer], fixer, flags].concat());
    (sandbox, ran)
}

#[track_caller]
fn assert_asks(sandbox: &Sandbox, reason: &str, cycles: u32, options: &[&str]) {
    let run = sandbox.json(&["show"], 0);
    assert_eq!(run["outcome"], "awaiting-decision");
    assert_eq!((&run["question"]["reason"], &run["cycles"]), (&json!(reason), &json!(cycles)));
    assert_eq!(column(&run["question"]["options"], "id"), json!(options));
}

const ESCALATION: [&str; 3] = ["fix-manually", "approve-anyway", "abort"];
const HUMAN: [&str; 2] = ["--mode", "human"];

#[test]
fn row_1_approves_a_score_at_the_threshold() {
    let (sandbox, ran) = start(&[json!({"score": 9.59, "findings": []})], &[]);
    ran.exits(0).prints_line("✓ Review 9.5/10 - Auto-approved");
    assert_eq!(sandbox.json(&["show"], 0)["outcome"], "auto-approved");
}

#[test]
fn row_2_fixes_only_the_criticals_and_reviews_again() {
    let reports =
        [report(&["critical", "critical", "warning"]), report(&["critical"]), report(&[])];
    let (sandbox, ran) = start(&reports, &[]);
    ran.exits(0)
        .prints_line("⚙ Auto-fixing 2 critical issues (cycle 1/3)")
        .prints_line("⚙ Auto-fixing 1 critical issue (cycle 2/3)")
        .prints_line("✓ Review 10/10 - Auto-approved");
    assert_eq!(sandbox.json(&["show"], 0)["fixes"][0]["findings"].as_array().unwrap().len(), 2);
}

#[test]
fn row_3_escalates_at_the_cycle_limit() {
    let (sandbox, ran) = start(&[report(&["critical"])], &[]);
    ran.exits(3).says("(cycle 3/3)").says("fault 1").says("Fix manually").says("Approve anyway");
    assert_asks(&sandbox, "cycle-limit", 3, &ESCALATION);
}

#[test]
fn row_3_escalates_a_low_score_even_with_no_critical_left() {
    let (sandbox, ran) =
        start(&[report(&["critical"]), report(&["warning"])], &["--max-cycles", "1"]);
    ran.exits(3);
    assert_asks(&sandbox, "cycle-limit", 1, &ESCALATION);
}

#[test]
fn row_4_approves_with_warnings_and_has_no_floor() {
    let (sandbox, ran) = start(&[report(&["warning", "warning"])], &[]);
    ran.exits(0).prints_line("✓ Review 8/10 - Approved with 2 warnings").says("fault 2");
    assert_eq!(sandbox.json(&["show"], 0)["outcome"], "approved-with-warnings");
    let low = json!({"score": 1, "findings": report(&["warning"])["findings"]});
    start(&[low], &[]).1.exits(0).prints_line("✓ Review 1/10 - Approved with 1 warning");
}

#[test]
fn no_score_or_threshold_lets_a_critical_through() {
    let perfect = json!({"score": 10, "findings": report(&["critical"])["findings"]});
    for mode in ["autonomous", "quick"] {
        start(std::slice::from_ref(&perfect), &["--mode", mode, "--threshold", "0"]).1.exits(3);
    }
}

#[test]
fn a_score_under_the_minimum_escalates_in_place_of_rows_1_and_4() {
    for score in [9.6, 7.0] {
        let (sandbox, ran) =
            start(&[json!({"score": score, "findings": []})], &["--min-score", "9.8"]);
        ran.exits(3);
        assert_asks(&sandbox, "min-score", 0, &ESCALATION);
    }
}

#[test]
fn quick_mode_has_a_lower_threshold_one_cycle_and_a_focus() {
    let warning = |kind| json!({"severity": "warning", "kind": kind, "message": kind});
    let findings = ["maintainability", "performance", "security"].map(warning);
    let (_, ran) = start(&[json!({"findings": findings})], &["--mode", "quick"]);
    ran.exits(0).prints_line("✓ Review 9/10 - Auto-approved").never_says("maintainability");

    let slow =
        json!({"findings": [{"severity": "critical", "kind": "performance", "message": "slow"}]});
    let (sandbox, ran) = start(&[slow], &["--mode", "quick"]);
    ran.exits(3).prints_line("⚙ Auto-fixing 1 critical issue (cycle 1/1)");
    assert_asks(&sandbox, "cycle-limit", 1, &ESCALATION);
}

#[test]
fn an_unchanged_tree_gets_no_second_review() {
    let (sandbox, ran) = start(&[report(&["critical"]), report(&[])], &["--fixer", "cmd:true"]);
    ran.exits(3).says("edited nothing");
    assert_eq!(sandbox.tally("reviews"), 1);
    assert_asks(&sandbox, "cycle-limit", 3, &ESCALATION);
}

#[test]
fn a_fix_that_leads_back_asks() {
    let toggle = "cmd:if [ -e ~/saved ]; then mv ~/saved app.py; else cp app.py ~/saved; echo 'x = 1' >> app.py; fi";
    let reports = [report(&["critical"]), report(&["critical"]), report(&[])];
    let (sandbox, ran) = start(&reports, &["--fixer", toggle]);
    ran.exits(3);
    assert_asks(&sandbox, "no-progress", 2, &ESCALATION);
}

#[test]
fn with_no_builtin_fix_the_run_asks_at_once() {
    let (sandbox, ran) = start(&[report(&["critical"])], &["--fixer", "builtin"]);
    ran.exits(3).says("--fixer").never_says("Auto-fixing");
    assert_asks(&sandbox, "no-fix", 0, &ESCALATION);
}

#[test]
fn a_file_that_nobody_read_bars_row_1_and_alone_makes_the_run_ask() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("a.rb", "puts 1\n");
    sandbox.write("b.rb", "puts 2\n");
    sandbox.run(&["run"]).exits(3);
    assert_asks(&sandbox, "not-reviewed", 0, &ESCALATION);

    sandbox.write("app.py", "a = 1\n");
    let run = sandbox.json(&["run", "--mode", "quick"], 0);
    assert_eq!((&run["outcome"], &run["score"]), (&json!("approved-with-warnings"), &json!(9.0)));
    assert_eq!(column(&run["findings"], "rule"), json!(["not-reviewed"]));
    assert_eq!(column(&run["coverage"]["skipped"], "path"), json!(["a.rb", "b.rb"]));
}

#[test]
fn human_mode_with_a_critical_shows_the_box_and_fixes_nothing_unasked() {
    let (sandbox, ran) = start(&[report(&["critical", "warning", "suggestion"])], &HUMAN);
    ran.exits(3).says(
        "┌─────────────────────────────────────┐\n\
         │ Review: 5.9/10                      │\n\
         ├─────────────────────────────────────┤\n\
         │ Critical (1): fault 1               │\n\
         │ Warnings (1): fault 2               │\n\
         │ Suggestions (1): fault 3            │\n\
         └─────────────────────────────────────┘\n",
    );
    assert_asks(&sandbox, "human-mode", 0, &["fix-critical", "fix-all", "approve-anyway", "abort"]);
    assert_eq!(sandbox.read("app.py"), "a = 1\nb = 2\nc = 3\n");

    sandbox
        .run(&["resume", "--answer", "fix-critical"])
        .exits(3)
        .says("Fixing 1 critical issue (cycle 1/3)");
    sandbox.run(&["resume", "--answer", "fix-all"]).exits(3).says("Fixing 3 issues (cycle 2/3)");
    sandbox.run(&["resume", "--answer", "fix-all"]).exits(3);
    assert_asks(&sandbox, "cycle-limit", 3, &ESCALATION);
}

#[test]
fn human_mode_with_no_critical_offers_to_fix_the_rest() {
    let (sandbox, ran) = start(&[report(&["suggestion"])], &HUMAN);
    ran.exits(3);
    for cycles in 0..3 {
        assert_asks(&sandbox, "human-mode", cycles, &["approve", "fix-warnings", "abort"]);
        sandbox.run(&["resume", "--answer", "fix-warnings"]).exits(3);
    }
    assert_asks(&sandbox, "cycle-limit", 3, &["approve", "fix-manually", "abort"]);
    let run = sandbox.json(&["resume", "--answer", "approve", "--reason", "fine"], 0);
    assert_eq!(run["outcome"], "approved");
    assert_eq!(run["decisions"][3], json!({"answer": "approve", "via": "flag", "reason": "fine"}));
}

#[test]
fn human_mode_asks_even_about_a_perfect_review() {
    let (sandbox, ran) = start(&[report(&[])], &HUMAN);
    ran.exits(3);
    assert_asks(&sandbox, "human-mode", 0, &["approve", "abort"]);
}

#[test]
fn human_mode_escalates_with_its_last_rows() {
    let (sandbox, _) = start(&[report(&["warning"])], &["--mode", "human", "--fixer", "builtin"]);
    sandbox.run(&["resume", "--answer", "fix-warnings"]).exits(3);
    assert_asks(&sandbox, "no-fix", 0, &["approve", "fix-manually", "abort"]);
}

#[test]
fn abort_leaves_the_files_and_mentions_undo() {
    let (sandbox, _) = start(&[report(&["critical"])], &["--mode", "quick"]);
    sandbox.run(&["resume", "--answer", "abort"]).exits(1).says("review-cycle undo");
    assert!(sandbox.read("app.py").ends_with("x = 1\n"));
    assert_eq!(sandbox.json(&["show"], 0)["outcome"], "aborted");
    sandbox.run(&["verify"]).exits(1);
}

#[test]
fn an_answer_that_was_not_offered_changes_nothing() {
    let (sandbox, _) = start(&[report(&["critical"])], &HUMAN);
    let before = sandbox.json(&["show"], 0);
    sandbox.run(&["resume", "--answer", "approve"]).exits(2).says("approve-anyway");
    assert_eq!(sandbox.json(&["show"], 0), before);
}

#[test]
fn fixing_manually_pauses_then_tests_and_reviews_without_using_a_cycle() {
    let flags = ["--fixer", "builtin", "--test", "echo >> ~/tests"];
    let (sandbox, _) = start(&[report(&["critical"]), report(&[])], &flags);
    assert_eq!(
        sandbox.json(&["resume", "--answer", "fix-manually"], 3)["outcome"],
        "awaiting-manual-fix"
    );
    sandbox.run(&["resume", "--answer", "approve-anyway"]).exits(2);
    sandbox.write("app.py", "mended = True\n");
    let run = sandbox.json(&["resume"], 0);
    assert_eq!((&run["outcome"], &run["cycles"]), (&json!("auto-approved"), &json!(0)));
    assert_eq!(sandbox.tally("tests"), 1);
}

#[test]
fn an_approval_of_files_that_changed_since_reviews_again() {
    let (sandbox, _) = start(&[report(&[]), report(&["critical"])], &HUMAN);
    sandbox.write("app.py", "sneaked = True\n");
    let run = sandbox.json(&["resume", "--answer", "approve"], 3);
    assert_eq!((&run["critical_count"], &run["decisions"]), (&json!(1), &json!([])));
    sandbox.run(&["verify"]).exits(1);
}

#[test]
fn a_new_run_supersedes_a_waiting_one() {
    let sandbox = Sandbox::changed();
    let first = sandbox.json(&["run", "--mode", "human"], 3);
    sandbox.run(&["run", "--mode", "human"]).exits(3);
    let id = first["run"].as_str().unwrap();
    sandbox.run(&["resume", id, "--answer", "approve"]).exits(2).says("superseded");
    sandbox.run(&["resume", "--answer", "approve"]).exits(0);
    sandbox.run(&["resume"]).exits(2).says("has ended");
    let log = sandbox.run(&["log"]).exits(0).stdout;
    let outcomes: Vec<_> =
        log.lines().map(|line| line.split_whitespace().nth(2).unwrap()).collect();
    assert_eq!(outcomes, ["approved", "superseded"]);
}

#[test]
fn review_is_blocked_only_by_a_critical_or_the_minimum_score() {
    let sandbox = Sandbox::changed();
    let reviewer =
        sandbox.reviewer(&[report(&["warning"; 6]), report(&["warning"]), report(&["critical"])]);
    let review = |flags: &[&str], code| {
        sandbox.json(&[&["review", "--reviewer", &reviewer], flags].concat(), code)
    };
    assert_eq!(review(&[], 0)["outcome"], "passed");
    assert_eq!(review(&["--min-score", "9.5"], 1)["outcome"], "blocked");
    assert_eq!(review(&[], 1)["outcome"], "blocked");
    assert!(!sandbox.has(".git/review-cycle"));
}
