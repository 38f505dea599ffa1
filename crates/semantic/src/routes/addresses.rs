//! The addresses that files answer, in a form that can be compared.

use cycle::files;
use syntax::file::{File, Place};
use syntax::ir::Span;
use syntax::text::paths::{parent, stem};
use syntax::text::words::words;

use super::evidence::is_served;
use super::route::{Form, Route};
use crate::project::Project;

pub(super) const METHODS: [&str; 5] = ["get", "post", "put", "patch", "delete"];
/// The words of a registration that answers whatever the method.
const ANY_METHOD: [&str; 9] =
    ["all", "any", "func", "handle", "mapping", "path", "route", "rule", "url"];
const PARAMETER: &str = "{}";

pub struct Address<'p> {
    /// The line that declares it.
    pub place: Place<'p>,
    /// `None` if it is not one of [`METHODS`] alone.
    pub method: Option<&'static str>,
    /// `None` if it is computed.
    pub path: Option<String>,
    pub handler: String,
    /// The handler's code and the comments above it.
    pub extent: Span,
}

impl<'p> Address<'p> {
    pub fn all(project: &'p Project<'p>, files: &[&'p File]) -> Vec<Self> {
        let routes = project.routes(files).routes;
        let declared = routes.iter().filter(|it| it.form == Form::Endpoint).filter_map(Self::of);
        declared.chain(files.iter().flat_map(|it| by_file_name(it))).collect()
    }

    pub(super) fn of(route: &Route<'p>) -> Option<Self> {
        let Place { file, span } = route.place;
        let (verb, path) = (route.verb.as_str(), route.path.as_deref());
        // Go's own router takes the method as the start of the pattern.
        let (verb, path) = match path.and_then(|it| it.split_once(" /")) {
            Some((method, rest)) => (method, Some(format!("/{rest}"))),
            None => (verb, path.map(str::to_owned)),
        };
        let words = words(verb);
        let method =
            METHODS.into_iter().find(|method| words.iter().rev().take(2).any(|it| it == method));
        if method.is_none() && !words.last().is_some_and(|it| ANY_METHOD.contains(&it.as_str())) {
            return None;
        }
        if !is_served(route, verb, path.as_deref()) {
            return None;
        }
        let start = file.source.start_of_comments_above(span.start);
        Some(Self {
            place: Place { file, span }.first_line(),
            method,
            path,
            handler: route.function().to_owned(),
            extent: Span::new(start, span.end),
        })
    }

    /// The parts of the path, with every parameter spelled alike.
    pub fn segments(&self) -> Vec<&str> {
        let path = self
            .path
            .as_deref()
            .unwrap_or_default()
            .trim_start_matches('^')
            .trim_end_matches(['$', '?']);
        let path = path.split("?<").next().unwrap_or(path);
        let parts = path.split('/').filter(|it| !it.is_empty());
        parts
            .map(
                |it| {
                    if it.contains([':', '<', '>', '{', '(', ')', '[', '*']) {
                        PARAMETER
                    } else {
                        it
                    }
                },
            )
            .collect()
    }

    /// Whether `self` may answer the requests that `old` did. A prefix may have moved to a router.
    pub fn may_serve(&self, old: &Self) -> bool {
        let (new_path, old_path) = (self.segments(), old.segments());
        let is_same_handler = !old.handler.is_empty() && self.handler == old.handler;
        let mut pairs = new_path.iter().rev().zip(old_path.iter().rev());
        let is_tail = pairs.all(|(new, old)| new == old || *new == PARAMETER);
        let has_shared_word = new_path.iter().any(|it| *it != PARAMETER && old_path.contains(it));
        self.method.zip(old.method).is_none_or(|(new, old)| new == old)
            && match self.path {
                Some(_) => {
                    is_tail
                        && (is_same_handler
                            || has_shared_word
                            || new_path.len() == old_path.len()
                            || self.place.file.path != old.place.file.path)
                }
                None => is_same_handler || old.handler.is_empty(),
            }
    }
}

/// Next.js and SvelteKit take the path from the folder, and the methods from the exports.
pub(super) fn by_file_name(file: &File) -> Vec<Address<'_>> {
    let root = match stem(&file.path) {
        "route" => "app",
        "+server" => "routes",
        _ => return Vec::new(),
    };
    if !files::folders(&file.path).any(|it| it == root) {
        return Vec::new();
    }
    let folders = parent(&file.path).split('/').skip_while(|it| *it != root).skip(1);
    let path =
        format!("/{}", folders.filter(|it| !it.starts_with('(')).collect::<Vec<_>>().join("/"));
    let exports = file.module.exports.iter().filter_map(|export| {
        let method = METHODS.into_iter().find(|it| it.to_uppercase() == export.name)?;
        Some(Address {
            place: Place { file, span: export.span }.first_line(),
            method: Some(method),
            path: Some(path.clone()),
            handler: String::new(),
            extent: Span::new(
                file.source.start_of_comments_above(export.span.start),
                export.span.end,
            ),
        })
    });
    exports.collect()
}
