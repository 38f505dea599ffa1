//! Whether a test ran a fix, by a report that the project's own command writes.

use serde_json::json;

use crate::sandbox::{Sandbox, injection};

fn tested_with(command: &str) -> Sandbox {
    let configuration = format!("[[tests]]\ncommand = {command:?}\ncoverage = \"lcov.info\"\n");
    let sandbox =
        Sandbox::with(&[("review-cycle.toml", &configuration), (".gitignore", "lcov.info\n")]);
    sandbox.write("shop.py", injection());
    sandbox
}

#[test]
fn the_grounds_name_a_fix_that_no_test_ran() {
    let sandbox = tested_with(r"printf 'SF:shop.py\nDA:5,1\nDA:8,0\n' > lcov.info");
    sandbox.run(&["run"]).exits(0).says("tests passed; no test ran the fix at shop.py:8");
}

#[test]
fn a_fix_that_ran_is_told_so() {
    let sandbox = tested_with(r"printf 'SF:%s/shop.py\nDA:8,1\n' $PWD > lcov.info");
    let lines = &sandbox.json(&["run"], 0)["tests"][0]["fixed_lines"];
    assert_eq!(*lines, json!({"ran": ["shop.py:8"], "missed": [], "unknown": []}));
}

#[test]
fn a_report_from_an_earlier_run_says_nothing() {
    let sandbox = tested_with("true");
    sandbox.write("lcov.info", "SF:shop.py\nDA:8,1\n");
    sandbox.run(&["run"]).exits(0).says("Not known whether a test ran shop.py:8");
}

#[test]
fn a_namesake_in_another_folder_says_nothing() {
    let sandbox = tested_with(r"printf 'SF:other/shop.py\nDA:8,1\n' > lcov.info");
    sandbox.run(&["run"]).exits(0).says("Not known whether a test ran shop.py:8");
}
