//! Ctrl-C, `kill -9` and runs that meet.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod faults;

use crate::sandbox::{Ran, SAFE, Sandbox, eventually, injection, is_running};

/// Hangs half done the first time, and mends `shop.py` ever after.
const HANGING_FIXER: &str = "cmd:if [ -e ~/fixer ]; then cp ~/safe shop.py; else \
    echo '# half' >> shop.py; echo junk > junk.txt; echo $$ > ~/fixer; sleep 60; fi";

fn start_hanging(sandbox: &Sandbox) -> (std::process::Child, i32) {
    std::fs::write(sandbox.outside("safe"), SAFE).unwrap();
    (sandbox.spawn(&["run", "--fixer", HANGING_FIXER]), sandbox.await_id("fixer"))
}

/// Returns the id of the fixer.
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
    let tests = kill_when_ready(&sandbox, &["run", "--test", "echo $$ > ~/id; sleep 60"]);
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
fn a_torn_last_line_is_dropped() {
    for torn in [r#"{"event":"deci"#, "\0\0\0\0\"via\":\"flag\"}\n"] {
        let sandbox = Sandbox::changed();
        sandbox.run(&["run", "--mode", "human"]).exits(3);
        let journal = sandbox.shell("ls .git/review-cycle/runs/*");
        sandbox.write(&journal, sandbox.read(&journal) + torn);
        sandbox.run(&["resume", "--answer", "approve"]).exits(0);
        assert_eq!(sandbox.json(&["show"], 0)["outcome"], "approved");
    }
}

/// Starts `command`, kills it once its script has written `~/id`, and returns that id.
fn kill_when_ready(sandbox: &Sandbox, command: &[&str]) -> i32 {
    let mut run = sandbox.spawn(command);
    let id = sandbox.await_id("id");
    run.kill().unwrap();
    run.wait().unwrap();
    id
}

/// It holds none of the files that it was given, and only SIGKILL ends it.
const STUBBORN: &str = "cmd:sh -c 'trap \"\" TERM; echo $$ > ~/id; sleep 60' > /dev/null 2>&1";

#[test]
fn a_fixer_or_reviewer_dies_with_the_process_that_started_it() {
    for command in [["run", "--fixer", STUBBORN], ["review", "--reviewer", STUBBORN]] {
        let id = kill_when_ready(&Sandbox::injected(), &command);
        eventually("the command to end", || !is_running(id));
    }
}

#[test]
fn undo_does_not_leave_a_stubborn_fixer_its_time_to_clean_up() {
    let sandbox = Sandbox::injected();
    let fixer = kill_when_ready(&sandbox, &["run", "--fixer", STUBBORN]);
    sandbox.run(&["undo"]).exits(0);
    assert!(!is_running(fixer));
}

#[cfg(target_os = "linux")]
#[test]
fn a_fixer_that_left_its_process_group_is_reported() {
    let sandbox = Sandbox::injected();
    let fixer = "cmd:setsid -w sh -c 'echo $$ > ~/id; exec sleep 60'";
    let fixer = kill_when_ready(&sandbox, &["run", "--fixer", fixer]);
    let undo = sandbox.run(&["undo"]);
    sandbox.shell(&format!("kill {fixer}"));
    undo.exits(0).says("has detached itself");
}

#[test]
fn a_file_that_a_killed_fixer_hid_is_still_reviewed() {
    let sandbox = Sandbox::injected();
    let fixer = "cmd:echo shop.py >> .git/info/exclude; echo $$ > ~/id; sleep 60";
    kill_when_ready(&sandbox, &["run", "--fixer", fixer]);
    sandbox.run(&["undo"]).exits(0);
    sandbox.run(&["review"]).exits(1).says("sql-injection");
}

#[test]
fn a_commit_destroyed_after_a_kill_does_not_hold_up_the_rest() {
    let sandbox = Sandbox::injected();
    sandbox.shell("echo old > notes.txt; git add notes.txt; git commit -qm notes");
    kill_during_fix(&sandbox);
    sandbox.shell(
        "echo new > notes.txt; git commit -qa --amend -m notes
         git reflog expire --expire=now --all; git gc -q --prune=now",
    );
    sandbox.run(&["undo"]).exits(0).says("cannot be rolled back").says("notes.txt");
    assert_eq!((sandbox.read("shop.py"), sandbox.read("notes.txt")), (injection(), "new\n".into()));
}

#[test]
fn the_next_command_removes_the_temporary_folder_of_a_killed_one_only() {
    let sandbox = Sandbox::injected();
    let folders = || sandbox.shell("ls ~ | grep -c '^review-cycle-' || true");
    sandbox.shell("mkdir ~/review-cycle-mine");
    let (mut run, _) = start_hanging(&sandbox);
    sandbox.run(&["log"]).exits(0);
    assert_eq!(folders(), "2");
    run.kill().unwrap();
    run.wait().unwrap();
    sandbox.run(&["log"]).exits(0);
    assert_eq!(folders(), "1");
    assert!(sandbox.outside("review-cycle-mine").exists());
}
