//! An import that nothing uses.

use cycle::{Kind, Severity, files};
use semantic::imports::Resolved;
use semantic::project::Project;
use semantic::project::mentions::offsets;
use syntax::file::{File, Place};
use syntax::ir::*;
use syntax::text::pattern::patterns;

use super::knowledge::KNOWLEDGE;
use super::statements::{has_comment, remove_lines};
use super::{fault, is_written_in, new_in_code_and_tests};
use crate::faults::candidate::{Candidate, Identity};
use crate::fixes::{Edit, Fix};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "unused-import",
    kind: Kind::Maintainability,
    severity: Severity::Suggestion,
    cwe: None,
    summary: "The change leaves an import that nothing uses",
    fixable: true,
    explanation: EXPLANATION,
    check: Check::Change(|scope| new_in_code_and_tests(scope, find)),
};

const EXPLANATION: &str = r#"An unused import suggests a dependency that is not there, and is often what remains of an abandoned attempt. The rule
reports, in Python, JavaScript, TypeScript and Java, a name that the change imports or stops using and that occurs nowhere
else in the file. The compilers of Go and Rust do this themselves. The fix removes the name, and the whole statement only
where loading the module can have no effect.

## Faulty

```python
import json

def total(items):
    return sum(items)
```

## Good

```python
def total(items):
    return sum(items)
```

## When to waive it

When the import is there for its effect. A comment on its line is enough.
"#;

patterns! {
    STATEMENT = r"^(import|from)\s";
    /// A tag of JSDoc or Javadoc, a type comment, or a doctest.
    TYPED_COMMENT = r"@\w|\btype:|>>>|\.\.\. ";
    SEPARATOR = r"^\s*,\s*$";
}

struct Imported<'f> {
    name: &'f str,
    span: Span,
    id: Option<ImportId>,
    is_used: bool,
}

fn find<'p>(project: &'p Project<'p>, file: &'p File) -> Vec<Candidate<'p>> {
    let (source, module) = (&file.source, &file.module);
    // Such a Python file is there to offer what it imports.
    let only_offers = module.functions.len() + module.classes.len() == 1
        || matches!(files::file_name(&file.path), "__init__.py" | "conftest.py")
        || files::extension(&file.path) == "pyi";
    // Vue's markup may spell a component's name with dashes.
    if is_written_in(file, "py") && only_offers
        || matches!(files::extension(&file.path), "go" | "vue")
    {
        return Vec::new();
    }
    let mut faults = Vec::new();
    for statement in &module.functions[TOP_LEVEL].body {
        if !STATEMENT.is_match(source.code(statement.span)) || has_comment(file, statement.span) {
            continue;
        }
        let names = imported(project, file, statement);
        for (index, unused) in names.iter().enumerate().filter(|(_, it)| !it.is_used) {
            let message = format!("`{}` is imported and never used", unused.name);
            let identity = Identity {
                code: unused.name.to_owned(),
                cause: unused.name.to_owned(),
                ..Identity::default()
            };
            let fix = removal(file, statement, &names, index).map(|edit| Fix::to(file, vec![edit]));
            faults.push(Candidate {
                identity,
                fix,
                ..fault(&RULE, Place { file, span: unused.span }, message, "Remove it.")
            });
        }
    }
    faults
}

fn imported<'f>(project: &Project<'_>, file: &'f File, statement: &'f Node) -> Vec<Imported<'f>> {
    let bindings = match &statement.kind {
        NodeKind::Block(nodes) => nodes,
        _ => std::slice::from_ref(statement),
    };
    let read = |node: &'f Node| {
        let NodeKind::Assign(assign) = &node.kind else { return None };
        let name = assign.target.as_name()?.as_str();
        let id = if let NodeKind::Import(id) = assign.value.kind { Some(id) } else { None };
        // Any mention counts, since types, strings and the markup of comments use names too.
        let is_used = name == EVERYTHING
            || offsets(file.source.text.as_bytes(), name).any(|at| {
                !statement.span.contains(Span::at(at as u32)) && !is_prose(file, at as u32)
            })
            || KNOWLEDGE.imports.implicit.is_match(name)
            || is_written_in(file, "py") && has_other_purpose(project, file, node, name, id?);
        Some(Imported { name, span: node.span, id, is_used })
    };
    bindings.iter().filter_map(read).collect()
}

fn is_prose(file: &File, at: u32) -> bool {
    file.source.bare(Span::new(at, at + 1)) == " "
        && !TYPED_COMMENT.is_match(file.source.before_on_line(at))
}

/// In Python, a module is also imported for its effects, and any import can be imported in turn.
fn has_other_purpose(
    project: &Project<'_>,
    file: &File,
    binding: &Node,
    name: &str,
    id: ImportId,
) -> bool {
    let code = file.source.code(binding.span);
    let is_module = match project.imports(file).get(id) {
        Some(Resolved::File { path, member }) => member.as_ref().is_none_or(|it| {
            project.resolver(path).is_some_and(|own| own.submodule(path, it).is_some())
        }),
        _ => code.contains('.'),
    };
    let stem = syntax::text::paths::stem(&file.path);
    let takes_it = |other: &File| {
        let mut imports = other.module.imports.iter().zip(project.imports(other));
        other.source.text.contains(&format!("{stem}.{name}"))
            || imports.any(|(import, resolved)| {
                matches!(resolved, Resolved::File { path, .. } if *path == file.path)
                    && import.member.as_ref().is_some_and(|it| it == name || it == EVERYTHING)
            })
    };
    is_module
        || file.module.imports[id].specifier == "__future__"
        || code == format!("{name} as {name}")
        || project
            .mentioning(&file.path, name)
            .iter()
            .filter(|it| it.path != file.path && it.has(stem))
            .any(|it| project.file_of(it).is_some_and(takes_it))
}

fn removal(file: &File, statement: &Node, names: &[Imported<'_>], index: usize) -> Option<Edit> {
    let import = |it: &Imported<'_>| it.id.map(|id| &file.module.imports[id]);
    let is_inert = |it: &Imported<'_>| {
        import(it).is_none_or(|own| {
            own.timing == Timing::TypeOnly
                || KNOWLEDGE.imports.inert.is_match(own.specifier.as_str())
        })
    };
    let own = &names[index];
    if names.iter().all(|it| !it.is_used) {
        return remove_lines(&file.source, statement.span).filter(|_| names.iter().all(is_inert));
    }
    // Each name takes the comma on the side of a name that stays, so that no two edits overlap.
    let (gap, removed) = match names[index..].iter().any(|it| it.is_used) {
        true => {
            let next = names.get(index + 1)?.span.start;
            (Span::new(own.span.end, next), Span::new(own.span.start, next))
        }
        false => {
            let previous = names.get(index.checked_sub(1)?)?.span.end;
            (Span::new(previous, own.span.start), Span::new(previous, own.span.end))
        }
    };
    let still_loads = import(own).is_some_and(|it| it.member.is_some());
    (SEPARATOR.is_match(file.source.code(gap)) && (still_loads || is_inert(own)))
        .then(|| Edit::replace(removed, ""))
}
