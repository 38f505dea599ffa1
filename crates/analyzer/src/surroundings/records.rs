//! What functions do to stored records, in words.

use std::collections::BTreeMap;

use semantic::project::Project;
use semantic::records::{Access, Action};

use super::passage::Unit;

pub fn described<'p>(
    project: &'p Project<'p>,
    units: impl Iterator<Item = Unit<'p>>,
) -> Vec<String> {
    let functions = units.filter_map(|unit| Some((unit.file, unit.function?)));
    let accesses = functions.flat_map(|(file, id)| project.accesses_within(file, id));
    let by_place: BTreeMap<_, _> = accesses.map(|it| (it.place.key(), describe(&it))).collect();
    by_place.into_values().collect()
}

fn describe(access: &Access<'_>) -> String {
    let verb = match access.action {
        Action::ReadOne => "reads one of",
        Action::ReadMany => "reads many of",
        Action::Count => "counts",
        Action::Create => "adds to",
        Action::Update => "updates",
        Action::Delete => "deletes from",
    };
    let (file, model) = (access.place.file, &access.model);
    let model = if model.is_empty() { "some table".to_owned() } else { format!("`{model}`") };
    // The numbers are those of placeholders.
    let words = access.criteria.split('_').filter(|it| !it.chars().all(|it| it.is_ascii_digit()));
    let choice = match Vec::from_iter(words).join(" ").as_str() {
        _ if access.action == Action::Create => String::new(),
        _ if access.reaches_every_row() => ", with no condition".to_owned(),
        "" => String::new(),
        words => format!(", chosen by: {words}"),
    };
    format!("{}:{} {verb} {model}{choice}", file.path, file.source.line(access.place.span.start))
}
