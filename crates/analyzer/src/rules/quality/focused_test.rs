//! A test that keeps the others from running.

use cycle::{Kind, Severity, files};
use syntax::file::{File, Place};
use syntax::ir::Span;
use syntax::text::pattern::span_of;

use super::knowledge::KNOWLEDGE;
use super::statements::is_quoted;
use super::{fault, is_written_in, new_in_code_and_tests};
use crate::faults::candidate::Candidate;
use crate::fixes::{Edit, Fix};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "focused-test",
    kind: Kind::Correctness,
    severity: Severity::Warning,
    cwe: None,
    summary: "A focused test keeps the others from running",
    fixable: true,
    explanation: EXPLANATION,
    check: Check::Change(|scope| new_in_code_and_tests(scope, |_, file| find(file))),
};

const EXPLANATION: &str = r#"With `it.only`, `describe.only`, `fit` or `fdescribe`, a JavaScript test runner leaves out the other tests of the file or
of the whole suite, and still passes. The fix removes the focus.

## Faulty

```js
// cart.test.js
it.only('adds an item', () => expect(add([], 1)).toEqual([1]));
```

## Good

```js
// cart.test.js
it('adds an item', () => expect(add([], 1)).toEqual([1]));
```

## When to waive it

When the file tests a test runner, and the focus is its subject.
"#;

fn find(file: &File) -> Vec<Candidate<'_>> {
    if !is_written_in(file, "js") || !files::is_test(&file.path) {
        return Vec::new();
    }
    let found = KNOWLEDGE.tests.focused.captures_iter(file.source.bare_text().as_bytes());
    let marks = found.filter_map(|it| it.iter().skip(1).flatten().next().map(span_of));
    let describe = |mark: Span| {
        let place = Place { file, span: Span::new(mark.start, file.source.line_end(mark.end)) };
        let message = "This test is focused, so the others do not run".to_owned();
        let fix = Some(Fix::to(file, vec![Edit::replace(mark, "")]));
        Candidate { fix, ..fault(&RULE, place, message, "Remove the focus before you commit.") }
    };
    marks.filter(|mark| !is_quoted(file, *mark)).map(describe).collect()
}
