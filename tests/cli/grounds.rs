//! What an approval says that it rests on.

use serde_json::json;

use crate::sandbox::{Sandbox, injection};

#[test]
fn every_report_gives_the_same_grounds() {
    let waiver = "[[waivers]]\nrule = 'sql-injection'\nreason = 'For operators.'\n";
    let sandbox = Sandbox::with(&[("review-cycle.toml", waiver)]);
    sandbox.write("shop.py", injection());
    sandbox.write("tool.rb", "puts 1\n");
    sandbox.write("README.md", "Words.\n");
    let grounds = "Read 1 of 3 files (builtin); 48 tests passed; 1 waiver; not read: tool.rb";

    let ran = sandbox.run(&["run", "--test", "echo 48 passed in 0.1s"]).exits(0);
    assert!(
        ran.stdout.ends_with(&format!("Approved with 1 warning\n{grounds}\n")),
        "{}",
        ran.stdout
    );
    for command in
        [&["verify"][..], &["show", "--format", "html"], &["show", "--format", "markdown"]]
    {
        let said = sandbox.run(command).exits(0).stdout.replace('`', "");
        assert!(said.contains(grounds), "{said}");
    }
    assert_eq!(
        sandbox.json(&["show"], 0)["grounds"],
        json!({"summary": grounds, "files": 3, "read": 1, "reviewers": ["builtin"], "host": null,
            "tests": "passed", "tests_passed": 48, "tests_failed": 0, "untested": null, "waivers": 1})
    );
}

#[test]
fn no_findings_is_never_said_of_files_that_nobody_read() {
    let waiver = "[[waivers]]\nrule = 'not-reviewed'\nreason = 'Ruby is read elsewhere.'\n";
    let sandbox = Sandbox::with(&[("review-cycle.toml", waiver)]);
    sandbox.write("README.md", "Words.\n");
    sandbox.run(&["review"]).exits(0).says("Passed with no file read");
    sandbox.write("app.py", "a = 1\n");
    sandbox.run(&["review"]).exits(0).says("Passed with no findings\nRead 1 of 2 files");
    sandbox.write("tool.rb", "puts 1\n");
    sandbox.run(&["review"]).exits(0).says("Passed with 1 file unread");
}

#[test]
fn a_fault_that_is_still_staged_is_pointed_out() {
    let sandbox = Sandbox::injected();
    sandbox.run(&["run"]).exits(0).never_says("git add");
    sandbox.shell("git add shop.py; echo 'b = 2' >> app.py");
    sandbox.write("shop.py", injection());
    sandbox.run(&["run"]).exits(0).never_says("git add");

    sandbox.write("shop.py", injection());
    sandbox.git("add shop.py");
    let ran = sandbox.run(&["run", "--format", "json"]).exits(0).says("`git add` shop.py");
    assert_eq!(ran.json()["unstaged"], json!(["shop.py"]));
}
