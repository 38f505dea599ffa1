//! `decide`, by id.

use serde_json::json;

use crate::sandbox::{DROP_TABLE, SAFE, Sandbox, column, injection};

const MIGRATION: &str = "migrations/002_drop.sql";

fn id_of(sandbox: &Sandbox, rule: &str) -> String {
    let report = sandbox.run(&["review", "--format", "json"]).json();
    let finding = report["findings"].as_array().unwrap().iter().find(|it| it["rule"] == rule);
    finding.unwrap()["id"].as_str().unwrap().to_owned()
}

#[test]
fn one_is_fixed_and_one_dismissed_and_its_waiver_covers_no_other() {
    let sandbox = Sandbox::injected();
    sandbox.write(MIGRATION, DROP_TABLE);
    let [drop, query] = ["destructive-migration", "sql-injection"].map(|it| id_of(&sandbox, it));
    let ran = sandbox
        .run(&["decide", "--fix", &query, "--dismiss", &drop, "--reason", "Archived."])
        .exits(3);
    assert_eq!(sandbox.read("shop.py"), SAFE);
    let run = sandbox.json(&["resume", "--answer", "approve"], 0);
    assert_eq!(
        (column(&run["waived"], "reason"), &run["cycles"]),
        (json!(["Archived."]), &json!(0))
    );

    let printed = ran.stdout.split_once("[[waivers]]").unwrap().1.lines().take(5);
    sandbox
        .write("review-cycle.toml", format!("[[waivers]]{}", Vec::from_iter(printed).join("\n")));
    sandbox.git("checkout -qb elsewhere");
    sandbox.run(&["review"]).exits(0);
    sandbox.write(MIGRATION, format!("{DROP_TABLE}DROP TABLE users;\n"));
    assert_eq!(column(&sandbox.json(&["review"], 1)["findings"], "line"), json!([2]));
}

#[test]
fn a_waiting_run_goes_on_once_its_last_critical_is_dismissed() {
    let sandbox = Sandbox::changed();
    sandbox.write(MIGRATION, DROP_TABLE);
    let id = id_of(&sandbox, "destructive-migration");
    sandbox.run(&["run"]).exits(3).says("review-cycle decide").says(&format!("id {id}"));
    sandbox
        .run(&["decide", "--dismiss", &id, "--reason", "Archived.", "--relayed"])
        .exits(0)
        .says("Auto-approved");
    sandbox.run(&["show"]).says("(via agent): Archived.");
    sandbox.run(&["review", "--strict"]).exits(1);
}

#[test]
fn what_cannot_be_decided_changes_nothing() {
    let sandbox = Sandbox::injected();
    let id = id_of(&sandbox, "sql-injection");
    sandbox.run(&["decide"]).exits(2).says("no terminal");
    sandbox.run(&["run", "--strict", "--mode", "human"]).exits(3);
    sandbox.run(&["decide", "--dismiss", &id, "--reason", "Fine."]).exits(2).says("only a person");
    sandbox.run(&["decide", "--dismiss", &id, "--reason", " "]).exits(2).says("needs a reason");
    sandbox.run(&["decide", "--fix", &id, "--fix", "0000"]).exits(2).says("no open finding `0000`");
    assert_eq!(sandbox.read("shop.py"), injection());
}

#[test]
fn a_proposal_is_applied_only_when_it_is_accepted() {
    let unchecked = "import requests\n\n\ndef load():\n    return requests.get(\"https://example.invalid\", verify=False)\n";
    for command in [["run", "--accept"], ["decide", "--fix"]] {
        let sandbox = Sandbox::changed();
        sandbox.write("net.py", unchecked);
        let waiting = sandbox.json(&["run"], 3);
        assert!(
            waiting["findings"][0]["proposal"]["diff"].as_str().unwrap().contains("verify=False")
        );
        assert_eq!(sandbox.read("net.py"), unchecked);
        let id = waiting["findings"][0]["id"].as_str().unwrap();
        assert_eq!(sandbox.run(&["review", "--diff"]).stdout, "");
        assert!(sandbox.run(&["review", "--diff", "--accept", id]).stdout.contains("+++ b/net.py"));
        sandbox.run(&[command[0], command[1], id]).exits(0);
        assert!(!sandbox.read("net.py").contains("verify=False"));
        sandbox.run(&["undo"]).exits(0);
        assert_eq!(sandbox.read("net.py"), unchecked);
        sandbox.run(&["run", "--accept", "0000"]).exits(2).says("no open finding `0000`");
    }
}

#[test]
fn the_waiver_of_one_finding_covers_no_copy() {
    let sandbox = Sandbox::with(&[("app.py", "a = 1\n")]);
    sandbox.write("shop.py", injection());
    let id = id_of(&sandbox, "sql-injection");
    let waiver =
        format!("[[waivers]]\nrule = 'sql-injection'\nfinding = '{id}'\nreason = 'Old.'\n");
    sandbox.write("review-cycle.toml", waiver);
    sandbox.commit();
    sandbox.git("branch -f main");
    sandbox.run(&["review", "--all"]).exits(0);
    let query = injection().lines().last().unwrap().to_owned();
    let copied = format!("    if db.in_transaction:\n    {query}\n{query}");
    sandbox.write("shop.py", injection().replace(&query, &copied));
    sandbox.run(&["review", "--strict"]).exits(1);
}

#[test]
fn a_waiting_run_keeps_its_tests_after_an_edit() {
    let sandbox = Sandbox::injected();
    let id = id_of(&sandbox, "sql-injection");
    sandbox.run(&["run", "--mode", "human", "--test", "echo >> ~/tests"]).exits(3);
    sandbox.write("shop.py", injection() + "# Later.\n");
    sandbox.run(&["decide", "--fix", &id]).exits(3).says("Tests passed");
}
