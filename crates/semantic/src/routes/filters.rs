//! What guards a whole application, or the paths in it that match a pattern.

use syntax::Language;
use syntax::file::File;
use syntax::ir::{Node, Span, entry};
use syntax::text::paths::{ancestors, join, parent};
use syntax::text::words::snake;

use super::context::Context;
use super::definitions::expand;
use super::endpoint::Endpoint;
use super::handler::checks;
use super::knowledge::KNOWLEDGE;
use super::layer::{Layer, Role};
use super::route::{Form, Reach, Route};
use super::survey::Survey;
use crate::names::Symbol;

/// The files that Next.js and SvelteKit run before each request.
const INTERCEPTORS: [&str; 3] = ["middleware", "proxy", "hooks.server"];

syntax::patterns! {
VERIFIES = r"\bawait\b|(?i:verify)|\b(auth|withAuth|NextAuth|\w+Middleware)(\(| as )";
}

impl<'p> Survey<'p> {
    pub(super) fn add_shared_guards(&self, endpoint: &mut Endpoint<'p>) {
        let file = endpoint.place.file;
        let landmarks =
            self.mentioning(file, KNOWLEDGE.routes.landmarks.iter().map(String::as_str));
        // A route's own list of permissions, or its mark, takes the place of the default.
        let has_default = !endpoint.has(Role::Open);
        let is_above = |it: &&Route<'p>| {
            it.form == Form::Application
                && ancestors(&file.path).any(|own| own == parent(&it.place.file.path))
        };
        let prefix = landmarks
            .iter()
            .flat_map(|it| &it.routes)
            .filter(is_above)
            .find_map(|it| it.path.as_ref());
        if let Some(prefix) = prefix {
            endpoint.path = super::prefixes::joined([&**prefix, &endpoint.path]);
        }
        for routes in &landmarks {
            for cover in routes.covers.iter().filter(|_| has_default) {
                let guards =
                    expand(self.project, &cover.layers).into_iter().filter(|it| it.role.is_guard());
                match cover.reach {
                    // A servlet filter only reads the token, and an interceptor chooses its own paths.
                    Reach::Application if file.language == Language::Java => endpoint
                        .filters
                        .extend(guards.filter(|it| snake(&it.name).contains("interceptor"))),
                    Reach::Application => endpoint.layers.extend(guards),
                    // Flask's hooks may be added to a blueprint from any file.
                    Reach::Router if file.language == Language::Python => {
                        endpoint.filters.extend(guards.filter(|it| it.place.file != file));
                    }
                    _ => {}
                }
            }
            let rules = routes.routes.iter().filter(|it| it.form == Form::PathRule);
            match rules.map(|it| (it, self.selects(it, endpoint))).find(|it| it.1 != Some(false)) {
                Some((rule, Some(_))) => endpoint.layers.extend(rule.layers.clone()),
                Some((rule, None)) => endpoint.filters.extend(rule.layers.clone()),
                None => {}
            }
        }
        endpoint.filters.extend(self.interceptor(file, &endpoint.path));
    }

    /// `None` if its patterns are computed.
    fn selects(&self, rule: &Route<'p>, endpoint: &Endpoint<'p>) -> Option<bool> {
        let arguments = rule.declaration?.as_call()?.arguments.iter().map(|it| &it.value);
        let (methods, paths): (Vec<_>, Vec<_>) =
            arguments.partition(|it| it.root_name().is_some_and(|it| it == "HttpMethod"));
        let mut patterns = Vec::new();
        for (file, value) in paths.iter().map(|it| self.project.value(rule.place.file, it)) {
            patterns.extend(
                value
                    .items()
                    .iter()
                    .map(|it| self.project.constant_text(file, it))
                    .collect::<Option<Vec<_>>>()?,
            );
        }
        Some(
            methods.iter().all(|it| it.last_name().is_some_and(|it| *it == endpoint.method))
                && (paths.is_empty() || patterns.iter().any(|it| covers(it, &endpoint.path))),
        )
    }

    fn interceptor(&self, file: &File, path: &str) -> Option<Layer<'p>> {
        let project = self.project;
        let folders = ancestors(&file.path)
            .filter(|_| file.language == Language::JavaScript && super::exported::is_by_file(file));
        let names = folders.flat_map(|it| INTERCEPTORS.map(|name| (it, name)));
        let mut paths = names.flat_map(|(folder, name)| {
            ["ts", "js"].map(|it| (name, join(folder, &format!("{name}.{it}"))))
        });
        let (name, file) =
            paths.find_map(|(name, path)| Some((name, project.file(&path).ok()?)))?;
        let matcher = match project.member(Symbol::Module(file), "config") {
            Symbol::Value(_, config) => entry(config, "matcher"),
            _ => None,
        };
        let patterns = matcher.map(Node::items);
        let selects = |it: &Node| it.as_text().is_none_or(|it| covers(it, path));
        let applies = path.contains('#') || patterns.is_none_or(|it| it.iter().any(selects));
        let code = file.source.bare_text();
        let guards = checks(code) > 0 || code.contains("redirect(") && code.contains("login");
        // That a cookie is there proves nothing: anyone can send one.
        let role = if VERIFIES.is_match(code) { Role::Authentication } else { Role::Unknown };
        (applies && guards).then(|| {
            Layer::with_role(Context { project, file }, Span::at(0), &name.replace('.', "-"), role)
        })
    }
}

/// Ant's patterns, and Next's, which may list what they leave out.
fn covers(pattern: &str, path: &str) -> bool {
    if let Some((start, rest)) = pattern.split_once("((?!") {
        let mut spared = rest.split(')').next().unwrap_or_default().split('|');
        return path
            .strip_prefix(start)
            .is_some_and(|rest| !spared.any(|it| !it.is_empty() && rest.starts_with(it)));
    }
    let mut own = path.split('/').filter(|it| !it.is_empty());
    for wanted in pattern.split('/').filter(|it| !it.is_empty()) {
        if wanted.ends_with('*') && wanted != "*" || wanted.contains('(') {
            return true;
        }
        if !own.next().is_some_and(|it| it == wanted || wanted.starts_with([':', '*', '{'])) {
            return false;
        }
    }
    own.next().is_none()
}
