//! What SARIF says. tests/reports holds it against the schema.

use serde_json::{Value, json};

use crate::sandbox::{SAFE, Sandbox, column, injection};

fn run(sandbox: &Sandbox, arguments: &[&str], code: i32) -> Value {
    let ran = sandbox.run(&[arguments, &["--format", "sarif"]].concat()).exits(code);
    ran.json()["runs"][0].clone()
}

fn place(location: &Value) -> String {
    let physical = &location["physicalLocation"];
    let uri = physical["artifactLocation"]["uri"].as_str().unwrap();
    format!("{uri}:{}", physical["region"]["startLine"])
}

fn offset(text: &str, line: &Value, column: &Value) -> usize {
    let [line, column] = [line, column].map(|it| it.as_u64().unwrap() as usize - 1);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    start + text[start..].chars().take(column).map(char::len_utf8).sum::<usize>()
}

fn with_fix(text: &str, result: &Value) -> String {
    let mut fixed = text.to_owned();
    let replacements = result["fixes"][0]["artifactChanges"][0]["replacements"].as_array().unwrap();
    for replacement in replacements.iter().rev() {
        let region = &replacement["deletedRegion"];
        let start = offset(text, &region["startLine"], &region["startColumn"]);
        let end = offset(text, &region["endLine"], &region["endColumn"]);
        fixed.replace_range(start..end, replacement["insertedContent"]["text"].as_str().unwrap());
    }
    fixed
}

#[test]
fn a_result_has_its_rule_its_flow_and_a_fingerprint_that_survives_edits() {
    let sandbox = Sandbox::injected();
    let log = run(&sandbox, &["review"], 1);
    let (rule, result) = (&log["tool"]["driver"]["rules"][0], &log["results"][0]);
    assert_eq!(
        rule["properties"],
        json!({"tags": ["security", "external/cwe/cwe-089"], "security-severity": "9.1"})
    );
    assert!(rule["help"]["markdown"].as_str().unwrap().contains("## When to waive it"));
    assert_eq!((&result["ruleId"], &result["level"]), (&rule["id"], &json!("error")));
    assert_eq!(place(&result["locations"][0]), "shop.py:8");
    assert_eq!(
        place(&result["codeFlows"][0]["threadFlows"][0]["locations"][0]["location"]),
        "shop.py:7"
    );

    sandbox.write("shop.py", format!("# A comment.\n{}", injection()));
    let moved = &run(&sandbox, &["review"], 1)["results"][0];
    assert_eq!(place(&moved["locations"][0]), "shop.py:9");
    assert_eq!(moved["partialFingerprints"], result["partialFingerprints"]);
}

#[test]
fn a_fix_applies_whatever_the_line_ends_and_touches_no_file() {
    let variants: [fn(&str) -> String; 3] = [
        str::to_owned,
        |text| text.replace('\n', "\r\n"),
        |text| format!("{}  # 🦀", text.trim_end()),
    ];
    for variant in variants {
        let (sandbox, faulty) = (Sandbox::injected(), variant(&injection()));
        sandbox.write("shop.py", &faulty);
        assert_eq!(with_fix(&faulty, &run(&sandbox, &["review"], 1)["results"][0]), variant(SAFE));
        assert_eq!(sandbox.read("shop.py"), faulty);
    }
}

#[test]
fn a_fix_to_a_line_with_a_secret_is_left_out() {
    let (mut sandbox, key) = (Sandbox::injected(), "a-key-of-no-known-form");
    sandbox.set("SHOP_API_KEY", key);
    sandbox.write("shop.py", injection().replace(".fetchall()", &format!(".fetchall()  # {key}")));
    sandbox.write("twin.py", format!("{}# {key}\n", injection()));
    let log = run(&sandbox, &["review"], 1);
    assert!(!log.to_string().contains(key));
    assert_eq!([0, 1].map(|at| log["results"][at]["fixes"].is_array()), [false, true]);
}

#[test]
fn show_offers_fixes_only_while_the_reviewed_tree_is_at_hand() {
    let sandbox = Sandbox::injected();
    sandbox.run(&["run", "--mode", "human"]).exits(3);
    assert_eq!(with_fix(&injection(), &run(&sandbox, &["show"], 0)["results"][0]), SAFE);
    sandbox.write("shop.py", "");
    let result = &run(&sandbox, &["show"], 0)["results"][0];
    assert_eq!((&result["ruleId"], result.get("fixes")), (&json!("sql-injection"), None));
}

#[test]
fn every_result_has_a_place_on_the_new_side() {
    let (sandbox, reviewer) = super::with_removed_code();
    let log = run(&sandbox, &["review", "--reviewer", &reviewer], 1);
    let results = log["results"].as_array().unwrap().iter();
    let told =
        results.map(|it| format!("{} {}", place(&it["locations"][0]), it["message"]["text"]));
    assert_eq!(
        Vec::from_iter(told),
        [
            r#"deleted.py:1 "gone (at deleted.py:1 before the change)""#,
            r#"new.py:7 "gone (at old.py:5 before the change)""#,
            r#"new.py:1 "vague""#,
        ]
    );
}

#[test]
fn waivers_are_suppressions_and_unread_files_are_notifications() {
    let sandbox = Sandbox::injected();
    let waiver = "  # review-cycle: allow(sql-injection) Operators only.\n";
    sandbox.write("shop.py", format!("{}{waiver}", injection().trim_end()));
    sandbox.write("a tool.rb", "puts 1\n");
    let log = run(&sandbox, &["review"], 0);
    assert_eq!(column(&log["results"], "level"), json!(["warning", "note"]));
    let suppression = &log["results"][1]["suppressions"][0];
    assert_eq!(suppression["kind"], "inSource");
    assert_eq!(suppression["justification"], "Operators only.");
    assert_eq!(log["tool"]["driver"]["rules"][1]["properties"]["security-severity"], "2.0");
    let notice = &log["invocations"][0]["toolExecutionNotifications"][0];
    assert_eq!(
        notice["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "a%20tool.rb"
    );
}

#[test]
fn a_message_is_neither_a_link_nor_a_placeholder() {
    let sandbox = Sandbox::changed();
    let finding = json!({"severity": "warning", "message": "[here](x:y) {0}"});
    let reviewer = sandbox.reviewer(&[json!({"findings": [finding]})]);
    let log = run(&sandbox, &["review", "--reviewer", &reviewer], 0);
    assert_eq!(log["results"][0]["message"]["text"], r"\[here\](x:y) {{0}}");
}
