//! One change gives one answer, byte for byte, wherever and however it is reviewed.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::sandbox::{BINARY, DROP_TABLE, Ran, Sandbox, injection};

const STORE: &str = "import sqlite3\n\n\ndef find(name):\n    \
    return sqlite3.connect('db').execute(f\"SELECT * FROM items WHERE name = '{name}'\")\n";

/// Many files race for one callee, and names sort otherwise in many locales.
fn tangle() -> Sandbox {
    let sandbox = Sandbox::with(&[
        ("package.json", r#"{"name": "kit", "version": "1.0.0", "main": "index.js"}"#),
        ("index.js", "export function a() {}\nexport function b() {}\nexport function c() {}\n"),
    ]);
    sandbox.write("index.js", "export function b() {}\n");
    sandbox.write("store.py", STORE);
    sandbox.write("deep/er/unread.rb", "a = 1\n");
    let names = ["a", "B", "_c", "Ä", "I", "ı", "z9", "z10", "注文"];
    for (name, next) in names.iter().zip(names.iter().cycle().skip(1)) {
        let view = "import store\nfrom flask import request\n\n\ndef view():\n    \
            return store.find(request.args['name'])\n";
        sandbox.write(format!("{name}.py"), format!("from {next} import view as other\n{view}"));
        sandbox.write(format!("shops/{name}.py"), injection().repeat(2));
        sandbox.write(format!("migrations/{name}.sql"), DROP_TABLE);
    }
    sandbox.commit();
    sandbox
}

/// As JSON on standard output, and as text on standard error.
fn answer(sandbox: &Sandbox, folder: &str, variables: &[(&str, &str)]) -> (String, String) {
    let mut command = sandbox.command(BINARY);
    command.current_dir(sandbox.outside(folder)).envs(variables.iter().copied());
    let ran = Ran::from(command.args(["review", "--format", "json"]).output().unwrap()).exits(1);
    (ran.stdout, ran.stderr)
}

#[test]
fn threads_locale_and_time_zone_change_nothing() {
    let sandbox = tangle();
    let first = answer(&sandbox, "repo", &[("RAYON_NUM_THREADS", "1")]);
    let review: Value = serde_json::from_str(&first.0).unwrap();
    let findings = review["findings"].as_array().unwrap();
    let rules: BTreeSet<_> = findings.iter().filter_map(|it| it["rule"].as_str()).collect();
    assert!(findings.len() > 30 && rules.len() >= 5, "{rules:?}");
    for (threads, locale, zone) in [
        ("2", "C", "UTC"),
        ("7", "tr_TR.UTF-8", "Pacific/Kiritimati"),
        ("32", "de_DE.ISO-8859-1", "America/St_Johns"),
    ] {
        let variables = [
            ("RAYON_NUM_THREADS", threads),
            ("LC_ALL", locale),
            ("LANGUAGE", locale),
            ("TZ", zone),
        ];
        assert_eq!(answer(&sandbox, "repo", &variables), first, "{variables:?}");
    }
}

#[test]
fn the_folder_changes_nothing() {
    let sandbox = tangle();
    let first = answer(&sandbox, "repo", &[]);
    sandbox.shell(
        "mkdir -p ~/tests/node_modules
         cp -R . ~/'мой проект 「1」'
         cp -R . ~/tests/node_modules/repo
         ln -s repo ~/link
         ln -s repo/deep ~/inner-link
         git worktree add -q --force ~/linked feature",
    );
    for folder in [
        "repo/deep/er",
        "мой проект 「1」",
        "tests/node_modules/repo",
        "link",
        "inner-link",
        "linked",
    ] {
        assert_eq!(answer(&sandbox, folder, &[]), first, "{folder}");
    }
}
