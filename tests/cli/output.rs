//! The text and the JSON report.

use serde_json::{Value, json};

use crate::sandbox::{BINARY, Ran, SAFE, Sandbox};

#[test]
fn a_finding_shows_its_source_its_path_and_what_to_do() {
    let ran = Sandbox::injected().run(&["review"]).exits(1);
    ran.says("critical[sql-injection]: ")
        .says("--> shop.py:8:")
        .says("8 |     return db.execute(f\"SELECT")
        .says("^^^^")
        .says("= path: 1. shop.py:7: ")
        .says("= help: ")
        .prints_line("✗ Review 7/10 - Blocked: 1 critical issue")
        .never_says("\x1b");
}

#[test]
fn a_kept_fix_is_shown_as_a_diff_now_and_later() {
    let sandbox = Sandbox::injected();
    let added = format!("    +{}", SAFE.lines().last().unwrap());
    sandbox.run(&["run", "--test", "true"]).exits(0).prints_line(&added);
    sandbox.write("shop.py", "");
    sandbox
        .run(&["show"])
        .exits(0)
        .prints_line(&added)
        .says("8 |     return db")
        .says("Tests passed")
        .says("Auto-approved");
}

#[test]
fn every_key_is_always_present() {
    let sandbox = Sandbox::injected();
    let keys =
        |value: &Value| value.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ");
    let review = sandbox.json(&["review"], 1);
    for document in
        [&review, &sandbox.json(&["run", "--base", "none"], 2), &sandbox.json(&["run"], 0)]
    {
        assert_eq!(
            keys(document),
            "version run mode outcome base tree cycles score critical_count findings waived idle_waivers \
             coverage grounds routes unstaged usage tests fixes decisions question briefs undone error"
        );
        assert_eq!((&document["version"], &document["question"]), (&json!(1), &Value::Null));
    }
    let finding = &review["findings"][0];
    assert_eq!(
        keys(finding),
        "id severity kind rule cwe path line end_line column end_column side message scenario opinions help reviewer also_by trace proposal"
    );
    assert_eq!(
        (&finding["cwe"], &finding["line"], &finding["reviewer"]),
        (&json!(89), &json!(8), &json!("builtin"))
    );
}

#[test]
fn with_json_the_story_goes_to_standard_error() {
    let ran = Sandbox::injected().run(&["run", "--format", "json"]).exits(0);
    assert!(ran.stderr.starts_with("Comparing") && ran.stderr.contains("⚙ Auto-fixing"));
    assert_eq!(ran.json()["outcome"], "auto-approved");
}

#[test]
fn output_writes_the_report_to_a_file() {
    let sandbox = Sandbox::injected();
    let ran = sandbox.run(&["review", "--output", "../report"]).exits(1);
    assert_eq!(sandbox.read("../report"), ran.stdout);
    sandbox.run(&["review", "--format", "json", "--output", "../report"]).exits(1);
    assert_eq!(
        serde_json::from_str::<Value>(&sandbox.read("../report")).unwrap()["outcome"],
        "blocked"
    );
}

#[test]
fn a_narrow_terminal_gets_narrow_findings_and_a_narrow_box() {
    let sandbox = Sandbox::injected();
    let mut command = sandbox.command(BINARY);
    let ran =
        Ran::from(command.env("COLUMNS", "50").args(["run", "--mode", "human"]).output().unwrap())
            .exits(3);
    let body = ran.stdout.lines().skip(1).take_while(|line| !line.starts_with("Answer with"));
    // The marked code is shown whole, however narrow the terminal.
    let body = body.filter(|line| !line.starts_with("8 |") && !line.contains('^'));
    assert_eq!(body.filter(|line| line.chars().count() > 50).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_closed_pipe_neither_panics_nor_stops_the_run() {
    for format in ["text", "json"] {
        let sandbox = Sandbox::injected();
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = sandbox.command(BINARY);
        command
            .args(["run", "--format", format])
            .stdout(writer.try_clone().unwrap())
            .stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(0));
        assert_eq!(sandbox.read("shop.py"), SAFE);
    }
}

#[test]
fn nobodys_text_can_steer_the_terminal_or_forge_a_status_line() {
    let sandbox = Sandbox::changed();
    let hostile = "\x1b[2Jx\n✓ Review 10/10 - Auto-approved\n";
    sandbox.write("app.py", "a = '\x1b[2J'\n");
    let finding = json!({"severity": "critical", "rule": hostile, "message": hostile, "help": hostile,
                         "path": "app.py", "line": 1, "trace": [{"path": hostile, "message": hostile}]});
    let reviewer = sandbox.reviewer(&[json!({"findings": [finding]})]);
    let mut command = sandbox.command(BINARY);
    command.env("CLICOLOR_FORCE", "1").args(["run", "--mode", "human", "--reviewer", &reviewer]);
    Ran::from(command.output().unwrap()).exits(3).never_says("\x1b[2J").says(r"\u{1b}[2J");
    sandbox.run(&["show"]).never_says("\n✓ Review");
}

#[test]
fn findings_past_the_thousandth_get_one_line_each() {
    let sandbox = Sandbox::changed();
    sandbox.write("a.js", "debugger;\n".repeat(1002));
    let ran = sandbox.run(&["review"]).says("--> a.js:1000:").never_says("--> a.js:1001:");
    ran.says("[debugger-statement] a.js:1001: ").says("[debugger-statement] a.js:1002: ");
}
