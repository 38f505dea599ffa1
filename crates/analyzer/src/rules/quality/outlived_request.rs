//! A goroutine that works under the context of a request which does not wait for it.

use cycle::{Kind, Severity};
use semantic::project::Project;
use syntax::Language;
use syntax::file::{File, Place};
use syntax::ir::{Call, Definition, Node, NodeKind, Span, TOP_LEVEL};
use syntax::text::pattern::patterns;

use crate::faults::candidate::Candidate;
use crate::rules::{Check, Rule, in_each_file};

pub static RULE: Rule = Rule {
    name: "outlived-request",
    kind: Kind::Correctness,
    severity: Severity::Warning,
    cwe: Some(672),
    summary: "A goroutine is given a request's context, which ends when the handler returns",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::EachSide(|side| in_each_file(side, find)),
};

const EXPLANATION: &str = r#"`net/http` cancels a request's context as soon as the handler returns. A mail, a query or a message that a goroutine sends
under that context is then cut off, most of the time. A handler that waits, or that loops over a stream, is left alone.

## Faulty

```go
// shop.go
package shop

import "net/http"

func order(w http.ResponseWriter, r *http.Request) {
	go notify(r.Context())
}
```

## Good

```go
// shop.go
package shop

import (
	"context"
	"net/http"
)

func order(w http.ResponseWriter, r *http.Request) {
	go notify(context.WithoutCancel(r.Context()))
}
```

## When to waive it

When the goroutine only reads the context's values, or is meant to end with the request.
"#;

const HELP: &str = "Give it `context.WithoutCancel(...)`, with a time-out of its own.";

patterns! {
    FRAMEWORKS_REQUEST = r"\.Request(\(\))?$";
    WAITS = r"\.Wait\(\)|<-|\bfor\s*\{|\.Stream\(|\.ServeHTTP\(|\brange\b";
}

fn find<'p>(project: &'p Project<'p>, file: &'p File) -> Vec<Candidate<'p>> {
    let mut found = Vec::new();
    if file.language != Language::Go || !file.source.bare_text().contains(".Context()") {
        return found;
    }
    file.module.walk_function(TOP_LEVEL, &mut |node| {
        let code = file.source.bare(node.span);
        if !matches!(node.kind, NodeKind::If { .. }) || !code.starts_with("go ") {
            return;
        }
        let mut is_given = false;
        file.module.walk(node, &mut |inner| {
            let mut given = inner.as_call().into_iter().flat_map(|it| &it.arguments);
            is_given |= given.any(|it| is_requests_context(project, file, &it.value));
        });
        let handler = &file.module.functions[file.module.function_at(node.span)];
        let rest = file.source.bare(Span::new(node.span.end, handler.span.end));
        if is_given && !code.contains("WithoutCancel") && !WAITS.is_match(rest) {
            let message = "This goroutine's context is cancelled when the handler returns";
            found.push(Candidate::warning(Place { file, span: node.span }, message.into(), HELP));
        }
    });
    found
}

fn is_requests_context<'p>(project: &'p Project<'p>, file: &'p File, node: &'p Node) -> bool {
    let (file, value) = project.value(file, node);
    let Some((object, method)) = value.as_call().and_then(Call::method) else { return false };
    let is_request = |definition: &Definition<'_>| matches!(definition, Definition::Param(it) if it.ty.as_ref().is_some_and(|it| it.short_name() == "Request"));
    let scope = file.module.function_at(object.span);
    let binding = object.as_name().and_then(|it| project.local(file, scope, it));
    method == "Context"
        && (FRAMEWORKS_REQUEST.is_match(file.source.bare(object.span))
            || binding.is_some_and(|it| it.definitions.iter().any(is_request)))
}
