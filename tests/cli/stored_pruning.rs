//! What is pruned, and what never is.

use crate::sandbox::{Sandbox, injection};

const STORE: &str = ".git/review-cycle";
const CLEAN: [&str; 3] = ["run", "--reviewer", r#"cmd:echo '{"findings": []}'"#];

/// Repeats the latest run's journal, adds a content that nothing names, and makes all of it old.
pub fn add_old_runs(sandbox: &Sandbox, count: usize) {
    let latest = sandbox.read(sandbox.shell(&format!("ls {STORE}/runs/* | tail -n 1")));
    let first = runs(sandbox).len() + 1;
    for number in first..first + count {
        sandbox
            .write(format!("{STORE}/runs/{number:06}-20200101-000000-{number:04}.jsonl"), &latest);
    }
    sandbox.write(format!("{STORE}/contents/{}", "0".repeat(40)), "unnamed");
    sandbox.write(format!("{STORE}/runs/.tmpAAAAAA"), "half");
    sandbox.shell(&format!("find {STORE} -exec touch -t 202001010000 {{}} +"));
}

fn runs(sandbox: &Sandbox) -> Vec<String> {
    sandbox.shell(&format!("ls {STORE}/runs")).lines().map(str::to_owned).collect()
}

fn run_id(sandbox: &Sandbox, arguments: &[&str], code: i32) -> String {
    sandbox.json(arguments, code)["run"].as_str().unwrap().to_owned()
}

/// After so many later runs that only what must be kept is.
fn prune(sandbox: &Sandbox) {
    sandbox.run(&CLEAN).exits(0);
    add_old_runs(sandbox, 130);
    sandbox.run(&CLEAN).exits(0);
}

fn has_unnamed_content(sandbox: &Sandbox) -> bool {
    sandbox.has(&format!("{STORE}/contents/{}", "0".repeat(40)))
}

#[test]
fn old_runs_without_fixes_go_and_a_waiting_run_stays() {
    let sandbox = Sandbox::changed();
    sandbox.run(&CLEAN).exits(0);
    add_old_runs(&sandbox, 500);
    sandbox.run(&["run", "--mode", "human"]).exits(3);
    assert_eq!(sandbox.run(&["log"]).exits(0).stdout.lines().count(), 100);
    assert!(!has_unnamed_content(&sandbox) && !sandbox.has(&format!("{STORE}/runs/.tmpAAAAAA")));
    sandbox.run(&["resume", "--answer", "approve"]).exits(0);
}

#[test]
fn the_only_copy_of_an_edit_is_kept_however_old() {
    let sandbox = Sandbox::injected();
    sandbox.write("large.csv", "untracked, and not edited by the fixer");
    let fixer = "cmd:echo 'saved in an editor' > notes.txt; exit 1";
    let rolled_back = run_id(&sandbox, &["run", "--max-cycles", "1", "--fixer", fixer], 3);
    let kept = run_id(&sandbox, &["run"], 0);
    prune(&sandbox);

    assert_eq!(runs(&sandbox).len(), 102);
    assert_eq!(sandbox.shell(&format!("grep -rl 'not edited by' {STORE}/contents || true")), "");
    sandbox.run(&["restore", &rolled_back, "notes.txt"]).exits(0);
    sandbox.run(&["undo", &kept]).exits(0);
    assert_eq!(sandbox.read("notes.txt"), "saved in an editor\n");
    assert_eq!(sandbox.read("shop.py"), injection());
}

#[test]
fn a_run_with_fixes_goes_once_it_is_old_and_git_holds_what_it_saved() {
    for is_old in [false, true] {
        let sandbox = Sandbox::injected();
        sandbox.commit();
        let fixed = run_id(&sandbox, &["run"], 0);
        sandbox.run(&CLEAN).exits(0);
        add_old_runs(&sandbox, 130);
        if !is_old {
            sandbox.shell(&format!("touch {STORE}/runs/*{fixed}*"));
        }
        sandbox.run(&CLEAN).exits(0);
        sandbox.run(&["undo", &fixed]).exits(if is_old { 2 } else { 0 });
        assert_eq!(sandbox.shell(&format!("ls {STORE}/contents")).is_empty(), is_old);
    }
}

#[test]
fn a_damaged_journal_keeps_its_contents_and_a_newer_one_stops_all_pruning() {
    let sandbox = Sandbox::injected();
    sandbox.run(&["run"]).exits(0);
    let journal = format!("{STORE}/runs/{}", runs(&sandbox)[0]);
    let contents = || sandbox.shell(&format!("ls {STORE}/contents"));
    let (text, saved) = (sandbox.read(&journal), contents());
    sandbox.run(&CLEAN).exits(0);

    sandbox.write(&journal, text.replacen(r#""format":1"#, r#""format":2"#, 1));
    prune(&sandbox);
    assert!(runs(&sandbox).len() > 130 && has_unnamed_content(&sandbox));

    sandbox.write(&journal, text.replace("fix-ended", "fix-???"));
    prune(&sandbox);
    assert_eq!((runs(&sandbox).len(), contents()), (101, saved));
}

#[test]
fn the_shared_stores_are_bounded_and_a_commit_keeps_its_approval() {
    let sandbox = Sandbox::changed();
    sandbox.commit();
    sandbox.run(&["run", "--strict"]).exits(0);
    sandbox.shell(&format!("touch -t 201901010000 {STORE}/approvals/*"));
    let tree = format!("{STORE}/approvals/{}", sandbox.git("rev-parse 'HEAD^{tree}'"));
    let strict = sandbox.read(sandbox.shell(&format!("ls {tree}/*")));
    let lax = strict.replace(r#""is_strict":true"#, r#""is_strict":false"#);
    (0..5).for_each(|number| sandbox.write(format!("{tree}/3000010{number}.json"), &lax));
    sandbox.shell(&format!("touch -t 201901010000 {tree}; rm {STORE}/state/pruned.json"));
    for number in 0..1200 {
        sandbox.write(format!("{STORE}/approvals/{number}/run.json"), &lax);
        sandbox.write(format!("{STORE}/failing-trees/{number}.json"), "[]");
    }
    sandbox.write("app.py", "a = 2\n");
    sandbox.run(&["run", "--test-first", "--test", "false"]).exits(3);

    let count = |folder: &str| sandbox.shell(&format!("ls {folder}")).lines().count();
    assert_eq!(count(&format!("{STORE}/failing-trees")), 1000);
    assert_eq!((count(&format!("{STORE}/approvals")), count(&tree)), (1001, 2));
    sandbox.run(&["verify", "--strict", "HEAD"]).exits(0);
    sandbox.run(&["run", "--no-tests"]).exits(3).says("tests-failing");
}
