//! A test that the change switches off.

use cycle::{Kind, Severity, files};
use syntax::file::{File, Place};
use syntax::text::pattern::span_of;
use syntax::text::words::has_word;

use super::knowledge::KNOWLEDGE;
use super::statements::is_quoted;
use super::{fault, is_written_in, new_in_code_and_tests};
use crate::change::scope::Scope;
use crate::faults::candidate::{Candidate, Identity};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "skipped-test",
    kind: Kind::Correctness,
    severity: Severity::Warning,
    cwe: None,
    summary: "A test that used to run is skipped",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Change(check),
};

const EXPLANATION: &str = r#"A skipped test passes whatever the code does, and is seldom switched on again. The rule reports a skip with no condition
on a test that used to run. A test that is added already skipped is a suggestion.

## Faulty

```diff tests/test_cart.py
+@pytest.mark.skip
 def test_total():
     assert total([1, 2]) == 3
```

## Good

```diff tests/test_cart.py
+@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
 def test_total():
     assert total([1, 2]) == 3
```

## When to waive it

When the test is known to be wrong or flaky, and its repair is tracked. Say where.
"#;

fn check<'p>(scope: &Scope<'p>) -> Vec<Candidate<'p>> {
    let mut faults = new_in_code_and_tests(scope, |_, file| find(file));
    for fault in &mut faults {
        let old =
            scope.new.counterpart(&fault.place.file.path).and_then(|it| scope.change.old.text(it));
        if !old.is_some_and(|text| has_word(&text, &fault.identity.code)) {
            fault.severity = Severity::Suggestion;
        }
    }
    faults
}

fn find(file: &File) -> Vec<Candidate<'_>> {
    // Rust keeps unit tests beside the code.
    let has_tests = files::is_test(&file.path) || is_written_in(file, "rs");
    let skips =
        KNOWLEDGE.tests.skipped.iter().filter(|it| has_tests && is_written_in(file, &it.language));
    let found = skips.flat_map(|it| it.pattern.captures_iter(file.source.bare_text().as_bytes()));
    let describe = |found: regex::bytes::Captures<'_>| {
        let (mark, name) =
            (span_of(found.name("mark")?), file.source.code(span_of(found.name("name")?)));
        let help = "Mend the test or the code, or skip it only under the condition that breaks it.";
        let fault =
            fault(&RULE, Place { file, span: mark }, format!("The test `{name}` is skipped"), help);
        let identity =
            Identity { code: name.to_owned(), cause: name.to_owned(), ..Identity::default() };
        (!is_quoted(file, mark)).then_some(Candidate { identity, ..fault })
    };
    found.filter_map(describe).collect()
}
