//! Finds the unchanged functions from which changed code can be reached.
//!
//! It goes by names, not imports, since a call may pass through an interface, a package's
//! variable or an injected field. A function too many costs only time.

mod edits;
mod holder;
mod leads;
mod search;
mod spelling;
mod uses;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use syntax::Language;
use taint::Entries;

use self::holder::Holder;
use self::leads::{Lead, Leads};
use crate::change::scope::Scope;

pub fn of<'p>(scope: &Scope<'p>) -> Vec<Entries<'p>> {
    let project = scope.new.project;
    let is_unchanged = |path: &&String| scope.is_product(path) && !scope.new.is_changed(path);
    if scope.settings.skips_callers || !project.tree.paths().iter().any(|path| is_unchanged(&path))
    {
        return Vec::new();
    }
    let (mut holders, mut followed) = (BTreeMap::<&str, Holder<'p>>::new(), BTreeSet::new());
    let mut leads = leads_to_edits(scope);
    while !leads.is_empty() {
        leads.retain(|lead| followed.insert(lead.clone()));
        let held = search::by_holder(scope, &leads);
        let fresh = held.keys().copied().filter(|path| !holders.contains_key(path));
        let fresh = project.files(&Vec::from_iter(fresh)).into_par_iter();
        holders.par_extend(fresh.map(|file| (file.path.as_str(), Holder::of(scope, file))));
        let further = holders.par_iter_mut().flat_map_iter(|(path, holder)| {
            held.get(path).map(|leads| holder.follow(leads)).unwrap_or_default()
        });
        leads = further.collect();
    }
    let rendering = renderers(scope);
    holders.retain(|path, _| !scope.new.is_changed(path) && !rendering.contains(path));
    let whole = project.files(&Vec::from_iter(rendering)).into_iter().map(Entries::all);
    holders.into_values().filter_map(Holder::entries).chain(whole).collect()
}

/// The unchanged files that may render a changed template, or one that includes it.
fn renderers<'p>(scope: &Scope<'p>) -> BTreeSet<&'p str> {
    let is_template = |path: &&str| Language::of(path) == Some(Language::Template);
    let changed =
        scope.new.files.iter().filter(|it| it.source.bare_text().contains(['{', '%', '!']));
    let mut pending: Vec<_> = changed.map(|it| it.path.as_str()).filter(is_template).collect();
    let mut found = BTreeSet::new();
    while let Some(template) = pending.pop() {
        let paths =
            scope.new.project.naming_template(template).into_iter().map(|it| it.path.as_str());
        let unchanged = paths.filter(|it| scope.is_product(it) && !scope.new.is_changed(it));
        pending.extend(unchanged.filter(|it| found.insert(*it)).filter(is_template));
    }
    found
}

fn leads_to_edits<'p>(scope: &Scope<'p>) -> BTreeSet<Lead<'p>> {
    let new = &scope.new;
    let files = new.files.par_iter().filter(|it| new.project.resolver(&it.path).is_some());
    let leads = files.flat_map_iter(|&file| {
        let before = scope.old_version(file);
        edits::between(before, file).into_iter().flat_map(move |edit| {
            let leads = Leads::to_code_of(scope, edit.file, &file.path).to(edit.subject);
            leads
                .into_iter()
                .map(move |lead| Lead { is_internal: lead.is_internal || edit.is_internal, ..lead })
        })
    });
    leads.collect()
}
