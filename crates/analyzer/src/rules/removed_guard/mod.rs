//! Guards that a change takes from a route that stays, and exemptions that it gives to one.

mod comparison;
mod elsewhere;
mod opened_paths;
mod pairs;
mod texts;

use comparison::Loss;
use cycle::Severity;
use elsewhere::Elsewhere;

use crate::rules::excerpt::Excerpt;
use pairs::{Pair, pairs};
use semantic::routes::{Form, Route};
use texts::Concern;
pub use texts::{CSRF, ROUTE};

use crate::change::scope::Scope;
use crate::faults::candidate::{Candidate, Identity};
use syntax::file::Place;
use syntax::ir::Span;

fn check<'p>(scope: &Scope<'p>, concern: &Concern) -> Vec<Candidate<'p>> {
    let old_side = &scope.old;
    if old_side.files.is_empty() {
        return Vec::new();
    }
    let (old, new) =
        (old_side.project.routes(&old_side.files), scope.new.project.routes(&scope.new.files));
    let elsewhere = Elsewhere::new(scope, &old, &new);
    let new_path = |path| old_side.counterpart(path).unwrap_or_default();
    // A guard of a class or a router gives one finding, however many routes had it.
    let mut losses: Vec<(Loss<'p>, Vec<Pair<'_, 'p>>)> = Vec::new();
    for pair in pairs(&old.routes, &new.routes, new_path) {
        let Some(loss) = comparison::loss(scope, concern, &elsewhere, pair) else { continue };
        match losses.iter_mut().find(|(known, _)| known.layer.place == loss.layer.place) {
            Some((known, pairs)) if loss.is_certain && !known.is_certain => {
                known.is_certain = true;
                pairs.insert(0, pair);
            }
            Some((_, pairs)) => pairs.push(pair),
            None => losses.push((loss, vec![pair])),
        }
    }
    let opened = opened_paths::of(scope, concern, &old, &new);
    losses.iter().filter_map(|(loss, pairs)| describe(concern, loss, pairs)).chain(opened).collect()
}

fn describe<'p>(
    concern: &Concern,
    loss: &Loss<'p>,
    pairs: &[Pair<'_, 'p>],
) -> Option<Candidate<'p>> {
    let ((old, route), layer) = (pairs.first()?, &loss.layer);
    let title = if route.form == Form::PathRule { old } else { route }.title();
    let name = if layer.is_within { layer.place.excerpt() } else { layer.name.to_string() };
    let (place, mut message) = if layer.role == concern.exemption {
        (layer.place, format!("{title} {}, through `{name}`", concern.outcome))
    } else {
        let place = match route.form {
            Form::Application => line_before(layer.place, route.place).unwrap_or(route.place),
            _ => route.place,
        };
        let noun = if layer.is_within { "check" } else { "guard" };
        (place, format!("{title} has lost its {noun} `{name}`"))
    };
    let is_another =
        |it: &Route<'p>| it.form != Form::Application && !route.place.contains(it.place);
    let others = pairs.iter().filter(|(_, it)| is_another(it)).count();
    if others > 0 {
        message += &format!(", as with {}", cycle::words::count(others, "other route"));
    }
    let Span { start, end } = place.span;
    let span = Span::new(start, end.max(start + 1).min(place.file.source.line_end(start)));
    let code = format!("{} {name}", old.address);
    Some(Candidate {
        fix: (layer.role != concern.exemption && others == 0)
            .then(|| crate::fixes::proposals::guards::add(route.place, &[layer.place]))
            .flatten(),
        severity: if loss.is_certain { Severity::Critical } else { Severity::Warning },
        identity: Identity { function: route.handler.clone(), code, ..Identity::default() },
        ..Candidate::new(Place { span, ..place }, message, concern.help.to_owned())
    })
}

/// The line of the new file after which `gone` stood. A waiver needs a place on the new side.
fn line_before<'p>(gone: Place<'_>, new: Place<'p>) -> Option<Place<'p>> {
    let above = gone.file.source.bare(Span::new(0, gone.file.source.line_start(gone.span.start)));
    let lines = above.lines().rev().map(str::trim).filter(|line| line.len() > 8);
    let find =
        |line: &str| Some((new.file.source.bare_text().find(line)? as u32, line.len() as u32));
    let (start, length) = lines.take(8).find_map(find)?;
    Some(Place { span: Span::new(start, start + length), ..new })
}
