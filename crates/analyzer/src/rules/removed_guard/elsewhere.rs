//! Looks outside a route for a guard that it has lost: on a router, a mount or the application.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cycle::files;
use syntax::file::{File, Place};
use syntax::ir::NodeKind;
use syntax::text::paths;

use semantic::project::Project;
use semantic::routes::{
    Cover, Form, KNOWLEDGE, Layer, Reach, Role, Route, Routes, callees, checks, expand,
};

use crate::change::scope::Scope;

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
    unchanged: RefCell<BTreeMap<&'p str, Rc<Routes<'p>>>>,
    /// How many checks each changed file has gained, or lost if negative.
    gains: OnceCell<Vec<(&'p File, isize)>>,
}

impl<'a, 'p> Elsewhere<'a, 'p> {
    pub fn new(scope: &'a Scope<'p>, old: &'a Routes<'p>, new: &'a Routes<'p>) -> Self {
        Self { scope, old, new, unchanged: RefCell::default(), gains: OnceCell::new() }
    }

    /// Whether some router names the function as a handler.
    pub fn registers(&self, route: &Route<'p>) -> bool {
        let unchanged = self.mentioning(route, &[route.function()]);
        let sides = unchanged.iter().map(Rc::as_ref).chain([self.new]);
        let mut others = sides.flat_map(|side| &side.routes);
        others.any(|other| !other.address.is_empty() && names_same_handler(route, other))
    }

    pub fn guards(&self, route: &Route<'p>, lost: &Layer<'p>) -> Guarded {
        let (project, path) = (self.scope.new.project, &route.place.file.path);
        let module = project.resolver(path).map_or("", |it| it.import_word(path));
        let mut words = vec![lost.own_name(), route.function(), module];
        words.extend(KNOWLEDGE.routes.landmarks.iter().map(String::as_str));
        let unchanged = self.mentioning(route, &words);
        let sides = || unchanged.iter().map(Rc::as_ref).chain([self.new]);
        let guards_among = |layers: &[Layer<'p>]| {
            let mut found = expand(project, layers);
            found.retain(|it| {
                it.role.is_guard() && (it.role == Role::Csrf) == (lost.role == Role::Csrf)
            });
            found
        };
        let is_application = route.form == Form::Application;

        // A table of URLs or another handler may wrap this one, and a guard of the application
        // may move to its routes.
        let takes_over = |other: &Route<'p>| {
            let is_related = is_application || names_same_handler(route, other);
            let is_alike = |it: &Layer<'p>| it.is_like(lost);
            if is_related {
                let stands_in = |it| self.is_added(it) || (is_alike(it) && !is_application);
                return guards_among(&other.layers).iter().any(stands_in);
            }
            other.layers.iter().any(is_alike)
                && calls(project, other, route)
                && !self.old.routes.iter().any(|it| it.handler == other.handler)
                && self.scope.new.is_changed(&other.place.file.path)
        };
        let mut others = sides().flat_map(|side| &side.routes);
        if others.any(|other| !std::ptr::eq(route, other) && takes_over(other)) {
            return Guarded::Yes;
        }

        let by_cover = |cover: &Cover<'p>, layer: &Layer<'p>| match self.reaches(
            cover,
            layer.place.file,
            route,
        ) {
            Guarded::No => Guarded::No,
            _ if self.is_added(layer) => Guarded::Yes,
            _ if is_application && !layer.is_like(lost) => Guarded::No,
            reach if layer.is_like(lost) || layer.role == Role::Csrf => reach,
            _ if layer.role == lost.role => Guarded::Perhaps,
            _ => Guarded::No,
        };
        let verdicts = sides().flat_map(|side| &side.covers).flat_map(|cover| {
            guards_among(&cover.layers).into_iter().map(move |layer| by_cover(cover, &layer))
        });
        verdicts.max().unwrap_or(Guarded::No)
    }

    /// Whether the route's file has as many checks as it had, or another has more.
    pub fn may_have_moved_check_of(&self, route: &Route<'p>) -> bool {
        let scope = self.scope;
        let gain = |&file: &&'p File| {
            let count = |file: &File| checks(file.source.bare_text()) as isize;
            let old = scope.old_version(file);
            (file, count(file) - old.map_or(0, count))
        };
        let gains = self.gains.get_or_init(|| scope.new.files.iter().map(gain).collect());
        gains.iter().any(|&(file, gain)| gain > 0 || (gain == 0 && file == route.place.file))
    }

    /// The routes of the unchanged files in the route's language that hold any of `words`.
    fn mentioning(&self, route: &Route<'p>, words: &[&str]) -> Vec<Rc<Routes<'p>>> {
        let (scope, project) = (self.scope, self.scope.new.project);
        let holders = |word: &&str| {
            let paths = project.mentioning(&route.place.file.path, word).into_iter();
            let paths = paths.map(|text| text.path.as_str());
            paths.filter(|it| scope.is_product(it) && !scope.new.is_changed(it))
        };
        let paths: BTreeSet<_> = words.iter().flat_map(holders).collect();
        let mut known = self.unchanged.borrow_mut();
        let read = |file: &'p File| {
            known.entry(&file.path).or_insert_with(|| Rc::new(project.routes(&[file]))).clone()
        };
        project.files(&Vec::from_iter(paths)).into_iter().map(read).collect()
    }

    /// Whether its file has more such layers than it had: on routers if it is on one, else on routes.
    fn is_added(&self, layer: &Layer<'p>) -> bool {
        let path = layer.place.file.path.as_str();
        if !self.scope.new.is_changed(path) {
            return false;
        }
        let on_router =
            self.new.covers.iter().flat_map(|it| &it.layers).any(|it| it.place == layer.place);
        let code = layer.place.normalised();
        let count = |side: &Routes<'p>, path: &str| {
            let all: Vec<_> = match on_router {
                true => side.covers.iter().flat_map(|cover| &cover.layers).collect(),
                false => side.routes.iter().flat_map(|route| &route.layers).collect(),
            };
            let places = all.into_iter().map(|it| it.place).filter(|it| it.file.path == path);
            let alike = places.filter(|it| it.normalised() == code);
            alike.map(|it| it.span).collect::<BTreeSet<_>>().len()
        };
        let old_path = self.scope.new.counterpart(path).unwrap_or_default();
        count(self.new, path) > count(self.old, old_path)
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
                match project.imported_file(from, root) {
                    Some(mounted) => {
                        if_so(from != target && self.imports(mounted, target), Guarded::Yes)
                    }
                    None if from == target => {
                        let is_its_router = route.router == *name || is_defined_in(route, name);
                        if_so(is_its_router || route.has_given_router, Guarded::Yes)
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
        let outermost = |span| module.outermost(module.function_at(span));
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
        let (mut level, mut visited) = (vec![from], BTreeSet::new());
        while !level.is_empty() && !level.iter().any(is_target) {
            let next = level.iter().flat_map(|it| project.imported_paths(it));
            level = project.files(&Vec::from_iter(next.filter(|it| visited.insert(*it))));
        }
        !level.is_empty()
    }
}

/// Whether the route is written in the function, or in the value of the variable, of that name.
fn is_defined_in(route: &Route<'_>, name: &str) -> bool {
    route.place.file.module.ancestors(route.place.span).iter().any(|node| {
        matches!(&node.kind, NodeKind::Assign(it) if it.target.last_name().is_some_and(|own| own == name))
    })
}

/// Whether one defines the handler that the other registers.
fn names_same_handler(a: &Route<'_>, b: &Route<'_>) -> bool {
    a.body.is_some() != b.body.is_some() && !a.handler.is_empty() && a.function() == b.function()
}

/// Whether `caller` calls a handler that has no address of its own.
fn calls(project: &Project<'_>, caller: &Route<'_>, handler: &Route<'_>) -> bool {
    let called =
        caller.body.iter().flat_map(|&span| callees(project, Place { span, ..caller.place }));
    handler.address.is_empty() && called.into_iter().any(|it| it.own_name() == handler.function())
}
