//! What guards a whole application, or the paths in it that match a pattern.

use syntax::Language;
use syntax::file::File;
use syntax::ir::{Node, NodeKind, Span, entry};
use syntax::text::paths::{ancestors, join};

use super::context::Context;
use super::definitions::expand;
use super::endpoint::Endpoint;
use super::handler::checks;
use super::knowledge::KNOWLEDGE;
use super::layer::{Layer, Role};
use super::route::{Form, Reach};
use super::survey::Survey;
use crate::names::Symbol;

/// The files that Next.js and SvelteKit run before each request.
const INTERCEPTORS: [&str; 3] = ["middleware", "proxy", "hooks.server"];

impl<'p> Survey<'p> {
    pub(super) fn add_shared_guards(&self, endpoint: &mut Endpoint<'p>) {
        let file = endpoint.place.file;
        let landmarks =
            self.mentioning(file, KNOWLEDGE.routes.landmarks.iter().map(String::as_str));
        // A route's own list of permissions, or its mark, takes the place of the default.
        let has_default = !endpoint.has(Role::Open);
        for routes in &landmarks {
            for cover in routes.covers.iter().filter(|_| has_default) {
                let guards =
                    expand(self.project, &cover.layers).into_iter().filter(|it| it.role.is_guard());
                match cover.reach {
                    Reach::Application => endpoint.layers.extend(guards),
                    // Flask's hooks may be added to a blueprint from any file.
                    Reach::Router if file.language == Language::Python => {
                        endpoint.filters.extend(guards.filter(|it| it.place.file != file));
                    }
                    _ => {}
                }
            }
            let mut rules = routes.routes.iter().filter(|it| it.form == Form::PathRule);
            let rule = rules.find(|it| {
                let (methods, pattern) = it.address.split_once(' ').unwrap_or_default();
                (methods == "match" || methods.contains(&endpoint.method))
                    && covers(pattern.trim_matches('"'), &endpoint.path)
            });
            endpoint.layers.extend(rule.into_iter().flat_map(|it| it.layers.clone()));
        }
        endpoint.filters.extend(self.interceptor(file, &endpoint.path));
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
        let patterns = matcher.map(|it| match &it.kind {
            NodeKind::Collection(_, items) => &items[..],
            _ => std::slice::from_ref(it),
        });
        let selects = |it: &Node| it.as_text().is_none_or(|it| covers(it, path));
        let applies = path.contains('#') || patterns.is_none_or(|it| it.iter().any(selects));
        let code = file.source.bare_text();
        let guards = checks(code) > 0 || code.contains("redirect(") && code.contains("login");
        (applies && guards).then(|| {
            Layer::with_role(
                Context { project, file },
                Span::at(0),
                &name.replace('.', "-"),
                Role::Authentication,
            )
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
