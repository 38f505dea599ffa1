//! Nothing passes unread: each changed file is read, or named as not read.

use serde_json::{Value, json};

use crate::sandbox::{SAFE, Sandbox, column, injection};

const CONTENT: &str = r#"cmd:echo '{"findings": []}'"#;
const POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n";

/// With one harmless file that is read, beside `files`.
fn adding(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::changed();
    files.iter().for_each(|(path, text)| sandbox.write(path, text));
    sandbox
}

fn skipped(document: &Value) -> Value {
    column(&document["coverage"]["skipped"], "path")
}

#[test]
fn a_script_with_no_extension_is_reviewed_and_fixed() {
    let script = |code: &str| format!("#!/usr/bin/env python3\n{code}");
    let sandbox = Sandbox::with(&[]);
    sandbox.write("bin/serve", script(&injection()));
    sandbox.run(&["review"]).exits(1).says("bin/serve:9");
    sandbox.write("deploy.rb", "x = 1\n");
    let run = sandbox.json(&["run"], 0);
    assert_eq!(run["coverage"]["reviewed"], json!(["bin/serve"]));
    assert_eq!(sandbox.read("bin/serve"), script(SAFE));
}

#[test]
fn a_fixer_cannot_hide_a_script_by_its_first_line() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("serve", format!("#!/usr/bin/env python3\n{}", injection()));
    sandbox.write("../bare", injection());
    let fixer = "cmd:cp ~/bare serve";
    sandbox.run(&["run", "--max-cycles", "1", "--fixer", fixer]).exits(3).says("out of review");
}

#[test]
fn scripts_templates_and_schemas_that_nobody_read_keep_a_run_from_row_one() {
    let unread = [
        ("bin/deploy", "#!/bin/sh\n"),
        ("db/schema.graphql", "type A { b: Int }\n"),
        ("views/a.erb", "<%= raw q %>\n"),
        ("web/a.twig", "{{ q|raw }}\n"),
    ];
    let sandbox = adding(&unread);
    let run = sandbox.json(&["run", "--threshold", "5"], 0);
    assert_eq!(run["outcome"], "approved-with-warnings");
    assert_eq!(skipped(&run), json!(unread.map(|(path, _)| path)));
    assert_eq!(sandbox.json(&["run", "--reviewer", CONTENT], 0)["outcome"], "auto-approved");
}

#[test]
fn prose_data_and_static_pages_need_no_reader() {
    let sandbox = adding(&[
        ("README.md", "Write {{ name }}.\n"),
        ("index.html", "<h1>Shop</h1>\n"),
        ("Dockerfile", "FROM scratch\n"),
        ("logo.png", POINTER),
    ]);
    sandbox.write("weights.bin", vec![0; 2 << 20]);
    assert_eq!(sandbox.json(&["run"], 0)["outcome"], "auto-approved");
}

#[test]
fn a_file_that_does_not_parse_is_asked_about_whoever_else_read_it() {
    let sandbox = adding(&[("shop.py", &(injection() + "def broken(:\n"))]);
    for others in [&[][..], &["--reviewer", "builtin", "--reviewer", CONTENT]] {
        let run = sandbox.json(&[&["run"], others].concat(), 3);
        assert_eq!(run["question"]["reason"], "not-reviewed");
        assert_eq!(column(&run["findings"], "rule"), json!(["not-reviewed"]));
    }
    sandbox.run(&["run", "--", "app.py"]).exits(0);
}

#[test]
fn conflict_markers_block_whoever_reviews() {
    let conflict = ["<<<<<<< ours", "a: 1", "=======", "a: 2", ">>>>>>> theirs\n"].join("\n");
    let sandbox = adding(&[("settings.yaml", &conflict)]);
    for reviewer in ["builtin", CONTENT] {
        let review = sandbox.json(&["review", "--reviewer", reviewer], 1);
        assert_eq!(column(&review["findings"], "rule"), json!(["conflict-marker"]));
    }
}

#[test]
fn an_lfs_pointer_is_not_taken_for_the_source() {
    let sandbox = adding(&[("migrations/0002.sql", POINTER)]);
    for reviewer in ["builtin", CONTENT] {
        let review = sandbox.json(&["review", "--reviewer", reviewer], 0);
        let expected = json!({"path": "migrations/0002.sql", "reason": "it is a Git LFS pointer"});
        let skipped = &review["coverage"]["skipped"][0];
        assert_eq!(json!({"path": skipped["path"], "reason": skipped["reason"]}), expected);
    }
    sandbox.run(&["review", "--strict"]).exits(1);
}

#[test]
fn the_lfs_filter_is_sent_away_from_the_repository() {
    let sandbox = adding(&[(".gitattributes", "*.bin filter=lfs\n"), ("model.bin", "weights")]);
    // Stores the contents where git-lfs would.
    let clean = r#"to=$(git config lfs.storage || echo .git/lfs); mkdir -p "$to"; tee "$to/a"; echo >> ~/cleaned"#;
    sandbox.git(&format!("config filter.lfs.clean '{clean}'"));
    sandbox.run(&["review"]).exits(0);
    assert!(sandbox.tally("cleaned") > 0 && !sandbox.has(".git/lfs"));
}

#[test]
fn a_nested_repository_is_named_but_a_linked_worktree_is_not() {
    let sandbox = adding(&[("new/shop.py", &injection()), ("old/shop.py", &injection())]);
    sandbox.shell(
        "git init -q new; git init -q empty; git worktree add -q trees/side
         cd old; git init -q; git add -A; git commit -qm start",
    );
    let run = sandbox.json(&["run"], 0);
    assert_eq!(run["outcome"], "approved-with-warnings");
    assert_eq!((skipped(&run), &run["coverage"]["omitted"]), (json!(["new", "old"]), &json!([])));
}

#[test]
fn a_submodule_is_a_dependency_until_it_holds_commits_of_ones_own() {
    let sandbox = Sandbox::changed();
    sandbox.shell(
        "git init -q ~/library; git -C ~/library commit -q --allow-empty -m start
         git -c protocol.file.allow=always submodule add -q ~/library library",
    );
    assert_eq!(skipped(&sandbox.json(&["review"], 0)), json!([]));
    sandbox.write("library/shop.py", injection());
    sandbox.shell("cd library; git add -A; git commit -qm own");
    assert_eq!(skipped(&sandbox.json(&["review"], 0)), json!(["library"]));
}

#[test]
fn large_data_is_searched_for_secrets_and_kept_out_of_prompts() {
    let secret = concat!("ghp_", "u8Jq2mXv9LrT4cWz7NbK1sYd6HfA3gEp5RoZ");
    let rows = "one,two,three\n".repeat(100_000);
    let sandbox = adding(&[("a.txt", &rows), ("b.txt", &format!("{rows}{secret}\n"))]);
    assert_eq!(column(&sandbox.json(&["review"], 1)["findings"], "path"), json!(["b.txt"]));
    sandbox.run(&["prompt"]).exits(0).says("not shown here").never_says("one,two");
    sandbox.run(&["review", "--reviewer", "cmd:cat > ~/prompt; echo No issues found."]);
    let prompt = sandbox.read(sandbox.outside("prompt"));
    assert!(prompt.contains("(it is data") && !prompt.contains("one,two"), "{prompt}");
}
