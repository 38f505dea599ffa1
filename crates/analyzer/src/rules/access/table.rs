//! The routes of each side, for the rules and for people.

use std::collections::BTreeSet;

use cycle::Route;
use rustc_hash::{FxHashMap, FxHashSet};
use semantic::project::Project;
use semantic::routes::{Endpoint, Layer, Role, Survey};
use syntax::file::File;

use super::whole_writes::is_of_user;
use crate::change::scope::Scope;
use crate::faults::compare::introduced;
use crate::rules::excerpt::Excerpt;
use crate::rules::{self, Check, Faults};
use semantic::routes::KNOWLEDGE;

syntax::patterns! {
    SENSITIVE = r"(?i)\b(roles?|is_?(admin|staff|superuser)|__all__)\b|password";
    NO_SCHEMA = r"(Controller|Service|Impl|Repository|Dao|Manager|Handler|View|ViewSet|Tests?)$";
}

pub struct Table<'p> {
    pub project: &'p Project<'p>,

    pub survey: Survey<'p>,
    /// Those that the files declare or answer.
    pub endpoints: Vec<Endpoint<'p>>,
    /// The titles of those that the other side has too.
    kept: FxHashSet<String>,
}

impl<'p> Table<'p> {
    pub fn of(project: &'p Project<'p>, files: &[&'p File]) -> Self {
        let survey = Survey::new(project);
        Self { project, endpoints: survey.endpoints(files), survey, kept: FxHashSet::default() }
    }

    /// What an old route loses is for the rules about removed guards.
    pub fn added(&self) -> impl Iterator<Item = &Endpoint<'p>> {
        self.endpoints.iter().filter(|it| !self.kept.contains(&it.title()))
    }

    pub fn rows(&self) -> Vec<Route> {
        sorted(self.endpoints.iter().map(row).collect())
    }
}

/// The faults, and the routes that the change adds or opens.
pub fn review<'p>(scope: &Scope<'p>) -> (Faults<'p>, Vec<Route>) {
    let unchanged = users_of_schemas(scope);
    let [mut old, mut new] = [&scope.old, &scope.new].map(|side| {
        Table::of(side.project, &[&side.files[..], &side.project.files(&unchanged)].concat())
    });
    let was_guarded: FxHashMap<_, _> =
        old.endpoints.iter().map(|it| (it.title(), it.is_guarded())).collect();
    new.kept = new
        .endpoints
        .iter()
        .map(Endpoint::title)
        .filter(|it| was_guarded.contains_key(it))
        .collect();
    old.kept.clone_from(&new.kept);
    let mut faults = Vec::new();
    for rule in rules::all() {
        let Check::Routes(check) = rule.check else { continue };
        let found = check(&new);
        if !found.is_empty() {
            faults.extend(rule.claim(introduced(scope, &check(&old), found)));
        }
    }
    let changed = new.endpoints.iter().filter_map(|it| match was_guarded.get(&it.title()) {
        None => Some(row(it)).filter(|_| scope.new.is_changed(&it.place.file.path)),
        Some(true) if !it.is_guarded() => Some(Route { is_opened: true, ..row(it) }),
        Some(_) => None,
    });
    (faults, sorted(changed.collect()))
}

/// A role or a password that is added to a user's schema changes the unchanged routes that name it.
fn users_of_schemas<'p>(scope: &Scope<'p>) -> Vec<&'p str> {
    let mut paths = BTreeSet::new();
    for file in scope.new.files.iter().filter(|it| SENSITIVE.is_match(it.source.bare_text())) {
        let names = file.module.classes.iter().map(|it| it.name.as_str());
        let schemas = names.filter(|it| is_of_user(it) && !NO_SCHEMA.is_match(it));
        let texts = schemas.flat_map(|it| scope.new.project.mentioning(&file.path, it));
        paths.extend(
            texts.filter(|it| KNOWLEDGE.routes.hint.is_match(&it.bytes)).map(|it| it.path.as_str()),
        );
    }
    paths.into_iter().filter(|it| scope.is_product(it) && !scope.new.is_changed(it)).collect()
}

fn sorted(mut rows: Vec<Route>) -> Vec<Route> {
    rows.sort();
    rows.dedup();
    rows
}

pub fn name(layer: &Layer<'_>) -> String {
    if layer.is_within {
        rules::mask(&layer.place.excerpt()).into()
    } else {
        let path = layer.name.replace("::.", "::");
        path.trim_start_matches("self::").trim_start_matches("crate::").to_owned()
    }
}

fn row(endpoint: &Endpoint<'_>) -> Route {
    let names = |layers: &mut dyn Iterator<Item = &Layer<'_>>| {
        let mut seen = FxHashSet::default();
        layers.map(name).filter(|it| seen.insert(it.clone())).collect()
    };
    let file = endpoint.place.file;
    Route {
        path: endpoint.path.clone(),
        method: endpoint.method.clone(),
        guards: names(&mut endpoint.guards()),
        possible_guards: names(&mut endpoint.filters.iter().filter(|it| it.role != Role::Csrf)),
        file: file.path.clone(),
        line: file.source.line(endpoint.place.span.start),
        is_opened: false,
    }
}
