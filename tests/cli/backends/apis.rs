//! `anthropic:MODEL` and `openai:MODEL`.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use super::server::Reply;
use super::{
    FAULTY, KEY, MENDED, MODEL, TEST, assert_fails, edits, faulty_cart, is_fix, judge_cart,
    review_of, serve,
};
use crate::sandbox::{DROP_TABLE, SAFE, Sandbox, column};

const BOTH: [&str; 2] = ["anthropic:small", MODEL];

fn mending(prompt: &str) -> Reply {
    if is_fix(prompt) { edits("cart.py", " - 1\n", "\n") } else { judge_cart(prompt) }
}

#[test]
fn a_model_reviews_fixes_and_is_approved() {
    for (name, header, schema) in [
        (BOTH[0], "x-api-key: ", "/output_config/format/schema"),
        (BOTH[1], "authorization: bearer ", "/response_format/json_schema/schema"),
    ] {
        let mut sandbox = faulty_cart();
        let server = serve(&mut sandbox, mending);
        let ran = sandbox.run(&["run", "--reviewer", name, "--fixer", name, "--test", TEST]);
        ran.exits(0)
            .says("Auto-approved")
            .says("1000 tokens in, 50 out")
            .says("In all: 4000 tokens");
        assert_eq!(sandbox.read("cart.py"), MENDED);

        let [review, check, fix, again] = &server.requests()[..] else { panic!() };
        assert!(
            review.headers.contains(&format!("{header}{KEY}")) && review.body["model"] == "small"
        );
        assert_eq!(review.body.pointer(schema).unwrap()["additionalProperties"], false);
        assert_eq!(check.body.pointer(schema).unwrap()["properties"]["refuted"]["type"], "boolean");
        assert!(fix.prompt.contains("The total is one short") && fix.prompt.contains(FAULTY));
        assert!(again.prompt.contains("The total is one short"));
        sandbox.run(&["undo"]).exits(0);
        assert_eq!(sandbox.read("cart.py"), FAULTY);
    }
}

#[test]
fn a_failed_review_is_no_pass() {
    for (reply, cause, requests) in [
        (Reply::Error(200), "answered with an error", 2),
        (Reply::Error(401), "HTTP 401", 1),
        (Reply::Error(429), "HTTP 429", 3),
        (Reply::Error(529), "HTTP 529", 3),
        (Reply::Refusal, "refused", 1),
        (Reply::CutOff, "was cut off", 1),
        (Reply::Text(""), "it is empty", 2),
        (Reply::Text("Looks good to me."), "it begins `Looks good to me.`", 2),
        (Reply::Json(json!({"score": 10})), "no `findings`", 2),
        (Reply::Json(json!({"findings": [], "score": 85})), "not a score", 2),
        (Reply::Hang, "timed out", 2),
    ] {
        for name in BOTH {
            let (mut sandbox, reply) = (faulty_cart(), reply.clone());
            if matches!(reply, Reply::Hang) {
                sandbox.write("review-cycle.toml", "reviewer-timeout = '1s'\n");
            }
            let server = serve(&mut sandbox, move |_| reply.clone());
            assert_fails(&sandbox, name, &[cause]);
            assert_eq!(server.requests().len(), requests, "{name} {cause}");
            assert_eq!(sandbox.shell(&format!("grep -rl {KEY} .git || true")), "");
        }
    }
}

#[test]
fn an_overloaded_server_is_asked_again() {
    let (mut sandbox, count) = (Sandbox::changed(), AtomicUsize::new(0));
    let _server = serve(&mut sandbox, move |_| match count.fetch_add(1, Ordering::Relaxed) {
        0 | 1 => Reply::Error(503),
        _ => Reply::Json(review_of(&[])),
    });
    sandbox.run(&["review", "--reviewer", MODEL]).exits(0);
}

#[test]
fn a_repository_cannot_choose_the_endpoint() {
    let mut sandbox = Sandbox::changed();
    sandbox.run(&["review", "--reviewer", MODEL]).exits(2).says("OPENAI_API_KEY");
    let server = serve(&mut sandbox, judge_cart);
    sandbox
        .write("review-cycle.toml", format!("[backends.openai]\nurl = '{}/other'\n", server.url));
    sandbox.run(&["review", "--reviewer", MODEL]).exits(2).says("backends");
    assert_eq!(server.requests().len(), 0);
}

#[test]
fn an_edit_must_fit_a_file_of_the_repository() {
    for (path, old, why) in [
        ("../escaped.py", "", "outside the repository"),
        (".git/hooks/pre-commit", "", "outside the repository"),
        ("link/escaped.py", "", "outside the repository"),
        ("local.py", "a", "not reviewed"),
        ("cart.py", "", "the file exists"),
        ("cart.py", "absent", "not in the file"),
        ("cart.py", "prices", "more than once"),
    ] {
        let mut sandbox = faulty_cart();
        sandbox.shell("ln -s .. link; echo local.py > .gitignore; echo a > local.py");
        let _server = serve(&mut sandbox, move |prompt| match is_fix(prompt) {
            true => edits(path, old, "b"),
            false => judge_cart(prompt),
        });
        sandbox.run(&["run", "--reviewer", MODEL, "--fixer", MODEL]).exits(3).says(why);
        assert_eq!(
            (sandbox.read("cart.py"), sandbox.read("local.py")),
            (FAULTY.into(), "a\n".into())
        );
        assert!(!sandbox.has("../escaped.py") && !sandbox.has(".git/hooks/pre-commit"));
    }
}

#[test]
fn an_edit_keeps_the_line_ends_and_the_byte_order_mark() {
    let as_on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let mut sandbox = faulty_cart();
    sandbox.write("cart.py", as_on_windows(FAULTY));
    let _server = serve(&mut sandbox, mending);
    sandbox.run(&["run", "--reviewer", MODEL, "--fixer", MODEL, "--test", TEST]).exits(0);
    assert_eq!(sandbox.read("cart.py"), as_on_windows(MENDED));
}

#[test]
fn a_model_gets_what_the_builtin_fixer_leaves_and_why_it_failed() {
    let mut sandbox = Sandbox::injected();
    sandbox.write("migrations/002.sql", DROP_TABLE);
    let server = serve(&mut sandbox, |prompt| {
        let new =
            if prompt.contains("no such table: later") { "SELECT 1;" } else { "SELECT later;" };
        edits("migrations/002.sql", DROP_TABLE.trim(), new)
    });
    let test = "! grep -q later migrations/002.sql || { echo no such table: later; false; }";
    let run = sandbox.json(&["run", "--fixer", MODEL, "--test", test], 0);
    assert_eq!(column(&run["fixes"], "fixer"), json!(["builtin", MODEL, MODEL]));
    assert_eq!(
        (sandbox.read("shop.py"), sandbox.read("migrations/002.sql")),
        (SAFE.into(), "SELECT 1;\n".into())
    );
    let first = &server.prompts()[0];
    assert!(first.contains("[destructive-migration]") && !first.contains("[sql-injection]"));
}
