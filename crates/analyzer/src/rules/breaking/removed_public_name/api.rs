//! The names that one module offers, through its re-exports.

use std::collections::{BTreeMap, BTreeSet};

use crate::file::{File, Place};
use crate::ir::*;
use crate::languages::Resolved;
use crate::project::Project;

const MAX_HOPS: usize = 16;
/// In a package with more public modules than this, only those that collect names are reread.
const FEW_MODULES: usize = 32;

#[derive(Default)]
pub struct Api<'p> {
    /// A method is listed as `Class.method`.
    pub items: BTreeMap<String, Item<'p>>,
    /// Names that still resolve without being offered as API, such as aliases.
    others: BTreeSet<String>,
    /// The classes whose members are all known.
    closed_classes: BTreeSet<String>,
    /// Part of it could not be read.
    is_open: bool,
}

#[derive(Clone)]
pub struct Item<'p> {
    /// Where the module offers it.
    pub place: Place<'p>,
    pub definition: Place<'p>,
    pub is_explicit: bool,
}

/// Whether an unchanged module may offer names from a changed one.
pub fn may_offer_more(project: &Project<'_>, path: &str, modules: usize) -> bool {
    let is_index =
        project.resolver(path).is_some_and(|it| it.import_word(path) != crate::paths::stem(path));
    modules <= FEW_MODULES || is_index
}

pub fn first_line(place: Place<'_>) -> Place<'_> {
    let end = place.span.end.min(place.file.source.line_end(place.span.start));
    Place { span: Span::new(place.span.start, end), ..place }
}

impl<'p> Item<'p> {
    pub fn headline(&self) -> Place<'p> {
        first_line(self.definition)
    }

    /// Marked deprecated or internal: above the definition, or in its first lines.
    pub fn is_deprecated(&self) -> bool {
        const HEAD_LINES: usize = 24;
        const MARKS: [&str; 5] =
            ["deprecat", "@internal", "@experimental", "@private", ":meta private:"];
        [self.place, self.definition].iter().any(|Place { file, span }| {
            let start = file.source.start_of_comments_above(span.start);
            let head = file.source.code(Span::new(start, file.source.line_end(span.end)));
            head.lines().take(HEAD_LINES + head.matches("\n *").count()).any(|line| {
                let line = line.to_lowercase();
                MARKS.iter().any(|mark| line.contains(mark))
            })
        })
    }
}

impl<'p> Api<'p> {
    pub fn of(project: &'p Project<'p>, path: &str) -> Self {
        let mut api = Self::default();
        api.add_module(project, path, true, &mut BTreeSet::new());
        api
    }

    /// Whether code that uses `name` may still work.
    pub fn may_offer(&self, name: &str, before: &Item<'_>) -> bool {
        let owner = name.split_once('.').map(|(class, _)| class);
        // A class that is gone is reported once, not once for each method.
        self.is_open
            || self.items.contains_key(name)
            || self.others.contains(name)
            || owner
                .is_some_and(|class| !before.is_explicit || !self.closed_classes.contains(class))
    }

    fn add_module(
        &mut self,
        project: &'p Project<'p>,
        path: &str,
        is_entry: bool,
        seen: &mut BTreeSet<String>,
    ) {
        if !seen.insert(path.to_owned()) {
            return;
        }
        let Ok(file) = project.file(path) else { return self.is_open = true };
        // A value that is exported as a whole may have any field.
        let exports = &file.module.exports;
        self.is_open |=
            file.module.has_computed_exports && exports.iter().any(|it| it.name == DEFAULT_EXPORT);
        let bindings = Bindings::of(&file.module.functions[TOP_LEVEL]);
        if file.language.imports_any_name() {
            self.others.extend(bindings.names().map(str::to_owned));
        }
        for export in exports.iter().filter(|it| is_entry || it.name != DEFAULT_EXPORT) {
            if let (EVERYTHING, Exported::Import(id)) = (export.name.as_str(), &export.origin) {
                match project.imported_path(file, *id) {
                    Some(path) => self.add_module(project, path, false, seen),
                    None => self.is_open = true,
                }
            } else if !export.name.starts_with('_') {
                let place = Place { file, span: export.span };
                match definition(project, file, &bindings, export, MAX_HOPS) {
                    Some((definition, class)) => {
                        let is_explicit = export.is_explicit || !is_entry;
                        self.add(&export.name, Item { place, definition, is_explicit }, class);
                    }
                    None => drop(self.others.remove(export.name.as_str())),
                }
            }
        }
    }

    fn add(&mut self, name: &str, item: Item<'p>, class: Option<ClassId>) {
        let file = item.definition.file;
        if let Some(class) =
            class.map(|id| &file.module.classes[id]).filter(|it| it.bases.is_empty())
        {
            self.closed_classes.insert(name.to_owned());
            self.others.extend(class.fields.iter().map(|field| format!("{name}.{}", field.name)));
            let methods = class.methods.iter().map(|&id| &file.module.functions[id]);
            for method in methods.filter(|it| !it.is_private && !it.is_constructor) {
                let place = Place { file, span: method.span };
                let member = Item { place, definition: place, is_explicit: item.is_explicit };
                self.items.insert(format!("{name}.{}", method.name), member);
            }
            // A property can become a plain field that a method sets.
            for &method in &class.methods {
                file.module.walk_function(method, &mut |node| {
                    if let NodeKind::Assign(assign) = &node.kind
                        && let NodeKind::Field(_, field) = &assign.target.kind
                    {
                        self.others.insert(format!("{name}.{field}"));
                    }
                });
            }
        }
        self.items.entry(name.to_owned()).or_insert(item);
    }
}

/// Where an exported name is defined, and its class if it is one. `None` if it leads nowhere.
fn definition<'p>(
    project: &'p Project<'p>,
    file: &'p File,
    bindings: &Bindings<'p>,
    export: &Export,
    hops: usize,
) -> Option<(Place<'p>, Option<ClassId>)> {
    let here = Place { file, span: export.span };
    let import = match &export.origin {
        Exported::Import(id) => *id,
        Exported::FieldOfDefault => return Some((here, None)),
        Exported::Local(name) => match bindings.definitions(name).last() {
            Some(Definition::Assigned(node, assign)) => match assign.value.kind {
                NodeKind::Import(id) => id,
                NodeKind::Class(id) => return Some((Place { file, span: node.span }, Some(id))),
                _ => return Some((Place { file, span: node.span }, None)),
            },
            _ => return Some((here, None)),
        },
    };
    let Some(Resolved::File { path, member: Some(member) }) = project.imports(file).get(import)
    else {
        return Some((here, None));
    };
    let Some(next) = project.file(path).ok().filter(|_| hops > 0) else {
        return Some((here, None));
    };
    let inner = Bindings::of(&next.module.functions[TOP_LEVEL]);
    if let Some(export) = next.module.exports.iter().find(|it| it.name == *member) {
        return definition(project, next, &inner, export, hops - 1);
    }
    let may_exist = member == DEFAULT_EXPORT
        || next.module.has_computed_exports
        || next.module.exports.iter().any(|it| it.name == EVERYTHING)
        || crate::source::has_word(&next.source.text, member);
    may_exist.then_some((here, None))
}
