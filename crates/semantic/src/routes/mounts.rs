//! Follows a router up through whatever it is attached to.

use rustc_hash::FxHashSet;
use syntax::file::{File, Place};
use syntax::ir::{Node, Span};

use super::KNOWLEDGE;
use super::context::Context;
use super::layer::{Layer, callee_name};
use super::prefixes::{self, joined};
use super::route::Mount;
use super::survey::Survey;
use crate::names::Symbol;
use syntax::ir::{NodeKind, Type};

/// One way from the application down to a route.
#[derive(Clone)]
pub struct Way<'p> {
    pub path: String,
    pub layers: Vec<Layer<'p>>,
    /// It starts at a parameter, and no caller was found.
    pub is_cut: bool,
}

impl<'p> Survey<'p> {
    /// `way` is what is known below `router`. Each mount is taken once, which `taken` records.
    pub(super) fn ways(
        &self,
        place: Place<'p>,
        router: Option<&'p Node>,
        way: Way<'p>,
        taken: &mut FxHashSet<(&'p str, Span)>,
    ) -> Vec<Way<'p>> {
        let cx = Context { project: self.project, file: place.file };
        let lineage = prefixes::lineage(cx, router);
        let path =
            joined([&*prefixes::around(cx, place), &prefixes::of_router(&lineage), &way.path]);
        let places: Vec<_> =
            lineage.iter().map(|(cx, node)| cx.place(node.span)).chain([place]).collect();
        let mut ways = Vec::new();
        for routes in self.naming(&places) {
            for mount in &routes.mounts {
                let holds = |region: Place<'p>| places.iter().any(|it| region.contains(*it));
                if mount.place == place
                    || taken.contains(&mount.place.key())
                    || !mount.regions.get_or_init(|| self.regions(mount)).iter().copied().any(holds)
                {
                    continue;
                }
                taken.insert(mount.place.key());
                let path = joined([&*mount.prefix, &path]);
                let applying = mount.layers.iter().filter(|it| path.starts_with(it.0.as_str()));
                let layers = way.layers.iter().chain(applying.map(|it| &it.1)).cloned().collect();
                ways.extend(self.ways(
                    mount.place,
                    mount.router,
                    Way { path, layers, ..way },
                    taken,
                ));
            }
        }
        if ways.is_empty() {
            let module = &place.file.module;
            let outermost = module.outermost(module.function_at(place.span));
            let root = lineage.last().map(|it| it.1).or(router).and_then(Node::root_name);
            let is_cut = outermost.is_some_and(|id| {
                let is_whole = |it: &Type| KNOWLEDGE.routes.applications.is_match(it.short_name());
                module.functions[id]
                    .params
                    .iter()
                    .any(|it| Some(&it.name) == root && !it.ty.as_ref().is_some_and(is_whole))
            });
            ways.push(Way { path, is_cut, ..way });
        }
        ways
    }

    /// The code in which the routes that are mounted, or their router, are made.
    fn regions(&self, mount: &Mount<'p>) -> Vec<Place<'p>> {
        let (project, file) = (self.project, mount.place.file);
        let whole = |file: &'p File| Place { file, span: Span::new(0, u32::MAX) };
        let body =
            |(file, id): (&'p File, usize)| Place { file, span: file.module.functions[id].span };
        let cx = Context { project, file };
        let mut regions = Vec::new();
        let mut add = |symbol| match symbol {
            Symbol::Module(file) => regions.push(whole(file)),
            Symbol::Function(file, id) => regions.push(body((file, id))),
            _ => {}
        };
        add(project.resolve(file, mount.target));
        let target = match &mount.target.kind {
            NodeKind::Field(router, name) if name == "urls" => router,
            _ => mount.target,
        };
        let made = prefixes::lineage(cx, Some(target));
        let calls = made.iter().filter_map(|(cx, node)| Some((*cx, node.as_call()?)));
        for (cx, call) in calls {
            add(project.likely_callee(cx.file, call).map_or_else(
                || project.resolve(cx.file, &call.callee),
                |(file, id)| Symbol::Function(file, id),
            ));
            // Django names a module by a string.
            if let Some(name) = call
                .positional(0)
                .and_then(Node::as_text)
                .filter(|_| callee_name(call) == "include")
            {
                let end = format!("{}.py", name.replace('.', "/"));
                let is_named = |path: &&String| {
                    path.strip_suffix(&end).is_some_and(|it| it.is_empty() || it.ends_with('/'))
                };
                project
                    .tree
                    .paths()
                    .iter()
                    .filter(is_named)
                    .filter_map(|it| project.file(it).ok())
                    .for_each(|it| add(Symbol::Module(it)));
            }
        }
        // A function that is given a router is no router itself.
        let is_adder = mount.target.span == mount.place.span;
        regions.extend(made.iter().filter(|_| !is_adder).map(|(cx, node)| cx.place(node.span)));
        regions.retain(|it| !it.contains(mount.place));
        regions
    }
}
