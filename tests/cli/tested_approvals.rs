//! No approval without the tests on its tree, and failures compared by name.

use serde_json::json;

use crate::sandbox::{DROP_TABLE, SAFE, Sandbox, column, injection};

const COUNTED: &str = "echo >> ~/tests";

/// The tests of `test_flags.py` fail if `flags.py` says so.
fn with_flags(flags: &str) -> Sandbox {
    let tests = "import unittest, flags\nclass T(unittest.TestCase):\n".to_owned()
        + &["a", "b", "c"]
            .map(|it| format!("  def test_{it}(_): assert '{it}' not in flags.RED\n"))
            .concat();
    let sandbox = Sandbox::with(&[("test_flags.py", &tests), ("flags.py", &red(flags))]);
    sandbox.write("app.py", "a = 1\n");
    sandbox
}

fn red(flags: &str) -> String {
    format!("RED = '{flags}'\n")
}

#[test]
fn a_change_that_breaks_the_tests_is_not_approved() {
    let sandbox = with_flags("");
    sandbox.write("flags.py", red("b"));
    let run = sandbox.json(&["run"], 3);
    assert_eq!(run["question"]["reason"], "tests-failing");
    assert!(run["findings"][0]["message"].as_str().unwrap().contains("test_b"));
    assert_eq!(run["grounds"]["summary"], "Read 2 of 2 files (builtin); 1 test failed, 2 passed");
    sandbox.run(&["verify"]).exits(1);
}

#[test]
fn human_mode_offers_to_approve_only_what_has_passed() {
    let sandbox = Sandbox::changed();
    let run = sandbox.json(&["run", "--mode", "human", "--test", "false"], 3);
    assert_eq!(run["question"]["options"][0]["id"], "fix-critical");
    let ran = sandbox.run(&["run", "--mode", "human", "--test", COUNTED]).exits(3);
    ran.prints_line("Read 1 of 1 file (builtin); tests passed");
    sandbox.run(&["resume", "--answer", "approve"]).exits(0);
    assert_eq!(sandbox.tally("tests"), 1);
}

#[test]
fn approving_a_finding_anyway_does_not_approve_failing_tests() {
    let sandbox = Sandbox::changed();
    sandbox.write("migrations/1.sql", DROP_TABLE);
    assert_eq!(sandbox.json(&["run", "--test", "false"], 3)["question"]["reason"], "no-fix");
    let again = sandbox.json(&["resume", "--answer", "approve-anyway"], 3);
    assert_eq!(again["question"]["reason"], "tests-failing");
    sandbox.run(&["resume", "--answer", "approve-anyway"]).exits(0).says("tests failed");
}

#[test]
fn tests_run_once_for_each_tree_and_command() {
    let sandbox = Sandbox::injected();
    sandbox.run(&["run", "--test", COUNTED]).exits(0);
    let again = sandbox.json(&["run", "--test", COUNTED], 0);
    assert_eq!((sandbox.tally("tests"), column(&again["tests"], "reused")), (1, json!([true])));
    sandbox.run(&["run", "--test", "false"]).exits(3);
    sandbox.write("app.py", "a = 2\n");
    sandbox.run(&["run", "--test", COUNTED]).exits(0);
    sandbox.run(&["run", "--test", COUNTED, "--no-cache"]).exits(0);
    assert_eq!(sandbox.tally("tests"), 3);
}

#[test]
fn a_test_script_runs_without_its_package_manager() {
    let manifest = r#"{"scripts": {"test": "sh -c false"}}"#;
    let mut sandbox = Sandbox::with(&[("package.json", manifest), ("pnpm-lock.yaml", "")]);
    sandbox.shell("mkdir ~/bin && ln -s $(command -v git) $(command -v sh) ~/bin");
    sandbox.set("PATH", sandbox.outside("bin").to_str().unwrap());
    sandbox.write("app.js", "export const a = 1;\n");
    sandbox.run(&["run"]).exits(3).says("tests-failing");
}

#[test]
fn quick_mode_and_prose_need_no_tests() {
    let sandbox = Sandbox::changed();
    sandbox.run(&["run", "--mode", "quick", "--test", "false"]).exits(0).says("no tests run");
    let entry = "[[tests]]\ncommand = 'true'\n[[tests]]\npaths = ['book/**']\ncommand = 'false'\n";
    let sandbox = Sandbox::with(&[("review-cycle.toml", entry)]);
    sandbox.write("README.md", "Words.\n");
    sandbox.run(&["run"]).exits(0).says("untested: only prose changed");
    sandbox.write("book/one.md", "Words.\n");
    sandbox.run(&["run"]).exits(3);
}

#[test]
fn code_that_is_edited_while_the_tests_run_is_tested_too() {
    let sandbox = Sandbox::changed();
    let test = "! grep -q broken app.py && echo 'broken = 1' >> app.py";
    assert_eq!(
        column(&sandbox.json(&["run", "--test", test], 3)["tests"], "passed"),
        json!([true, false])
    );

    let sandbox = Sandbox::changed();
    let stamps = "echo >> ~/tests; echo \"built = $(wc -l < ~/tests)\" > app.py";
    sandbox.run(&["run", "--test", stamps]).exits(0);
    assert_eq!(sandbox.tally("tests"), 2);
}

#[test]
fn an_old_failure_does_not_turn_rollback_off() {
    let sandbox = with_flags("a");
    sandbox.write("shop.py", injection());
    sandbox.write(sandbox.outside("safe"), SAFE);
    let run = |flags: &str| {
        sandbox.write(sandbox.outside("flags"), red(flags));
        let fixer = "cmd:cp ~/safe shop.py; cp ~/flags flags.py";
        sandbox.json(&["run", "--max-cycles", "1", "--fixer", fixer], 3)
    };
    for flags in ["ab", "b"] {
        let why = run(flags)["fixes"][0]["rejected"].to_string();
        assert!(why.contains("test_b") && !why.contains("test_a"), "{why}");
        assert_eq!(sandbox.read("flags.py"), red("a"));
    }
    assert_eq!(run("a")["fixes"][0]["kept"], true);
}

#[test]
fn a_fix_after_which_no_test_runs_is_rolled_back() {
    let sandbox = with_flags("");
    sandbox.write("shop.py", injection());
    sandbox.write(sandbox.outside("safe"), SAFE);
    let test = "grep -q '{name}' shop.py && echo '1 passed in 0.1s' || echo '1 skipped in 0.1s'";
    let ran = sandbox.run(&["run", "--test", test, "--fixer", "cmd:cp ~/safe shop.py"]);
    ran.exits(3).says("the tests no longer run");
}

#[test]
fn an_old_failure_is_asked_about_once_and_hides_no_new_one() {
    let sandbox = with_flags("a");
    sandbox.run(&["run"]).exits(3);
    sandbox.run(&["resume", "--answer", "approve-anyway", "--reason", "known"]).exits(0);

    sandbox.write("shop.py", injection());
    let run = sandbox.json(&["run"], 0);
    assert_eq!(
        (&run["waived"][0]["reason"], &run["fixes"][0]["kept"]),
        (&json!("known"), &json!(true))
    );
    sandbox.run(&["run", "--strict"]).exits(3);

    for (flags, code) in [("ab", 3), ("a", 0), ("", 0), ("a", 3)] {
        sandbox.write("flags.py", red(flags));
        sandbox.write("app.py", format!("a = {code}\n"));
        sandbox.run(&["run"]).exits(code);
    }
}

#[test]
fn a_failure_that_stops_the_runner_is_approved_for_its_tree_alone() {
    let sandbox = with_flags("a");
    let run = ["run", "--test", "python3 -m unittest --failfast"];
    sandbox.run(&run).exits(3);
    sandbox.run(&["resume", "--answer", "approve-anyway"]).exits(0);
    sandbox.run(&run).exits(0);
    sandbox.write("flags.py", red("ab"));
    sandbox.run(&run).exits(3);
}
