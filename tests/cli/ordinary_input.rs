//! Files as people save them give the same review as clean ones, and fixes keep their form.

use serde_json::{Value, json};

use crate::sandbox::{DROP_TABLE, SAFE, Sandbox, column, injection};

type Form = fn(&str) -> String;

const FORMS: [Form; 4] = [
    |text| text.replace('\n', "\r\n"),
    |text| format!("\u{feff}{text}"),
    |text| text.trim_end().to_owned(),
    |text| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")),
];

const CONFIGURATION: &str = r#"exclude = ["черновик/**"]

[[waivers]]
rule = "destructive-migration"
paths = ["migrations/2_注文.sql"]
reason = """Die Tabelle ist leer.
Geprüft."""
"#;

const MARKDOWN: &str = "Score: 6/10\n\n## Critical\n\n- 注入 in `магазин.py:7`\n";
const NATIVE: &str = r#"{"findings": [
    {"severity": "warning", "message": "Größe", "path": "магазин.py", "line": 1}
]}
"#;
const SARIF: &str = r#"{"version": "2.1.0", "runs": [{"results": [{
    "message": {"text": "حجم"},
    "locations": [{"physicalLocation": {
        "artifactLocation": {"uri": "migrations/2_%E6%B3%A8%E6%96%87.sql"},
        "region": {"startLine": 1}
    }}]
}]}]}
"#;

/// Without the ids of git's objects, which rest on the bytes.
fn review_saved_as(form: Form) -> Value {
    let manifest = "{\n\"name\": \"kit\", \"version\": \"1.0.0\", \"main\": \"index.js\"\n}\n";
    let sandbox = Sandbox::with(&[
        ("package.json", &form(manifest)),
        ("index.js", &form("export function größe() {}\nexport function load() {}\n")),
        ("review-cycle.toml", &form(CONFIGURATION)),
    ]);
    let waived = format!("-- review-cycle: allow(destructive-migration) 空です\n{DROP_TABLE}");
    for (path, text) in [
        ("index.js", "export function load() {}\n"),
        ("магазин.py", &injection().replace("return db", "строки = db")),
        ("черновик/shop.py", &injection()),
        ("migrations/1.sql", &waived),
        ("migrations/2_注文.sql", "DROP TABLE 注文;\n"),
        ("../markdown", MARKDOWN),
        ("../native", NATIVE),
        ("../sarif", SARIF),
    ] {
        sandbox.write(path, form(text));
    }
    let reviewers = ["builtin", "cmd:cat ~/markdown", "cmd:cat ~/native", "cmd:cat ~/sarif"];
    let flags = reviewers.map(|name| ["--reviewer", name]).concat();
    let review = sandbox.json(&[&["review"], &*flags].concat(), 1);
    ["score", "findings", "waived", "coverage"].map(|key| review[key].clone()).into()
}

#[test]
fn sources_configuration_and_reports_read_the_same_in_every_form() {
    let clean = review_saved_as(str::to_owned);
    let (findings, waived) = (&clean[1], &clean[2]);
    assert_eq!(
        column(findings, "path"),
        json!(["index.js", "магазин.py", "магазин.py", "migrations/2_注文.sql", "магазин.py"])
    );
    assert_eq!(column(findings, "line"), json!([1, 7, 8, 1, 1]));
    assert_eq!(findings[2]["column"], 14);
    assert_eq!(column(waived, "reason"), json!(["空です", "Die Tabelle ist leer.\nGeprüft."]));
    for form in FORMS {
        assert_eq!(review_saved_as(form), clean, "{:?}", form("a\nb\n"));
    }
}

#[test]
fn a_fix_keeps_the_form_and_undo_gives_back_the_bytes() {
    let foreign = |text: &str| text.replace("name", "имя").replace("items", "商品");
    for form in FORMS {
        let sandbox = Sandbox::injected();
        let faulty = form(&foreign(&injection()));
        sandbox.write("shop.py", &faulty);
        sandbox.run(&["run", "--no-tests"]).exits(0);
        assert_eq!(sandbox.read("shop.py"), form(&foreign(SAFE)));
        sandbox.run(&["undo"]).exits(0);
        assert_eq!(sandbox.read("shop.py"), faulty);
    }
}

#[test]
fn a_fix_keeps_crlf_that_git_converts() {
    let sandbox = Sandbox::with(&[(".gitattributes", "* text eol=crlf\n")]);
    sandbox.write("shop.py", FORMS[0](&injection()));
    sandbox.run(&["run", "--no-tests"]).exits(0);
    assert_eq!(sandbox.read("shop.py"), FORMS[0](SAFE));
}

#[test]
fn saving_a_file_in_another_form_introduces_nothing() {
    let sandbox = Sandbox::with(&[("shop.py", &injection()), ("migrations/1.sql", DROP_TABLE)]);
    for form in FORMS {
        sandbox.write("shop.py", form(&injection()));
        sandbox.write("migrations/1.sql", form(DROP_TABLE));
        assert_eq!(sandbox.json(&["review"], 0)["findings"], json!([]));
    }
}
