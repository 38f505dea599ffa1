//! The contents of `models/guards.toml`. Unless a field says otherwise, its pattern sees a name in
//! lower case with `_` between the words, so that one pattern serves every language.

use std::sync::LazyLock;

use serde::Deserialize;
use syntax::text::pattern::Pattern;

pub static KNOWLEDGE: LazyLock<Knowledge> = LazyLock::new(|| {
    toml::from_str(include_str!("../../models/guards.toml"))
        .expect("the tests load every embedded model")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Knowledge {
    pub guards: Guards,
    pub carriers: Carriers,
    pub routes: Routes,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Guards {
    pub authentication: Pattern,
    pub authorisation: Pattern,
    pub csrf: Pattern,
    /// No guard, even if one of the above matches.
    pub other: Pattern,
    /// Lets a stranger pass, whatever it depends on.
    pub optional: Pattern,
    /// Opens a route to everyone.
    pub open: Pattern,
    pub csrf_exempt: Pattern,
    /// Settings that turn the check for forged requests off when they are false.
    pub csrf_switch: Pattern,
    /// Guards that any user passes, with their arguments if they have any.
    pub login_only: Pattern,
    /// Calls that raise an error if a check fails.
    pub demands: Pattern,
    /// Conditions that are about who calls.
    pub caller: Pattern,
    /// Source text that says who calls.
    pub identity: Pattern,
    /// Source text that reads what a request may leave out.
    pub options: Pattern,
    /// Source text that ends a request or sends it elsewhere.
    pub turns_away: Pattern,
    /// Source text with which a guard of any name turns a stranger away.
    pub unauthenticated: Pattern,
    /// Source text with which a guard, or some other filter, refuses a request.
    pub forbidden: Pattern,
}

/// What holds guards without being one.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Carriers {
    pub calls: Pattern,
    /// Keyword arguments, options, class fields and settings.
    pub keys: Pattern,
    /// The extensions of the languages in which a parameter's type can be a guard.
    pub typed_parameters: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Routes {
    /// Calls that take a path, then middleware and a handler.
    pub verbs: Pattern,
    /// Calls that take another router, and perhaps a path.
    pub mounts: Pattern,
    /// Calls whose middleware runs for the routes that are added to their result.
    pub covers_later: Pattern,
    /// Calls whose middleware runs for the routes that their receiver already has.
    pub covers_earlier: Pattern,
    /// Calls whose middleware runs for the routes that are added to their receiver from then on.
    pub installs: Pattern,
    /// Decorators of a function that runs before every route.
    pub hooks: Pattern,
    /// Calls that give a router for the paths below their first argument.
    pub prefixes: Pattern,
    /// Source text without which a file has no part in routing.
    pub hint: Pattern,
    /// Calls that guard the whole application.
    pub global: Pattern,
    /// Calls that select paths, for the rule that the next call in the chain gives.
    pub matchers: Pattern,
    /// The types of a whole application, as they are spelled.
    pub applications: Pattern,
    /// The names of values that hold routes.
    pub routers: Pattern,
    /// Functions that add routes to the router that they are given.
    pub adders: Pattern,
    /// Objects whose `get` and `post` send a request or look something up.
    pub clients: Pattern,
    /// Words, as they are spelled, by which the files that guard a whole application are found.
    pub landmarks: Vec<String>,
    /// Files, classes and functions whose settings are not those of production.
    pub development: Pattern,
    /// Decorators that make a function a route.
    pub decorators: Pattern,
    /// The names, bases and decorators of classes whose methods are routes.
    pub classes: Pattern,
    /// Parameter types that only handlers have.
    pub extractors: Pattern,
    /// The exports that are routes, as they are spelled.
    pub exports: Pattern,
    /// Routes that are often meant for everyone.
    pub public: Pattern,
    /// More of those, for a route that never had a guard.
    pub entrances: Pattern,
    pub entrance_handlers: Pattern,
    /// Source text which shows that no session cookie is in use.
    pub stateless: Pattern,
}

impl Routes {
    /// Whether such a call gives a router again.
    pub fn is_chained(&self, call: &str) -> bool {
        [&self.covers_later, &self.covers_earlier, &self.verbs].iter().any(|it| it.is_match(call))
    }
}
