//! A team's own rules, over resolved names, routes and queries.

use cycle::change::Tree;
use cycle::{Kind, Severity};
use globset::{GlobMatcher, GlobSet};
use semantic::names::Symbol;
use semantic::project::Project;
use semantic::records::{Access, Action, subject};
use semantic::routes::Layer;
use syntax::file::{File, Place};
use syntax::ir::{Call, Chain, NodeKind, TOP_LEVEL};
use syntax::text::words::{has_word, words};

use super::access::Table;
use super::excerpt::Excerpt;
use super::{Check, Faults, Rule};
use crate::change::scope::{Scope, Side};
use crate::faults::candidate::Candidate;
use crate::faults::compare::introduced;

#[derive(Clone)]
pub struct HouseRule {
    pub rule: &'static Rule,
    /// `None` for every file.
    pub paths: Option<GlobSet>,
    pub except: GlobSet,
    pub demand: Demand,
}

#[derive(Clone)]
pub enum Demand {
    /// Patterns of names with dots between their parts.
    NoCall(Vec<GlobMatcher>),
    Guard {
        routes: GlobSet,
        guard: String,
    },
    Filter {
        model: String,
        column: String,
    },
}

impl std::fmt::Debug for HouseRule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.rule.name)
    }
}

impl Rule {
    /// It lives as long as the built-in rules do.
    pub fn of_house(
        name: String,
        kind: Kind,
        severity: Severity,
        message: String,
    ) -> &'static Self {
        let (name, message) = (&*name.leak(), &*message.leak());
        let check = Check::Change(|_| Vec::new());
        let (summary, explanation) = (message, "");
        Box::leak(Box::new(Self {
            name,
            kind,
            severity,
            cwe: None,
            summary,
            fixable: false,
            explanation,
            check,
        }))
    }
}

pub fn check<'p>(scope: &Scope<'p>) -> Faults<'p> {
    let check = |house: &HouseRule| match house.breaches(&scope.new) {
        none if none.is_empty() => Vec::new(),
        found => house.rule.claim(introduced(scope, &house.breaches(&scope.old), found)),
    };
    scope.settings.house_rules.iter().flat_map(check).collect()
}

impl HouseRule {
    fn covers(&self, file: &File) -> bool {
        self.paths.as_ref().is_none_or(|it| it.is_match(&file.path))
            && !self.except.is_match(&file.path)
    }

    fn breaches<'p>(&self, side: &Side<'p>) -> Vec<Candidate<'p>> {
        let (project, mut found) = (side.project, Vec::new());
        let files = side.files.iter().copied().filter(|it| self.covers(it));
        let breach = |place, message| Candidate {
            severity: self.rule.severity,
            ..Candidate::new(place, message, self.rule.summary.to_owned())
        };
        match &self.demand {
            Demand::NoCall(patterns) => files.for_each(|file| {
                file.module.walk_function(TOP_LEVEL, &mut |node| {
                    let names = node.as_call().map(|call| names_of(project, file, call));
                    let is_banned = |name: &String| patterns.iter().any(|it| it.is_match(name));
                    if let Some(name) = names.into_iter().flatten().find(is_banned) {
                        let message = format!("`{name}` must not be called here");
                        found.push(breach(Place { file, span: node.span }, message));
                    }
                });
            }),
            Demand::Guard { routes, guard } => {
                for route in Table::of(project, &side.files).endpoints {
                    if self.covers(route.place.file)
                        && routes.is_match(route.path.trim_matches('/'))
                        && !route.layers.iter().any(|layer| is_named(layer, guard))
                    {
                        let message = format!("`{}` lacks the guard `{guard}`", route.title());
                        found.push(breach(route.place, message).known_as(route.title()));
                    }
                }
            }
            Demand::Filter { model, column } => {
                let wanted = subject(model);
                for access in files.flat_map(|file| project.accesses_within(file, TOP_LEVEL)) {
                    let own = project.resolve_path(access.place.file, &access.model);
                    if subject(own.name().unwrap_or(&access.model)) == wanted
                        && access.action != Action::Create
                        && !filters_by(&access, column)
                    {
                        let message =
                            format!("`{}` does not filter by `{column}`", access.place.excerpt());
                        found.push(breach(access.place, message));
                    }
                }
            }
        }
        found
    }
}

/// A variable of the column's name, as in `{ id: tenantId }`, is no filter by it. Nor is its exclusion.
fn filters_by(access: &Access<'_>, column: &str) -> bool {
    let (source, wanted) = (&access.place.file.source, words(column));
    let count =
        |text: &str| words(text).windows(wanted.len().max(1)).filter(|it| *it == wanted).count();
    let mut others = Vec::new();
    for filter in access.filter.iter().filter(|_| access.library.is_some()) {
        others.extend(filter.last_name().map(|_| filter.span));
        filter.walk(&mut |node| {
            if let NodeKind::Record(entries) = &node.kind {
                let values =
                    entries.iter().filter(|(key, value)| key.as_text() != value.last_name());
                others.extend(values.filter(|it| it.1.last_name().is_some()).map(|it| it.1.span));
            }
        });
    }
    let mut misleading: usize = others.iter().map(|it| count(source.bare(*it))).sum();
    for (_, call) in Chain::of(access.node).calls().filter(|it| it.0.name == "exclude") {
        misleading +=
            call.arguments.iter().flat_map(|it| &it.keyword).map(|it| count(it)).sum::<usize>();
    }
    count(&access.criteria) > misleading
}

/// A library's function goes by its whole name. The project's own goes by any ending of its full name.
fn names_of<'p>(project: &'p Project<'p>, file: &'p File, call: &'p Call) -> Vec<String> {
    let (home, name) = match project.resolve(file, &call.callee) {
        Symbol::Function(home, id) => {
            let function = &home.module.functions[id];
            let class = function.class.map(|it| format!("{}.", home.module.classes[it].name));
            (home, class.unwrap_or_default() + function.name.as_str())
        }
        Symbol::Class((home, id)) => (home, home.module.classes[id].name.to_string()),
        _ => {
            let name = project.dotted(file, &call.callee);
            let global = ["window.", "globalThis."]
                .iter()
                .find_map(|it| name.strip_prefix(it))
                .map(str::to_owned);
            return project
                .library_candidates(file, &name)
                .into_iter()
                .chain(global)
                .chain([name])
                .collect();
        }
    };
    let module = home.path.rsplit_once('.').map_or(&*home.path, |it| it.0);
    let folder = syntax::text::paths::parent(&home.path);
    // Go and Java name a package by its folder, and so does an import of an index file.
    let full = [module, folder].map(|it| format!(".{}.{name}", it.replace('/', ".")));
    let endings =
        full.iter().flat_map(|it| it.match_indices('.').map(|(at, _)| it[at + 1..].to_owned()));
    endings.collect()
}

fn is_named(layer: &Layer<'_>, guard: &str) -> bool {
    match layer.symbol.name() {
        Some(defined) if !layer.is_within => {
            defined == guard || layer.name == guard && guard.contains('.')
        }
        _ => layer.own_name() == guard || has_word(&layer.name, guard),
    }
}

/// A tree with one file added or replaced.
pub(crate) struct WithFile<'t> {
    tree: &'t dyn Tree,
    paths: Vec<String>,
    file: (&'t str, &'t str),
}

impl<'t> WithFile<'t> {
    pub fn new(tree: &'t dyn Tree, path: &'t str, text: &'t str) -> Self {
        let mut paths = tree.paths().to_vec();
        if let Err(at) = paths.binary_search_by(|it| it.as_str().cmp(path)) {
            paths.insert(at, path.to_owned());
        }
        Self { tree, paths, file: (path, text) }
    }
}

impl Tree for WithFile<'_> {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        if path == self.file.0 { Ok(self.file.1.into()) } else { self.tree.read(path) }
    }
}
