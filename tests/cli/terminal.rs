//! The menus, driven through a pseudo-terminal.

use rexpect::process::wait::WaitStatus;
use rexpect::session::{PtySession, spawn_command};
use serde_json::json;

use crate::sandbox::{BINARY, DROP_TABLE, SAFE, Sandbox, column, injection};

const DOWN: &str = "\x1b[B";

fn on_terminal(sandbox: &Sandbox, arguments: &[&str]) -> PtySession {
    let mut command = sandbox.command(BINARY);
    command.args(arguments).env("TERM", "xterm");
    spawn_command(command, Some(30_000)).unwrap()
}

/// Waits for the menu's last option, then presses the keys.
fn press(session: &mut PtySession, last_option: &str, keys: &str) {
    session.exp_string(last_option).unwrap();
    session.send(keys).unwrap();
    session.flush().unwrap();
}

fn exit_code(mut session: PtySession) -> i32 {
    session.exp_eof().unwrap();
    match session.process.wait().unwrap() {
        WaitStatus::Exited(_, code) => code,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_person_fixes_and_then_approves() {
    let sandbox = Sandbox::injected();
    let mut session = on_terminal(&sandbox, &["run", "--mode", "human"]);
    for text in ["Review: 7/10", "Fix critical issues", "Fix all issues", "Approve anyway"] {
        session.exp_string(text).unwrap();
    }
    press(&mut session, "Abort", "\r");
    session.exp_string("Review: 10/10").unwrap();
    press(&mut session, "Abort", "\r");
    assert_eq!(exit_code(session), 0);

    assert_eq!(sandbox.read("shop.py"), SAFE);
    let decisions = &sandbox.json(&["show"], 0)["decisions"];
    assert_eq!(column(decisions, "answer"), json!(["fix-critical", "approve"]));
    assert_eq!(column(decisions, "via"), json!(["terminal", "terminal"]));
}

#[test]
fn a_persons_approve_anyway_counts_under_strict() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("migrations/002_drop.sql", DROP_TABLE);
    let mut session = on_terminal(&sandbox, &["run", "--strict"]);
    press(&mut session, "Abort", &format!("{DOWN}\r"));
    press(&mut session, "for the record", "Archived.\r");
    assert_eq!(exit_code(session), 0);
    assert_eq!(sandbox.json(&["show"], 0)["decisions"][0]["reason"], "Archived.");
    sandbox.run(&["verify", "--strict"]).exits(0).says("approve-anyway via terminal");
    sandbox.run(&["review", "--strict"]).exits(0).says("waived");
}

#[test]
fn abort_exits_1_and_leaving_the_menu_keeps_the_question() {
    let sandbox = Sandbox::changed();
    let mut session = on_terminal(&sandbox, &["run", "--mode", "human"]);
    press(&mut session, "Abort", "q");
    assert_eq!(exit_code(session), 3);

    let mut session = on_terminal(&sandbox, &["resume"]);
    press(&mut session, "Abort", &format!("{DOWN}\r"));
    assert_eq!(exit_code(session), 1);
}

#[test]
fn an_open_menu_holds_no_lock_and_cannot_answer_for_a_newer_run() {
    let sandbox = Sandbox::changed();
    let mut session = on_terminal(&sandbox, &["run", "--mode", "human"]);
    session.exp_string("Approve").unwrap();
    sandbox.run(&["run", "--mode", "human"]).exits(3);
    press(&mut session, "Abort", "\r");
    session.exp_string("superseded").unwrap();
    assert_eq!(exit_code(session), 2);
}

#[test]
fn json_never_opens_a_menu() {
    let sandbox = Sandbox::changed();
    assert_eq!(
        exit_code(on_terminal(&sandbox, &["run", "--mode", "human", "--format", "json"])),
        3
    );
}

#[test]
fn an_interrupted_fix_is_overwritten_only_after_asking() {
    let sandbox = Sandbox::injected();
    crate::crashes::kill_during_fix(&sandbox);
    let half_done = sandbox.read("shop.py");

    let mut session = on_terminal(&sandbox, &["undo"]);
    session.exp_string("shop.py").unwrap();
    press(&mut session, "Cancel", &format!("{DOWN}{DOWN}\r"));
    assert_eq!(exit_code(session), 2);
    assert_eq!(sandbox.read("shop.py"), half_done);

    let mut session = on_terminal(&sandbox, &["undo"]);
    press(&mut session, "Cancel", "\r");
    assert_eq!(exit_code(session), 0);
    assert_eq!(sandbox.read("shop.py"), injection());
}

#[test]
fn a_person_may_keep_an_interrupted_fix_as_their_own() {
    let sandbox = Sandbox::injected();
    crate::crashes::kill_during_fix(&sandbox);
    sandbox.write("shop.py", SAFE);
    let mut session = on_terminal(&sandbox, &["resume"]);
    press(&mut session, "Cancel", &format!("{DOWN}\r"));
    assert_eq!(exit_code(session), 0);
    assert_eq!(sandbox.read("shop.py"), SAFE);
}

#[test]
fn colour_is_for_terminals_unless_no_color_is_set() {
    let sandbox = Sandbox::injected();
    let screen = |no_color: &str| {
        let mut command = sandbox.command(BINARY);
        command.arg("review").env("TERM", "xterm").env("NO_COLOR", no_color);
        spawn_command(command, Some(30_000)).unwrap().exp_eof().unwrap()
    };
    assert!(screen("").contains("\x1b[1m"));
    assert!(!screen("1").contains("\x1b[1m") && !screen("1").contains("\x1b[0m"));
}

#[test]
fn a_person_goes_through_the_findings_of_a_strict_run() {
    let sandbox = Sandbox::injected();
    sandbox.write("migrations/002_drop.sql", DROP_TABLE);
    sandbox.run(&["run", "--strict", "--mode", "human"]).exits(3).says("[sql-injection] shop.py:8");
    let mut session = on_terminal(&sandbox, &["decide"]);
    session.exp_string("DROP TABLE").unwrap();
    press(&mut session, "with a reason", &format!("{DOWN}\r"));
    press(&mut session, "acceptable", "Archived.\r");
    session.exp_string("The built-in fix").unwrap();
    press(&mut session, "with a reason", "\r");
    session.exp_string("Review: 10/10").unwrap();
    press(&mut session, "Abort", "\r");
    assert_eq!((exit_code(session), sandbox.read("shop.py")), (0, SAFE.to_owned()));
    sandbox.run(&["verify", "--strict"]).exits(0);
}

#[test]
fn a_person_adds_to_the_baseline() {
    let sandbox = Sandbox::changed();
    sandbox.run(&["baseline"]).exits(0);
    sandbox.write("shop.py", injection());
    let mut session = on_terminal(&sandbox, &["baseline", "--add"]);
    session.exp_string("[sql-injection]").unwrap();
    press(&mut session, "No", "\r");
    assert_eq!(exit_code(session), 0);
    sandbox.run(&["review", "--all"]).exits(0);
}
