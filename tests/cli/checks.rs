//! Checks, with `grep` as the linter. `tests/clients/test_tools.py` runs the real ones.

use serde_json::json;

use crate::sandbox::{Sandbox, column, injection};

const CHECK: &str = r#"[[checks]]
name = "todo"
command = "echo >> ~/checked; ! grep -rn --include='*.py' TODO . | sed 's/\\(:[0-9]*:\\).*/\\1 error: unfinished/' | grep ."
paths = ["*.py"]
blocks = true
"#;

fn with_old_error() -> Sandbox {
    let sandbox = Sandbox::with(&[("review-cycle.toml", CHECK), ("app.py", "a = 1  # TODO\n")]);
    sandbox.write("app.py", "b = 0\na = 1  # TODO\n");
    sandbox
}

#[test]
fn a_check_runs_only_when_it_is_trusted_and_no_reviewer_is_named() {
    let sandbox = with_old_error();
    sandbox.run(&["review"]).exits(2).says("not trusted: check `echo");
    sandbox.run(&["run", "--strict", "--reviewer", "builtin"]).exits(0);
    sandbox.run(&["verify", "--strict"]).exits(1).says("configured reviewers");
    assert_eq!(sandbox.tally("checked"), 0);
}

#[test]
fn only_what_the_change_brings_counts_and_the_old_side_is_run_once() {
    let sandbox = with_old_error();
    sandbox.run(&["trust"]).exits(0);
    sandbox.run(&["review"]).exits(0).says("(builtin, todo)");
    sandbox.shell("mv app.py moved.py");
    assert_eq!(sandbox.json(&["review"], 0)["coverage"]["checked"], json!({"todo": ["moved.py"]}));
    assert_eq!(sandbox.tally("checked"), 3);

    sandbox.write("moved.py", "b = 0  # TODO\na = 1  # TODO\n");
    assert_eq!(column(&sandbox.json(&["review"], 1)["findings"], "line"), json!([1]));
}

#[test]
fn the_index_is_checked_and_not_the_disk() {
    let sandbox = with_old_error();
    sandbox.write("new.py", "c = 1  # TODO\n");
    sandbox.git("add new.py");
    sandbox.write("new.py", "c = 1\n");
    sandbox.run(&["review", "--trust"]).exits(0);
    sandbox.run(&["review", "--trust", "--staged"]).exits(1).says("new.py:1");
}

#[test]
fn a_fix_that_fails_a_blocking_check_is_rolled_back() {
    let sandbox = with_old_error();
    sandbox.write("shop.py", injection());
    let fixer = "cmd:echo 'c = 1  # TODO' > other.py";
    sandbox
        .run(&["run", "--trust", "--fixer", fixer])
        .exits(3)
        .says("new critical: todo at other.py:1");
    assert!(!sandbox.has("other.py"));
}

#[test]
fn a_check_that_fails_without_a_finding_is_no_pass() {
    for (command, cause) in
        [("no-such-linter", "could not start"), ("echo crashed >&2; exit 1", "crashed")]
    {
        let sandbox = Sandbox::with(&[(
            "review-cycle.toml",
            &format!("[[checks]]\nname = 'own'\ncommand = {command:?}\n"),
        )]);
        sandbox.write("a.py", "a = 1\n");
        sandbox.run(&["review", "--trust"]).exits(2).says("the check `own`").says(cause);
    }
}

#[test]
fn a_check_in_a_folder_that_is_not_there_is_an_error() {
    let sandbox = Sandbox::with(&[("review-cycle.toml", &format!("{CHECK}dir = 'backnd'\n"))]);
    sandbox.write("backend/a.py", "a = 1  # TODO\n");
    sandbox.run(&["review", "--trust"]).exits(2).says("`backnd`, which holds no file");
}
