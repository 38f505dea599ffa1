//! The functions that run for one request, and which of their values come from it or name its sender.

use rustc_hash::FxHashSet;
use semantic::names::spelled;
use semantic::project::Project;
use semantic::routes::{KNOWLEDGE, Role};
use syntax::file::{File, Place};
use syntax::ir::{Chain, Definition, FunctionId, Name, Node, NodeKind};
use syntax::text::pattern::patterns;
use syntax::text::words::snake;

/// From a handler through a service to a repository.
const CALLS: usize = 3;

patterns! {
    /// What a middleware has put into Hono's context.
    PROVIDED = r"\bc\.(get\(|var\.)";
    CALLER_PARAMETER = r"(?i)\b(user|me|principal|auth\w*|claims|session|tenant|\w+_user|\w*(current|active|authed)User)\b|AuthUser|current_?user";
}

pub struct Stage<'p> {
    pub file: &'p File,
    pub id: FunctionId,
    inputs: FxHashSet<&'p str>,
    callers: FxHashSet<&'p str>,
    /// The parameters that are given what a query or a function made of the input.
    derived: FxHashSet<&'p str>,
}

/// The handler first.
pub fn stages<'p>(project: &'p Project<'p>, (file, id): (&'p File, FunctionId)) -> Vec<Stage<'p>> {
    let params = file.module.functions[id].params.iter();
    let (callers, inputs): (Vec<_>, Vec<_>) = params
        .map(|it| (it, file.source.bare(it.span)))
        .partition(|it| CALLER_PARAMETER.is_match(it.1) && !it.1.contains("Body"));
    let [callers, inputs] = [callers, inputs]
        .map(|all| all.into_iter().map(|it| it.0.name.as_str()).collect::<FxHashSet<_>>());
    let mut all =
        vec![Stage::new(file, id, inputs.into_iter().chain(["request"]).collect(), callers)];
    let mut done = 0;
    for _ in 0..CALLS {
        let next: Vec<_> = all[done..].iter().flat_map(|it| it.callees(project)).collect();
        done = all.len();
        for stage in next {
            if !all.iter().any(|it| (it.file, it.id) == (stage.file, stage.id)) {
                all.push(stage);
            }
        }
    }
    all
}

impl<'p> Stage<'p> {
    fn new(
        file: &'p File,
        id: FunctionId,
        inputs: FxHashSet<&'p str>,
        callers: FxHashSet<&'p str>,
    ) -> Self {
        let mut stage = Self { file, id, inputs, callers, derived: FxHashSet::default() };
        file.module.walk_function(id, &mut |node| {
            let NodeKind::Assign(assign) = &node.kind else { return };
            let names = assign.target.bound_names().into_iter().map(Name::as_str);
            let takes_user = || {
                stage.has_input(&assign.value)
                    && matches!(assign.target.kind, NodeKind::Record(_))
                    && assign.value.as_name().is_some()
            };
            let is_guard = || {
                spelled(&assign.value).is_some_and(|it| {
                    Role::of(it.rsplit('.').next().unwrap_or_default()) == Role::Authentication
                })
            };
            if stage.names_caller(&assign.value) || assign.value.last_name().is_none() && is_guard()
            {
                stage.callers.extend(names);
            } else if takes_user() {
                names.for_each(|it| {
                    _ = if snake(it) == "user" { &mut stage.callers } else { &mut stage.inputs }
                        .insert(it)
                });
            } else if stage.has_input(&assign.value) {
                stage.inputs.extend(names);
            }
        });
        stage
    }

    pub fn place(&self) -> Place<'p> {
        Place { file: self.file, span: self.file.module.functions[self.id].span }
    }

    pub fn code(&self) -> &'p str {
        self.file.source.bare(self.place().span)
    }

    pub fn takes(&self, name: &str) -> bool {
        self.inputs.contains(name)
    }

    pub fn has_input(&self, node: &Node) -> bool {
        self.file.module.mentions(node, &|it| self.inputs.contains(it.as_str()))
    }

    /// As `has_input`, but not what a query or a function of the repository gives for the input.
    pub fn is_input(&self, project: &'p Project<'p>, node: &'p Node) -> bool {
        let binding = node
            .root_name()
            .and_then(|it| project.local(self.file, self.file.module.function_at(node.span), it));
        let assigned = binding.iter().flat_map(|it| it.definitions).filter_map(|it| match it {
            Definition::Assigned(_, assign) => Some(&assign.value),
            _ => None,
        });
        let accesses = project.accesses_within(self.file, self.id);
        let is_computed = |value: &'p Node| {
            accesses.iter().any(|it| value.span.contains(it.place.span))
                || Chain::of(value)
                    .calls()
                    .any(|it| project.likely_callee(self.file, it.1).is_some())
        };
        let is_derived = node.root_name().is_some_and(|it| self.derived.contains(it.as_str()));
        self.has_input(node)
            && !is_derived
            && !self.names_caller(node)
            && !assigned.chain([node]).any(is_computed)
    }

    /// The code of each.
    pub fn conditions(&self) -> impl Iterator<Item = &'p str> {
        let mut found = Vec::new();
        self.file.module.walk_function(self.id, &mut |node| {
            if let NodeKind::If { condition, .. } = &node.kind {
                found.push(self.file.source.bare(condition.span));
            }
        });
        found.into_iter()
    }

    pub fn names_caller(&self, node: &Node) -> bool {
        self.file.module.mentions(node, &|it| self.callers.contains(it.as_str()))
            || [&KNOWLEDGE.guards.identity, &*PROVIDED]
                .iter()
                .any(|it| it.is_match(self.file.source.bare(node.span)))
    }

    fn callees(&self, project: &'p Project<'p>) -> Vec<Self> {
        let mut found = Vec::new();
        self.file.module.walk_function(self.id, &mut |node| {
            let Some(call) = node.as_call() else { return };
            let Some((file, id)) = project.likely_callee(self.file, call) else { return };
            let given = |is_wanted: &dyn Fn(&'p Node) -> bool| {
                let params = file.module.functions[id].params.iter().enumerate();
                let wanted = params.filter(|(at, it)| {
                    call.keyword(&it.name).or(call.positional(*at)).is_some_and(is_wanted)
                });
                wanted.map(|(_, it)| it.name.as_str()).collect()
            };
            let inputs = given(&|it| self.has_input(it) && !self.names_caller(it));
            let derived = given(&|it| {
                it.root_name().is_some() && self.has_input(it) && !self.is_input(project, it)
            });
            found.push(Self {
                derived,
                ..Self::new(file, id, inputs, given(&|it| self.names_caller(it)))
            });
        });
        found
    }
}
