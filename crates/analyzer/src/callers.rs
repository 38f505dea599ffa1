//! Finds the unchanged files from which changed code can be reached.
//!
//! It goes by names, not imports, since a call may pass through an interface, a package's
//! variable or an injected field. A file too many costs only time.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use rayon::prelude::*;

use crate::file::File;
use crate::ir::{DEFAULT_EXPORT, Exported, Name, Node, NodeKind, Span, TOP_LEVEL};
use crate::paths::parent;
use crate::scope::Scope;
use crate::{languages, mentions};

const MAX_LEVELS: usize = 6;
const MAX_CALLERS: usize = 400;
/// A name that more files hold says little, so these must also name what it belongs to.
const MAX_TELLING_MENTIONS: usize = 12;

/// A name through which code is reached.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Lead<'p> {
    name: &'p str,
    path: &'p str,
    /// The names of its module, its class and that class's bases.
    owners: Vec<&'p str>,
}

/// Direct callers first, then theirs.
pub fn of<'p>(scope: &Scope<'p>) -> Vec<&'p File> {
    let project = scope.new.project;
    let is_unchanged = |path: &&String| scope.is_product(path) && !scope.new.is_changed(path);
    if !project.tree.paths().iter().any(|path| is_unchanged(&path)) {
        return Vec::new();
    }
    let edited = scope.new.files.par_iter().filter(|it| project.resolver(&it.path).is_some());
    let edited = edited.flat_map_iter(|&file| {
        let old = scope.new.counterpart(&file.path).and_then(|path| scope.change.old.text(path));
        let lines = edited_lines(file, &old.unwrap_or_default());
        lines.into_iter().flat_map(|offset| leads_at(scope, file, offset, true))
    });
    let mut leads: BTreeSet<_> = edited.collect();

    let (mut callers, mut followed) = (Vec::<&File>::new(), BTreeSet::new());
    for level in 1..=MAX_LEVELS {
        leads.retain(|lead| followed.insert(lead.clone()));
        let names = names_by_holder(scope, &leads);
        let called: HashSet<&str> = callers.iter().map(|file| file.path.as_str()).collect();
        let (known, mut fresh): (Vec<&str>, Vec<&str>) =
            names.keys().partition(|path| scope.new.is_changed(path) || called.contains(*path));
        fresh.truncate(MAX_CALLERS - callers.len());
        let fresh = project.files(&fresh);
        callers.extend(&fresh);
        if level == MAX_LEVELS || callers.len() == MAX_CALLERS {
            break;
        }
        let further = |file: &'p File| {
            let text = file.source.text.as_bytes();
            let names = names[file.path.as_str()].iter();
            let uses = names.flat_map(|name| mentions::offsets(text, name));
            uses.flat_map(|offset| leads_at(scope, file, offset, false)).collect::<BTreeSet<_>>()
        };
        leads = [fresh, project.files(&known)]
            .concat()
            .into_par_iter()
            .flat_map_iter(further)
            .collect();
    }
    callers
}

/// The files that may use the leads, each with the names that it holds.
fn names_by_holder<'p>(
    scope: &Scope<'p>,
    leads: &BTreeSet<Lead<'p>>,
) -> BTreeMap<&'p str, BTreeSet<&'p str>> {
    let leads = Vec::from_iter(leads);
    let namesakes = leads.par_chunk_by(|a, b| a.name == b.name && is_same_language(a.path, b.path));
    let found = namesakes.map(|leads| (leads[0].name, holders(scope, leads)));
    let mut names: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (name, paths) in found.collect::<Vec<_>>() {
        paths.into_iter().for_each(|path| _ = names.entry(path).or_default().insert(name));
    }
    names
}

fn is_same_language(a: &str, b: &str) -> bool {
    languages::index_of(a) == languages::index_of(b)
}

/// The starts of the lines that are new, or that follow another line than they did.
fn edited_lines(file: &File, old: &str) -> Vec<usize> {
    let old: Vec<&str> = [""].into_iter().chain(old.lines().map(str::trim)).collect();
    let known: HashSet<&[&str]> = old.windows(2).collect();
    let (mut offsets, mut offset, mut previous) = (Vec::new(), 0, ("", 0));
    for line in file.source.text.split_inclusive('\n') {
        let start = offset + line.len() - line.trim_start().len();
        if !known.contains(&[previous.0, line.trim()][..]) {
            offsets.extend([previous.1, start]);
        }
        (previous, offset) = ((line.trim(), start), offset + line.len());
    }
    offsets.dedup();
    offsets
}

/// All of `leads` have one name and one language.
fn holders<'p>(scope: &Scope<'p>, leads: &[&Lead<'p>]) -> Vec<&'p str> {
    let project = scope.new.project;
    let mut texts = project.mentioning(leads[0].path, leads[0].name);
    if texts.len() > MAX_TELLING_MENTIONS {
        let paths: HashSet<_> = leads.iter().map(|lead| lead.path).collect();
        let shared = leads.iter().filter(|lead| project.has_neighbours(lead.path, lead.name));
        let folders: HashSet<_> = shared.map(|lead| parent(lead.path)).collect();
        let owners: BTreeSet<_> = leads.iter().flat_map(|lead| &lead.owners).collect();
        texts.retain(|text| {
            paths.contains(text.path.as_str())
                || folders.contains(parent(&text.path))
                || owners.iter().any(|owner| text.has(owner))
        });
    }
    texts.into_iter().map(|text| text.path.as_str()).filter(|path| scope.is_product(path)).collect()
}

/// The names by which other code reaches the code at `offset`.
fn leads_at<'p>(scope: &Scope<'p>, file: &'p File, offset: usize, is_edit: bool) -> Vec<Lead<'p>> {
    let (module, span) = (&file.module, Span::new(offset as u32, offset as u32 + 1));
    let resolver = scope.new.project.resolver(&file.path);
    let module_word = resolver.map(|resolver| resolver.import_word(&file.path));
    let lead = |name: &'p str, owners: Vec<&'p str>| Lead {
        name,
        path: &file.path,
        owners: owners.into_iter().chain(module_word).collect(),
    };

    let mut around = module.scopes(module.function_at(span)).map(|id| &module.functions[id]);
    if let Some((method, class)) = around.find_map(|it| Some((it, &module.classes[it.class?]))) {
        let bases = class.bases.iter().filter_map(Node::last_name).map(Name::as_str);
        let mut owners: Vec<&str> = bases.chain([class.name.as_str()]).collect();
        owners.retain(|owner| !owner.is_empty());
        return vec![lead(if method.is_constructor { &class.name } else { &method.name }, owners)];
    }
    let statement = module.functions[TOP_LEVEL].body.iter().find(|node| node.span.contains(span));
    let mut names: Vec<&str> = Vec::new();
    statement.into_iter().flat_map(definitions).for_each(|(target, value)| match value.kind {
        // A class that only mentions a name, in a field's type say, does not call it.
        NodeKind::Class(_) if !is_edit => {}
        NodeKind::Import(id) if module.imports[id].member.is_none() && is_edit => {}
        _ => names
            .extend(target.bound_names().into_iter().chain(target.last_name()).map(Name::as_str)),
    });
    let is_default = |name: &&str| {
        *name == DEFAULT_EXPORT
            || module.exports.iter().any(|export| {
                export.name == DEFAULT_EXPORT
                    && matches!(&export.origin, Exported::Local(it) if it == name)
            })
    };
    let reexports = module.exports.iter().filter(|export| export.span.contains(span));
    let whole = module_word.filter(|_| names.iter().any(is_default));
    names.extend(reexports.map(|export| export.name.as_str()).chain(whole));
    names.retain(|name| *name != DEFAULT_EXPORT);
    names.into_iter().map(|name| lead(name, Vec::new())).collect()
}

/// The targets and values of a statement's own assignments.
fn definitions(statement: &Node) -> Vec<(&Node, &Node)> {
    match &statement.kind {
        NodeKind::Assign(assign) => vec![(&assign.target, &assign.value)],
        NodeKind::Block(nodes) | NodeKind::Unknown(nodes) => {
            nodes.iter().flat_map(definitions).collect()
        }
        _ => Vec::new(),
    }
}
