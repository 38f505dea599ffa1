//! Whatever stands between a request and a handler: a decorator, a middleware, a mixin, a dependency.

use syntax::ir::{Call, Constant, Name, Node, NodeKind, Span};
use syntax::text::words::snake;

use super::context::Context;
use super::knowledge::KNOWLEDGE;
use crate::names::Symbol;
use crate::names::spelled;
use syntax::file::Place;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Authentication,
    Authorisation,
    Csrf,
    Open,
    CsrfExempt,
    /// Known to be no guard.
    Other,
    /// Its name does not tell.
    Unknown,
}

#[derive(Clone)]
pub struct Layer<'p> {
    pub place: Place<'p>,
    /// The last two parts of its name.
    pub name: Name,
    /// The variable or import that its name starts with.
    pub root: Name,
    pub symbol: Symbol<'p>,
    pub role: Role,
    /// It is a check in the handler's own code, and `name` is that code.
    pub is_within: bool,
}

impl<'p> Layer<'p> {
    pub(super) fn named(cx: Context<'p>, span: Span, dotted: &str) -> Self {
        let start = dotted.rmatch_indices('.').nth(1).map_or(0, |(dot, _)| dot + 1);
        let (name, root) = (&dotted[start..], dotted.split('.').next().unwrap_or_default());
        Self {
            place: cx.place(span),
            name: name.into(),
            root: root.into(),
            symbol: Symbol::Unknown,
            role: Role::of(name),
            is_within: false,
        }
    }

    /// The layer that `node` names or calls.
    pub(super) fn of(cx: Context<'p>, node: &'p Node) -> Option<Self> {
        Some(Self::named(cx, node.span, &spelled(node)?).defined_as(cx.symbol(node)))
    }

    /// A guard that goes by another name here is known by the one that its definition has.
    pub(super) fn defined_as(self, symbol: Symbol<'p>) -> Self {
        let tells = |role| !matches!(role, Role::Other | Role::Unknown);
        match symbol.name().filter(|it| *it != self.own_name()).map(|it| (it, Role::of(it))) {
            Some((name, role)) if tells(role) && !tells(self.role) => {
                Self { name: name.into(), role, symbol, ..self }
            }
            _ => Self { symbol, ..self },
        }
    }

    pub(super) fn with_role(cx: Context<'p>, span: Span, name: &str, role: Role) -> Self {
        Self { role, ..Self::named(cx, span, name) }
    }

    pub fn own_name(&self) -> &str {
        self.name.rsplit('.').next().filter(|_| !self.is_within).unwrap_or(&self.name)
    }

    /// The same layer, however it is imported. Some, such as `PreAuthorize`, play several roles.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_weakened = self.role.is_guard() && other.role.is_guard() && self.role != other.role;
        self.own_name() == other.own_name() && !(is_weakened && self.name == other.name)
    }

    pub fn is_decorator(&self) -> bool {
        self.place.file.source.whole_lines(self.place.span).trim_start().starts_with('@')
    }

    /// Whether any user passes it. A guard with a vaguer name, or with arguments, may ask for more.
    pub fn only_asks_for_login(&self) -> bool {
        let code = self.place.file.source.bare(self.place.span);
        let own = if code.contains(self.own_name()) { code } else { self.own_name() };
        self.role == Role::Authentication && KNOWLEDGE.guards.login_only.is_match(snake(own))
    }
}

impl Role {
    pub fn of(dotted: &str) -> Self {
        let guards = &KNOWLEDGE.guards;
        let (own, whole) = (snake(dotted.rsplit('.').next().unwrap_or_default()), snake(dotted));
        // `auth.route` declares a route of a blueprint that happens to be called so.
        if dotted.contains('.') && KNOWLEDGE.routes.verbs.is_match(&own) && own != "handler" {
            return Self::Other;
        }
        let roles = [
            (&guards.csrf_exempt, Self::CsrfExempt),
            (&guards.open, Self::Open),
            (&guards.other, Self::Other),
            (&guards.csrf, Self::Csrf),
            (&guards.authorisation, Self::Authorisation),
            (&guards.authentication, Self::Authentication),
        ];
        let by = |name: &str| roles.iter().find(|(it, _)| it.is_match(name)).map(|(_, role)| *role);
        match (by(&own), by(&whole)) {
            // As in `permissions.IsAuthenticated`, where the module's name is the weaker evidence.
            (Some(role), Some(Self::Authorisation)) => role,
            // `auth.RequireClient` is no client.
            (Some(Self::Other), _)
                if own.starts_with("require_") && guards.authentication.is_match(&whole) =>
            {
                Self::Authentication
            }
            (Some(Self::Other | Self::Open), _) | (_, None) => by(&own).unwrap_or(Self::Unknown),
            (_, Some(role)) => role,
        }
    }

    pub fn is_guard(self) -> bool {
        matches!(self, Self::Authentication | Self::Authorisation | Self::Csrf)
    }
}

pub fn is_false(value: &Node) -> bool {
    matches!(value.kind, NodeKind::Constant(Constant::Bool(false)))
}

/// Whether `node` names or calls a guard.
pub fn is_guard(cx: Context<'_>, node: &Node) -> bool {
    Layer::of(cx, node).is_some_and(|it| it.role.is_guard())
}

/// The last part of the callee's name, as patterns see it.
pub fn callee_name(call: &Call) -> String {
    snake(call.callee.last_name().and_then(|name| name.rsplit('.').next()).unwrap_or_default())
}

/// The layers that `node` stands for, where a layer or a list of layers is expected.
pub fn layers<'p>(cx: Context<'p>, node: &'p Node) -> Vec<Layer<'p>> {
    let all =
        |nodes: &mut dyn Iterator<Item = &'p Node>| nodes.flat_map(|it| layers(cx, it)).collect();
    match &node.kind {
        NodeKind::Collection(_, items) | NodeKind::Unknown(items) => all(&mut items.iter()),
        NodeKind::Binary(_, left, right) => all(&mut [&**left, right].into_iter()),
        NodeKind::Spread(inner) => layers(cx, inner),
        NodeKind::Index(outer, parts) if cx.symbol(outer).name() == Some("Annotated") => {
            all(&mut parts.items().iter().skip(1))
        }
        NodeKind::Record(entries) => (entries.iter())
            .flat_map(|(key, value)| keyed(cx, key.as_text().map_or("", Name::as_str), value))
            .collect(),
        NodeKind::Function(_) => {
            vec![Layer::with_role(cx, node.span, "function", inline_role(cx.place(node.span)))]
        }
        NodeKind::Call(call) => called(cx, node, call),
        _ => Layer::of(cx, node).into_iter().collect(),
    }
}

fn called<'p>(cx: Context<'p>, node: &'p Node, call: &'p Call) -> Vec<Layer<'p>> {
    let mut own = Layer::of(cx, node);
    let names = [Some(callee_name(call)), own.as_ref().and_then(|it| it.symbol.name()).map(snake)];
    let carrier = names.into_iter().flatten().find(|it| KNOWLEDGE.carriers.calls.is_match(it));
    let is_carrier = carrier.is_some();
    if let Some(own) = &mut own {
        let expression = call.arguments.first().and_then(|it| it.value.as_text());
        let expression = expression.map_or("", |it| it.trim_end_matches("()"));
        if matches!(expression, "permitAll" | "isAuthenticated") {
            own.role = Role::of(expression);
        } else if is_carrier && call.method().is_none() {
            own.role = Role::Other;
        }
    }
    let mut found = Vec::from_iter(own);
    if carrier.as_deref() == Some("from_extractor") {
        let ty = cx.file.source.bare(node.span).split(['<', '>', ',']).nth(1).unwrap_or_default();
        let name = ty.rsplit(':').next().unwrap_or_default();
        found.push(
            Layer::named(cx, node.span, name).defined_as(cx.project.resolve_path(cx.file, name)),
        );
    }
    for argument in &call.arguments {
        let value = &argument.value;
        found.extend(match argument.keyword.as_deref() {
            Some(key) if !is_carrier => keyed(cx, key, value),
            _ if let Some(carrier) = &carrier => listed(cx, carrier, value),
            _ if matches!(value.kind, NodeKind::Record(_)) => layers(cx, value),
            _ => Vec::new(),
        });
    }
    let chain = call.method().map(|(object, _)| object).filter(|it| it.as_call().is_some());
    found.extend(chain.into_iter().flat_map(|it| layers(cx, it)));
    found
}

/// The layers in the value of an option, a class field or a setting.
pub fn keyed<'p>(cx: Context<'p>, key: &str, value: &'p Node) -> Vec<Layer<'p>> {
    let key = snake(key);
    if key == "auth" && is_false(value) {
        return vec![Layer::with_role(cx, value.span, "auth: false", Role::Open)];
    }
    if !KNOWLEDGE.carriers.keys.is_match(&key) {
        return Vec::new();
    }
    let mut found = listed(cx, &key, value);
    let paths = value.items().iter().filter_map(|item| Some((item.span, item.as_text()?)));
    found.extend(paths.map(|(span, path)| Layer::named(cx, span, path)));
    found
}

/// In a list of permissions every item is a guard, and to list none is to allow everyone.
fn listed<'p>(cx: Context<'p>, list: &str, value: &'p Node) -> Vec<Layer<'p>> {
    let mut found = layers(cx, value);
    if list.ends_with("permission_classes") {
        if matches!(&value.kind, NodeKind::Collection(_, items) if items.is_empty()) {
            found.push(Layer::with_role(cx, value.span, list, Role::Open));
        }
        let unknown = found.iter_mut().filter(|layer| layer.role == Role::Unknown);
        unknown.for_each(|layer| layer.role = Role::Authorisation);
    }
    found
}

/// The layers around a handler, as in `cache(login_required(view))`, and the handler within.
pub fn unwrap<'p>(cx: Context<'p>, mut handler: &'p Node) -> (Vec<Layer<'p>>, &'p Node) {
    let mut found = Vec::new();
    while let Some(call) = handler.as_call() {
        let inner = call.arguments.iter().filter(|it| it.keyword.is_none()).map(|it| &it.value);
        let is_code =
            |it: &&Node| matches!(it.kind, NodeKind::Function(_)) || spelled(it).is_some();
        let Some(inner) =
            inner.filter(is_code).min_by_key(|it| it.as_call().is_none() && is_guard(cx, it))
        else {
            found.extend(
                call.arguments
                    .iter()
                    .flat_map(|it| keyed(cx, it.keyword.as_deref().unwrap_or_default(), &it.value)),
            );
            break;
        };
        found.extend(layers(cx, handler));
        handler = inner;
    }
    (found, handler)
}

/// The role of code that has no telling name, by how it refuses requests.
pub fn inline_role(code: Place<'_>) -> Role {
    match KNOWLEDGE.guards.unauthenticated.is_match(code.file.source.bare(code.span)) {
        true => Role::Authentication,
        false => Role::Unknown,
    }
}
