//! Guards that a change takes from a route that stays, and exemptions that it gives to one.

mod declared;
mod definitions;
mod elsewhere;
mod knowledge;
mod layer;
mod registered;
mod route;
mod texts;

use cycle::Severity;
use definitions::{checks, expand, forbids, may_guard};
use elsewhere::{Elsewhere, Guarded};
use knowledge::KNOWLEDGE;
use layer::{Layer, Role, snake};
use route::{Form, Route, Routes};
pub use texts::{CSRF, ROUTE};

use crate::candidate::{Candidate, Identity};
use crate::file::Place;
use crate::ir::Span;
use crate::scope::Scope;

/// What one of the two rules looks for.
struct Concern {
    guards: &'static [Role],
    exemption: Role,
    /// What an exemption does to a route.
    outcome: &'static str,
    help: &'static str,
}

struct Comparison<'a, 'p> {
    scope: &'a Scope<'p>,
    concern: &'a Concern,
    elsewhere: &'a Elsewhere<'a, 'p>,
    old: &'a Route<'p>,
    new: &'a Route<'p>,
    before: Vec<Layer<'p>>,
    after: Vec<Layer<'p>>,
}

struct Loss<'p> {
    /// The guard on the old side, or the exemption on the new.
    layer: Layer<'p>,
    is_certain: bool,
}

fn check<'p>(scope: &Scope<'p>, concern: &Concern) -> Vec<Candidate<'p>> {
    let old_side = scope.old();
    if old_side.files.is_empty() {
        return Vec::new();
    }
    let (old, new) = (Routes::of(&old_side.files), Routes::of(&scope.new.files));
    let elsewhere = &Elsewhere::new(scope, &old, &new);
    let new_path = |path| old_side.counterpart(path).unwrap_or_default();
    // A guard of a class or a router gives one finding, however many routes had it.
    let mut losses: Vec<(Loss<'p>, Vec<&Route<'p>>)> = Vec::new();
    for (old, new) in route::pairs(&old.routes, &new.routes, new_path) {
        let looks = |route: &Route<'p>| {
            route.layers.iter().map(|it| (it.name.clone(), it.role)).collect::<Vec<_>>()
        };
        if looks(old) == looks(new)
            || (old.form == Form::Endpoint
                && !old.address.is_empty()
                && new.form == Form::Definition)
        {
            continue;
        }
        let (before, after) =
            (expand(old_side.project, &old.layers), expand(scope.new.project, &new.layers));
        let comparison = Comparison { scope, concern, elsewhere, old, new, before, after };
        let Some(mut loss) = comparison.exemption().or_else(|| comparison.lost_guard()) else {
            continue;
        };
        loss.is_certain &= !comparison.is_often_open();
        match losses.iter_mut().find(|(known, _)| known.layer.place == loss.layer.place) {
            Some((known, routes)) => {
                known.is_certain |= loss.is_certain;
                routes.push(new);
            }
            None => losses.push((loss, vec![new])),
        }
    }
    losses.iter().filter_map(|(loss, routes)| describe(concern, loss, routes)).collect()
}

impl<'p> Comparison<'_, 'p> {
    fn gained(&self) -> impl Iterator<Item = &Layer<'p>> {
        self.after
            .iter()
            .filter(|it| !self.before.iter().any(|old| old.own_name() == it.own_name()))
    }

    fn exemption(&self) -> Option<Loss<'p>> {
        let is_exemption = |layer: &&Layer<'p>| layer.role == self.concern.exemption;
        let layer = self.after.iter().find(is_exemption)?.clone();
        let is_replaced = self.gained().any(|it| it.role.is_guard()) || self.checks_more_itself();
        let is_new = !self.before.iter().any(|it| is_exemption(&it));
        (is_new && self.new.form != Form::Definition)
            .then_some(Loss { layer, is_certain: !is_replaced })
    }

    fn lost_guard(&self) -> Option<Loss<'p>> {
        let (project, old_project) = (self.scope.new.project, self.scope.old().project);
        let is_wanted = |it: &Layer<'_>| self.concern.guards.contains(&it.role);
        let gone = || {
            self.before
                .iter()
                .filter(|it| !self.after.iter().any(|new| new.own_name() == it.own_name()))
        };
        let may_be_wanted = |it: &&Layer<'p>| {
            it.role == Role::Unknown
                && self.concern.exemption == Role::Open
                && forbids(old_project, it)
        };
        let by_weight =
            gone().filter(|it| is_wanted(it)).min_by_key(|it| it.role != Role::Authorisation);
        let lost = by_weight.or_else(|| gone().find(may_be_wanted))?;

        // Whoever is authorised is authenticated, but not the other way round.
        let remains = |it: &Layer<'_>| {
            it.role == lost.role || (is_wanted(it) && it.role == Role::Authorisation)
        };
        let is_redundant = lost.role != Role::Authorisation && self.after.iter().any(remains);
        let was_exempt = self.before.iter().any(|it| it.role == self.concern.exemption);
        let is_read_only = lost.role == Role::Csrf && self.new.address.starts_with("get ");
        let is_replaced = self
            .gained()
            .any(|it| is_wanted(it) || (it.role == Role::Unknown && may_guard(project, it)));
        if is_redundant || was_exempt || is_read_only || is_replaced || self.checks_more_itself() {
            return None;
        }
        // Any function may take a user as a parameter, so only a decorator counts on a definition.
        let is_decorator = || {
            lost.place
                .file
                .source
                .before_on_line(lost.place.span.start)
                .trim_start()
                .starts_with('@')
                || lost.place.file.source.code(lost.place.span).starts_with('@')
        };
        if self.new.form == Form::Definition && !(is_wanted(lost) && is_decorator()) {
            return None;
        }
        let guarded = self.elsewhere.guards(self.new, lost);
        let is_certain = guarded == Guarded::No
            && is_wanted(lost)
            && self.new.form != Form::Definition
            && !self.gained().any(|it| it.role == Role::Unknown);
        (guarded != Guarded::Yes).then(|| Loss { layer: lost.clone(), is_certain })
    }

    /// Whether the handler's own code gained a check.
    fn checks_more_itself(&self) -> bool {
        let count = |route: &Route<'_>| {
            let (source, Some(body)) = (&route.place.file.source, route.body) else { return 0 };
            let mut layers: Vec<_> = route
                .layers
                .iter()
                .map(|it| it.place.span)
                .filter(|it| body.contains(*it))
                .collect();
            layers.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
            layers.dedup_by(|inner, outer| outer.contains(*inner));
            let in_layers: usize = layers.iter().map(|span| checks(source.code(*span))).sum();
            checks(source.code(body)).saturating_sub(in_layers)
        };
        count(self.new) > count(self.old)
    }

    fn is_often_open(&self) -> bool {
        let (routes, route) = (&KNOWLEDGE.routes, self.new);
        let is_stateless = self.concern.exemption == Role::CsrfExempt
            && routes.stateless.is_match(&route.place.file.source.text);
        let path = route.address.split_once(' ').map_or("", |(_, path)| path);
        is_stateless
            || [path, &route.handler].iter().any(|name| routes.public.is_match(snake(name)))
    }
}

fn describe<'p>(
    concern: &Concern,
    loss: &Loss<'p>,
    routes: &[&Route<'p>],
) -> Option<Candidate<'p>> {
    let (route, name) = (routes.first()?, &loss.layer.name);
    let others = routes
        .iter()
        .skip(1)
        .filter(|it| it.form != Form::Application && !route.place.contains(it.place))
        .count();
    let (place, mut message) = if loss.layer.role == concern.exemption {
        (loss.layer.place, format!("{} {}, through `{name}`", route.title(), concern.outcome))
    } else {
        (route.place, format!("{} has lost its guard `{name}`", route.title()))
    };
    if others > 0 {
        message += &format!(", as with {}", cycle::words::count(others, "other route"));
    }
    let Span { start, end } = place.span;
    let place = Place {
        span: Span::new(start, end.max(start + 1).min(place.file.source.line_end(start))),
        ..place
    };
    let code = format!("{} {name}", route.address);
    Some(Candidate {
        severity: if loss.is_certain { Severity::Critical } else { Severity::Warning },
        identity: Identity { function: route.handler.clone(), code, ..Identity::default() },
        ..Candidate::new(place, message, concern.help.to_owned())
    })
}
