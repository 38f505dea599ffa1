//! When a fix is kept, and when it is rolled back.

use serde_json::{Value, json};

use crate::sandbox::{BUSY_FIXER, SAFE, Sandbox, column, injection, report};

fn one_cycle(sandbox: &Sandbox, flags: &[&str], code: i32) -> Value {
    sandbox.json(&[&["run", "--max-cycles", "1"], flags].concat(), code)
}

#[track_caller]
fn assert_rejected(run: &Value, why: &str) {
    let rejected = run["fixes"][0]["rejected"].as_str().unwrap_or_default();
    assert!(rejected.contains(why), "{:#}", run["fixes"]);
    assert_eq!((&run["fixes"][0]["kept"], &run["cycles"]), (&json!(false), &json!(1)));
}

#[test]
fn an_edit_that_does_not_parse_is_rolled_back() {
    let sandbox = Sandbox::injected();
    assert_rejected(
        &one_cycle(&sandbox, &["--fixer", "cmd:echo 'def (' >> shop.py"], 3),
        "no longer parses",
    );
    assert_eq!(sandbox.read("shop.py"), injection());
}

#[test]
fn an_edit_with_a_new_critical_is_rolled_back() {
    let sandbox = Sandbox::injected();
    let fixer = "cmd:sed 's/items/users/' shop.py > users.py";
    assert_rejected(
        &one_cycle(&sandbox, &["--fixer", fixer], 3),
        "new critical: sql-injection at users.py:8",
    );
    assert!(!sandbox.has("users.py"));
}

#[test]
fn an_edit_that_only_moves_the_fault_brings_no_new_critical() {
    let sandbox = Sandbox::injected();
    let run = one_cycle(
        &sandbox,
        &["--fixer", "cmd:sed -i.old 's/def find/def look/' shop.py; rm *.old"],
        3,
    );
    assert_eq!((&run["fixes"][0]["kept"], &run["critical_count"]), (&json!(true), &json!(1)));
}

#[test]
fn a_fixer_that_fails_uses_a_cycle_and_leaves_nothing() {
    let sandbox = Sandbox::injected();
    assert_rejected(
        &one_cycle(&sandbox, &["--fixer", "cmd:echo '# half' >> shop.py; exit 9"], 3),
        "exited with 9",
    );
    assert_eq!(sandbox.read("shop.py"), injection());

    sandbox.write("review-cycle.toml", "fixer-timeout = '200ms'\n");
    assert_rejected(&one_cycle(&sandbox, &["--fixer", "cmd:sleep 60"], 3), "timed out");
}

#[test]
fn failing_tests_roll_back_and_the_next_attempt_is_told_why() {
    let sandbox = Sandbox::changed();
    let reviewer = sandbox.reviewer(&[report(&["critical"]), report(&[])]);
    let fixer = "cmd:if [ -e ~/first ]; then cat > ~/prompt; cp $REVIEW_CYCLE_REQUEST ~/second; echo 'good = 1' >> app.py; \
                 else cp $REVIEW_CYCLE_REQUEST ~/first; echo 'bad = 1' >> app.py; fi";
    let test = "if grep -q bad app.py; then printf 'expected %s' 42; exit 1; fi";
    let run = sandbox.json(&["run", "--reviewer", &reviewer, "--fixer", fixer, "--test", test], 0);

    assert_eq!(sandbox.read("app.py"), "a = 1\nb = 2\nc = 3\ngood = 1\n");
    assert_eq!(column(&run["tests"], "purpose"), json!(["fix", "without-fix", "fix"]));
    assert_eq!(column(&run["tests"], "passed"), json!([false, true, true]));
    assert_eq!(column(&run["tests"], "cycle"), json!([1, 1, 2]));
    let request =
        |name| serde_json::from_str::<Value>(&sandbox.read(sandbox.outside(name))).unwrap();
    assert_eq!(
        (&request("first")["rejected"], &request("second")["cycle"]),
        (&Value::Null, &json!(2))
    );
    assert!(request("second")["rejected"].as_str().unwrap().contains("expected 42"));
    assert!(sandbox.read(sandbox.outside("prompt")).contains("expected 42"));
}

#[test]
fn if_the_tests_fail_either_way_the_fix_stays_and_the_run_asks() {
    let sandbox = Sandbox::injected();
    let run = sandbox.json(&["run", "--test", "false"], 3);
    assert_eq!(run["question"]["reason"], "tests-failing");
    assert_eq!(column(&run["findings"], "rule"), json!(["tests-failing"]));
    assert_eq!(sandbox.read("shop.py"), SAFE);
    sandbox.run(&["undo"]).exits(0);
    assert_eq!(sandbox.read("shop.py"), injection());
}

#[test]
fn an_old_failure_does_not_excuse_a_new_one() {
    let sandbox = Sandbox::injected();
    let run = sandbox.json(&["run", "--test", "false", "--test", "grep -q '{name}' shop.py"], 3);
    assert_rejected(&run, "grep");
    assert_eq!(column(&run["findings"], "rule"), json!(["tests-failing", "sql-injection"]));
}

#[test]
fn a_program_that_cannot_start_uses_no_cycle_and_resume_tries_again() {
    for flags in [["--fixer", "cmd:~/tool && cp ~/safe shop.py"], ["--test", "~/tool"]] {
        let sandbox = Sandbox::injected();
        let run = sandbox.json(&["run", flags[0], flags[1]], 2);
        assert_eq!((&run["outcome"], &run["cycles"]), (&json!("error"), &json!(0)));
        assert!(run["error"]["message"].as_str().unwrap().contains("could not start"));
        assert_eq!(sandbox.read("shop.py"), injection());

        sandbox.write(sandbox.outside("safe"), SAFE);
        sandbox.shell("echo true > ~/tool; chmod +x ~/tool");
        assert_eq!(sandbox.json(&["resume"], 0)["cycles"], 1);
    }
}

#[test]
fn a_kept_fix_stays_when_the_next_review_fails() {
    let sandbox = Sandbox::changed();
    let reviewer =
        sandbox.reviewer(&[report(&["critical"]), json!("oops"), json!("oops"), report(&[])]);
    sandbox.run(&["run", "--reviewer", &reviewer, "--fixer", BUSY_FIXER]).exits(2);
    assert_eq!(sandbox.json(&["resume"], 0)["cycles"], 1);
    assert_eq!(sandbox.read("app.py"), "a = 1\nb = 2\nc = 3\nx = 1\n");
}

#[test]
fn a_rollback_is_exact_whatever_git_makes_of_the_files() {
    let sandbox = Sandbox::injected();
    sandbox.shell(
        "git config core.autocrlf true; echo .env > .gitignore; echo key > .env
         printf 'a\\r\\nb\\n' > mixed.txt; echo run > run.sh; chmod 750 run.sh; ln -s app.py link
         git add mixed.txt; git update-index --assume-unchanged app.py; echo 'own = 1' >> app.py",
    );
    let picture = || {
        sandbox.shell("ls -A; ls -l run.sh | cut -c1-10; readlink link; cksum app.py mixed.txt .env .git/index")
    };
    let before = picture();
    let fixer = "cmd:echo x > app.py; echo x > mixed.txt; chmod 600 run.sh; rm link .gitignore; mkdir -p new/deep; \
                 touch new/deep/file; exit 1";
    one_cycle(&sandbox, &["--fixer", fixer], 3);
    assert_eq!(picture(), before);
}

#[test]
fn the_repository_itself_is_never_written() {
    let sandbox = Sandbox::injected();
    let picture = || {
        sandbox.shell("find .git -path .git/review-cycle -prune -o -type f -exec cksum {} + | sort")
    };
    let before = picture();
    sandbox.run(&["run"]).exits(0);
    sandbox.run(&["undo"]).exits(0);
    assert_eq!(picture(), before);
}

#[test]
fn files_that_keep_changing_are_never_approved() {
    let sandbox = Sandbox::changed();
    let reviewer = r#"cmd:echo 'x = 1' >> app.py; echo '{"findings": []}'"#;
    sandbox.run(&["run", "--reviewer", reviewer]).exits(2).says("keep changing");
    sandbox.run(&["verify"]).exits(1);
}

#[test]
fn a_fault_outside_a_sparse_checkout_stops_no_other_fix() {
    let sandbox = Sandbox::with(&[("app.py", "a = 1\n")]);
    sandbox.write("far/shop.py", injection());
    sandbox.write("near/shop.py", injection());
    sandbox.commit();
    sandbox.git("sparse-checkout set near");
    let run = sandbox.json(&["run"], 3);
    assert_eq!(column(&run["findings"], "path"), json!(["far/shop.py"]));
    assert_eq!((sandbox.read("near/shop.py"), sandbox.has("far")), (SAFE.to_owned(), false));
}

/// This tells most where `TMPDIR` is on a file system that ignores case.
#[test]
fn a_rename_that_changes_only_the_case_is_rolled_back() {
    let sandbox = Sandbox::injected();
    sandbox.write("Store/Cart.py", "a = 1\n");
    let fixer =
        "cmd:mv Store/Cart.py Store/x; mv Store/x Store/cart.py; mv Store y; mv y store; exit 1";
    sandbox.run(&["run", "--fixer", fixer, "--max-cycles", "1"]).exits(3).says("rolled back");
    assert_eq!(sandbox.shell("find . -ipath './store*'"), "./Store\n./Store/Cart.py");
    assert_eq!(sandbox.read("Store/Cart.py"), "a = 1\n");
}
