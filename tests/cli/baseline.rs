//! A project's first day: the baseline, the first push, and a squash merge.

use serde_json::json;

use crate::sandbox::{DROP_TABLE, SAFE, Sandbox, column, injection};

const FILE: &str = "review-cycle-baseline.toml";

fn with_old_fault() -> Sandbox {
    let sandbox = Sandbox::with(&[("shop.py", &injection())]);
    sandbox.run(&["baseline"]).exits(0).says("has 1 finding");
    sandbox
}

fn with_hooks_and_remote(sandbox: &Sandbox) {
    sandbox.shell("git init -q --bare ~/remote.git && git remote add origin ~/remote.git");
    sandbox.run(&["hook", "install"]).exits(0);
}

/// The function of `injection` again, under another name.
fn copy() -> String {
    format!("\n\ndef other{}", injection().split_once("def find").unwrap().1)
}

#[test]
fn a_first_push_says_what_to_do_and_then_passes() {
    let sandbox = Sandbox::with(&[("shop.py", &injection())]);
    with_hooks_and_remote(&sandbox);
    let refusal = sandbox.shell("! git push origin HEAD 2>&1");
    assert!(
        refusal.contains("`review-cycle run --all`") && refusal.contains("`review-cycle baseline`"),
        "{refusal}"
    );
    sandbox.run(&["init", "--baseline", "--no-hooks"]).exits(0).says("has 1 finding");
    sandbox.commit();
    assert!(sandbox.shell("git push origin HEAD 2>&1").contains("1 old finding in the baseline"));
}

#[test]
fn an_entry_survives_edits_and_moves() {
    let moved = |sandbox: &Sandbox| drop(sandbox.shell("mkdir store && mv shop.py store/items.py"));
    let edits = [("def find", "# Why.\r\ndef search"), ("FROM items", "FROM goods")];
    for (old, new) in edits {
        let sandbox = with_old_fault();
        sandbox.write("shop.py", injection().replace(old, new));
        assert_eq!(
            column(&sandbox.json(&["review", "--all"], 0)["waived"], "waived_by"),
            json!(["baseline"])
        );
        sandbox.run(&["baseline"]).exits(0).says("has 1 finding");
        moved(&sandbox);
        sandbox.run(&["review", "--all"]).exits(0);
    }
}

#[test]
fn an_entry_covers_a_fault_that_is_newer_than_its_line() {
    let harmless = injection().replace("request.args[\"name\"]", "\"lamp\"");
    let sandbox = Sandbox::with(&[("shop.py", &harmless)]);
    sandbox.write("shop.py", injection());
    sandbox.run(&["review"]).exits(1);
    sandbox.run(&["baseline"]).exits(0);
    sandbox.run(&["review"]).exits(0);
}

#[test]
fn an_entry_hides_no_copy() {
    let sandbox = with_old_fault();
    for (path, text) in [("shop.py", injection() + &copy()), ("other.py", injection())] {
        sandbox.write("shop.py", injection());
        sandbox.write(path, text);
        for arguments in [&["review"][..], &["review", "--all"]] {
            assert_eq!(sandbox.json(arguments, 1)["critical_count"], 1, "{path} {arguments:?}");
        }
    }
}

#[test]
fn an_entry_hides_no_relapse() {
    let sandbox = with_old_fault();
    sandbox.write("shop.py", SAFE);
    sandbox.commit();
    sandbox.git("branch -f main");
    sandbox.run(&["review", "--all"]).exits(0).says("would drop 1 finding");
    sandbox.write("shop.py", injection());
    sandbox.run(&["review"]).exits(1);
}

#[test]
fn it_only_shrinks_without_a_person() {
    let sandbox = with_old_fault();
    sandbox.write("migrations/002_drop.sql", DROP_TABLE);
    sandbox.write("shop.py", "def find(:\n");
    sandbox.run(&["baseline"]).exits(0).says("has 1 finding");
    sandbox.write("shop.py", SAFE);
    sandbox.run(&["baseline"]).exits(0).says("has 0 findings, and had 1");
    sandbox.run(&["baseline", "--add"]).exits(2).says("only a person");
    sandbox.run(&["review", "--all"]).exits(1);
}

#[test]
fn a_change_cannot_record_itself_under_strict() {
    let sandbox = Sandbox::injected();
    sandbox.run(&["baseline"]).exits(0);
    sandbox.run(&["review"]).exits(0);
    sandbox.run(&["review", "--strict"]).exits(1);
    assert_eq!(
        sandbox.json(&["review", "--strict", "--accept-new-waivers"], 0)["waived"][0]["new_waiver"],
        true
    );
}

#[test]
fn a_fixer_that_writes_one_cheats_and_a_broken_one_is_named() {
    let sandbox = Sandbox::injected();
    sandbox
        .run(&["run", "--fixer", &format!("cmd:echo 'findings = []' > {FILE}")])
        .exits(3)
        .says("cheats");
    sandbox.write(FILE, "<<<<<<< ours\n");
    sandbox.run(&["review"]).exits(2).says(FILE);
}

#[test]
fn what_was_approved_is_not_blocked_at_a_squash_merge() {
    for has_main_moved in [false, true] {
        let sandbox = Sandbox::with(&[("app.py", "a = 1\n")]);
        sandbox.git("checkout -qb drop");
        sandbox.write("migrations/002_drop.sql", DROP_TABLE);
        sandbox.commit();
        sandbox.run(&["run"]).exits(3);
        sandbox.run(&["resume", "--answer", "approve-anyway"]).exits(0);
        sandbox.git("checkout -q main");
        if has_main_moved {
            sandbox.write("app.py", "a = 2\n");
            sandbox.commit();
        }
        sandbox.run(&["hook", "install", "pre-commit"]).exits(0);
        sandbox.git("merge --squash drop");
        sandbox.git("commit -qm Squashed");
        assert!(
            sandbox.has("migrations/002_drop.sql") && sandbox.git("status --porcelain").is_empty()
        );
    }
}

#[test]
fn init_names_languages_as_people_do_and_says_who_reads_the_guidelines() {
    let sandbox = Sandbox::with(&[
        ("web/app.tsx", ""),
        ("sitemap.xml", "<a/>"),
        ("REVIEW.md", "Be brief.\n"),
    ]);
    sandbox
        .run(&["init"])
        .exits(0)
        .prints_line("Languages  TypeScript")
        .says("No reviewer reads REVIEW.md");
    sandbox.run(&["doctor"]).says("no reviewer reads REVIEW.md").never_says("Java");
}
