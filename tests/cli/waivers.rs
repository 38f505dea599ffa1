//! Comments, configuration entries and remembered decisions.

use serde_json::json;

use crate::sandbox::{DROP_TABLE, SAFE, Sandbox, column, injection};

const ENTRY: &str =
    "[[waivers]]\nrule = 'sql-injection'\npaths = ['shop.py']\nreason = 'Operators only.'\n";
const MIGRATION: &str = "migrations/002_drop.sql";

fn with_comment(code: &str, reason: &str) -> String {
    code.replace(
        "    return",
        &format!("    # review-cycle: allow(sql-injection) {reason}\n    return"),
    )
}

#[test]
fn a_waived_finding_is_listed_apart_and_costs_no_score() {
    for (path, text) in [
        ("shop.py", with_comment(&injection(), "Operators only.")),
        ("review-cycle.toml", ENTRY.into()),
    ] {
        let sandbox = Sandbox::injected();
        sandbox.write(path, text);
        let review = sandbox.json(&["review"], 0);
        assert_eq!((&review["score"], &review["findings"]), (&json!(10.0), &json!([])));
        assert_eq!(column(&review["waived"], "reason"), json!(["Operators only."]));

        sandbox.run(&["review", "--strict"]).exits(1);
        let accepted = sandbox.json(&["review", "--strict", "--accept-new-waivers"], 0);
        assert_eq!(column(&accepted["waived"], "new_waiver"), json!([true]));
    }
}

#[test]
fn a_waiver_needs_a_reason_and_covers_only_its_paths() {
    let sandbox = Sandbox::injected();
    sandbox.write("shop.py", with_comment(&injection(), ""));
    sandbox.run(&["review"]).exits(1).says("until it gives a reason");
    sandbox.write("review-cycle.toml", ENTRY.replace("shop.py", "scripts/**"));
    sandbox.run(&["review"]).exits(1);
}

#[test]
fn strict_honours_the_old_sides_waivers() {
    let sandbox = Sandbox::with(&[("shop.py", &with_comment(SAFE, "Agreed."))]);
    sandbox.write("shop.py", with_comment(&injection(), "Agreed."));
    assert_eq!(
        column(&sandbox.json(&["review", "--strict"], 0)["waived"], "new_waiver"),
        json!([false])
    );

    let sandbox = Sandbox::with(&[("review-cycle.toml", ENTRY)]);
    sandbox.write("shop.py", injection());
    sandbox.run(&["review", "--strict"]).exits(0).says("Operators only.");
}

#[test]
fn strict_does_not_let_an_old_comment_be_copied_to_new_code() {
    let waived = with_comment(&injection(), "Agreed.");
    let sandbox = Sandbox::with(&[("shop.py", &waived)]);
    let copy =
        waived[waived.find("def").unwrap()..].replace("find", "other").replace("items", "users");
    sandbox.write("shop.py", format!("{waived}\n\n{copy}"));
    sandbox.run(&["review"]).exits(0);
    sandbox.run(&["review", "--strict"]).exits(1).says("--accept-new-waivers");
}

#[test]
fn approve_anyway_is_remembered_on_that_branch_until_the_code_changes() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write(MIGRATION, DROP_TABLE);
    sandbox.run(&["run"]).exits(3);
    let run = sandbox.json(&["resume", "--answer", "approve-anyway", "--reason", "Unused."], 0);
    assert_eq!(run["outcome"], "approved-anyway");

    sandbox.write(MIGRATION, format!("-- Tidying up.\n{DROP_TABLE}"));
    let run = sandbox.json(&["run"], 0);
    assert_eq!(
        (&run["outcome"], column(&run["waived"], "reason")),
        (&json!("auto-approved"), json!(["Unused."]))
    );
    sandbox.run(&["review", "--strict"]).exits(1);

    sandbox.git("checkout -qb another");
    sandbox.run(&["review"]).exits(1);
    sandbox.git("checkout -q feature");
    sandbox.write(MIGRATION, "DROP TABLE orders CASCADE;\n");
    sandbox.run(&["review"]).exits(1);
}

#[test]
fn approve_anyway_prints_a_waiver_that_works() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("migrations/002_[drop].sql", DROP_TABLE);
    sandbox.run(&["run"]).exits(3);
    let printed = sandbox
        .run(&["resume", "--answer", "approve-anyway", "--reason", "It's \"unused\"."])
        .exits(0)
        .stdout;
    sandbox.write("review-cycle.toml", &printed[printed.find("[[waivers]]").unwrap()..]);
    let review = sandbox.json(&["review", "--strict", "--accept-new-waivers"], 0);
    assert_eq!(column(&review["waived"], "reason"), json!(["It's \"unused\"."]));
}

#[test]
fn each_finding_of_a_file_gets_its_own_comment() {
    let sandbox = Sandbox::with(&[]);
    let waiver = "-- review-cycle: allow(destructive-migration)";
    let drops =
        format!("{waiver} First.\nDROP TABLE a;\nDROP TABLE b;\nDROP TABLE c; {waiver} Last.\n");
    sandbox.write("migrations/1.sql", drops);
    sandbox.write("migrations/2.sql", "\nDROP TABLE d;\n");
    let review = sandbox.json(&["review"], 1);
    assert_eq!(column(&review["waived"], "reason"), json!(["First.", "Last."]));
    assert_eq!(column(&review["findings"], "line"), json!([3, 2]));
}

#[test]
fn a_waiver_added_during_a_pause_counts() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write(MIGRATION, DROP_TABLE);
    sandbox.run(&["run"]).exits(3);
    sandbox.run(&["resume", "--answer", "fix-manually"]).exits(3);
    sandbox.write(
        "review-cycle.toml",
        "[[waivers]]\nrule = 'destructive-migration'\nreason = 'Unused.'\n",
    );
    sandbox.run(&["resume"]).exits(0);
}
