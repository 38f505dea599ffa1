//! `verify`.

use crate::sandbox::{DROP_TABLE, Sandbox, report};

#[test]
fn only_exactly_the_approved_tree_is_verified() {
    let sandbox = Sandbox::changed();
    sandbox.run(&["review"]).exits(0);
    sandbox.run(&["verify"]).exits(1);
    let run = sandbox.json(&["run"], 0);
    sandbox.run(&["verify"]).exits(0).says("auto-approved").says(run["run"].as_str().unwrap());
    sandbox.run(&["verify", "HEAD"]).exits(1);

    sandbox.commit();
    assert_eq!(run["tree"], sandbox.git("rev-parse HEAD^{tree}"));
    sandbox.write("extra.txt", "x");
    sandbox.run(&["verify"]).exits(1);
    sandbox.run(&["verify", "HEAD"]).exits(0);
}

#[test]
fn strict_needs_a_strict_run_with_the_default_base_and_the_configured_reviewers() {
    let sandbox = Sandbox::changed();
    sandbox.commit();
    sandbox.write("more.py", "x = 1\n");
    let other = sandbox.reviewer(&[report(&[])]);
    for (flags, objection) in [
        (&[][..], "was not strict"),
        (&["--strict", "--base", "HEAD"], "default old side"),
        (&["--strict", "--reviewer", &other], "configured reviewers"),
    ] {
        sandbox.run(&[&["run"], flags].concat()).exits(0);
        sandbox.run(&["verify", "--strict"]).exits(1).says(objection);
    }
    sandbox.run(&["run", "--strict"]).exits(0);
    sandbox.run(&["verify", "--strict"]).exits(0);
}

#[test]
fn strict_refuses_an_approve_anyway_that_came_by_flag() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("migrations/002_drop.sql", DROP_TABLE);
    sandbox.run(&["run", "--strict"]).exits(3);
    sandbox.run(&["resume", "--answer", "approve-anyway"]).exits(0);
    sandbox.run(&["verify"]).exits(0).says("approve-anyway via flag");
    sandbox.run(&["verify", "--strict"]).exits(1).says("not by a person");
}

#[test]
fn a_report_file_is_no_part_of_the_tree() {
    let sandbox = Sandbox::changed();
    sandbox.run(&["run", "--output", "report.txt"]).exits(0).says(": 1 file");
    sandbox
        .run(&["review", "--format", "json", "--output", "report.json"])
        .exits(0)
        .says(": 1 file");
    sandbox.run(&["verify"]).exits(0);
    sandbox.git("add report.txt");
    sandbox.run(&["verify"]).exits(1);
}
