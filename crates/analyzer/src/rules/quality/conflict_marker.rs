//! A merge conflict that was committed unresolved.

use cycle::{Kind, Severity, files};

use super::fault;
use crate::candidate::Candidate;
use crate::file::Place;
use crate::ir::Span;
use crate::rules::{Check, Rule};
use crate::scope::Scope;
use crate::workers::read_each;

pub static RULE: Rule = Rule {
    name: "conflict-marker",
    kind: Kind::Correctness,
    severity: Severity::Warning,
    cwe: None,
    summary: "A file holds the markers of a merge conflict",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Change(check),
};

const EXPLANATION: &str = concat!(
    "A file with conflict markers holds both sides of a merge, and seldom still works. The rule reads every changed text
file, so it also finds a conflict in a lock file or a document, where no compiler does. A conflict that a code block of
a document shows, or that test data holds, is not reported.

## Faulty

```sql
-- queries/total.sql
",
    "<<<<<<< HEAD\nSELECT sum(price) FROM items;\n=======\nSELECT sum(price * count) FROM items;\n>>>>>>> counts",
    "
```

## Good

```sql
-- queries/total.sql
SELECT sum(price * count) FROM items;
```

## When to waive it

When the file is an example of a conflict. Waive its path in `review-cycle.toml`.
"
);

const OPENING: &str = "<<<<<<< ";
const CLOSING: &str = ">>>>>>> ";

fn check<'p>(scope: &Scope<'p>) -> Vec<Candidate<'p>> {
    let is_read = |path: &&str| {
        let is_data = (files::is_test(path) && !files::is_source(path))
            || matches!(files::extension(path), "diff" | "patch" | "snap");
        !is_data && !files::is_vendored(path) && !scope.settings.exclude.is_match(path)
    };
    let paths: Vec<_> =
        scope.change.files.iter().filter_map(|it| it.new.as_deref()).filter(is_read).collect();
    let find = |index: usize, bytes: Result<Vec<u8>, String>| {
        memchr::memmem::find(&bytes.ok()?, CLOSING.as_bytes())?;
        new_in(scope, paths[index])
    };
    read_each(scope.change.new, &paths, find).into_iter().flatten().flatten().collect()
}

fn new_in<'p>(scope: &Scope<'p>, path: &str) -> Option<Vec<Candidate<'p>>> {
    let file = scope.new.project.plain(path)?;
    let old = scope.new.counterpart(path).and_then(|it| scope.old.project.plain(it));
    let is_document = matches!(files::extension(path), "md" | "mdx");
    // In code that still parses, the markers are in a string, and a test may mean them.
    let is_fixture = scope.has_test(path);
    let mut found = conflicts(&file.source.text, is_document);
    found.retain(|span| {
        !is_fixture && old.is_none_or(|old| !old.source.text.contains(file.source.code(*span)))
    });
    let describe = |span| {
        let help = "Keep the lines that belong, and delete the markers.";
        fault(&RULE, Place { file, span }, "This merge conflict is not resolved".to_owned(), help)
    };
    Some(found.into_iter().map(describe).collect())
}

/// Each runs from an opening marker to its closing one.
fn conflicts(text: &str, is_document: bool) -> Vec<Span> {
    let (mut found, mut start, mut is_fenced, mut offset) = (Vec::new(), None, false, 0);
    for line in text.split('\n') {
        let end = offset + line.len() as u32;
        if line.starts_with(OPENING) && !is_fenced {
            start = Some(offset);
        } else if line.starts_with(CLOSING) {
            found.extend(start.take().map(|start| Span::new(start, end)));
        } else if is_document && start.is_none() && line.starts_with("```") {
            is_fenced = !is_fenced;
        }
        offset = end + 1;
    }
    found
}
