//! Routes that calls add to a router, and the middleware that the router has by then.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use syntax::Language;
use syntax::ir::{Call, FunctionId, Name, Node, NodeKind, Span, TOP_LEVEL};
use syntax::text::words::snake;

use super::context::Context;
use super::handler::own_checks;
use super::knowledge::KNOWLEDGE;
use super::layer::{Layer, callee_name, keyed, layers, unwrap};
use super::prefixes::option;
use super::registration::{Registration, is_function, is_router};
use super::route::{Cover, Mount, Reach, Route, Routes};
use crate::names::spelled;

/// More layers than this on one router are not kept.
const MAX_LAYERS: usize = 64;

#[derive(Clone)]
pub struct Installed<'p> {
    pub layer: Layer<'p>,
    /// It runs only for the paths that start so.
    prefix: Name,
}

impl<'p> Installed<'p> {
    fn apart(&self) -> (Name, Layer<'p>) {
        (self.prefix.clone(), self.layer.clone())
    }
}

/// The middleware of each variable that holds a router.
pub type Routers<'p> = FxHashMap<String, Vec<Installed<'p>>>;

struct Reader<'a, 'p> {
    cx: Context<'p>,
    all: &'a mut Routes<'p>,
    routers: Routers<'p>,
    function: FunctionId,
}

/// Returns the routers of the top level.
pub fn collect<'p>(cx: Context<'p>, all: &mut Routes<'p>) -> Routers<'p> {
    let mut reader = Reader { cx, all, routers: Routers::default(), function: TOP_LEVEL };
    let top_level = cx.file.module.functions.get(TOP_LEVEL);
    top_level.iter().flat_map(|it| &it.body).for_each(|node| drop(reader.visit(node, &[])));
    reader.routers
}

impl<'p> Reader<'_, 'p> {
    /// `around` runs for every route within `node`. Returns the middleware of the node's value.
    fn visit(&mut self, node: &'p Node, around: &[Installed<'p>]) -> Vec<Installed<'p>> {
        let module = &self.cx.file.module;
        match &node.kind {
            NodeKind::Call(call) => return self.call(node, call, around),
            NodeKind::Name(_) | NodeKind::Field(..) if variable(node).is_some() => {
                return variable(node)
                    .and_then(|it| self.routers.get(&it).cloned())
                    .unwrap_or_default();
            }
            NodeKind::Assign(assign) => {
                self.assign(node.span, &assign.target, &assign.value, around)
            }
            NodeKind::Function(id) => self.enter(*id, around),
            NodeKind::Class(id) => {
                module.classes[*id].methods.iter().for_each(|&it| self.enter(it, around))
            }
            _ => {
                self.procedures(node);
                node.each_child(&mut |child| drop(self.visit(child, around)));
            }
        }
        Vec::new()
    }

    fn enter(&mut self, id: FunctionId, around: &[Installed<'p>]) {
        let function = &self.cx.file.module.functions[id];
        let outer = (self.routers.clone(), std::mem::replace(&mut self.function, id));
        function.params.iter().for_each(|param| drop(self.routers.remove(param.name.as_str())));
        function.body.iter().for_each(|node| drop(self.visit(node, around)));
        (self.routers, self.function) = outer;
    }

    fn assign(&mut self, span: Span, target: &Node, value: &'p Node, around: &[Installed<'p>]) {
        if let (NodeKind::Collection(_, targets), NodeKind::Collection(_, values)) =
            (&target.kind, &value.kind)
        {
            return targets.iter().zip(values).for_each(|(a, b)| self.assign(span, a, b, around));
        }
        let installed = self.visit(value, around);
        let Some(name) = variable(target) else { return };
        if self.function == TOP_LEVEL && KNOWLEDGE.routes.exports.is_match(&name) {
            let (found, handler) = unwrap(self.cx, value);
            let route =
                Route::new(self.cx.place(span), format!("export {name}"), String::new(), found);
            self.all.routes.push(answered_by(self.cx, handler, route));
        }
        if installed.is_empty() {
            self.routers.remove(&name);
        } else {
            self.routers.insert(name, installed);
        }
    }

    /// Remote procedures, as in `{ list: protectedProcedure.query(...) }`.
    fn procedures(&mut self, node: &Node) {
        let NodeKind::Record(entries) = &node.kind else { return };
        for (key, value) in entries {
            let base = value.root_name().filter(|name| name.ends_with("Procedure"));
            if let Some((name, base)) = key.as_text().zip(base) {
                let found = vec![Layer::named(self.cx, value.span, base)];
                let route =
                    Route::new(self.cx.place(key.span), String::new(), name.to_string(), found);
                self.all.routes.push(Route { body: Some(value.span), ..route });
            }
        }
    }

    fn call(
        &mut self,
        node: &'p Node,
        call: &'p Call,
        around: &[Installed<'p>],
    ) -> Vec<Installed<'p>> {
        let (routes, name) = (&KNOWLEDGE.routes, callee_name(call));
        let receiver = call.method().map(|(object, _)| object);
        let mut around = around.to_vec();
        if routes.covers_earlier.is_match(&name) {
            let added = self.middleware(call, "");
            if let Some(router) = receiver.map(start_of_chain).and_then(spelled) {
                let layers = added.iter().map(|it| it.layer.clone()).collect();
                self.all.covers.push(Cover { layers, reach: Reach::Mounted(router.into()) });
            }
            around.extend(added);
        }
        let mut own = self.visit(receiver.unwrap_or(&call.callee), &around);
        let is_routing = !own.is_empty() || routes.installs.is_match(&name);
        let first = call.positional(0).filter(|_| is_routing);
        let path = first.and_then(|it| self.cx.text(it)).unwrap_or_default();
        let applies = |it: &&Installed<'p>| path.starts_with(it.prefix.as_str());
        around.extend(
            own.iter()
                .filter(applies)
                .map(|it| Installed { prefix: Name::default(), ..it.clone() }),
        );
        around.truncate(MAX_LAYERS);

        let is_route = self.register(node, call, &name, &around, &own);
        if routes.installs.is_match(&name) {
            let added = self.middleware(
                call,
                if path.starts_with('/') { path.trim_end_matches('*') } else { "" },
            );
            if !is_route {
                let layers = added.iter().map(|it| it.layer.clone()).collect();
                self.all.covers.push(Cover { layers, reach: Reach::Router });
            }
            own.extend(added);
            own.truncate(MAX_LAYERS);
            self.routers.extend(receiver.and_then(variable).map(|router| (router, own.clone())));
        } else if routes.covers_later.is_match(&name) && !is_route {
            let added = self.middleware(call, "");
            around.extend(added.iter().cloned());
            own.extend(added);
        }
        let is_chain = is_route || routes.is_chained(&name);
        for argument in &call.arguments {
            let given = self.visit(&argument.value, if is_chain { &around } else { &[] });
            // A router that is handed to a function, which adds routes to it.
            let is_group = || argument.value.as_call().is_some_and(|it| callee_name(it) == "group");
            let is_adder = || spelled(node).is_some_and(|it| routes.adders.is_match(snake(&it)));
            if !is_chain
                && (!given.is_empty()
                    || is_group()
                    || variable(&argument.value).is_some() && is_adder())
            {
                self.all.mounts.push(Mount {
                    place: self.cx.place(node.span),
                    router: Some(&argument.value),
                    prefix: String::new(),
                    target: node,
                    regions: OnceLock::new(),
                    layers: given.iter().map(Installed::apart).collect(),
                });
            }
            let adder = (!is_chain && variable(&argument.value).is_some()).then(|| spelled(node));
            if let Some(adder) = adder.flatten().filter(|it| routes.adders.is_match(snake(it))) {
                let found: Vec<_> = given.into_iter().map(|it| it.layer).collect();
                self.all.routes.push(Route::new(
                    self.cx.place(node.span),
                    String::new(),
                    adder,
                    found,
                ));
            }
        }
        own
    }

    /// The layers among a call's arguments, other than routers and callbacks that add routes.
    fn middleware(&self, call: &'p Call, prefix: &str) -> Vec<Installed<'p>> {
        let takes_callback =
            matches!(callee_name(call).as_str(), "group" | "route" | "guard" | "scope");
        let found = call.arguments.iter().flat_map(|argument| match &argument.keyword {
            Some(key) => keyed(self.cx, key, &argument.value),
            None if is_router(&argument.value) => Vec::new(),
            None if takes_callback && is_function(&argument.value) => Vec::new(),
            None => layers(self.cx, &argument.value),
        });
        found.map(|layer| Installed { layer, prefix: prefix.into() }).collect()
    }

    /// Whether the call adds a route or mounts a router.
    fn register(
        &mut self,
        node: &'p Node,
        call: &'p Call,
        verb: &str,
        around: &[Installed<'p>],
        installed: &[Installed<'p>],
    ) -> bool {
        let Some(registration) = Registration::of(self.cx, node, call, verb) else {
            return false;
        };
        let Registration { span, address, verb, path, handler, mut layers, is_mount } =
            registration;
        layers.extend(around.iter().map(|it| it.layer.clone()));
        // Hono's `route` and Django's `include` mount with the words of a route.
        let includes = handler.as_call().is_some_and(|it| callee_name(it) == "include")
            || matches!(&handler.kind, NodeKind::Field(_, name) if name == "urls");
        let is_hono = verb == "route"
            && self.cx.file.language == Language::JavaScript
            && call.arguments.len() == 2;
        let is_attached = is_mount || includes || is_hono;
        if is_attached {
            let own = layers.iter().map(|it| (Name::default(), it.clone()));
            self.all.mounts.push(Mount {
                place: self.cx.place(span),
                router: call.method().map(|it| it.0),
                prefix: path.clone().or_else(|| option(self.cx, call)).unwrap_or_default(),
                target: handler,
                regions: OnceLock::new(),
                layers: own.chain(installed.iter().map(Installed::apart)).collect(),
            });
        }
        let mounted = variable(handler).filter(|_| is_mount).and_then(|it| self.routers.get(&it));
        layers.extend(mounted.into_iter().flatten().map(|it| it.layer.clone()));
        let name = spelled(handler).unwrap_or_default();
        if is_mount || name.ends_with("urls") {
            let reach = Reach::Mounted(name.as_str().into());
            self.all.covers.push(Cover { layers: layers.clone(), reach });
        }
        let params = &self.cx.file.module.functions[self.function].params;
        let route = Route {
            verb,
            path,
            router: node.root_name().cloned().unwrap_or_default(),
            declaration: Some(node),
            answer: Some(handler),
            is_mount: is_attached,
            has_given_router: params.iter().any(|it| Some(&it.name) == node.root_name()),
            ..Route::new(self.cx.place(span), address, name, layers)
        };
        self.all.routes.push(answered_by(self.cx, handler, route));
        true
    }
}

/// `orders()` for `orders().layer(a).route(b)`.
fn start_of_chain(node: &Node) -> &Node {
    let call = node.as_call().filter(|it| KNOWLEDGE.routes.is_chained(&callee_name(it)));
    call.and_then(Call::method).map_or(node, |(object, _)| start_of_chain(object))
}

/// `a.b` for `a.b`, but nothing for `a().b`.
fn variable(node: &Node) -> Option<String> {
    match &node.kind {
        NodeKind::Name(name) => Some(name.to_string()),
        NodeKind::Field(inner, name) => Some(format!("{}.{name}", variable(inner)?)),
        _ => None,
    }
}

/// With the code and the checks of its handler, if that is written in place.
fn answered_by<'p>(cx: Context<'p>, handler: &'p Node, mut route: Route<'p>) -> Route<'p> {
    if let NodeKind::Function(id) = handler.kind {
        route.body = Some(cx.file.module.functions[id].span);
        route.layers.extend(own_checks(cx, id));
    }
    route
}
