//! Agents, model APIs and linters as reviewers and fixers.

mod agents;
mod apis;
mod briefs;
mod checks;
mod compatibles;
mod disputes;
mod hooked;
mod host;
mod linters;
mod plugin;
mod prompts;
mod sequels;
mod server;
mod spending;
mod stand_ins;
mod wire;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;
use server::{Reply, Server};

const KEY: &str = "dummy-0123456789abcdef";
const MODEL: &str = "openai:small";

/// A fault of logic, which the built-in reviewer cannot see, and a test that shows it.
const FAULTY: &str = "def total(prices):\n    return sum(prices) - 1\n";
const MENDED: &str = "def total(prices):\n    return sum(prices)\n";
const TEST: &str = "python3 -B -c 'import cart; assert cart.total([2, 3]) == 5'";

fn faulty_cart() -> Sandbox {
    let sandbox = Sandbox::with(&[("cart.py", "")]);
    sandbox.write("cart.py", FAULTY);
    sandbox
}

fn review_of(findings: &[Value]) -> Value {
    json!({"findings": findings, "earlier": []})
}

fn critical(path: &str, line: u32, message: &str) -> Value {
    json!({"path": path, "side": "new", "line": line, "quote": "", "scenario": "", "message": message,
           "help": "mend it", "kind": "correctness", "severity": "critical"})
}

fn upheld() -> Value {
    json!({"reason": "It does go wrong.", "refuted": false, "path": "", "quote": ""})
}

fn refuted(path: &str, quote: &str) -> Value {
    json!({"reason": "One is taken off on purpose.", "refuted": true, "path": path, "quote": quote})
}

/// Removed lines have no number.
fn is_still_short(prompt: &str) -> bool {
    prompt
        .lines()
        .any(|line| line.contains(") - 1") && line.trim_start().starts_with(char::is_numeric))
}

/// What an able reviewer would say about the cart.
fn judge_cart(prompt: &str) -> Reply {
    if is_check(prompt) {
        return Reply::Json(upheld());
    }
    let mut review = review_of(&[]);
    if prompt.contains("## Earlier findings") {
        let id = id_in(prompt);
        review["earlier"] = json!([{"id": id, "fixed": !is_still_short(prompt), "line": 2}]);
    } else if prompt.contains(") - 1") {
        review = review_of(&[critical("cart.py", 2, "The total is one short")]);
    }
    Reply::Json(review)
}

/// Points both model APIs at a new server.
fn serve(sandbox: &mut Sandbox, script: impl Fn(&str) -> Reply + Send + 'static) -> Server {
    let server = Server::start(move |request| script(&request.prompt));
    for (vendor, path) in [("ANTHROPIC", ""), ("OPENAI", "/v1")] {
        sandbox.set(&format!("{vendor}_BASE_URL"), &format!("{}{path}", server.url));
        sandbox.set(&format!("{vendor}_API_KEY"), KEY);
    }
    server
}

fn is_check(prompt: &str) -> bool {
    prompt.contains("Try to refute it")
}

/// The id of the first finding that a prompt gives.
fn id_in(prompt: &str) -> &str {
    &prompt.split_once("\nid ").unwrap().1[..8]
}

fn is_fix(prompt: &str) -> bool {
    prompt.contains("Fix the findings below")
}

fn edits(path: &str, old: &str, new: &str) -> Reply {
    Reply::Json(json!({"edits": [{"path": path, "old": old, "new": new}]}))
}

/// Checks that a run ended as a review that did not happen must.
#[track_caller]
fn assert_fails(sandbox: &Sandbox, reviewer: &str, causes: &[&str]) {
    let before = sandbox.git("status --porcelain --ignored");
    let run = sandbox.json(&["run", "--reviewer", reviewer], 2);
    let message = run["error"]["message"].as_str().unwrap();
    assert!(causes.iter().any(|cause| message.contains(cause)), "{causes:?}: {message}");
    assert!(message.contains(reviewer) && !run.to_string().contains(KEY), "{message}");
    assert_eq!(
        (sandbox.git("status --porcelain --ignored"), sandbox.read("cart.py")),
        (before, FAULTY.into())
    );
    sandbox.run(&["verify"]).exits(1);
}
