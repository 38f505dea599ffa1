//! Routes that are declared as functions and classes, with decorators, mixins and parameters.

use cycle::files;
use syntax::Language;
use syntax::ir::{Call, Class, Function, Node, NodeKind, Param, Span, TOP_LEVEL};
use syntax::text::words::snake;

use super::context::Context;
use super::handler::own_checks;
use super::knowledge::KNOWLEDGE;
use super::layer::{Layer, Role, inline_role, keyed, layers};
use super::registered::Routers;
use super::route::{Cover, Form, Reach, Route, Routes};
use crate::names::{Symbol, spelled};

pub fn collect<'p>(cx: Context<'p>, routers: &Routers<'p>, all: &mut Routes<'p>) {
    let module = &cx.file.module;
    let hooks: Vec<_> = module.functions.iter().filter_map(|it| hook(cx, it)).collect();
    for (id, function) in module.functions.iter().enumerate() {
        if id == TOP_LEVEL || function.name.is_empty() || function.is_constructor {
            continue;
        }
        let class = function.class.map(|class| &module.classes[class]);
        let declaration = function.decorators.iter().find(|it| declares_route(it));
        let mut found = function_layers(cx, function);
        // In Python a router keeps the function as it is before the decorators above wrap it.
        if let Some(own) = declaration.filter(|it| {
            cx.file.language == Language::Python
                && it.as_call().is_some_and(|it| it.method().is_some())
        }) {
            let wraps = |it: &Layer<'_>| {
                matches!(it.role, Role::Authentication | Role::Authorisation | Role::Unknown)
            };
            found.retain(|it| {
                it.place.file != cx.file || it.place.span.start > own.span.start || !wraps(it)
            });
        }
        if declaration.is_some() || files::extension(&cx.file.path) == "rs" {
            found.extend(parameter_layers(cx, function));
        }
        if let Some(router) = declaration.and_then(Node::root_name) {
            found.extend(
                routers.get(router.as_str()).into_iter().flatten().map(|it| it.layer.clone()),
            );
            found.extend(hooks.iter().filter(|it| it.root == *router).cloned());
        }
        let is_endpoint = declaration.is_some() || takes_request(cx, function, class);
        if is_endpoint {
            found.extend(class.into_iter().flat_map(|class| class_layers(cx, class)));
            found.extend(own_checks(cx, id));
        }
        let address = declaration.and_then(|it| address(cx, it)).unwrap_or_default();
        let place = cx.place(function.span);
        all.routes.push(Route {
            verb: declaration.and_then(spelled).map(|it| snake(&it)).unwrap_or_default(),
            path: declaration.and_then(|it| path(cx, function, it)),
            body: Some(function.span),
            declaration,
            router: declaration.and_then(Node::root_name).cloned().unwrap_or_default(),
            form: if is_endpoint { Form::Endpoint } else { Form::Definition },
            ..Route::new(place, address, module.qualified_name(id), found)
        });
    }
    module.walk_function(TOP_LEVEL, &mut |node| {
        if let NodeKind::Class(id) = node.kind {
            all.routes.extend(view(cx, &module.classes[id], node.span));
        }
    });
    all.covers.push(Cover { layers: hooks, reach: Reach::Router });
}

/// A class is a route of its own, since it may inherit all its methods.
fn view<'p>(cx: Context<'p>, class: &'p Class, span: Span) -> Option<Route<'p>> {
    let methods = || class.methods.iter().map(|&id| &cx.file.module.functions[id]);
    if methods().flat_map(|method| &method.decorators).any(declares_route) && class.bases.is_empty()
    {
        return None;
    }
    let mut found = class_layers(cx, class);
    let entries = methods().filter(|method| matches!(method.name.as_str(), "dispatch" | "prepare"));
    found.extend(entries.flat_map(|method| function_layers(cx, method)));
    // A guard of the class may move to its methods. They are routes too, and are compared singly.
    let on_methods = methods().flat_map(|method| function_layers(cx, method));
    let on_methods = on_methods.filter(|layer| layer.role.is_guard());
    found.extend(on_methods.map(|layer| Layer { role: Role::Other, ..layer }));
    Some(Route {
        body: Some(span),
        form: if is_view(class) { Form::Endpoint } else { Form::Definition },
        ..Route::new(cx.place(span), String::new(), class.name.to_string(), found)
    })
}

pub fn class_layers<'p>(cx: Context<'p>, class: &'p Class) -> Vec<Layer<'p>> {
    let mut found: Vec<_> =
        class.decorators.iter().chain(&class.bases).flat_map(|it| layers(cx, it)).collect();
    for field in &class.fields {
        found.extend(field.value.iter().flat_map(|value| keyed(cx, &field.name, value)));
    }
    found
}

pub fn function_layers<'p>(cx: Context<'p>, function: &'p Function) -> Vec<Layer<'p>> {
    function.decorators.iter().flat_map(|it| layers(cx, it)).collect()
}

/// The dependencies and extractors that must succeed before the handler runs.
pub fn parameter_layers<'p>(cx: Context<'p>, function: &'p Function) -> Vec<Layer<'p>> {
    let (mut found, extension) = (Vec::new(), files::extension(&cx.file.path));
    if !KNOWLEDGE.carriers.typed_parameters.iter().any(|known| known == extension) {
        return found;
    }
    for param in &function.params {
        let given = param.decorators.iter().chain(&param.default);
        let dependencies: Vec<_> = given.filter(|it| it.as_call().is_some()).collect();
        // `Depends()` calls the parameter's class.
        if dependencies.iter().all(|it| {
            it.as_call().is_some_and(|it| it.arguments.is_empty())
                && cx.symbol(it).name() == Some("Depends")
        }) {
            found.extend(extractor(cx, param));
        }
        found.extend(dependencies.into_iter().flat_map(|it| layers(cx, it)));
    }
    found
}

/// A parameter whose type must be made from the request.
fn extractor<'p>(cx: Context<'p>, param: &'p Param) -> Option<Layer<'p>> {
    let ty = param.ty.as_ref()?;
    let held = ty.arguments.first().filter(|_| ty.short_name() == "ReqData").unwrap_or(ty);
    let is_optional = param.default.as_ref().is_some_and(|it| it.as_call().is_none())
        || cx.file.source.bare(param.span).contains("Option<");
    if is_optional {
        return Some(Layer::named(cx, param.span, "optional"));
    }
    let symbol = cx.project.resolve_path(cx.file, &held.name);
    Some(Layer::named(cx, param.span, &held.name).defined_as(symbol))
}

/// A function that runs before each route of a router, which is the layer's root.
fn hook<'p>(cx: Context<'p>, function: &'p Function) -> Option<Layer<'p>> {
    let is_hook =
        |it: &&Node| spelled(it).is_some_and(|name| KNOWLEDGE.routes.hooks.is_match(snake(&name)));
    let root = function.decorators.iter().find(is_hook)?.root_name()?.clone();
    let own = Layer::named(cx, function.span, &function.name);
    let roles = function_layers(cx, function).into_iter().map(|layer| layer.role);
    let mut roles = roles.chain([own.role, inline_role(cx.place(function.span))]);
    Some(Layer { root, role: roles.find(|role| role.is_guard()).unwrap_or(Role::Unknown), ..own })
}

fn declares_route(decorator: &Node) -> bool {
    spelled(decorator).is_some_and(|name| KNOWLEDGE.routes.decorators.is_match(snake(&name)))
}

fn address(cx: Context<'_>, declaration: &Node) -> Option<String> {
    let path = cx.text(&declaration.as_call()?.arguments.first()?.value)?;
    Some(format!("{} {path}", snake(&spelled(declaration)?)))
}

/// JAX-RS gives it in an annotation of its own. An annotation that gives none stands for its class's.
fn path(cx: Context<'_>, function: &Function, declaration: &Node) -> Option<String> {
    let apart = function.decorators.iter().find(|it| spelled(it).is_some_and(|it| it == "Path"));
    let call = apart.unwrap_or(declaration).as_call();
    let named = |call| ["value", "path", "rule"].into_iter().find_map(|it| Call::keyword(call, it));
    match call.and_then(|it| it.positional(0).or(named(it))) {
        Some(Node { kind: NodeKind::Collection(_, paths), .. }) => cx.text(paths.first()?),
        Some(path) => cx.text(path),
        None => spelled(declaration)?.starts_with(char::is_uppercase).then(String::new),
    }
}

fn takes_request(cx: Context<'_>, function: &Function, class: Option<&Class>) -> bool {
    let routes = &KNOWLEDGE.routes;
    let types = || function.params.iter().filter_map(|param| param.ty.as_ref());
    let first = function.params.first().map_or("", |first| first.name.as_str());
    let is_method_of_view = |class| {
        is_view(class)
            && (function.name == "dispatch" || routes.verbs.is_match(snake(&function.name)))
    };
    let is_extractor = |name: &str| routes.extractors.is_match(snake(files::file_name(name)));
    let is_imported_extractor = |name: &str| matches!(cx.project.resolve_path(cx.file, name), Symbol::Library(path) if is_extractor(&path));
    class.map_or(matches!(first, "request" | "req"), is_method_of_view)
        || types().any(|ty| is_extractor(&ty.name) || is_imported_extractor(&ty.name))
}

fn is_view(class: &Class) -> bool {
    let others = class.bases.iter().chain(&class.decorators).filter_map(spelled);
    others
        .chain([class.name.to_string()])
        .any(|name| KNOWLEDGE.routes.classes.is_match(snake(&name)))
}
