//! A call of an asynchronous function whose result is dropped or taken for its value.

use cycle::{Kind, Severity};
use semantic::names::Symbol;
use semantic::project::Project;
use semantic::routes::Role;
use syntax::file::{File, Place};
use syntax::ir::*;
use syntax::text::pattern::patterns;

use super::knowledge::KNOWLEDGE;
use super::statements::{rest_of_line, statements};
use super::{fault, is_written_in, new_in_code_and_tests};
use crate::faults::candidate::Candidate;
use crate::fixes::{Edit, Fix};
use crate::rules::excerpt::excerpt;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "missing-await",
    kind: Kind::Correctness,
    severity: Severity::Warning,
    cwe: None,
    summary: "An asynchronous call is not awaited",
    fixable: true,
    explanation: EXPLANATION,
    check: Check::Change(|scope| new_in_code_and_tests(scope, find)),
};

const EXPLANATION: &str = r#"In Python and Rust, an asynchronous call that is not awaited never runs. So it is with a query of Prisma or Drizzle. Any other call in JavaScript runs unwatched, so the rule
reports it only if it is a guard, inside a `try`, which cannot catch its failure, or where the same file awaits that function elsewhere. As
a condition, such a call is always true. The fix adds `await` inside an asynchronous function, unless that would make
JavaScript wait for something that already runs.

## Faulty

```python
async def save(order):
    await order.flush()

async def place(order):
    save(order)
```

## Good

```python
async def save(order):
    await order.flush()

async def place(order):
    await save(order)
```

## When to waive it

There is seldom a need: to run something in the background, write `void save(order)`, `asyncio.create_task` or
`tokio::spawn`.
"#;

patterns! {
    ASYNC_HEADER = r"(?x) ^[\s\])]*
        (?:(?:pub(?:\([^)]*\))?|export|default|public|private|protected|static|override)\s+)* async[\s(]";
}

fn find<'p>(project: &'p Project<'p>, file: &'p File) -> Vec<Candidate<'p>> {
    if !["py", "js", "rs"].iter().any(|it| is_written_in(file, it))
        || !["async", "prisma", "bcrypt"].iter().any(|it| file.source.bare_text().contains(it))
    {
        return Vec::new();
    }
    let finder = Finder { project, file };
    let functions = file.module.functions.iter().enumerate();
    functions
        .flat_map(|(id, _)| finder.conditions(id).into_iter().chain(finder.dropped(id)))
        .collect()
}

fn is_async(file: &File, function: &Function) -> bool {
    let start = function.decorators.last().map_or(function.span.start, |it| it.span.end);
    function.parent.is_some()
        && ASYNC_HEADER.is_match(file.source.bare(Span::new(start, function.span.end)))
}

fn holds(function: &Function, wanted: fn(&NodeKind) -> bool) -> bool {
    let mut found = false;
    function.body.iter().for_each(|it| it.walk(&mut |node| found |= wanted(&node.kind)));
    found
}

struct Finder<'p> {
    project: &'p Project<'p>,
    file: &'p File,
}

impl<'p> Finder<'p> {
    fn conditions(&self, id: FunctionId) -> Vec<Candidate<'p>> {
        let (mut tests, mut faults) = (Vec::new(), Vec::new());
        for statement in &self.file.module.functions[id].body {
            statement.walk(&mut |node| match &node.kind {
                NodeKind::If { condition, .. } => tests.push(&**condition),
                NodeKind::Loop(repeat) => tests.extend(&repeat.condition),
                _ => {}
            });
        }
        while let Some(test) = tests.pop() {
            match &test.kind {
                NodeKind::Not(inner) => tests.push(inner),
                NodeKind::Binary(Operator::And | Operator::Or, left, right) => {
                    tests.extend([&**left, right])
                }
                NodeKind::Name(name) if let Some(value) = self.promise_in(id, name) => {
                    tests.push(value)
                }
                // Rust's compiler refuses such a condition.
                NodeKind::Call(call)
                    if !is_written_in(self.file, "rs")
                        && (self.coroutine(call).is_some()
                            || KNOWLEDGE
                                .awaits
                                .promises
                                .is_match(self.project.dotted(self.file, &call.callee))) =>
                {
                    faults.push(self.describe(
                        id,
                        test,
                        call,
                        "so this condition is always true",
                        true,
                    ));
                }
                _ => {}
            }
        }
        faults
    }

    /// The only value of a variable that nothing waits for, or hands on.
    fn promise_in(&self, id: FunctionId, name: &str) -> Option<&'p Node> {
        let binding = self.project.local(self.file, id, name).filter(|it| it.scope == id)?;
        let [Definition::Assigned(_, assign)] = binding.definitions else { return None };
        let mut is_used_as_promise = false;
        self.file.module.walk_function(id, &mut |node| {
            is_used_as_promise |= match &node.kind {
                NodeKind::Await(inner) => {
                    self.file.module.mentions(inner, &|it| it == name)
                        && inner.as_call().is_none_or(|it| {
                            it.callee
                                .root_name()
                                .is_some_and(|it| it == "Promise" || it == "asyncio")
                        })
                }
                NodeKind::Field(object, method) => {
                    object.as_name().is_some_and(|it| it == name)
                        && matches!(method.as_str(), "then" | "catch" | "finally")
                }
                _ => false,
            };
        });
        assign.value_of(name).filter(|it| it.as_call().is_some() && !is_used_as_promise)
    }

    fn dropped(&self, id: FunctionId) -> Vec<Candidate<'p>> {
        let (source, function) = (&self.file.source, &self.file.module.functions[id]);
        let is_sent = |node: &Node| {
            Chain::of(node).calls().any(|(link, _)| {
                matches!(link.name, "then" | "catch" | "finally" | "run" | "execute")
            })
        };
        let accesses = if is_written_in(self.file, "js") {
            self.project.accesses(self.file, id)
        } else {
            Vec::new()
        };
        let lazy = accesses
            .iter()
            .filter(|it| it.library.is_some_and(|it| it.is_lazy) && !is_sent(it.node));
        let lazy: Vec<_> = lazy.map(|it| it.place.span).collect();
        let describe = |(statement, _): (&'p Node, usize)| {
            let node = match &statement.kind {
                NodeKind::Assign(assign) if source.code(statement.span).starts_with("let _ =") => {
                    &assign.value
                }
                _ => statement,
            };
            let call = node.as_call().filter(|_| source.starts_line(statement.span.start))?;
            if is_written_in(self.file, "js") {
                if let Some(NodeKind::Function(each)) = call.positional(0).map(|it| &it.kind)
                    && call.callee.last_name().is_some_and(|it| it == "forEach")
                    && is_async(self.file, function)
                    && holds(&self.file.module.functions[*each], |it| {
                        matches!(it, NodeKind::Await(_))
                    })
                {
                    return Some(self.describe(
                        id,
                        node,
                        call,
                        "and cannot be: it drops what its callback returns",
                        false,
                    ));
                }
                if lazy.contains(&node.span) {
                    return Some(self.describe(id, node, call, "so it never runs", true));
                }
                if call.callee.last_name().is_some_and(|it| Role::of(it).is_guard())
                    && statements(function).iter().any(|it| it.0.span.start > node.span.end)
                    && self.coroutine(call).is_some()
                {
                    return Some(self.describe(
                        id,
                        node,
                        call,
                        "so the code after it runs whatever it decides",
                        true,
                    ));
                }
                let is_unwatched = is_async(self.file, function) && self.is_unwatched(node, call);
                return is_unwatched.then(|| {
                    self.describe(id, node, call, "so nothing waits for it or sees it fail", false)
                });
            }
            let is_value = is_written_in(self.file, "rs")
                && !rest_of_line(source, node.span.end).starts_with(';');
            let is_lazy = || {
                self.coroutine(call).is_some()
                    || self.is_of_async_session(id, call)
                    || KNOWLEDGE
                        .awaits
                        .library
                        .is_match(self.project.dotted(self.file, &call.callee))
            };
            (!is_value && is_lazy())
                .then(|| self.describe(id, node, call, "so it never runs", true))
        };
        statements(function).into_iter().filter_map(describe).collect()
    }

    /// By the type of a parameter, or for a field by how its other calls are awaited.
    fn is_of_async_session(&self, id: FunctionId, call: &Call) -> bool {
        let Some((session, _)) =
            call.method().filter(|it| KNOWLEDGE.awaits.session.is_match(it.1.as_str()))
        else {
            return false;
        };
        let (file, code) = (self.file, self.file.source.bare(session.span));
        match file.module.functions[id].params.iter().find(|it| it.name == code) {
            Some(param) => param.ty.as_ref().is_some_and(|ty| {
                match self.project.resolve_path(file, &ty.name) {
                    Symbol::Value(file, Node { kind: NodeKind::Index(_, parts), .. }) => parts
                        .items()
                        .iter()
                        .any(|it| self.project.resolve(file, it).name() == Some("AsyncSession")),
                    other => other.name() == Some("AsyncSession"),
                }
            }),
            None => {
                code.starts_with("self.")
                    && file.source.bare_text().contains("AsyncSession")
                    && file.source.bare_text().contains(&format!("await {code}."))
            }
        }
    }

    /// Leaving a promise alone is common in JavaScript, so it takes a sign that this one was meant to be awaited.
    fn is_unwatched(&self, node: &Node, call: &'p Call) -> bool {
        let source = &self.file.source;
        let is_awaited_elsewhere =
            || source.bare_text().contains(&format!("await {}(", source.code(call.callee.span)));
        self.coroutine(call).is_some_and(|callee| {
            holds(callee, |it| matches!(it, NodeKind::Await(_)))
                && !holds(callee, |it| matches!(it, NodeKind::Try { .. }))
        }) && (is_awaited_elsewhere() || self.file.module.is_caught(node.span))
    }

    /// The asynchronous function that `call` is sure to reach.
    fn coroutine(&self, call: &'p Call) -> Option<&'p Function> {
        let (file, id) = self.project.callee(self.file, call)?;
        let function = &file.module.functions[id];
        // A decorator may run the function itself.
        let is_plain = function
            .decorators
            .iter()
            .all(|it| it.as_name().is_some_and(|it| it == "staticmethod" || it == "classmethod"));
        (is_plain
            && is_async(file, function)
            && !holds(function, |it| matches!(it, NodeKind::Yield(_))))
        .then_some(function)
    }

    fn describe(
        &self,
        caller: FunctionId,
        node: &Node,
        call: &Call,
        effect: &str,
        is_fixed: bool,
    ) -> Candidate<'p> {
        let file = self.file;
        let message =
            format!("`{}` is not awaited, {effect}", excerpt(&file.source, call.callee.span));
        let edits = match is_written_in(file, "rs") {
            true => vec![Edit::insert(node.span.end, ".await")],
            false if file.source.before_on_line(node.span.start).ends_with('!') => {
                Edit::wrap(node.span, "(await ", ")")
            }
            false => vec![Edit::insert(node.span.start, "await ")],
        };
        let fix = (is_fixed && is_async(file, &file.module.functions[caller]))
            .then(|| Fix::to(file, edits));
        let help = "Await it, or start it as a background task whose failure is handled.";
        Candidate { fix, ..fault(&RULE, Place { file, span: node.span }, message, help) }
    }
}
