//! `init`, `doctor`, and what is generated from the types.

use std::path::Path;

use crate::sandbox::Sandbox;

fn project() -> Sandbox {
    let test =
        "import unittest\n\nclass T(unittest.TestCase):\n    def test_a(self):\n        pass\n";
    let mut sandbox = Sandbox::with(&[
        ("app.py", "a = 1\n"),
        ("test_app.py", test),
        ("web/package.json", r#"{"scripts": {"test": "node t.js"}}"#),
        ("web/t.js", "\n"),
        ("tool.rb", "1\n"),
    ]);
    // Only these programs are installed, and `codex` is a stand-in that is never started.
    sandbox.shell("mkdir ~/bin; for p in git sh ln; do ln -s \"$(command -v $p)\" ~/bin; done; ln -s /bin/false ~/bin/codex");
    sandbox.set("PATH", &sandbox.outside("bin").to_string_lossy());
    sandbox
}

#[test]
fn init_reports_what_it_finds_and_overwrites_nothing() {
    let sandbox = project();
    let first =
        sandbox.run(&["init"]).exits(0).says("Python, JavaScript").says("npm test").says(".rb");
    first.prints_line("Agents     codex").says("hook install");
    assert!(!sandbox.has(".git/hooks/pre-commit"), "hooks are only offered");

    // Every line that is commented out is a setting that works.
    let written = sandbox.read("review-cycle.toml");
    let is_setting = |line: &&str| line.contains(" = ") || line.contains("[[");
    let settings = written.lines().filter(is_setting).map(|it| it.trim_start_matches("# "));
    let own = settings.collect::<Vec<_>>().join("\n");
    assert!(own.contains("fixer = \"codex\"") && own.contains("dir = \"web\""), "{written}");
    sandbox.write("review-cycle.toml", &own);
    sandbox.run(&["review"]).exits(0);

    sandbox.run(&["init", "--hooks"]).exits(0).says("Kept review-cycle.toml");
    sandbox.run(&["init", "--hooks"]).exits(0).says("there already");
    assert_eq!(sandbox.read("review-cycle.toml"), own);
    assert!(sandbox.has(".git/hooks/pre-commit") && sandbox.has(".git/hooks/pre-push"));
}

#[test]
fn doctor_names_each_fault_with_its_remedy() {
    let sandbox = project();
    let settings = "base = 'nowhere'\nreviewers = ['codex', 'anthropic:m']\nfixer = 'claude'\n";
    sandbox.write("review-cycle.toml", settings);
    let ran = sandbox.run(&["doctor"]).exits(1).prints_line("✓ reviewer      codex");
    let remedies = [
        "unknown revision `nowhere`",
        "ANTHROPIC_API_KEY",
        "npm install -g @anthropic-ai/claude-code",
        "review-cycle trust",
        "npm is missing",
        "hook install",
    ];
    remedies.into_iter().fold(ran, |ran, remedy| ran.says(remedy));

    sandbox.write("review-cycle.toml", "mdoe = 'quick'\n");
    sandbox.run(&["doctor"]).exits(1).says("did you mean `mode`?");
    sandbox.write("review-cycle.toml", "[[tests]]\ncommand = 'cd web && git status'\n");
    sandbox.run(&["doctor"]).exits(0).says("no reviewer reads .rb (1 file)");
    sandbox.run(&["doctor", "-C", ".."]).exits(1).says("git init");
    std::fs::remove_file(sandbox.outside("bin/git")).unwrap();
    sandbox.run(&["doctor"]).exits(1).says("install git");
}

#[test]
fn bash_completes_commands_and_values() {
    let sandbox = Sandbox::changed();
    sandbox.write("done.bash", sandbox.run(&["completions", "bash"]).exits(0).stdout);
    let complete = |words: &str, at: usize| {
        sandbox.shell(&format!(
            r#"bash -c '. ./done.bash; COMP_WORDS=({words}); COMP_CWORD={at}; f=$(complete -p review-cycle | grep -o "_review[^ ]*"); $f review-cycle "${{COMP_WORDS[{at}]}}" "${{COMP_WORDS[{at}-1]}}"; echo "${{COMPREPLY[@]}}"'"#
        ))
    };
    assert_eq!(complete("review-cycle doc", 1), "doctor");
    assert_eq!(complete("review-cycle run --mode h", 3), "human");
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        sandbox.run(&["completions", shell]).exits(0).says("max-cycles");
    }
}

#[test]
fn the_man_page_has_every_command_with_its_flags() {
    let page = Sandbox::changed().run(&["man"]).exits(0);
    page.says(".TH review-cycle 1")
        .says(".SH \"review-cycle hook install\"")
        .says(r"max\-cycles")
        .says("EXIT STATUS")
        .never_says("hook work");
}

#[test]
fn the_committed_schemas_are_those_of_the_types() {
    let sandbox = Sandbox::changed();
    for name in ["config", "output"] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("schemas/{name}.json"));
        let is_current = sandbox.run(&["schema", name]).exits(0).stdout
            == std::fs::read_to_string(path).unwrap();
        assert!(is_current, "run `cargo run -- schema {name} > schemas/{name}.json`");
    }
}
