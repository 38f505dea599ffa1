//! Puts endpoints together from the files that declare, mount and guard them.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use syntax::file::{File, Place};
use syntax::ir::{Function, FunctionId, Node, NodeKind, TOP_LEVEL};

use super::addresses::Address;
use super::context::Context;
use super::declared::{class_layers, function_layers, parameter_layers};
use super::definitions::expand;
use super::endpoint::Endpoint;
use super::knowledge::KNOWLEDGE;
use super::layer::callee_name;
use super::mounts::Way;
use super::route::{Form, Route, Routes};
use super::{demands, exported, methods};
use crate::names::Symbol;
use crate::project::Project;

/// Reads each file once, and only those that bear on a question.
pub struct Survey<'p> {
    pub(super) project: &'p Project<'p>,
    routes: RefCell<FxHashMap<&'p File, Rc<Routes<'p>>>>,
    holders: RefCell<FxHashMap<(syntax::Language, String), Vec<&'p File>>>,
    endpoints: RefCell<FxHashMap<&'p File, Rc<[Endpoint<'p>]>>>,
}

impl<'p> Survey<'p> {
    pub fn new(project: &'p Project<'p>) -> Self {
        Self {
            project,
            routes: RefCell::default(),
            holders: RefCell::default(),
            endpoints: RefCell::default(),
        }
    }

    /// Those that `files` declare, or whose handlers they define.
    pub fn endpoints(&self, files: &[&'p File]) -> Vec<Endpoint<'p>> {
        let project = self.project;
        let takes_part = |it: &&&'p File| {
            exported::is_by_file(it)
                || it.module.functions.iter().any(takes_request)
                || KNOWLEDGE.routes.hint.is_match(it.source.bare_text())
        };
        let read: Vec<_> =
            files.par_iter().filter(takes_part).map(|&it| (it, project.routes(&[it]))).collect();
        let mut declaring = Vec::from_iter(read.iter().map(|it| it.0));
        self.routes
            .borrow_mut()
            .extend(read.into_iter().map(|(file, routes)| (file, Rc::new(routes))));
        for file in declaring.clone() {
            let routes = self.routes_in(file);
            let apart = routes
                .routes
                .iter()
                .filter(|it| it.form == Form::Endpoint && it.declaration.is_none());
            declaring.extend(apart.flat_map(|it| self.holders(file, it.function())));
            // As in `export const list = asyncHandler((req, res) => …)`.
            let is_wrapped = |it: &Function| {
                it.name.is_empty() && it.parent == Some(TOP_LEVEL) && takes_request(it)
            };
            if file.module.functions.iter().any(is_wrapped) && !file.module.exports.is_empty() {
                let word = project.resolver(&file.path).map(|it| it.import_word(&file.path));
                declaring.extend(word.into_iter().flat_map(|it| self.holders(file, it)));
            }
        }
        declaring.sort_by_key(|it| &it.path);
        declaring.dedup();
        let given: BTreeSet<_> = files.iter().map(|it| &it.path).collect();
        let is_wanted = |it: &Endpoint<'p>| {
            given.contains(&it.place.file.path)
                || it.view.is_some_and(|it| given.contains(&it.0.path))
                || it.code.iter().any(|it| given.contains(&it.0.path))
        };
        declaring
            .into_iter()
            .flat_map(|it| self.declared_in(it).to_vec())
            .filter(is_wanted)
            .collect()
    }

    pub fn declared_in(&self, file: &'p File) -> Rc<[Endpoint<'p>]> {
        if let Some(known) = self.endpoints.borrow().get(file) {
            return known.clone();
        }
        let cx = Context { project: self.project, file };
        let mut found =
            if exported::is_by_file(file) { exported::endpoints(cx) } else { Vec::new() };
        found.extend(self.routes_in(file).routes.iter().flat_map(|it| self.of_route(cx, it)));
        for endpoint in &mut found {
            let own = endpoint
                .code
                .iter()
                .flat_map(|&(file, id)| demands::of(Context { file, ..cx }, id));
            endpoint.layers =
                expand(self.project, &endpoint.layers).into_iter().chain(own).collect();
            self.add_shared_guards(endpoint);
        }
        self.endpoints.borrow_mut().entry(file).or_insert(found.into()).clone()
    }

    fn of_route(&self, cx: Context<'p>, route: &Route<'p>) -> Vec<Endpoint<'p>> {
        let is_view_set = route.verb == "register"
            && route.answer.is_some_and(|it| matches!(cx.symbol(it), Symbol::Class(_)));
        let address = match route.path.clone() {
            Some(path) if is_view_set => Some(Address {
                place: route.place,
                method: None,
                path: Some(path),
                handler: String::new(),
                extent: route.place.span,
            }),
            _ if route.is_mount || route.form != Form::Endpoint => None,
            _ => Address::of(route),
        };
        let Some((address, path)) = address.and_then(|it| it.path.clone().map(|path| (it, path)))
        else {
            return Vec::new();
        };
        let router = route.declaration.and_then(|it| Some(it.as_call()?.method()?.0));
        let start = Way { path, layers: route.layers.clone(), is_cut: false };
        let mut found = Vec::new();
        for way in self.ways(route.place, router, start, &mut Default::default()) {
            for (method, answer) in methods::of(route, &address) {
                let mut endpoint = Endpoint {
                    layers: way.layers.clone(),
                    ..Endpoint::new(method, way.path.clone(), address.place)
                };
                match answer {
                    Some(answer) => self.add_handler(cx, answer, &mut endpoint),
                    None => {
                        endpoint.code.push((cx.file, cx.file.module.function_at(route.place.span)))
                    }
                }
                endpoint.is_unclear =
                    way.is_cut || endpoint.code.is_empty() && endpoint.view.is_none();
                found.push(endpoint);
            }
        }
        found
    }

    fn add_handler(&self, cx: Context<'p>, answer: &'p Node, endpoint: &mut Endpoint<'p>) {
        let project = self.project;
        let class =
            answer.as_call().filter(|it| callee_name(it) == "as_view").and_then(|it| it.method());
        let function = match (cx.symbol(class.map_or(answer, |it| it.0)), &answer.kind) {
            (Symbol::Function(file, id), _) => Some((file, id)),
            (Symbol::Class((file, id)), _) => {
                let class = &file.module.classes[id];
                endpoint.view = Some((file, class));
                endpoint.layers.extend(class_layers(Context { project, file }, class));
                class.methods.iter().for_each(|&it| self.add_function(file, it, endpoint));
                None
            }
            (Symbol::Value(file, value), _) if !std::ptr::eq(value, answer) => {
                let (layers, inner) = super::layer::unwrap(Context { project, file }, value);
                endpoint.layers.extend(layers);
                if let Symbol::Function(file, id) = project.resolve(file, inner) {
                    Some((file, id))
                } else {
                    None
                }
            }
            (_, NodeKind::Field(object, name)) => {
                project.only_method(cx.file, name, object.last_name().map_or("", |it| it))
            }
            _ => None,
        };
        function.into_iter().for_each(|(file, id)| self.add_function(file, id, endpoint));
    }

    fn add_function(&self, file: &'p File, id: FunctionId, endpoint: &mut Endpoint<'p>) {
        let (cx, function) = (Context { project: self.project, file }, &file.module.functions[id]);
        endpoint.layers.extend(
            function_layers(cx, function).into_iter().chain(parameter_layers(cx, function)),
        );
        endpoint.code.push((file, id));
    }

    fn routes_in(&self, file: &'p File) -> Rc<Routes<'p>> {
        self.routes
            .borrow_mut()
            .entry(file)
            .or_insert_with(|| Rc::new(self.project.routes(&[file])))
            .clone()
    }

    /// The files of the same language that hold `word`, and have a part in routing.
    fn holders(&self, beside: &File, word: &str) -> Vec<&'p File> {
        let find = || {
            let texts = self.project.mentioning_in(beside.language, word).into_iter();
            let texts = texts.filter(|it| {
                KNOWLEDGE.routes.hint.is_match(&it.bytes) && !self.project.is_test(&it.path)
            });
            self.project.files(&Vec::from_iter(texts.map(|it| it.path.as_str())))
        };
        self.holders
            .borrow_mut()
            .entry((beside.language, word.to_owned()))
            .or_insert_with(find)
            .clone()
    }

    pub(super) fn mentioning<'a>(
        &self,
        beside: &File,
        words: impl Iterator<Item = &'a str>,
    ) -> Vec<Rc<Routes<'p>>> {
        self.read(words.flat_map(|it| self.holders(beside, it)).collect())
    }

    /// The routes of the files that may name the code at `places`, by its module or its function.
    pub(super) fn naming(&self, places: &[Place<'p>]) -> Vec<Rc<Routes<'p>>> {
        let mut files = Vec::new();
        for place in places.first().into_iter().chain(places.iter().rev().take(2)) {
            let (file, module) = (place.file, &place.file.module);
            let outermost = module.outermost(module.function_at(place.span));
            let function = outermost.map(|it| module.functions[it].name.as_str());
            let word = self.project.resolver(&file.path).map(|it| it.import_word(&file.path));
            files.extend(
                function
                    .into_iter()
                    .chain(word)
                    .flat_map(|it| self.holders(file, it))
                    .chain([file]),
            );
        }
        self.read(files)
    }

    fn read(&self, mut files: Vec<&'p File>) -> Vec<Rc<Routes<'p>>> {
        files.sort_by_key(|it| &it.path);
        files.dedup();
        files.into_iter().map(|it| self.routes_in(it)).collect()
    }
}

fn takes_request(function: &Function) -> bool {
    function.params.first().is_some_and(|it| matches!(it.name.as_str(), "req" | "request" | "w"))
}
