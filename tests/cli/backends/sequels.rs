//! A model's later review of a run reads the edits.

use serde_json::{Value, json};

use super::server::{Reply, Server};
use super::{FAULTY, MODEL, critical, id_in, is_check, judge_cart, review_of, serve, upheld};
use crate::sandbox::{Sandbox, column};

const MEND: &str = "cmd:sed -i.bak 's/) - 1/)/' cart.py && rm cart.py.bak";

/// The faulty cart in a change of some size.
fn large_cart() -> Sandbox {
    let sandbox = Sandbox::with(&[
        ("AGENTS.md", "Run the linter first.\n"),
        ("REVIEW.md", "Prices are cents.\n"),
    ]);
    let function = |at| format!("\n\ndef rate_{at}(price):\n    return price * {at} // 100\n");
    sandbox.write("cart.py", format!("{FAULTY}{}", String::from_iter((0..20).map(function))));
    sandbox.write("rates.py", String::from_iter((20..90).map(function)));
    sandbox
}

fn finding(severity: &str, path: &str, quote: &str, message: &str) -> Value {
    json!({"severity": severity, "path": path, "line": 1, "quote": quote, "message": message})
}

/// The first review finds `first`. Later ones call the first finding fixed and add `later`.
fn serve_with(sandbox: &mut Sandbox, first: Vec<Value>, later: Vec<Value>) -> Server {
    serve(sandbox, move |prompt| {
        Reply::Json(match prompt.contains("## Earlier findings") {
            _ if is_check(prompt) => upheld(),
            true => json!({"findings": later, "earlier": [{"id": id_in(prompt), "fixed": true}]}),
            false => json!({"findings": first}),
        })
    })
}

fn short() -> Value {
    critical("cart.py", 2, "The total is one short")
}

#[test]
fn it_gets_the_open_findings_and_the_fix_for_under_a_third_of_the_input() {
    let mut sandbox = large_cart();
    let server = serve(&mut sandbox, judge_cart);
    let run = sandbox.json(&["run", "--reviewer", MODEL, "--fixer", MEND], 0);
    assert_eq!(run["coverage"]["reviewed"], json!(["cart.py", "rates.py"]));
    let [first, _check, second] = &server.prompts()[..] else { panic!() };
    for wanted in
        ["The total is one short", "-    return sum(prices) - 1", "def total", "Prices are cents."]
    {
        assert!(second.contains(wanted), "{wanted}: {second}");
    }
    assert!(!second.contains("rate_5") && !second.contains("Run the linter"), "{second}");
    assert!(3 * second.len() < first.len(), "{} of {}", second.len(), first.len());
}

#[test]
fn it_does_so_in_a_later_process_too() {
    let mut sandbox = large_cart();
    let server = serve(&mut sandbox, judge_cart);
    sandbox.run(&["run", "--reviewer", MODEL]).exits(3);
    sandbox.run(&["resume", "--answer", "fix-manually"]).exits(3);
    sandbox.shell(&MEND[4..]);
    sandbox.run(&["resume"]).exits(0).says("Auto-approved");
    assert!(!server.prompts()[2].contains("rates.py"));
    assert_eq!(sandbox.shell("ls .git/review-cycle/shelf"), "");
}

#[test]
fn without_the_earlier_tree_it_reads_the_whole_change() {
    let mut sandbox = large_cart();
    let server = serve(&mut sandbox, judge_cart);
    let fixer = format!("{MEND} && rm .git/review-cycle/shelf/*");
    sandbox.run(&["run", "--reviewer", MODEL, "--fixer", &fixer]).exits(0);
    assert!(server.prompts()[2].contains("+++ b/rates.py"));
}

#[test]
fn it_raises_minor_findings_only_on_the_edits() {
    let mut sandbox = large_cart();
    let later = vec![
        finding("warning", "cart.py", "return sum(prices)", "On the edit"),
        finding("suggestion", "cart.py", "def rate_3(price):", "On passed code"),
        finding("warning", "rates.py", "def rate_30(price):", "In a passed file"),
        json!({"severity": "warning", "message": "Nowhere"}),
        finding("critical", "rates.py", "def rate_31(price):", "Grave"),
    ];
    let _server = serve_with(&mut sandbox, vec![short()], later);
    let run = sandbox.json(&["run", "--max-cycles", "1", "--reviewer", MODEL, "--fixer", MEND], 3);
    assert_eq!(column(&run["findings"], "message"), json!(["Grave", "On the edit"]));
}

#[test]
fn an_open_finding_moves_with_its_line_and_still_costs() {
    let mut sandbox = large_cart();
    let first = vec![short(), finding("warning", "cart.py", "def rate_3(price):", "A poor name")];
    let _server = serve_with(&mut sandbox, first, Vec::new());
    let fixer = format!("{MEND} && (echo '# Totals'; cat cart.py) > new && mv new cart.py");
    let run = sandbox.json(&["run", "--reviewer", MODEL, "--fixer", &fixer], 0);
    assert_eq!((column(&run["findings"], "line"), &run["score"]), (json!([18]), &json!(9.0)));
}

#[test]
fn a_file_that_the_first_review_left_unread_does_not_pass_for_read() {
    let mut sandbox = large_cart();
    sandbox.configure_user("[backends.openai]\nmax-input-bytes = 2500\n");
    let _server = serve(&mut sandbox, |prompt| match prompt.contains("+++ b/cart.py") {
        true => judge_cart(prompt),
        false => Reply::Json(review_of(&[])),
    });
    let run = sandbox.json(&["run", "--reviewer", MODEL, "--fixer", MEND], 0);
    assert_eq!(column(&run["coverage"]["skipped"], "path"), json!(["rates.py"]));
}
