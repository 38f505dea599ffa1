//! Finds what the schemas and validators in a route's registration say of one key.

use semantic::names::Symbol;
use semantic::project::Project;
use syntax::file::{File, Place};
use syntax::ir::*;
use syntax::text::pattern::patterns;
use syntax::text::words::words;

/// From a registration through a schema to the schemas that it is made of.
const NAMES_FOLLOWED: usize = 3;

patterns! {
    LIBRARY = r"^(z|Joi|joi|yup|v|t|Type|zod|valibot|@hapi/joi|@sinclair/typebox)\b";
    CLOSED = r"\.strict\(|strictObject|additionalProperties:\s*false";
}

/// A part of a request.
#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Body,
    Query,
    Path,
    Headers,
}

impl Section {
    pub fn named_in(code: &str) -> Option<Self> {
        words(code).iter().find_map(|word| match word.trim_end_matches('s') {
            "body" | "json" => Some(Self::Body),
            "query" | "querystring" => Some(Self::Query),
            "param" => Some(Self::Path),
            "header" | "cookie" => Some(Self::Headers),
            _ => None,
        })
    }
}

pub struct Declaration<'p> {
    pub section: Option<Section>,
    pub code: &'p str,
}

#[derive(Clone, Copy)]
pub struct Object<'p> {
    pub code: &'p str,
    /// It refuses the keys that it does not name.
    pub is_closed: bool,
}

pub struct Schemas<'a, 'p> {
    project: &'p Project<'p>,
    key: &'a str,
    pub declarations: Vec<Declaration<'p>>,
    pub outermost: Option<Object<'p>>,
}

/// Where the search stands.
#[derive(Clone, Copy)]
struct At<'p> {
    file: &'p File,
    section: Option<Section>,
    names_left: usize,
}

impl<'p> At<'p> {
    fn within(self, name: &str) -> Self {
        Self { section: self.section.or_else(|| Section::named_in(name)), ..self }
    }

    fn following(self, file: &'p File) -> Option<Self> {
        Some(Self { file, names_left: self.names_left.checked_sub(1)?, ..self })
    }
}

impl<'a, 'p> Schemas<'a, 'p> {
    pub fn read(project: &'p Project<'p>, registration: &[Place<'p>], key: &'a str) -> Self {
        let mut all = Self { project, key, declarations: Vec::new(), outermost: None };
        // Each link of a chain is a layer, and only the whole says what is checked.
        let is_part = |own: Place<'p>| registration.iter().any(|it| *it != own && it.contains(own));
        for &Place { file, span } in registration.iter().filter(|it| !is_part(**it)) {
            if let Some(node) = file.module.ancestors(span).pop() {
                all.visit(At { file, section: None, names_left: NAMES_FOLLOWED }, node);
            }
        }
        all
    }

    fn visit(&mut self, at: At<'p>, node: &'p Node) {
        if self.outermost.is_none() && is_object(node) && self.is_schema(at.file, node) {
            let (code, library) = (at.file.source.bare(node.span), self.library(at.file, node));
            let is_closed = CLOSED.is_match(code) || library.to_lowercase().starts_with("joi");
            self.outermost = Some(Object { code, is_closed });
        }
        match &node.kind {
            NodeKind::Name(_) | NodeKind::Field(..)
                if let Symbol::Value(file, value) = self.project.resolve(at.file, node)
                    && let Some(at) = at.following(file) =>
            {
                self.visit(at, value);
            }
            NodeKind::Record(entries) => entries.iter().for_each(|it| self.entry(at, it)),
            NodeKind::Call(call) => self.call(at, node, call),
            _ => node.each_child(&mut |it| self.visit(at, it)),
        }
    }

    fn entry(&mut self, at: At<'p>, (name, value): &'p (Node, Node)) {
        let name = name.as_text().map_or("", |it| it.as_str());
        if name == self.key && self.is_schema(at.file, value) && !is_object(value) {
            self.declarations
                .push(Declaration { section: at.section, code: at.file.source.bare(value.span) });
        } else if !matches!(name, "response" | "output") {
            self.visit(at.within(name), value);
        }
    }

    fn call(&mut self, mut at: At<'p>, node: &'p Node, call: &'p Call) {
        let (project, chain) = (self.project, Chain::of(node));
        let start = chain.root.as_name().map_or("", |it| at.file.module.original(it));
        let first = chain.calls().next().and_then(|it| it.1.positional(0)?.as_text());
        if matches!(start, "body" | "param" | "query" | "check")
            && first.is_some_and(|it| it == self.key)
        {
            // express-validator only notes what is wrong.
            let is_acted_on = !project.mentioning(&at.file.path, "validationResult").is_empty();
            let own = Declaration {
                section: Section::named_in(start),
                code: at.file.source.bare(node.span),
            };
            return self.declarations.extend(is_acted_on.then_some(own));
        }
        // A function that gives a list of validators.
        if let Some((file, id)) = project.callee(at.file, call)
            && let Some(at) = at.following(file)
        {
            file.module.functions[id].walk_own(&mut |it| {
                if let NodeKind::Return(Some(list)) = &it.kind {
                    self.visit(at, list);
                }
            });
        }
        let name = call.callee.last_name().map_or("", |it| it.as_str());
        let texts = Vec::from_iter(call.arguments.iter().filter_map(|it| it.value.as_text()));
        // The routes before this one in a chain have their own schemas.
        if !texts.first().is_some_and(|it| it.starts_with('/')) {
            self.visit(at, &call.callee);
            let hints =
                texts.iter().map(|it| it.as_str()).chain(name.starts_with("valid").then_some(name));
            at = hints.fold(at, At::within);
        }
        for argument in call.arguments.iter().filter(|_| name != "output") {
            self.visit(at, &argument.value);
        }
    }

    fn library(&self, file: &'p File, schema: &'p Node) -> String {
        self.project.dotted(file, Chain::of(schema).root)
    }

    fn is_schema(&self, file: &'p File, node: &'p Node) -> bool {
        match node.kind {
            NodeKind::Call(_) => LIBRARY.is_match(self.library(file, node)),
            _ => ["type", "enum", "properties"].iter().any(|it| entry(node, it).is_some()),
        }
    }
}

fn is_object(schema: &Node) -> bool {
    let first = Chain::of(schema).calls().next().map(|it| it.0.name.to_lowercase());
    first.is_some_and(|it| it.ends_with("object")) || entry(schema, "properties").is_some()
}
