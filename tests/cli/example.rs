//! The README's demo, with the example's own tests really run.

use crate::sandbox::{BINARY, Ran, Sandbox};

fn demo(sandbox: &Sandbox, flags: &[&str]) -> Ran {
    let mut shell = sandbox.command("sh");
    shell.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/demo.sh")).args(flags);
    shell.env("REVIEW_CYCLE", BINARY).output().unwrap().into()
}

#[test]
fn the_example_goes_from_criticals_to_approval() {
    let sandbox = Sandbox::without_commits();
    demo(&sandbox, &[])
        .exits(0)
        .prints_line("⚙ Auto-fixing 3 critical issues (cycle 1/3)")
        .says("Tests passed: `python3 -m unittest discover`")
        .prints_line("✓ Review 10/10 - Auto-approved");

    let search = r#"from tests.client import get; print(get('/search', q=\"<b>' OR ''='\"))"#;
    assert_eq!(
        sandbox.shell(&format!("cd ~/review-cycle-demo.*; python3 -c \"{search}\"")),
        "<h1>0 found for &lt;b&gt;&#x27; OR &#x27;&#x27;=&#x27;</h1>"
    );
}

#[test]
fn a_fixer_that_deletes_the_failing_test_is_rolled_back() {
    let sandbox = Sandbox::without_commits();
    // It breaks the search, is told of the failing test, and then deletes that test too.
    let fixer = "cmd:echo 'def count_matches(db, term): return 0' >> shop/catalogue.py; \
                 if grep -q 'FAIL: test_finds'; then rm tests/test_search.py; fi";
    demo(&sandbox, &["--fixer", fixer, "--max-cycles", "2"])
        .exits(3)
        .says("rolled back: the tests fail")
        .says("rolled back: the edit cheats: it deletes");
    sandbox.shell("cd ~/review-cycle-demo.*; test -e tests/test_search.py; python3 -m unittest");
}
