//! A map that lives as long as the server, and from which expired entries are never taken.

use cycle::{Kind, Severity};
use semantic::project::Project;
use syntax::file::{File, Place};
use syntax::ir::{Definition, Node, NodeKind, TOP_LEVEL};
use syntax::text::pattern::patterns;
use syntax::text::words::has_word;

use crate::faults::candidate::Candidate;
use crate::rules::{Check, Rule, in_each_file};

pub static RULE: Rule = Rule {
    name: "unbounded-cache",
    kind: Kind::Performance,
    severity: Severity::Warning,
    cwe: Some(770),
    summary: "A server keeps entries that expire, and never removes one",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::EachSide(|side| in_each_file(side, find)),
};

const EXPLANATION: &str = r#"A cache or a rate limiter that notes each entry's time ignores the old entries, but they stay in memory until the server
restarts. The rule reports a module's own map that gets such entries under computed keys, if no code of the file
removes one or looks at the map's size.

## Faulty

```python
import time

results = {}

def remember(query, found):
    results[query] = (found, time.time())
```

## Good

```python
from cachetools import TTLCache

results = TTLCache(maxsize=1000, ttl=60)

def remember(query, found):
    results[query] = found
```

## When to waive it

When there are only a few keys, or the process is short-lived.
"#;

const HELP: &str = "Give it a largest size, or remove the expired entries now and then.";

patterns! {
    NOW = r"(?i)\b(now|utcnow|monotonic|time\.time)\(|new Date\(\)";
    EMPTY_MAP = r"(?s)^(\{\}|dict\(\)|new Map(<.*>)?\(\)|make\(map\[.*|map\[.*\{\})$";
    LIMITS = r"\b(del|delete|pop|popitem|clear|len|size|keys|items|entries|range|forEach|global)\b";
}

fn find<'p>(project: &'p Project<'p>, file: &'p File) -> Vec<Candidate<'p>> {
    let mut found: Vec<Candidate<'p>> = Vec::new();
    if !NOW.is_match(file.source.bare_text()) {
        return found;
    }
    file.module.walk_function(TOP_LEVEL, &mut |node| {
        let Some((map, key, value)) = insertion(node) else { return };
        let (Some(name), scope) = (map.as_name(), file.module.function_at(node.span)) else {
            return;
        };
        if scope == TOP_LEVEL || project.constant_text(file, key).is_some() {
            return;
        }
        let Some(binding) = project.local(file, scope, name) else { return };
        let [Definition::Assigned(_, made)] = binding.definitions else { return };
        if binding.scope == TOP_LEVEL
            && is_empty_map(project, file, &made.value)
            && tells_time(project, file, value)
            && !file.source.bare_text().lines().any(|it| has_word(it, name) && LIMITS.is_match(it))
        {
            let message = format!("`{name}` gets an entry for each key, and nothing removes one");
            if !found.iter().any(|it| it.message == message) {
                let place = Place { file, span: node.span };
                found.push(Candidate::warning(place, message, HELP).known_as(name.to_string()));
            }
        }
    });
    found
}

/// The map, the key and the value.
fn insertion(node: &Node) -> Option<(&Node, &Node, &Node)> {
    if let NodeKind::Assign(assign) = &node.kind
        && let NodeKind::Index(map, key) = &assign.target.kind
    {
        return Some((map, key, &assign.value));
    }
    let call = node.as_call()?;
    match (call.method()?, call.positional(0)?) {
        ((map, method), key) if method == "set" => Some((map, key, call.positional(1)?)),
        ((Node { kind: NodeKind::Index(map, key), .. }, method), value) if method == "append" => {
            Some((map, key, value))
        }
        _ => None,
    }
}

fn is_empty_map<'p>(project: &'p Project<'p>, file: &'p File, value: &'p Node) -> bool {
    let maker = value.as_call().map(|it| project.resolve(file, &it.callee));
    EMPTY_MAP.is_match(file.source.bare(value.span))
        || maker.is_some_and(|it| it.name() == Some("defaultdict"))
}

fn tells_time<'p>(project: &'p Project<'p>, file: &'p File, value: &'p Node) -> bool {
    let mut found = false;
    let (file, value) = project.value(file, value);
    value.walk(&mut |part| {
        let (file, part) = project.value(file, part);
        found |= NOW.is_match(file.source.bare(part.span));
    });
    found
}
