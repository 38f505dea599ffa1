//! Routes that calls add to a router, and the middleware that the router has by then.

use rustc_hash::FxHashMap;

use super::knowledge::KNOWLEDGE;
use super::layer::{Layer, Role, callee_name, dotted, keyed, layers, snake, unwrap};
use super::route::{Cover, Form, Reach, Route, Routes};
use crate::file::{File, Place};
use crate::ir::{Assign, Call, FunctionId, Name, Node, NodeKind, Span, TOP_LEVEL};

/// More layers than this on one router are not kept.
const MAX_LAYERS: usize = 64;

#[derive(Clone)]
pub struct Installed<'p> {
    pub layer: Layer<'p>,
    /// It runs only for the paths that start so.
    prefix: Name,
}

/// The middleware of each variable that holds a router.
pub type Routers<'p> = FxHashMap<String, Vec<Installed<'p>>>;

struct Reader<'a, 'p> {
    file: &'p File,
    all: &'a mut Routes<'p>,
    routers: Routers<'p>,
    function: FunctionId,
    application: Vec<Layer<'p>>,
}

/// Returns the routers of the top level.
pub fn collect<'p>(file: &'p File, all: &mut Routes<'p>) -> Routers<'p> {
    let (routers, application) = Default::default();
    let mut reader = Reader { file, all, routers, function: TOP_LEVEL, application };
    let top_level = file.module.functions.get(TOP_LEVEL);
    top_level.iter().flat_map(|it| &it.body).for_each(|node| drop(reader.visit(node, &[])));
    let Reader { routers, application, .. } = reader;
    let place = Place { file, span: Span::at(0) };
    let whole = Route::new(place, String::new(), String::new(), application.clone());
    all.routes.push(Route { form: Form::Application, ..whole });
    all.covers.push(Cover { layers: application, reach: Reach::Application });
    routers
}

impl<'p> Reader<'_, 'p> {
    /// `around` runs for every route within `node`. Returns the middleware of the node's value.
    fn visit(&mut self, node: &'p Node, around: &[Installed<'p>]) -> Vec<Installed<'p>> {
        let module = &self.file.module;
        match &node.kind {
            NodeKind::Call(call) => return self.call(node, call, around),
            NodeKind::Name(_) | NodeKind::Field(..) if variable(node).is_some() => {
                return variable(node)
                    .and_then(|it| self.routers.get(&it).cloned())
                    .unwrap_or_default();
            }
            NodeKind::Assign(assign) => self.assign(node.span, assign, around),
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
        let function = &self.file.module.functions[id];
        let outer = (self.routers.clone(), std::mem::replace(&mut self.function, id));
        function.params.iter().for_each(|param| drop(self.routers.remove(param.name.as_str())));
        function.body.iter().for_each(|node| drop(self.visit(node, around)));
        (self.routers, self.function) = outer;
    }

    fn assign(&mut self, span: Span, assign: &'p Assign, around: &[Installed<'p>]) {
        let installed = self.visit(&assign.value, around);
        let Some(name) = variable(&assign.target) else { return };
        if self.function == TOP_LEVEL && name.bytes().all(|it| !it.is_ascii_lowercase()) {
            self.application.extend(keyed(self.file, &name, &assign.value));
        }
        if self.function == TOP_LEVEL && KNOWLEDGE.routes.exports.is_match(&name) {
            let (found, handler) = unwrap(self.file, &assign.value);
            let route =
                Route::new(self.place(span), format!("export {name}"), String::new(), found);
            self.all.routes.push(Route { body: body(handler), ..route });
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
                let found = vec![Layer::named(self.file, value.span, base)];
                let route =
                    Route::new(self.place(key.span), String::new(), name.to_string(), found);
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
            around.extend(self.middleware(call, ""));
        }
        let mut own = self.visit(receiver.unwrap_or(&call.callee), &around);
        let path = call.positional(0).and_then(Node::as_text).map_or("", Name::as_str);
        let applies = |it: &&Installed<'p>| path.starts_with(it.prefix.as_str());
        around.extend(
            own.iter()
                .filter(applies)
                .map(|it| Installed { prefix: Name::default(), ..it.clone() }),
        );
        around.truncate(MAX_LAYERS);

        self.security_rule(node, call, &name);
        let is_route = self.register(node, call, &name, &around);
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
        let is_chain = is_route
            || [&routes.covers_later, &routes.covers_earlier, &routes.verbs]
                .iter()
                .any(|it| it.is_match(&name));
        for argument in &call.arguments {
            let given = self.visit(&argument.value, if is_chain { &around } else { &[] });
            // A router that is handed to a function, which adds routes to it.
            if !given.is_empty()
                && !is_chain
                && KNOWLEDGE.routes.routers.is_match(snake(&dotted(node).unwrap_or_default()))
            {
                let found = given.into_iter().map(|it| it.layer).collect();
                self.all.routes.push(Route::new(
                    self.place(node.span),
                    String::new(),
                    dotted(node).unwrap_or_default(),
                    found,
                ));
            }
        }
        own
    }

    /// The layers among a call's arguments, other than routers and callbacks that add routes.
    fn middleware(&self, call: &Call, prefix: &str) -> Vec<Installed<'p>> {
        let takes_callback =
            matches!(callee_name(call).as_str(), "group" | "route" | "guard" | "scope");
        let found = call.arguments.iter().flat_map(|argument| match &argument.keyword {
            Some(key) => keyed(self.file, key, &argument.value),
            None if is_router(&argument.value) => Vec::new(),
            None if takes_callback && body(&argument.value).is_some() => Vec::new(),
            None => layers(self.file, &argument.value),
        });
        found.map(|layer| Installed { layer, prefix: prefix.into() }).collect()
    }

    /// Whether the call adds a route or mounts a router.
    fn register(&mut self, node: &Node, call: &Call, verb: &str, around: &[Installed<'p>]) -> bool {
        let routes = &KNOWLEDGE.routes;
        let positional: Vec<_> =
            call.arguments.iter().filter(|it| it.keyword.is_none()).map(|it| &it.value).collect();
        let receiver = call.method().and_then(|(object, _)| object.as_call());
        let own_path = positional
            .first()
            .copied()
            .filter(|it| it.string_parts().iter().any(|part| part.as_text().is_some()));
        // As in `router.route("/orders").get(list)`.
        let chained_path = || {
            let mut chain = std::iter::successors(receiver, |it| it.method()?.0.as_call());
            chain
                .find(|it| {
                    it.arguments.len() == 1
                        && matches!(callee_name(it).as_str(), "route" | "resource")
                })?
                .positional(0)
        };
        let path = own_path.or_else(chained_path);
        let rest = &positional[usize::from(own_path.is_some())..];
        // Options may follow the handler, and so may middleware, where the handler comes first.
        let is_code = |it: &&Node| body(it).is_some() || dotted(it).is_some();
        let is_layer = |it: &Node| {
            it.as_call().is_none_or(|it| it.arguments.is_empty())
                && dotted(it).is_some_and(|name| Role::of(&name).is_guard())
        };
        let code = || rest.iter().copied().filter(is_code);
        let Some(last) = code().rfind(|it| !is_layer(it)).or_else(|| code().next_back()) else {
            return false;
        };
        let is_mount = routes.mounts.is_match(verb)
            || (verb == "use"
                && (is_router(last)
                    || (path.is_some() && !is_layer(last) && rest.len() > 1)
                    || (path.is_some()
                        && dotted(last).is_some_and(|name| Role::of(&name) == Role::Unknown))));
        let adds_routes = verb == "route" && body(last).is_some();
        if !is_mount && (path.is_none() || adds_routes || !routes.verbs.is_match(verb)) {
            return false;
        }

        let (mut found, handler) = unwrap(self.file, last);
        found.extend(
            rest.iter().filter(|it| !std::ptr::eq(**it, last)).flat_map(|it| layers(self.file, it)),
        );
        found.extend(
            call.arguments.iter().flat_map(|it| {
                keyed(self.file, it.keyword.as_deref().unwrap_or_default(), &it.value)
            }),
        );
        found.extend(around.iter().map(|it| it.layer.clone()));
        let mounted =
            variable(handler).filter(|_| is_mount).and_then(|name| self.routers.get(&name));
        found.extend(mounted.into_iter().flatten().map(|it| it.layer.clone()));
        let name = dotted(handler).unwrap_or_default();
        if is_mount || name.ends_with("urls") {
            self.all
                .covers
                .push(Cover { layers: found.clone(), reach: Reach::Mounted(name.as_str().into()) });
        }
        let spelled = |path: &Node| {
            path.as_text().map_or_else(|| self.file.source.normalised(path.span), Name::to_string)
        };
        let address = path.map(|path| format!("{verb} {}", spelled(path))).unwrap_or_default();
        let params = &self.file.module.functions[self.function].params;
        let span = Span::new(own_path.unwrap_or(last).span.start, node.span.end);
        self.all.routes.push(Route {
            body: body(handler),
            router: node.root_name().cloned().unwrap_or_default(),
            has_given_router: params.iter().any(|it| Some(&it.name) == node.root_name()),
            ..Route::new(self.place(span), address, name, found)
        });
        true
    }

    /// The calls that configure a whole application, as with Spring Security.
    fn security_rule(&mut self, node: &Node, call: &Call, name: &str) {
        let (routes, file) = (&KNOWLEDGE.routes, self.file);
        let before = call.method().and_then(|(object, _)| object.as_call());
        let tail = Span::new(call.callee.span.end, node.span.end);
        let disables_csrf = match name {
            "csrf" => file.source.code(tail).contains("disable"),
            "disable" => before.is_some_and(|it| callee_name(it) == "csrf"),
            _ => false,
        };
        if disables_csrf {
            self.application.push(Layer::with_role(file, tail, "disable", Role::CsrfExempt));
        } else if routes.global.is_match(name) {
            let given = call.arguments.iter().flat_map(|it| layers(file, &it.value));
            self.application
                .extend(given.chain(layers(file, node)).filter(|it| it.role.is_guard()));
        } else if let Some(matcher) = before.filter(|it| routes.matchers.is_match(callee_name(it)))
        {
            let rule = Layer::named(file, tail, call.callee.last_name().map_or("", Name::as_str));
            let spelled = matcher.arguments.iter().map(|it| file.source.normalised(it.value.span));
            let (methods, mut paths): (Vec<_>, Vec<_>) =
                spelled.partition(|it| it.starts_with("HttpMethod"));
            paths.extend(paths.is_empty().then(|| "/**".to_owned()));
            for path in paths {
                let address = format!("match{} {path}", methods.concat());
                self.all.routes.push(Route::new(
                    self.place(tail),
                    address,
                    String::new(),
                    vec![rule.clone()],
                ));
            }
            self.all.covers.push(Cover { layers: vec![rule], reach: Reach::Router });
        }
    }

    fn place(&self, span: Span) -> Place<'p> {
        Place { file: self.file, span }
    }
}

/// `a.b` for `a.b`, but nothing for `a().b`.
fn variable(node: &Node) -> Option<String> {
    match &node.kind {
        NodeKind::Name(name) => Some(name.to_string()),
        NodeKind::Field(inner, name) => Some(format!("{}.{name}", variable(inner)?)),
        _ => None,
    }
}

fn body(handler: &Node) -> Option<Span> {
    matches!(handler.kind, NodeKind::Function(_)).then_some(handler.span)
}

fn is_router(node: &Node) -> bool {
    let is_named_so = |name: String| {
        let last = snake(name.rsplit('.').next().unwrap_or_default());
        KNOWLEDGE.routes.routers.is_match(&last)
            && (!Role::of(&name).is_guard() || last.contains("route"))
    };
    matches!(node.kind, NodeKind::Import(_)) || dotted(node).is_some_and(is_named_so)
}
