//! Looks outside a route for a guard that it has lost: on a router, a mount or the application.

use std::cell::OnceCell;

use cycle::files;

use super::definitions::{expand, imported_as};
use super::layer::{Layer, Role};
use super::route::{Cover, Form, Reach, Route, Routes};
use crate::file::File;
use crate::scope::Scope;
use crate::{callers, paths};

const MAX_IMPORT_LEVELS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guarded {
    No,
    Perhaps,
    Yes,
}

pub struct Elsewhere<'a, 'p> {
    scope: &'a Scope<'p>,
    old: &'a Routes<'p>,
    new: &'a Routes<'p>,
    /// Those of the files that import the changed ones, and of settings.
    unchanged: OnceCell<Routes<'p>>,
}

impl<'a, 'p> Elsewhere<'a, 'p> {
    pub fn new(scope: &'a Scope<'p>, old: &'a Routes<'p>, new: &'a Routes<'p>) -> Self {
        Self { scope, old, new, unchanged: OnceCell::new() }
    }

    pub fn guards(&self, route: &Route<'p>, lost: &Layer<'p>) -> Guarded {
        let sides = [self.new, self.unchanged.get_or_init(|| self.read_unchanged())];
        let is_of_a_kind = |it: &Layer<'_>| {
            it.role.is_guard() && (it.role == Role::Csrf) == (lost.role == Role::Csrf)
        };
        let mut best = Guarded::No;
        for other in sides.iter().flat_map(|side| &side.routes) {
            // A table of URLs may wrap the handler, and a guard of the application may move to routes.
            let is_related = route.form == Form::Application || names_same_handler(route, other);
            if is_related && !std::ptr::eq(route, other) {
                let stands_in = |it: &Layer<'p>| {
                    is_of_a_kind(it)
                        && (self.is_added(it)
                            || (it.name == lost.name && route.form != Form::Application))
                };
                if expand(self.scope.new.project, &other.layers).iter().any(stands_in) {
                    return Guarded::Yes;
                }
            }
        }
        for cover in sides.iter().flat_map(|side| &side.covers) {
            for layer in
                expand(self.scope.new.project, &cover.layers).iter().filter(|it| is_of_a_kind(it))
            {
                let reach = self.reaches(cover, layer.place.file, route);
                best = best.max(match reach {
                    Guarded::No => Guarded::No,
                    _ if self.is_added(layer) => Guarded::Yes,
                    _ if layer.own_name() == lost.own_name() => reach,
                    // Django's middleware only finds out who the user is.
                    _ if layer.own_name() == "AuthenticationMiddleware" => Guarded::No,
                    _ if layer.role == lost.role && route.form != Form::Application => {
                        Guarded::Perhaps
                    }
                    _ => Guarded::No,
                });
            }
        }
        best
    }

    /// Whether its file has more layers of that name than it had.
    fn is_added(&self, layer: &Layer<'p>) -> bool {
        let path = layer.place.file.path.as_str();
        let count = |side: &Routes<'p>, path: &str| {
            let routes = side.routes.iter().flat_map(|route| &route.layers);
            let covers = side.covers.iter().flat_map(|cover| &cover.layers);
            let code = layer.place.normalised();
            let alike =
                |it: &&Layer<'_>| it.place.file.path == path && it.place.normalised() == code;
            let is_wide = |it: &Layer<'_>| it.place == layer.place;
            let in_covers = self.new.covers.iter().flat_map(|cover| &cover.layers).any(is_wide);
            let all: Vec<_> = if in_covers { covers.collect() } else { routes.collect() };
            all.into_iter()
                .filter(alike)
                .map(|it| it.place.span)
                .collect::<std::collections::BTreeSet<_>>()
                .len()
        };
        let old_path = self.scope.new.counterpart(path).unwrap_or_default();
        self.scope.new.is_changed(path) && count(self.new, path) > count(self.old, old_path)
    }

    fn reaches(&self, cover: &Cover<'p>, from: &'p File, route: &Route<'p>) -> Guarded {
        let (project, target) = (self.scope.new.project, route.place.file);
        let if_so = |is_so, guarded| if is_so { guarded } else { Guarded::No };
        if from.language.extensions() != target.language.extensions() {
            return Guarded::No;
        }
        match &cover.reach {
            Reach::Application => Guarded::Yes,
            _ if route.form == Form::Application => Guarded::Perhaps,
            Reach::Mounted(name) => {
                let root = name.split('.').next().unwrap_or_default();
                match imported_as(project, from, root) {
                    Some(mounted) => {
                        if_so(from != target && self.imports(mounted, target), Guarded::Yes)
                    }
                    None if from == target => {
                        if_so(route.router == *name || route.has_given_router, Guarded::Yes)
                    }
                    None => Guarded::Perhaps,
                }
            }
            Reach::Router if from == target => {
                if_so(route.has_given_router && !self.is_beside(cover, route), Guarded::Perhaps)
            }
            // Only JavaScript must import the routes that its middleware covers.
            Reach::Router => {
                let must_import = from.language.extensions().contains(&"js");
                if_so(!must_import || self.imports(from, target), Guarded::Perhaps)
            }
        }
    }

    /// Whether both are in one top-level function, where the route's own layers tell all.
    fn is_beside(&self, cover: &Cover<'p>, route: &Route<'p>) -> bool {
        let module = &route.place.file.module;
        let outermost = |span| {
            module.scopes(module.function_at(span)).filter(|id| *id != crate::ir::TOP_LEVEL).last()
        };
        cover.layers.iter().all(|layer| outermost(layer.place.span) == outermost(route.place.span))
    }

    /// Whether `from` is `target` or leads to it. A package counts as all the files in its folder.
    fn imports(&self, from: &'p File, target: &File) -> bool {
        let project = self.scope.new.project;
        let has_packages = files::extension(&target.path) == "go";
        let is_target = |it: &&File| {
            *it == target
                || (has_packages && paths::parent(&it.path) == paths::parent(&target.path))
        };
        let mut level = vec![from];
        for _ in 0..MAX_IMPORT_LEVELS {
            if level.iter().any(is_target) {
                return true;
            }
            let mut next: Vec<_> = level.iter().flat_map(|it| project.imported_paths(it)).collect();
            next.sort_unstable();
            next.dedup();
            level = project.files(&next);
        }
        level.iter().any(is_target)
    }

    fn read_unchanged(&self) -> Routes<'p> {
        let (scope, project) = (self.scope, self.scope.new.project);
        let is_settings = |path: &&str| {
            path.ends_with(".py")
                && path.contains("settings")
                && scope.is_product(path)
                && !scope.new.is_changed(path)
        };
        let settings: Vec<_> =
            project.tree.paths().iter().map(String::as_str).filter(is_settings).collect();
        let mut found = callers::of(scope);
        found.extend(project.files(&settings));
        Routes::of(&found)
    }
}

/// Whether one defines the handler that the other registers.
fn names_same_handler(a: &Route<'_>, b: &Route<'_>) -> bool {
    let parts = |it: &str| {
        it.trim_end_matches(".as_view").rsplit('.').next().unwrap_or_default().to_owned()
    };
    let is_definition = |it: &Route<'_>| it.body.is_some();
    is_definition(a) != is_definition(b)
        && !a.handler.is_empty()
        && parts(&a.handler) == parts(&b.handler)
}
