//! Agents, model APIs and linters as reviewers and fixers.

mod agents;
mod apis;
mod compatibles;
mod hooked;
mod linters;
mod plugin;
mod prompts;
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
    json!({"findings": findings, "earlier": [], "score": 10 - 3 * findings.len()})
}

fn critical(path: &str, line: u32, message: &str) -> Value {
    json!({"path": path, "line": line, "message": message, "help": "mend it",
           "kind": "correctness", "severity": "critical"})
}

/// What an able reviewer would say about the cart.
fn judge_cart(prompt: &str) -> Reply {
    let mut review = review_of(&[]);
    if let Some((_, earlier)) = prompt.split_once("## Earlier findings") {
        let id = &earlier.split_once("id ").unwrap().1[..8];
        review["earlier"] = json!([{"id": id, "fixed": !prompt.contains(") - 1"), "line": 2}]);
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
