//! A route, and the layers that may run for routes which are declared elsewhere.

use syntax::file::Place;
use syntax::ir::{Name, Node, Span};

use super::layer::Layer;

pub struct Route<'p> {
    pub place: Place<'p>,
    /// Such as `get /orders`, as it is written. Empty if the route is not declared here.
    pub address: String,
    /// The call or the decorator that declares it, such as `get` or `app_route`.
    pub verb: String,
    /// `None` if it is computed.
    pub path: Option<String>,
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
    /// The call or the decorator that declares it.
    pub declaration: Option<&'p Node>,
    /// What a call gives it as its handler.
    pub answer: Option<&'p Node>,
    pub is_mount: bool,
}

/// A router, or a function that adds routes, and what it is attached to.
pub struct Mount<'p> {
    pub place: Place<'p>,
    pub router: Option<&'p Node>,
    pub prefix: String,
    pub target: &'p Node,
    /// The code that `target` stands for, once it has been asked for.
    pub regions: std::sync::OnceLock<Vec<Place<'p>>>,
    /// Each with the start of the paths that it runs for.
    pub layers: Vec<(Name, Layer<'p>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Endpoint,
    /// A function or a class that nothing shows to be an endpoint.
    Definition,
    /// Says who may reach the paths that match its address.
    PathRule,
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
    pub mounts: Vec<Mount<'p>>,
}

impl<'p> Route<'p> {
    pub fn new(place: Place<'p>, address: String, handler: String, layers: Vec<Layer<'p>>) -> Self {
        let (form, router, verb) = (Form::Endpoint, Name::default(), String::new());
        Self {
            place,
            address,
            verb,
            path: None,
            handler,
            body: None,
            layers,
            form,
            router,
            has_given_router: false,
            declaration: None,
            answer: None,
            is_mount: false,
        }
    }

    pub fn written_path(&self) -> &str {
        self.address.split_once(' ').map_or("", |(_, path)| path)
    }

    /// The handler's own name, as both its definition and its registration spell it.
    pub fn function(&self) -> &str {
        self.handler.trim_end_matches(".as_view").rsplit('.').next().unwrap_or_default()
    }

    pub fn title(&self) -> String {
        match self.form {
            Form::Application => "The application".to_owned(),
            _ if self.written_path().len() > 1 || self.handler.is_empty() => {
                format!("The route `{}`", self.written_path())
            }
            _ => format!("`{}`", self.handler),
        }
    }

    pub fn is_guarded(&self) -> bool {
        self.layers.iter().any(|layer| layer.role.is_guard())
    }

    pub fn has_layers_of(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&Layer<'_>, &Layer<'_>)| a.name == b.name && a.role == b.role;
        self.layers.len() == other.layers.len()
            && self.layers.iter().zip(&other.layers).all(is_same)
    }
}
