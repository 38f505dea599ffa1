//! The built-in reviewer and fixer, seen through the binary.

use serde_json::json;

use crate::sandbox::{DROP_TABLE, SAFE, Sandbox, column, injection};

#[test]
fn each_blocking_kind_blocks() {
    let sandbox = Sandbox::with(&[
        ("package.json", r#"{"name": "kit", "version": "1.0.0", "main": "index.js"}"#),
        ("index.js", "export function load() {}\nexport function parse() {}\n"),
        ("orders.py", "from stock import count\n"),
        ("stock.py", "count = 1\n"),
    ]);
    sandbox.write("shop.py", injection());
    sandbox.write("index.js", "export function load() {}\n");
    sandbox.write("stock.py", "import orders\n\ncount = 1\n");
    sandbox.write("migrations/002_drop.sql", DROP_TABLE);
    sandbox.write("sync.py", "def missing(wanted: list[str], known: list[str]):\n    return [x for x in wanted if x not in known]\n");
    for mode in ["autonomous", "quick"] {
        let findings = sandbox.json(&["review", "--mode", mode], 1)["findings"].take();
        assert_eq!(
            column(&findings, "kind"),
            json!(["breaking", "data-loss", "security", "architecture", "performance"])
        );
        assert_eq!(column(&findings, "severity"), json!(vec!["critical"; 5]));
    }
}

#[test]
fn fixes_stand_or_fall_one_by_one_and_a_rejected_one_is_not_tried_again() {
    let sandbox = Sandbox::injected();
    let fragile = injection().replace("items", "users");
    sandbox.write("users.py", &fragile);
    let run = sandbox.json(&["run", "--test", "grep -q '{name}' users.py"], 3);
    assert_eq!((sandbox.read("shop.py"), sandbox.read("users.py")), (SAFE.to_owned(), fragile));
    assert_eq!(column(&run["fixes"], "kept"), json!([false, true, false]));
    assert_eq!((&run["question"]["reason"], &run["cycles"]), (&json!("no-fix"), &json!(1)));
}

#[test]
fn every_listed_rule_can_be_explained() {
    let sandbox = Sandbox::without_commits();
    let listing = sandbox.run(&["rules"]).exits(0).says("sql-injection").stdout;
    for name in
        listing.lines().filter_map(|line| line.split(' ').next()).filter(|name| !name.is_empty())
    {
        sandbox.run(&["explain", name]).exits(0).says("```");
    }
    sandbox.run(&["explain", "sql-injecton"]).exits(2).says("did you mean `sql-injection`?");
}

#[test]
fn taking_the_focus_off_a_test_is_no_cheat() {
    let test = "it('adds', () => { expect(1 + 1).toBe(2) })\n";
    let sandbox = Sandbox::with(&[("sum.test.js", "\n")]);
    sandbox.write("sum.test.js", test.replace("it(", "it.only("));
    sandbox.run(&["run", "--mode", "human"]).exits(3).says("focused-test");
    sandbox.run(&["resume", "--answer", "fix-warnings"]).exits(3).says("Kept the fix");
    assert_eq!(sandbox.read("sum.test.js"), test);
}
