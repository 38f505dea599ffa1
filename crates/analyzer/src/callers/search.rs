//! Which files may use a lead, to judge by their text.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use rayon::prelude::*;
use semantic::project::mentions::Text;
use syntax::Language;
use syntax::text::paths::parent;
use syntax::text::words::words;

use super::leads::{Lead, Target};
use super::spelling;
use crate::change::scope::Scope;

/// A name that more files use says little, so these must also hint at what it belongs to.
const MAX_TELLING_USES: usize = 12;
/// The same for a name of several words, which other code seldom has by chance.
const MAX_TELLING_USES_OF_PHRASE: usize = 100;

/// The files that may use the leads, each with those that it may use.
pub fn by_holder<'l, 'p>(
    scope: &Scope<'p>,
    leads: &'l BTreeSet<Lead<'p>>,
) -> BTreeMap<&'p str, Vec<&'l Lead<'p>>> {
    let mut held: BTreeMap<_, Vec<_>> = BTreeMap::new();
    leads.iter().for_each(|lead| held.entry(lead.path).or_default().push(lead));

    let mut offered = Vec::from_iter(leads.iter().filter(|lead| !lead.is_internal));
    let key = |lead: &Lead<'p>| (lead.name, lead.target, Language::of(lead.path));
    offered.sort_by_key(|lead| key(lead));
    let namesakes = offered.par_chunk_by(|a, b| key(a) == key(b));
    for (lead, paths) in namesakes.map(|it| (it[0], holders(scope, it))).collect::<Vec<_>>() {
        paths.into_iter().for_each(|path| held.entry(path).or_default().push(lead));
    }
    held
}

/// All of `leads` have one name and one language.
fn holders<'p>(scope: &Scope<'p>, leads: &[&Lead<'p>]) -> Vec<&'p str> {
    let (project, &Lead { name, path, target, .. }) = (scope.new.project, leads[0]);
    let mut texts = project.mentioning(path, name);
    if target != Target::Module
        && project.resolver(path).is_some_and(|it| it.is_kept_to_folder(name))
    {
        texts.retain(|text| leads.iter().any(|lead| parent(lead.path) == parent(&text.path)));
    }
    texts.retain(|it| spelling::may_use(&it.path, &it.bytes, name) && scope.is_product(&it.path));
    texts.retain(|it| {
        !it.path.ends_with("js")
            || !cycle::files::is_bundle(&it.path, &String::from_utf8_lossy(&it.bytes))
    });
    let is_phrase = words(name).len() > 1;
    if texts.len() > if is_phrase { MAX_TELLING_USES_OF_PHRASE } else { MAX_TELLING_USES } {
        let shared = leads.iter().filter(|lead| project.has_neighbours(lead.path, name));
        let folders: HashSet<_> = shared.map(|lead| parent(lead.path)).collect();
        let owners: BTreeSet<_> = leads.iter().flat_map(|lead| &lead.owners).collect();
        let owners_words: HashSet<_> = owners.iter().flat_map(|owner| words(owner)).collect();
        // An object from a factory or a field is seldom given its type, but is mostly named after it.
        let is_named_after_owner = |text: &Text| {
            let mut last_words =
                spelling::receivers(&text.bytes, name).filter_map(|it| words(it).pop());
            last_words.any(|word| owners_words.contains(&word))
        };
        texts.retain(|text| {
            folders.contains(parent(&text.path))
                || owners.iter().any(|owner| text.has(owner))
                || is_named_after_owner(text)
        });
    }
    texts.into_iter().map(|text| text.path.as_str()).collect()
}
