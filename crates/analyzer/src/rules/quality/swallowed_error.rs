//! An error that is caught and dropped without a word.

use cycle::{Kind, Severity};
use semantic::project::Project;
use syntax::file::{File, Place};
use syntax::ir::*;
use syntax::text::pattern::{Pattern, patterns, span_of};

use super::knowledge::KNOWLEDGE;
use super::statements::{is_explained, rest_of_line};
use super::{fault, is_written_in};
use crate::faults::candidate::Candidate;
use crate::rules::{Check, Rule};
use syntax::text::words::snake;

pub static RULE: Rule = Rule {
    name: "swallowed-error",
    kind: Kind::Correctness,
    severity: Severity::Warning,
    cwe: Some(390),
    summary: "An error is caught and dropped without a word",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::EachSide(|side| crate::rules::in_each_file(side, find)),
};

const EXPLANATION: &str = r#"A handler that takes every error and does nothing makes a failure look like success. The rule reports an empty handler
of a broad type in Python and Java, an empty `catch` or `Err(_)` arm around a write in JavaScript and Rust, and a Go
function that tests an error and then returns `nil` in its place, or that never reads the error of a query. A handler of a narrow type, one around clean-up, and
one with a comment are not reported.

## Faulty

```python
def place(order):
    try:
        order.save()
    except Exception:
        pass
```

## Good

```python
def place(order):
    try:
        order.save()
    except AlreadyPlaced:
        pass
```

## When to waive it

There is no need to: a comment in the handler that says why the error does not matter is enough.
"#;

const HELP: &str =
    "Handle the error, log it or pass it on. If it does not matter, say why in a comment.";

patterns! {
    EMPTY_BLOCK = r"^\{\s*\}$";
    EMPTY_ARM = r"(?m)Err\(\w+\)\s*=>\s*(\{\s*\}|\(\)),?$";
    GO_COMMIT = r"^\w*[tT]x\.Commit\(\w*\)$";
    GO_BLANK = r"^\s*((\w+,\s*)*_\s*:?=\s*)?$";
    GO_TEST = r"^\w*[eE]rr != nil$";
    GO_SUCCESS = r"^\{\s*return nil(, nil)?\s*\}$";
    GO_SIGNATURE = r"^[^\n]*\berror\)? \{";
}

fn find<'p>(project: &'p Project<'p>, file: &'p File) -> Vec<Candidate<'p>> {
    let mut found = Vec::new();
    for function in &file.module.functions {
        for statement in &function.body {
            statement.walk(&mut |node| match &node.kind {
                NodeKind::Try { body, handlers, .. }
                    if !KNOWLEDGE.errors.cleanup.is_match(snake(&function.name)) =>
                {
                    found.extend(handlers.iter().filter_map(|it| empty_handler(file, body, it)));
                }
                NodeKind::If { condition, then, otherwise: None } if is_written_in(file, "go") => {
                    found.extend(
                        is_dropped_in_go(file, function, condition, then).then_some(condition.span),
                    );
                }
                _ => {}
            });
        }
    }
    if is_written_in(file, "go") {
        found.extend(unread_errors(project, file));
    }
    if is_written_in(file, "rs") {
        found.extend(empty_arms(file));
    }
    let describe = |span| {
        fault(
            &RULE,
            Place { file, span },
            "This error is dropped, so a failure looks like success".to_owned(),
            HELP,
        )
    };
    found.into_iter().filter(|span| !is_explained(file, *span)).map(describe).collect()
}

fn called_names(node: &Node) -> Vec<String> {
    let mut names = Vec::new();
    node.walk(&mut |it| {
        names.extend(it.as_call().and_then(|call| call.callee.last_name()).map(|it| snake(it)))
    });
    names
}

fn calls_any(node: &Node, wanted: &Pattern) -> bool {
    called_names(node).iter().any(|it| wanted.is_match(it))
}

fn empty_handler(file: &File, body: &Node, handler: &Node) -> Option<Span> {
    let (source, errors) = (&file.source, &KNOWLEDGE.errors);
    let mut span = handler.span;
    if is_written_in(file, "py") {
        span.start = source.bare(Span::new(0, span.start)).rfind("except")? as u32;
    }
    let code = source.code(span);
    let is_swallowed = match is_written_in(file, "js") {
        // Every `catch` takes any error, and most empty ones are around a probe.
        true => EMPTY_BLOCK.is_match(code) && calls_any(body, &errors.effects),
        false => {
            let is_cleanup = calls_any(body, &errors.cleanup) && !calls_any(body, &errors.effects);
            errors.broad.is_match(code) && !errors.excused.is_match(code) && !is_cleanup
        }
    };
    is_swallowed.then_some(span)
}

fn is_dropped_in_go(file: &File, function: &Function, condition: &Node, then: &Node) -> bool {
    let (test, body) = (file.source.code(condition.span), file.source.code(then.span));
    // A callback that is handed an error answers `nil` to go on.
    let is_given = function.params.iter().any(|it| test.split(' ').next() == Some(&it.name));
    let claims_success =
        GO_SUCCESS.is_match(body) && GO_SIGNATURE.is_match(file.source.code(function.span));
    GO_TEST.is_match(test) && !is_given && (EMPTY_BLOCK.is_match(body) || claims_success)
}

/// Queries whose error goes to the blank name, or nowhere.
fn unread_errors<'p>(project: &'p Project<'p>, file: &'p File) -> Vec<Span> {
    let is_unread = |span: &Span| {
        let (before, after) =
            (file.source.before_on_line(span.start), rest_of_line(&file.source, span.end));
        after.is_empty() && GO_BLANK.is_match(before)
    };
    let accesses = (0..file.module.functions.len()).flat_map(|id| project.accesses(file, id));
    // A read that stands alone may be one step of building a query.
    let accesses =
        accesses.filter(|it| it.action.writes() || !file.source.starts_line(it.place.span.start));
    let mut calls = Vec::from_iter(accesses.map(|it| it.place.span));
    file.module.walk_function(TOP_LEVEL, &mut |it| {
        calls.extend(
            (it.as_call().is_some() && GO_COMMIT.is_match(file.source.code(it.span)))
                .then_some(it.span),
        );
    });
    calls.retain(is_unread);
    calls
}

fn empty_arms(file: &File) -> impl Iterator<Item = Span> {
    let is_around_write = |arm: &Span| {
        let around = file.module.ancestors(Span::at(arm.start));
        let choice = around.iter().rfind(|it| file.source.code(it.span).starts_with("match "));
        choice.is_some_and(|it| match &it.kind {
            NodeKind::Block(nodes) => {
                nodes.first().is_some_and(|subject| calls_any(subject, &KNOWLEDGE.errors.effects))
            }
            _ => false,
        })
    };
    EMPTY_ARM.find_iter(file.source.text.as_bytes()).map(span_of).filter(is_around_write)
}
