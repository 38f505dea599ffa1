//! Adds the import that a fix needs, where the language's usual formatter would put it.

pub(super) mod go;
pub(super) mod java;
pub(super) mod javascript;
mod python;
pub(super) mod rust;

use syntax::Language;
use syntax::file::File;
use syntax::ir::*;

use super::Edit;

/// A module or one of its members, and the name by which a fix uses it.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    module: &'a str,
    member: Option<&'a str>,
    name: &'a str,
}

impl<'a> Wanted<'a> {
    pub fn module(module: &'a str) -> Self {
        Self { module, member: None, name: module }
    }

    pub fn member(module: &'a str, member: &'a str) -> Self {
        Self { module, member: Some(member), name: member }
    }

    pub fn named(self, name: &'a str) -> Self {
        Self { name, ..self }
    }

    /// The edits that give the name this meaning at `place`, which are none if it has it already.
    /// `None` if the file uses the name for something else.
    pub fn import(self, file: &File, place: Span) -> Option<Vec<Edit>> {
        let bindings: Vec<_> = file.module.functions.iter().map(Bindings::of).collect();
        let is_it = |definition: &Definition<'_>| {
            let Definition::Assigned(_, assign) = definition else { return false };
            matches!(assign.value.kind, NodeKind::Import(id) if self.is_given_by(file, id, self.member))
        };
        let mut scopes = bindings.iter().map(|it| it.definitions(self.name));
        let outermost = scopes.next()?;
        if !outermost.iter().all(is_it) || scopes.any(|it| !it.is_empty()) {
            return None;
        }
        if file.language == Language::Go && go::name_of(file, self.module) == Some(self.name) {
            return Some(Vec::new());
        }
        let mut imports = 0..file.module.imports.len();
        let is_opened = self.member == Some(self.name)
            && imports.any(|id| self.is_given_by(file, id, Some(EVERYTHING)));
        match file.language {
            Language::Rust if rust::is_in_inline_module(file, place) => None,
            _ if !outermost.is_empty() || is_opened => Some(Vec::new()),
            Language::Python | Language::Go => Some(vec![self.deferred()]),
            Language::Java => java::add(file, self),
            Language::Rust => rust::add(file, self),
            _ => None,
        }
    }

    fn deferred(self) -> Edit {
        let text = [self.module, self.member.unwrap_or_default(), self.name].join(" ");
        Edit { is_import: true, ..Edit::insert(0, text) }
    }

    fn is_given_by(self, file: &File, id: ImportId, member: Option<&str>) -> bool {
        let import = &file.module.imports[id];
        (import.specifier.as_str(), import.member.as_deref()) == (self.module, member)
            && (import.timing != Timing::TypeOnly || file.language != Language::Python)
    }
}

/// The edits for an import that was deferred.
pub fn placed(file: &File, import: &Edit) -> Vec<Edit> {
    let [module, member, name] = import.text.split(' ').collect::<Vec<_>>()[..] else {
        return Vec::new();
    };
    match file.language {
        Language::Go => vec![go::added(file, name, module)],
        _ => python::add(
            file,
            Wanted { module, member: Some(member).filter(|it| !it.is_empty()), name },
        ),
    }
}

pub fn uses_library(file: &File, library: &str) -> bool {
    file.module.imports.iter().any(|it| it.specifier.split('.').next() == Some(library))
}
