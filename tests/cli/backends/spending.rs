//! Budgets, and reviews that are not paid for twice.

use serde_json::json;

use super::{MENDED, MODEL, TEST, edits, faulty_cart, is_fix, judge_cart, serve};
use crate::sandbox::{Sandbox, column};

#[test]
fn a_spent_budget_ends_in_a_question() {
    for limit in [["--max-tokens", "1000"], ["--max-cost", "0.2"], ["--max-time", "1s"]] {
        let mut sandbox = faulty_cart();
        let server = serve(&mut sandbox, |prompt| {
            std::thread::sleep(std::time::Duration::from_millis(1100));
            judge_cart(prompt)
        });
        let run = sandbox
            .json(&[&["run", "--reviewer", MODEL, "--fixer", MODEL], &limit[..]].concat(), 3);
        assert_eq!((&run["question"]["reason"], server.requests().len()), (&json!("budget"), 1));
        assert_eq!(
            (&run["usage"][0]["input_tokens"], &run["usage"][0]["cost"]),
            (&json!(1000), &json!(0.25))
        );
    }
}

#[test]
fn a_repository_can_lower_the_users_budget_but_not_raise_it() {
    for (users, projects) in [(1000, 900_000), (900_000, 1000)] {
        let mut sandbox = faulty_cart();
        sandbox.configure_user(&format!("budget.tokens = {users}\n"));
        sandbox.write("review-cycle.toml", format!("budget.tokens = {projects}\n"));
        let _server = serve(&mut sandbox, judge_cart);
        let run = sandbox.json(&["run", "--reviewer", MODEL, "--fixer", MODEL], 3);
        assert_eq!(run["question"]["reason"], "budget");
    }
}

#[test]
fn a_new_intent_is_paid_for_and_a_commit_is_not() {
    let mut sandbox = Sandbox::changed();
    let server = serve(&mut sandbox, judge_cart);
    sandbox.run(&["review", "--reviewer", MODEL, "--intent", "Count"]).exits(0);
    sandbox.commit();
    sandbox.run(&["review", "--reviewer", MODEL]).exits(0).says("at no cost");
    sandbox.run(&["review", "--reviewer", MODEL, "--intent", "Count on"]).exits(0);
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn an_unchanged_tree_is_paid_for_once() {
    let mut sandbox = faulty_cart();
    let server = serve(&mut sandbox, |prompt| match is_fix(prompt) {
        true => edits("cart.py", " - 1", ""),
        false => judge_cart(prompt),
    });
    let first = sandbox.json(&["review", "--reviewer", MODEL], 1);
    assert_eq!(sandbox.json(&["review", "--reviewer", MODEL], 1)["findings"], first["findings"]);
    let run = sandbox.json(&["run", "--reviewer", MODEL, "--fixer", MODEL, "--test", TEST], 0);
    assert_eq!(column(&run["usage"], "reused"), json!([true, false, false]));
    sandbox.run(&["review", "--reviewer", MODEL]).exits(0).says("at no cost");
    assert_eq!(server.requests().len(), 4);

    sandbox.run(&["review", "--reviewer", MODEL, "--no-cache"]).exits(0);
    sandbox.run(&["review", "--reviewer", "openai:large"]).exits(0);
    sandbox.write("cart.py", format!("{MENDED}x = 1\n"));
    sandbox.run(&["review", "--reviewer", MODEL]).exits(0);
    assert_eq!(server.requests().len(), 7);
}
