//! The routes of a file, and the pairing of those on the old side with those on the new.

use std::collections::BTreeMap;

use super::layer::Layer;
use super::{declared, registered};
use crate::file::{File, Place};
use crate::ir::{Name, Span};

pub struct Route<'p> {
    pub place: Place<'p>,
    /// Such as `get /orders`. Empty if the route is not declared here.
    pub address: String,
    /// The name of the function, class or router that answers. Empty if it has none.
    pub handler: String,
    /// The code that answers, if it is here.
    pub body: Option<Span>,
    pub layers: Vec<Layer<'p>>,
    pub form: Form,
    /// The variable that holds its router.
    pub router: Name,
    /// Its router is a parameter, so a caller in the same file may have guarded it.
    pub has_given_router: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Endpoint,
    /// A function or a class that nothing shows to be an endpoint.
    Definition,
    /// The settings and calls in a file that concern every route.
    Application,
}

/// Layers that may run for routes which are declared elsewhere.
pub struct Cover<'p> {
    pub layers: Vec<Layer<'p>>,
    pub reach: Reach,
}

pub enum Reach {
    Application,
    /// Whatever is added to some router.
    Router,
    /// The router that is named so.
    Mounted(Name),
}

#[derive(Default)]
pub struct Routes<'p> {
    pub routes: Vec<Route<'p>>,
    pub covers: Vec<Cover<'p>>,
}

impl<'p> Route<'p> {
    pub fn new(place: Place<'p>, address: String, handler: String, layers: Vec<Layer<'p>>) -> Self {
        let (form, router) = (Form::Endpoint, Name::default());
        Self { place, address, handler, body: None, layers, form, router, has_given_router: false }
    }

    pub fn title(&self) -> String {
        match (self.form, self.address.split_once(' ')) {
            (Form::Application, _) => "The application".to_owned(),
            (_, Some((_, path))) if path.len() > 1 || self.handler.is_empty() => {
                format!("The route `{path}`")
            }
            _ => format!("`{}`", self.handler),
        }
    }
}

impl<'p> Routes<'p> {
    pub fn of(files: &[&'p File]) -> Self {
        let mut all = Self::default();
        for file in files {
            let routers = registered::collect(file, &mut all);
            declared::collect(file, &routers, &mut all);
        }
        all.routes.sort_by_key(|route| (route.form == Form::Application, route.place.key()));
        all
    }
}

/// Each old route with its new version. `new_path` follows renames.
pub fn pairs<'r, 'p>(
    old: &'r [Route<'p>],
    new: &'r [Route<'p>],
    new_path: impl Fn(&'p str) -> &'p str,
) -> Vec<(&'r Route<'p>, &'r Route<'p>)> {
    type Likeness = for<'a> fn(&'a str, &'a Route<'_>) -> Option<[&'a str; 3]>;
    const LIKENESSES: [Likeness; 4] = [
        |path, it| Some([path, &it.address, &it.handler]),
        |path, it| (!it.address.is_empty()).then_some([path, &it.address, ""]),
        |path, it| (!it.handler.is_empty()).then_some([path, "", &it.handler]),
        |_, it| (it.form == Form::Endpoint).then_some(["", &it.address, &it.handler]),
    ];
    let (mut old, mut new) = (Vec::from_iter(old), Vec::from_iter(new));
    let mut pairs = Vec::new();
    for likeness in LIKENESSES {
        let mut alike: BTreeMap<_, (Vec<_>, Vec<_>)> = BTreeMap::new();
        for route in old.drain(..) {
            alike
                .entry(likeness(new_path(&route.place.file.path), route))
                .or_default()
                .0
                .push(route);
        }
        for route in new.drain(..) {
            alike.entry(likeness(&route.place.file.path, route)).or_default().1.push(route);
        }
        for (key, (mut before, mut after)) in alike {
            // Among namesakes, those that kept their layers are paired first, and need no look.
            if key.is_some() && before.len().max(after.len()) > 1 {
                before.retain(|was| {
                    let same = after.iter().position(|it| names(it).eq(names(was)));
                    same.map(|index| after.remove(index)).is_none()
                });
            }
            if key.is_some() && before.len() == after.len() {
                pairs.extend(before.into_iter().zip(after));
            } else {
                old.extend(before);
                new.extend(after);
            }
        }
    }
    pairs.sort_by_key(|(_, route)| (route.form == Form::Application, route.place.key()));
    pairs
}

fn names<'a>(route: &'a Route<'_>) -> impl Iterator<Item = &'a Name> {
    route.layers.iter().map(|layer| &layer.name)
}
