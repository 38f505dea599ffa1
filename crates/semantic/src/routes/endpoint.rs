//! A route as its callers see it: whole, with all that guards it.

use syntax::file::{File, Place};
use syntax::ir::{Class, FunctionId};
use syntax::text::words::snake;

use super::knowledge::KNOWLEDGE;
use super::layer::{Layer, Role};

#[derive(Clone)]
pub struct Endpoint<'p> {
    /// In upper case, or `ANY`.
    pub method: String,
    pub path: String,
    /// The line that declares it.
    pub place: Place<'p>,
    /// The functions that answer.
    pub code: Vec<(&'p File, FunctionId)>,
    /// The class that answers, which may inherit all its methods.
    pub view: Option<(&'p File, &'p Class)>,
    pub layers: Vec<Layer<'p>>,
    /// Guards that see its requests, and whose own code decides which paths they protect.
    pub filters: Vec<Layer<'p>>,
    /// Its handler, or what its router is attached to, was not found.
    pub is_unclear: bool,
}

impl<'p> Endpoint<'p> {
    pub(super) fn new(method: &str, path: String, place: Place<'p>) -> Self {
        let (code, layers, filters) = Default::default();
        Self {
            method: method.to_uppercase(),
            path,
            place,
            code,
            view: None,
            layers,
            filters,
            is_unclear: false,
        }
    }

    /// Those that ask who calls.
    pub fn guards(&self) -> impl Iterator<Item = &Layer<'p>> {
        self.layers
            .iter()
            .filter(|it| matches!(it.role, Role::Authentication | Role::Authorisation))
    }

    pub fn is_guarded(&self) -> bool {
        self.guards().next().is_some()
    }

    pub fn has(&self, role: Role) -> bool {
        self.layers.iter().any(|it| it.role == role)
    }

    pub fn is_meant_for_everyone(&self) -> bool {
        self.has(Role::Open) || self.is_named_for_everyone()
    }

    /// By its path or its handler.
    pub fn is_named_for_everyone(&self) -> bool {
        // An action's path holds the name of its file, whose `.js` says nothing.
        let (routes, path) = (&KNOWLEDGE.routes, snake(&self.path.replace(".js#", "#")));
        path.is_empty()
            || routes.public.is_match(&path)
            || routes.entrances.is_match(&path)
            || self.code.iter().any(|(file, id)| {
                routes.entrance_handlers.is_match(snake(&file.module.functions[*id].name))
            })
    }

    pub fn only_reads(&self) -> bool {
        matches!(self.method.as_str(), "GET" | "HEAD" | "OPTIONS")
    }

    pub fn title(&self) -> String {
        format!("{} {}", self.method, self.path)
    }
}
