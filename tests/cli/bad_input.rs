//! Exit 2 with the cause and a hint, or a file listed as not reviewed.

use serde_json::json;

use crate::sandbox::{BINARY, Ran, Sandbox, column, injection};

#[test]
fn each_mistake_is_named_in_text_and_in_json() {
    let sandbox = Sandbox::injected();
    sandbox.shell("mkdir ~/plain; git branch stranger $(git commit-tree -m other HEAD^{tree})");
    for (arguments, cause) in [
        (&["run", "-C", "../plain"][..], "not in a git repository"),
        (&["run", "-C", "../absent"], "cannot enter"),
        (&["run", "--base", "mian"], "unknown revision `mian`"),
        (&["run", "--base=--help"], "unknown revision `--help`"),
        (&["run", "--base", "stranger"], "no merge base"),
        (&["review", "--from", "HEAD~9", "--to", "HEAD"], "unknown revision `HEAD~9`"),
        (&["run", "--reviewer", "oracle"], "unknown reviewer `oracle`"),
        (&["run", "--fixer", "cmd:"], "unknown fixer"),
        (&["run", "--", "../plain"], "outside the repository"),
        (&["run", "--output", "no/folder/report"], "cannot write"),
        (&["resume"], "no run yet"),
        (&["show", "nonsense"], "no run `nonsense`"),
    ] {
        let ran = sandbox.run(arguments).exits(2);
        assert!(ran.stderr.contains(cause) && ran.stderr.contains("hint: "), "{}", ran.all());
        let document = sandbox.json(arguments, 2);
        assert_eq!(document["outcome"], "error");
        assert!(document["error"]["message"].as_str().unwrap().contains(cause));
    }
    assert_eq!(sandbox.read("shop.py"), injection());
}

#[test]
fn bad_usage_exits_2() {
    let sandbox = Sandbox::injected();
    for arguments in [
        &["run", "--staged"][..],
        &["run", "--threshold", "11"],
        &["run", "--mode", "fast"],
        &["run", "--no-tests", "--test-first"],
        &["review", "--from", "HEAD"],
        &["review", "--to", "HEAD"],
        &["review", "--all", "--from", "HEAD", "--to", "HEAD"],
        &["review", "--staged", "--base", "main"],
    ] {
        assert_eq!(sandbox.json(arguments, 2)["outcome"], "error");
    }
}

#[test]
fn a_wrong_configuration_key_gets_the_nearest_one() {
    let sandbox = Sandbox::injected();
    sandbox.write("review-cycle.toml", "mode = 'quick'\nexlude = []\n");
    sandbox
        .run(&["run"])
        .exits(2)
        .says("review-cycle.toml:2: unknown key `exlude`")
        .says("did you mean `exclude`?");
}

#[test]
fn missing_git_is_named() {
    let sandbox = Sandbox::changed();
    Ran::from(sandbox.command(BINARY).env("PATH", "/nonexistent").arg("review").output().unwrap())
        .exits(2)
        .says("install git");
}

#[test]
fn a_report_past_a_limit_is_an_error() {
    let sandbox = Sandbox::changed();
    for (script, cause) in [
        ("cat /dev/zero", "printed more than 256 MiB"),
        ("yes 'No issues found.' | head -c 4300000", "longer than 4 MiB"),
        (
            r#"printf '{"findings": [], "a": ['; yes 0, | head -n 4000000"#,
            "more than 4000000 values",
        ),
        (r#"yes '{"runs":' | head -n 100000"#, "recursion limit"),
    ] {
        sandbox.run(&["review", "--reviewer", &format!("cmd:{script}")]).exits(2).says(cause);
    }
}

#[test]
fn a_file_past_a_limit_is_not_reviewed_and_the_others_are() {
    let sandbox = Sandbox::injected();
    let deep = format!("{}1{}", "-(".repeat(20_000), ")".repeat(20_000));
    sandbox.write("deep.go", format!("package a\nvar a = {deep}\n"));
    sandbox.write("deep.java", format!("class A {{ int a = {deep}; }}\n"));
    sandbox.write("deep.js", &deep);
    sandbox.write("deep.py", &deep);
    sandbox.write("deep.rs", format!("const A: i8 = {deep};\n"));
    sandbox.write("huge.sql", " ".repeat(5 << 20));
    let review = sandbox.json(&["review"], 1);
    assert_eq!(column(&review["findings"], "rule"), json!(["sql-injection", "not-reviewed"]));
    let skipped = review["coverage"]["skipped"].as_array().unwrap();
    let causes = ["nested", "nested", "nested", "nested", "nested", "size limit"];
    assert_eq!(skipped.len(), causes.len());
    for (file, cause) in skipped.iter().zip(causes) {
        assert!(file["reason"].as_str().unwrap().contains(cause), "{file}");
    }
}
