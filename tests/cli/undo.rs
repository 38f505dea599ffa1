//! `undo` and `restore`.

use crate::sandbox::{BUSY_FIXER, SAFE, Sandbox, injection, report};

#[test]
fn undo_takes_back_every_cycle_and_nothing_else() {
    let sandbox = Sandbox::changed();
    let reviewer = sandbox.reviewer(&[report(&["critical"])]);
    let fixer = format!("{BUSY_FIXER}; mkdir -p new; echo 'y = 1' >> new/helper.py");
    sandbox.run(&["run", "--reviewer", &reviewer, "--fixer", &fixer]).exits(3);
    sandbox.write("notes.txt", "mine");
    sandbox.git("gc -q --prune=now");

    sandbox.run(&["undo"]).exits(0).prints_line("  app.py").prints_line("  new/helper.py");
    assert_eq!(sandbox.read("app.py"), "a = 1\nb = 2\nc = 3\n");
    assert!(!sandbox.has("new") && sandbox.has("notes.txt"));
    sandbox.run(&["undo"]).exits(0).says("undone already");
    sandbox.run(&["resume", "--answer", "approve-anyway"]).exits(2).says("was undone");
}

#[test]
fn undo_stops_at_a_file_edited_since_and_changes_nothing() {
    let sandbox = Sandbox::injected();
    sandbox.write("users.py", injection().replace("items", "users"));
    sandbox.run(&["run"]).exits(0);
    let edited = sandbox.read("users.py") + "mine = 1\n";
    sandbox.write("users.py", &edited);

    sandbox.run(&["undo"]).exits(2).says("users.py").never_says("shop.py");
    assert_eq!(
        (sandbox.read("shop.py"), sandbox.read("users.py")),
        (SAFE.to_owned(), edited.clone())
    );

    sandbox.run(&["undo", "--force"]).exits(0);
    assert_eq!(sandbox.read("shop.py"), injection());
    sandbox.run(&["restore", "users.py"]).exits(0);
    assert_eq!(sandbox.read("users.py"), edited);
}

#[test]
fn undo_stops_at_an_edit_made_between_two_fixes() {
    let sandbox = Sandbox::changed();
    let reviewer = sandbox.reviewer(&[report(&["critical"])]);
    sandbox
        .run(&["run", "--mode", "human", "--reviewer", &reviewer, "--fixer", BUSY_FIXER])
        .exits(3);
    sandbox.run(&["resume", "--answer", "fix-all"]).exits(3);
    sandbox.shell("echo 'mine = 1' >> app.py");
    sandbox.run(&["resume"]).exits(3).says("files changed");
    sandbox.run(&["resume", "--answer", "fix-all"]).exits(3);
    sandbox.run(&["undo"]).exits(2).says("app.py");
    assert!(sandbox.read("app.py").contains("mine"));
}

#[test]
fn restore_gives_back_each_copy_and_saves_what_it_overwrites() {
    let sandbox = Sandbox::injected();
    let fixer = "cmd:echo >> ~/tries; echo try $(wc -l < ~/tries) > notes.txt; exit 1";
    let run = sandbox.json(&["run", "--fixer", fixer], 3);
    let id = run["run"].as_str().unwrap();
    sandbox.run(&["restore"]).exits(0).says("3  cycle 3  rollback  notes.txt");
    assert!(!sandbox.has("notes.txt"));

    sandbox.write("notes.txt", "newer\n");
    sandbox.run(&["restore", id, "notes.txt"]).exits(0);
    assert_eq!(sandbox.read("notes.txt"), "try 3\n");
    for (copy, text) in [("1", "try 1\n"), ("4", "newer\n")] {
        sandbox.run(&["restore", "--copy", copy]).exits(0);
        assert_eq!(sandbox.read("notes.txt"), text);
    }
    sandbox.run(&["restore", id, "other.txt"]).exits(2).says("no such copy");
}

#[test]
fn undo_points_to_an_earlier_run_that_has_fixes() {
    let sandbox = Sandbox::injected();
    let first = sandbox.json(&["run"], 0);
    let id = first["run"].as_str().unwrap();
    sandbox.run(&["run"]).exits(0);
    sandbox.run(&["undo"]).exits(0).says("kept no fixes").says(id);
    sandbox.run(&["undo", id]).exits(0);
    assert_eq!(sandbox.read("shop.py"), injection());
}

#[test]
fn an_edit_made_while_the_tests_ran_without_the_fix_is_named_and_given_back() {
    let sandbox = Sandbox::injected();
    let tests = "if grep -q '{name}' shop.py; then echo '# mine' >> shop.py; fi; false";
    sandbox
        .run(&["run", "--test", tests])
        .exits(3)
        .says("shop.py changed while the tests ran without");
    assert_eq!(sandbox.read("shop.py"), SAFE);
    sandbox.run(&["restore", "shop.py"]).exits(0);
    assert_eq!(sandbox.read("shop.py"), injection() + "# mine\n");
}
