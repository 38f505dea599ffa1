//! A recursive delete whose path can be empty or a root.

mod worst_path;

use cycle::{Kind, Severity};
use syntax::file::{File, Place};
use syntax::ir::*;
use syntax::text::pattern::patterns;
use worst_path::{Evaluator, Reach, WorstPath};

use super::knowledge::KNOWLEDGE;
use super::values::Values;
use crate::change::scope::Side;
use crate::faults::candidate::Candidate;
use crate::rules::excerpt::excerpt;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "unsafe-recursive-delete",
    kind: Kind::DataLoss,
    severity: Severity::Critical,
    cwe: Some(73),
    summary: "A recursive delete has a path that can be empty or a root",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::EachSide(check),
};

const EXPLANATION: &str = r#"A part of a path that is empty when a variable is unset moves a recursive delete up: to the folder that holds the one
that was meant, to the working directory, or to the root. The rule works out the path that results from each empty
default, and also reports the root, the home folder and the system's temporary folder themselves. A value that the code
tests first counts as sound. A path that can only be wholly empty is a warning, since most libraries refuse it.

## Faulty

```python
import os
import shutil

def remove_build():
    shutil.rmtree(os.path.join("/srv/builds", os.environ.get("BUILD_ID", "")))
```

## Good

```python
import os
import shutil

def remove_build():
    build = os.environ.get("BUILD_ID", "")
    if not build:
        raise ValueError("BUILD_ID is not set")
    shutil.rmtree(os.path.join("/srv/builds", build))
```

## When to waive it

When the value is checked before this code runs, or the wider folder is meant too. Say which.
"#;

const HELP: &str = "Refuse an empty value before the delete, and check that the path lies inside the folder \
                    that you mean.";

patterns! {
    MAY_REMOVE = r"(?i)\brm|rimraf|remove|delete|clean|emptydir|\.del\(";
    SHELL_REMOVAL = r"^\s*(sudo )?rm -|(&&|;) rm -";
    /// Calls that stop the program if their argument is not sound.
    CHECK = r"(?i)assert|require[A-Z_]|check|valid|ensure|verify";
}

fn check<'p>(side: &Side<'p>) -> Vec<Candidate<'p>> {
    let files = side.files.iter().filter(|it| MAY_REMOVE.is_match(it.source.bare_text()));
    files.flat_map(|file| faults_in(Values { project: side.project, file })).collect()
}

fn faults_in(values: Values<'_>) -> Vec<Candidate<'_>> {
    let (file, mut faults) = (values.file, Vec::new());
    for (id, function) in file.module.functions.iter().enumerate() {
        function.walk_own(&mut |node| {
            let Some(call) = node.as_call() else { return };
            let is_checked = |value: &Node| is_tested(file, id, value, node.span);
            let paths = removed_paths(&values, call, Evaluator::new(&values, &is_checked));
            faults.extend(
                paths.iter().find_map(|path| describe(Place { file, span: node.span }, path)),
            );
        });
    }
    faults
}

fn removed_paths<'f>(
    values: &Values<'f>,
    call: &'f Call,
    mut evaluator: Evaluator<'_, 'f>,
) -> Vec<WorstPath<'f>> {
    let Some(first) = call.arguments.first().map(|it| &it.value) else { return Vec::new() };
    let (folders, callee) = (&KNOWLEDGE.folders, values.dotted(&call.callee));
    let option = call.positional(1).and_then(|it| entry(values.resolved(it), "recursive"));
    let is_recursive =
        option.is_some_and(|it| matches!(it.kind, NodeKind::Constant(Constant::Bool(true))));
    if folders.removals.is_match(&callee)
        || (is_recursive && folders.optional_removals.is_match(&callee))
    {
        return vec![evaluator.path(first)];
    }
    if !folders.shells.is_match(&callee) {
        return Vec::new();
    }
    let words: Vec<_> = match &first.kind {
        NodeKind::Collection(_, items) => items.iter().collect(),
        _ => call.arguments.iter().map(|it| &it.value).collect(),
    };
    let starts = |node: &Node, start: &str| node.as_text().is_some_and(|it| it.starts_with(start));
    if let [program, options, paths @ ..] = &words[..]
        && program.as_text().is_some_and(|it| it == "rm")
        && ["-r", "-R", "-fr"].iter().any(|it| starts(options, it))
    {
        return paths.iter().map(|it| evaluator.path(it)).collect();
    }
    let is_removal = |it: &&Node| {
        it.string_parts()
            .iter()
            .filter_map(|it| it.as_text())
            .any(|it| SHELL_REMOVAL.is_match(it.as_str()))
    };
    let command = words.into_iter().map(|it| values.resolved(it)).find(is_removal);
    command.map(|it| evaluator.removed_by_shell(it)).unwrap_or_default()
}

/// Whether a condition or a check before the delete, in its function or around it, looks at `value`.
fn is_tested(file: &File, function: FunctionId, value: &Node, delete: Span) -> bool {
    if matches!(value.kind, NodeKind::Constant(_)) {
        return false;
    }
    let (module, code) = (&file.module, file.source.code(value.span));
    let mut is_tested = false;
    for scope in module.scopes(function) {
        module.functions[scope].walk_own(&mut |node| {
            let test = match &node.kind {
                _ if scope == function && node.span.start > delete.start => return,
                // That a path exists says nothing of which one it is.
                NodeKind::If { condition, .. } if is_existence_test(condition) => return,
                NodeKind::If { condition, .. } | NodeKind::Switch { subject: condition, .. } => {
                    condition
                }
                NodeKind::Binary(Operator::And, condition, rest) if rest.span.contains(delete) => {
                    condition
                }
                NodeKind::Call(call)
                    if call.callee.last_name().is_some_and(|it| CHECK.is_match(it.as_str()))
                        && !node.span.contains(delete) =>
                {
                    node
                }
                _ => return,
            };
            test.walk(&mut |it| {
                is_tested |= !it.span.contains(delete) && file.source.code(it.span) == code
            });
        });
    }
    is_tested
}

fn is_existence_test(condition: &Node) -> bool {
    let name = condition.as_call().and_then(|it| it.callee.last_name());
    name.is_some_and(|it| {
        matches!(it.as_str(), "exists" | "existsSync" | "isdir" | "is_dir" | "isDirectory")
    })
}

fn describe<'p>(place: Place<'p>, path: &WorstPath<'_>) -> Option<Candidate<'p>> {
    let reach = path.reach()?;
    let target = match reach {
        Reach::Root => "the root of the file system",
        Reach::Home => "a folder that holds other programs' files",
        Reach::WorkingDirectory => "the working directory",
        Reach::Unanchored => "a path at the root of the file system",
        Reach::Parent => "the whole folder above the one that is meant",
        Reach::Empty => "an empty path",
    };
    let cause = path.empty_end.or(path.empty_start).map(|it| excerpt(&place.file.source, it.span));
    let message = match cause {
        Some(cause) => format!("If `{cause}` is empty, this recursive delete is given {target}"),
        None => format!("This recursive delete can be given {target}"),
    };
    let severity =
        if matches!(reach, Reach::Empty) { Severity::Warning } else { Severity::Critical };
    Some(Candidate { severity, ..Candidate::new(place, message, HELP.to_owned()) })
}
