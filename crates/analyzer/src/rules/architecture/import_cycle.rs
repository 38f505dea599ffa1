use std::collections::{BTreeMap, BTreeSet, VecDeque};

use cycle::{Kind, Severity};
use petgraph::graphmap::DiGraphMap;
use semantic::project::Project;
use syntax::file::{File, Place};
use syntax::ir::{Call, Node, NodeKind, Span, TOP_LEVEL, Timing};

use crate::change::scope::Scope;
use crate::faults::candidate::Candidate;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "import-cycle",
    kind: Kind::Architecture,
    severity: Severity::Critical,
    cwe: Some(1047),
    summary: "Modules now import each other while they load",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Change(check),
};

const EXPLANATION: &str = r#"In a cycle, one module runs while another is half loaded, so whether the program starts depends on which
is imported first. Neither can be tested or reused alone. Imports for types only, and imports inside a
function, do not count. A cycle that joins an existing one is a warning.

## Faulty

```python
# orders.py
from invoices import issue

# invoices.py
from orders import Order
```

## Good

```python
# orders.py
from invoices import issue

# invoices.py
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from orders import Order
```

## When to waive it

When the modules are one unit by design, and neither uses the other's names until both have loaded.
"#;

const HELP: &str = "Move what both need into a module that imports neither. If the import serves only \
                    types, make it a type-only import; if one function needs it, import it there.";

pub fn check<'p>(scope: &Scope<'p>) -> Vec<Candidate<'p>> {
    let project = scope.new.project;
    let old_name = |path: &'p str| scope.new.counterpart(path);
    let mut added = Vec::new();
    for &file in &scope.new.files {
        let before = old_name(&file.path).map(|path| scope.old.project.file(path));
        let known: Vec<_> =
            before.iter().flatten().flat_map(|it| eager_imports(scope.old.project, it)).collect();
        let is_new = |target| !known.iter().any(|(known, _)| Some(*known) == old_name(target));
        let is_in_doubt = matches!(before, Some(Err(_)));
        added.extend(
            eager_imports(project, file)
                .filter(|it| is_new(it.0))
                .map(|it| (file, it.0, is_in_doubt)),
        );
    }
    let new = Graph::from(project, added.iter().map(|(_, target, _)| *target));
    added.retain(|(file, target, _)| new.are_entangled(&file.path, target));
    let members = added.iter().flat_map(|(file, ..)| new.tangle_of(&file.path));
    let old = Graph::from(scope.old.project, members.filter_map(old_name));
    let were_entangled =
        |a, b| old_name(a).zip(old_name(b)).is_some_and(|(a, b)| old.are_entangled(a, b));

    // A file that existed is the likelier cause: a new one is in a cycle only once it is imported.
    added.sort_by_key(|(file, target, _)| {
        (old_name(target).is_none(), old_name(&file.path).is_none())
    });
    let (mut faults, mut reported) = (Vec::new(), BTreeSet::new());
    for (file, target, is_in_doubt) in added {
        let tangle = new.tangles.get(target);
        if reported.contains(&tangle) {
            continue;
        }
        let chain = new.chain(&file.path, target);
        let existing: Vec<_> =
            chain.iter().copied().filter(|path| old_name(path).is_some()).collect();
        if existing.len() > 1 && existing.iter().all(|path| were_entangled(existing[0], path)) {
            continue;
        }
        let Some(mut fault) = describe(project, &new, &chain) else { continue };
        let joins_old_cycle = existing.iter().any(|path| were_entangled(path, path));
        if joins_old_cycle || (is_in_doubt && was_written_before(scope, fault.place)) {
            fault.severity = Severity::Warning;
        }
        reported.insert(tangle);
        faults.push(fault);
    }
    faults
}

fn was_written_before(scope: &Scope<'_>, import: Place<'_>) -> bool {
    let old_text =
        scope.new.counterpart(&import.file.path).and_then(|path| scope.change.old.text(path));
    old_text.is_some_and(|text| {
        import.file.source.code(import.span).lines().all(|line| text.contains(line))
    })
}

fn describe<'p>(
    project: &'p Project<'p>,
    graph: &Graph<'p>,
    chain: &[&'p str],
) -> Option<Candidate<'p>> {
    let round: Vec<_> = chain.iter().chain(chain.first()).copied().collect();
    let step = |pair: &[&'p str]| {
        let place = Place {
            file: project.file(pair[0]).ok()?,
            span: *graph.imports.edge_weight(pair[0], pair[1])?,
        };
        Some((place, format!("imports {}", pair[1])))
    };
    let trace: Vec<_> = round.windows(2).map(step).collect::<Option<_>>()?;
    let message = format!("This import closes a cycle: {}", round.join(" -> "));
    let mut fault = Candidate::new(trace.first()?.0, message, HELP.to_owned());
    fault.identity.code = round[1].to_owned();
    Some(Candidate { trace, ..fault })
}

/// The files that loading `file` loads, with the place of each import.
fn eager_imports<'p>(
    project: &'p Project<'p>,
    file: &'p File,
) -> impl Iterator<Item = (&'p str, Span)> {
    file.module.imports.iter().enumerate().filter_map(move |(id, import)| {
        let target = project.imported_path(file, id).filter(|_| import.timing == Timing::Eager)?;
        let adds_nothing = import.member.is_none()
            && project.resolver(&file.path)?.loads_before(target, &file.path);
        let is_harmless = adds_nothing || registers_parts(file, import.span, target);
        (target != file.path && !is_harmless && !file.path.ends_with(".pyi"))
            .then_some((target, import.span))
    })
}

/// Whether a package imports its own module after making what that needs, as Flask's blueprints do.
/// The package always loads first, so the order is fixed.
fn registers_parts(package: &File, import: Span, target: &str) -> bool {
    let is_class =
        |it: &Call| it.callee.last_name().is_some_and(|it| it.starts_with(char::is_uppercase));
    let makes_something = |it: &Node| {
        it.span.end <= import.start
            && matches!(&it.kind, NodeKind::Assign(it) if it.value.as_call().is_some_and(is_class))
    };
    package.path.strip_suffix("__init__.py").is_some_and(|folder| target.starts_with(folder))
        && package.module.functions[TOP_LEVEL].body.iter().any(makes_something)
}

struct Graph<'p> {
    imports: DiGraphMap<&'p str, Span>,
    /// For each file in a cycle, the number of its strongly connected component.
    tangles: BTreeMap<&'p str, usize>,
}

impl<'p> Graph<'p> {
    /// Everything that `roots` load.
    fn from(project: &'p Project<'p>, roots: impl Iterator<Item = &'p str>) -> Self {
        let mut imports = DiGraphMap::new();
        let mut seen: BTreeSet<_> = roots.collect();
        let mut level = Vec::from_iter(seen.iter().copied());
        while !level.is_empty() {
            for file in project.files(&std::mem::take(&mut level)) {
                for (target, span) in eager_imports(project, file) {
                    if !imports.contains_edge(file.path.as_str(), target) {
                        imports.add_edge(file.path.as_str(), target, span);
                    }
                    level.extend(seen.insert(target).then_some(target));
                }
            }
        }
        let components =
            petgraph::algo::kosaraju_scc(&imports).into_iter().filter(|it| it.len() > 1);
        let tangles = components
            .enumerate()
            .flat_map(|(number, it)| it.into_iter().map(move |path| (path, number)));
        Self { tangles: tangles.collect(), imports }
    }

    fn are_entangled(&self, a: &str, b: &str) -> bool {
        self.tangles.get(a).is_some_and(|tangle| self.tangles.get(b) == Some(tangle))
    }

    fn tangle_of(&self, path: &'p str) -> impl Iterator<Item = &'p str> {
        self.tangles.keys().copied().filter(move |other| self.are_entangled(path, other))
    }

    /// The shortest cycle that starts with the import of `target` by `importer`.
    fn chain(&self, importer: &'p str, target: &'p str) -> Vec<&'p str> {
        let mut reached_from = BTreeMap::from([(target, importer)]);
        let mut queue = VecDeque::from([target]);
        while let Some(path) = queue.pop_front().filter(|_| !reached_from.contains_key(importer)) {
            for next in self.imports.neighbors(path) {
                reached_from.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    path
                });
            }
        }
        let before = |path: &&'p str| reached_from.get(path).copied().filter(|it| *it != importer);
        let mut chain: Vec<_> = std::iter::successors(Some(importer), before).collect();
        chain[1..].reverse();
        chain
    }
}
