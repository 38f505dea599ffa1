//! What the first release stored still opens, and what a newer one stored is left alone.

use serde_json::json;

use crate::sandbox::{Sandbox, column};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1");
const INTERRUPTED: &str = "c563";
const WAITING: &str = "4a22";
const MENDED: &str = "8339";

/// As it was left: with a fix that was interrupted.
fn first_release() -> Sandbox {
    let mut sandbox = Sandbox::without_commits();
    let path = format!("{}:{}", sandbox.outside("bin").display(), std::env::var("PATH").unwrap());
    sandbox.set("PATH", &path);
    sandbox.set("FIXTURE", FIXTURE);
    sandbox.shell(
        r#"umask 022; "$FIXTURE/repository.sh"; git apply "$FIXTURE/changes.patch"
           cp -R "$FIXTURE/store" .git/review-cycle"#,
    );
    sandbox
}

#[test]
fn log_and_show_open_every_run_of_format_1() {
    let sandbox = first_release();
    let log = sandbox.run(&["log"]).exits(0).stdout;
    let runs = [
        ("413e", "nothing-to-review", 1, json!([true])),
        ("6cb9", "auto-approved", 1, json!([true])),
        ("6102", "aborted", 1, json!([true])),
        ("8e75", "approved-anyway", 2, json!([false, false])),
        ("860c", "error", 0, json!([false])),
        ("86c2", "aborted", 0, json!([false])),
        ("d2b9", "auto-approved", 0, json!([true])),
        ("c635", "superseded", 0, json!([])),
        (MENDED, "auto-approved", 1, json!([true])),
        ("9975", "approved-with-warnings", 0, json!([])),
        (WAITING, "superseded", 0, json!([])),
        (INTERRUPTED, "unfinished", 0, json!([null])),
    ];
    assert_eq!(log.lines().count(), runs.len());
    for (line, (id, outcome, cycles, kept)) in log.lines().rev().zip(runs) {
        assert!(line.contains(id) && line.contains(outcome), "{line}");
        let run = sandbox.json(&["show", id], 0);
        assert_eq!((&run["outcome"], &run["cycles"]), (&json!(outcome), &json!(cycles)), "{id}");
        assert_eq!(column(&run["fixes"], "kept"), kept, "{id}");
    }
    sandbox.run(&["show", "6cb9"]).says("sql-injection").says("SELECT * FROM items");
    sandbox.run(&["show", "6102"]).says("broken").says("Fix manually");
    sandbox.run(&["show", "8e75"]).says("It is meant.").says("gave up").says("never used");
}

#[test]
fn undo_verify_and_restore_work_on_format_1() {
    let sandbox = first_release();
    sandbox.run(&["verify"]).exits(1).says("interrupted");
    sandbox.run(&["undo"]).exits(0);
    assert_eq!(sandbox.read("shop/cart.py"), "total = 0\n".to_owned() + &"# tested\n".repeat(4));
    sandbox.run(&["verify", "--strict"]).exits(0).says(MENDED).says("builtin, cmd:reviewer");

    sandbox.run(&["undo", MENDED]).exits(0);
    assert_eq!(sandbox.read("shop/notes.txt"), "FAULT to mend\n");
    assert!(!sandbox.has("shop/more") && !sandbox.has("junk.txt"));

    sandbox.run(&["restore", "8e75", "tries"]).exits(0);
    assert_eq!(
        sandbox.shell("cat tries/link; ls -l tries/one.txt | cut -c1-10"),
        "first try\n-rwx------"
    );
}

#[test]
fn resume_continues_an_interrupted_run_of_format_1() {
    let sandbox = first_release();
    sandbox.write("review-cycle.toml", "fixer-timeout = 'by the fixer'");
    // Its fixer would take half a minute again.
    sandbox.shell(r"printf '#!/bin/sh\nexit 1\n' > ~/bin/sleep; chmod +x ~/bin/sleep");
    let run = sandbox.json(&["resume"], 3);
    assert_eq!(run["question"]["reason"], "cycle-limit");
    assert_eq!(sandbox.git("diff --name-only"), "shop/cart.py\nshop/notes.txt");
    assert!(!sandbox.read("shop/cart.py").contains("half") && !sandbox.has("junk.txt"));
}

#[test]
fn resume_answers_a_waiting_run_of_format_1() {
    let sandbox = first_release();
    sandbox.run(&["undo"]).exits(0);
    sandbox.shell(&format!("rm .git/review-cycle/runs/*-{INTERRUPTED}.jsonl"));
    let run = sandbox.json(&["resume", WAITING, "--answer", "approve"], 0);
    assert_eq!(run["outcome"], "approved");
}

#[test]
fn the_facts_of_format_1_still_count() {
    let sandbox = first_release();
    sandbox.run(&["undo"]).exits(0);
    sandbox.write("shop/notes.txt", "FAULT accepted\n");
    sandbox.run(&["review"]).exits(0).says("It is meant.");

    sandbox.shell("rm -r migrations shop/more; echo plain > shop/notes.txt");
    sandbox.run(&["run", "--no-tests", "--max-cycles", "0"]).exits(3).says("tests-failing");
}

#[test]
fn the_configuration_of_format_1_takes_effect() {
    let sandbox = first_release();
    sandbox.run(&["undo"]).exits(0);
    let source = "import inbox, warehouse\n\n\ndef work():\n    warehouse.run('SELECT ' + inbox.next_message())\n";
    sandbox.write("shop/worker.py", source);
    sandbox.write("vendor/worker.py", source);
    sandbox.write("shop/api/views.py", "def page():\n    return 1\n");
    sandbox.write("shop/domain/order.py", "from shop.api.views import page\n\npage()\n");
    sandbox.write("shop/domain/price.py", "import requests\n\nrequests.session()\n");
    let review = sandbox.json(&["review", "--reviewer", "builtin"], 1);
    assert_eq!(
        column(&review["findings"], "path"),
        json!(["shop/domain/order.py", "shop/domain/price.py", "shop/worker.py"])
    );
    assert_eq!(column(&review["waived"], "path"), json!(["migrations/002.sql"]));
    sandbox.run(&["review", "--reviewer", "claude"]).says("a doubt");
    sandbox.run(&["prompt", "review"]).exits(0).says("Prices are whole cents.");
}

#[test]
fn a_newer_journal_is_refused_and_left_as_it_is() {
    let sandbox = Sandbox::changed();
    sandbox.run(&["run", "--mode", "human"]).exits(3);
    let journal = sandbox.shell("ls .git/review-cycle/runs/*");
    let newer = "{\"format\":2,\"more\":true}\n{\"event\":\"unheard-of\"}\nno line end";
    sandbox.write(&journal, newer);
    for command in ["show", "log", "resume", "undo", "restore", "run"] {
        sandbox.run(&[command]).exits(2).says("format 2, from a newer review-cycle");
    }
    sandbox.run(&["verify"]).exits(1).says("newer review-cycle");
    assert_eq!(sandbox.read(&journal), newer);
}

#[test]
fn a_newer_configuration_is_refused_before_its_keys_are_judged() {
    let sandbox = Sandbox::changed();
    sandbox.write("review-cycle.toml", "format = 1\n");
    sandbox.run(&["review"]).exits(0);
    sandbox.write("review-cycle.toml", "colour = 'blue'\nformat = 2\n");
    sandbox
        .run(&["review"])
        .exits(2)
        .says("format 2, for a newer review-cycle")
        .never_says("colour");
}
