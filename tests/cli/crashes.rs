//! Ctrl-C, `kill -9` and runs that meet.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::sandbox::{Ran, SAFE, Sandbox, eventually, injection, is_running};

/// Hangs half done the first time, and mends `shop.py` ever after.
const HANGING_FIXER: &str = "cmd:if [ -e ~/fixer ]; then cp ~/safe shop.py; else \
    echo '# half' >> shop.py; echo junk > junk.txt; echo $$ > ~/fixer; sleep 60; fi";

fn start_hanging(sandbox: &Sandbox) -> (std::process::Child, i32) {
    std::fs::write(sandbox.outside("safe"), SAFE).unwrap();
    (sandbox.spawn(&["run", "--fixer", HANGING_FIXER]), sandbox.await_id("fixer"))
}

/// Returns the id of the fixer, which lives on.
pub fn kill_during_fix(sandbox: &Sandbox) -> i32 {
    let (mut run, fixer) = start_hanging(sandbox);
    run.kill().unwrap();
    run.wait().unwrap();
    fixer
}

#[test]
fn after_a_kill_nothing_is_approved_until_resume_settles_the_fix() {
    let sandbox = Sandbox::injected();
    let fixer = kill_during_fix(&sandbox);
    assert!(is_running(fixer));
    sandbox.run(&["verify"]).exits(1).says("interrupted");

    let ran = sandbox.run(&["resume"]).exits(0).prints_line("  shop.py").prints_line("  junk.txt");
    ran.prints_line("✓ Review 10/10 - Auto-approved");
    assert!(!is_running(fixer) && !sandbox.has("junk.txt"));
    assert_eq!(sandbox.read("shop.py"), SAFE);
    assert_eq!(sandbox.json(&["show"], 0)["cycles"], 1);
}

#[test]
fn after_a_kill_undo_restores_the_tree_and_saves_later_edits() {
    let sandbox = Sandbox::injected();
    let fixer = kill_during_fix(&sandbox);
    sandbox.write("app.py", "mine = True\n");
    sandbox.git("gc -q --prune=now");
    sandbox.run(&["run"]).exits(2).says("review-cycle resume").says("review-cycle undo");

    sandbox.run(&["undo"]).exits(0).prints_line("  app.py");
    assert!(!is_running(fixer));
    assert_eq!(
        (sandbox.read("shop.py"), sandbox.read("app.py")),
        (injection(), "a = 1\n".to_owned())
    );
    sandbox.run(&["restore", "app.py"]).exits(0);
    assert_eq!(sandbox.read("app.py"), "mine = True\n");
    sandbox.run(&["run"]).exits(0);
}

#[test]
fn a_kill_during_the_tests_takes_back_only_the_fix() {
    let sandbox = Sandbox::injected();
    let mut run = sandbox.spawn(&["run", "--test", "echo $$ > ~/tests; sleep 60"]);
    let tests = sandbox.await_id("tests");
    run.kill().unwrap();
    run.wait().unwrap();
    sandbox.write("app.py", "mine = True\n");
    sandbox.run(&["undo"]).exits(0);
    assert!(!is_running(tests));
    assert_eq!(
        (sandbox.read("shop.py"), sandbox.read("app.py")),
        (injection(), "mine = True\n".to_owned())
    );
}

#[test]
fn ctrl_c_ends_the_fixer_rolls_back_and_can_be_resumed() {
    let sandbox = Sandbox::injected();
    let (run, fixer) = start_hanging(&sandbox);
    sandbox.shell(&format!("kill -INT {}", run.id()));
    Ran::from(run.wait_with_output().unwrap()).exits(130).says("review-cycle resume");
    eventually("the fixer to end", || !is_running(fixer));
    assert_eq!(sandbox.read("shop.py"), injection());
    assert_eq!(sandbox.json(&["resume"], 0)["cycles"], 1);
}

#[test]
fn two_runs_cannot_collide() {
    let sandbox = Sandbox::injected();
    let (run, fixer) = start_hanging(&sandbox);
    for command in ["run", "resume", "undo"] {
        sandbox.run(&[command]).exits(2).says("another review-cycle run");
    }
    assert!(is_running(fixer));
    assert_eq!(sandbox.json(&["show"], 0)["outcome"], "unfinished");
    sandbox.shell(&format!("kill -TERM {}", run.id()));
    Ran::from(run.wait_with_output().unwrap()).exits(130);
}

#[test]
fn a_torn_last_line_is_dropped_and_a_newer_format_is_refused() {
    let sandbox = Sandbox::changed();
    sandbox.run(&["run", "--mode", "human"]).exits(3);
    let journal = sandbox.shell("ls .git/review-cycle/runs/*");
    sandbox.write(&journal, sandbox.read(&journal) + r#"{"event":"deci"#);
    sandbox.run(&["resume", "--answer", "approve"]).exits(0);
    assert_eq!(sandbox.json(&["show"], 0)["outcome"], "approved");

    sandbox.write(&journal, sandbox.read(&journal).replacen(r#""format":1"#, r#""format":2"#, 1));
    sandbox.run(&["show"]).exits(2).says("newer review-cycle");
}

#[test]
fn a_kill_at_any_moment_can_be_resumed_or_undone() {
    const MOMENTS: u32 = 16;
    let fixed_by_command = ["run", "--test", "true", "--fixer", "cmd:cp ~/safe shop.py"];
    let prepare = || {
        let sandbox = Sandbox::injected();
        std::fs::write(sandbox.outside("safe"), SAFE).unwrap();
        sandbox
    };
    for arguments in [&fixed_by_command[..3], &fixed_by_command] {
        let (sandbox, started) = (prepare(), Instant::now());
        sandbox.run(arguments).exits(0);
        let whole_run: Duration = started.elapsed();

        for moment in 1..=MOMENTS {
            let sandbox = prepare();
            let mut run = sandbox.spawn(arguments);
            std::thread::sleep(whole_run * moment / MOMENTS);
            run.kill().unwrap();
            run.wait().unwrap();

            let outcome = sandbox.run(&["show", "--format", "json"]).json()["outcome"].take();
            if outcome == json!("unfinished") && moment % 2 == 0 {
                sandbox.run(&["resume"]).exits(0);
                assert_eq!(sandbox.read("shop.py"), SAFE);
            }
            sandbox.run(&["undo"]);
            assert_eq!(sandbox.read("shop.py"), injection(), "killed while {outcome}");
            assert_eq!(sandbox.git("status --porcelain"), "?? shop.py");
        }
    }
}
