//! A fixer may dispute a finding in place of editing.

use serde_json::{Value, json};

use super::server::Reply;
use super::{FAULTY, MODEL, faulty_cart, id_in, is_check, is_fix, judge_cart, refuted, serve};
use crate::sandbox::{DROP_TABLE, SAFE, Sandbox, column};

/// Disputes the first finding of its prompt.
const DISPUTER: &str = r"cmd:tee -a ~/prompts | sed -n 's/^id \([0-9a-f]*\):.*/DISPUTE \1: It is a deposit./p' | head -n 1";

fn stances(run: &Value) -> Value {
    column(&run["findings"][0]["opinions"], "stance")
}

#[test]
fn a_fresh_check_that_agrees_with_the_fixer_settles_it() {
    for fixer in [DISPUTER, MODEL] {
        let mut sandbox = faulty_cart();
        let server = serve(&mut sandbox, |prompt| {
            match prompt.contains("disputed by the fixer: It is a deposit.") {
                true => Reply::Json(refuted("cart.py", "return sum(prices) - 1")),
                false if is_fix(prompt) => Reply::Json(
                    json!({"edits": [], "disputes": [{"id": id_in(prompt), "reason": "It is a deposit."}]}),
                ),
                false => judge_cart(prompt),
            }
        });
        let run = sandbox.json(&["run", "--reviewer", MODEL, "--fixer", fixer], 0);
        assert_eq!(
            (&run["outcome"], &run["score"]),
            (&json!("approved-with-warnings"), &json!(9.0))
        );
        assert_eq!(stances(&run), json!(["upholds", "disputes", "refutes"]));
        let last = server.prompts().pop().unwrap();
        assert!(is_check(&last) && !last.contains("It does go wrong."), "{last}");
        assert_eq!(sandbox.read("cart.py"), FAULTY);
        sandbox.run(&["review", "--reviewer", MODEL]).exits(0);
    }
}

#[test]
fn a_second_dispute_goes_to_a_person() {
    let mut sandbox = faulty_cart();
    let server = serve(&mut sandbox, judge_cart);
    let run = sandbox.json(&["run", "--reviewer", MODEL, "--fixer", DISPUTER], 3);
    assert_eq!((&run["question"]["reason"], &run["cycles"]), (&json!("disputed"), &json!(2)));
    assert_eq!(stances(&run), json!(["upholds", "disputes", "upholds", "disputes"]));
    assert_eq!(server.requests().len(), 3);
    assert!(
        sandbox
            .read(sandbox.outside("prompts"))
            .contains("deposit.\n  upheld by a check: It does go wrong.")
    );
    sandbox.run(&["verify"]).exits(1);
}

#[test]
fn only_a_person_settles_a_builtin_finding_and_the_others_are_still_fixed() {
    let sandbox = Sandbox::injected();
    sandbox.write("migrations/2.sql", DROP_TABLE);
    sandbox.write("../safe.py", SAFE);
    let fixer = format!(
        "cmd:if [ -e ~/prompts ]; then cat > ~/second; cp ~/safe.py shop.py; else {}; fi",
        &DISPUTER[4..]
    );
    let ran = sandbox.run(&["run", "--fixer", &fixer]).exits(3);
    ran.says("Needs a decision (disputed)")
        .says("disputed by the fixer: It is a deposit.")
        .says("Auto-fixing 1 critical issue (cycle 2/3)");
    assert!(!sandbox.read(sandbox.outside("second")).contains("[destructive-migration]"));
    sandbox.run(&["question"]).exits(0).says("It is a deposit.");
    sandbox.run(&["resume", "--answer", "approve-anyway"]).exits(0);
}

#[test]
fn the_calling_agent_disputes_with_a_flag() {
    let sandbox = Sandbox::injected();
    let id = sandbox.json(&["run", "--fixer", "host"], 3)["findings"][0]["id"].clone();
    let id = id.as_str().unwrap();
    sandbox.run(&["show"]).says(&format!("id {id}"));
    sandbox.run(&["resume", "--dispute", "00000000: No."]).exits(2).says("no finding `00000000`");
    sandbox.run(&["resume", "--dispute", id]).exits(2).says("why it is wrong");
    let run = sandbox.json(&["resume", "--dispute", &format!("{id}: Only staff get here.")], 3);
    assert_eq!(run["question"]["reason"], "disputed");
    assert_eq!(
        run["findings"][0]["opinions"],
        json!([{"by": "host", "stance": "disputes", "reason": "Only staff get here."}])
    );
}
