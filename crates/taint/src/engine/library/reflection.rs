//! Modules and members that code names by a text which it computes.

use syntax::Language;
use syntax::ir::{Name, Node, TOP_LEVEL};

use crate::engine::Engine;
use crate::values::{Frame, Given, Referent, Value};

impl<'p> Engine<'p> {
    /// Whatever has a name that starts as the text does.
    pub(crate) fn reflect(
        &mut self,
        frame: &Frame<'p>,
        path: &str,
        given: &Given<'p>,
    ) -> Option<Value<'p>> {
        self.models.reflection.first(path)?;
        let (owner, name) = match &given.arguments[..] {
            [name] => (None, name),
            [owner, name, ..] => (Some(&owner.value), name),
            [] => return None,
        };
        let (start, is_whole) = match name.value.text() {
            Some(text) => (text.clone(), true),
            None => (self.start_of(frame, name.node?), false),
        };
        let place = frame.place(given.span);
        let Some(owner) = owner else { return self.modules(&start, is_whole) };
        if is_whole {
            return Some(self.member(owner, &start, place));
        }
        let mut found = Vec::new();
        for referent in owner.referents() {
            let names: Vec<&Name> = match *referent {
                Referent::Module(file) => {
                    let functions = file
                        .module
                        .functions
                        .iter()
                        .filter(|it| it.parent == Some(TOP_LEVEL) && it.class.is_none());
                    let classes = file.module.classes.iter().map(|it| &it.name);
                    functions.map(|it| &it.name).chain(classes).collect()
                }
                // With no start, it is far more often a field that is read.
                Referent::Instance(file, id) | Referent::Class(file, id) if !start.is_empty() => {
                    file.module.classes[id]
                        .methods
                        .iter()
                        .map(|it| &file.module.functions[*it].name)
                        .collect()
                }
                _ => Vec::new(),
            };
            for name in names.into_iter().filter(|it| it.starts_with(start.as_str())) {
                found.push(self.member(&referent.clone().into(), name, place));
            }
        }
        (!found.is_empty()).then(|| Value::any_of(found))
    }

    fn start_of(&self, frame: &Frame<'p>, node: &'p Node) -> Name {
        let parts = self.project.string_parts(frame.file, node);
        parts.first().and_then(|it| it.1.as_text()).cloned().unwrap_or_default()
    }

    /// The Python modules of that name, or those in the package that the start names.
    fn modules(&self, start: &str, is_whole: bool) -> Option<Value<'p>> {
        let start =
            Some(start.replace('.', "/")).filter(|it| it.contains('/') && !it.starts_with('/'))?;
        let is_named = |path: &&String| {
            let rest = path.split_once(&start).filter(|it| it.0.is_empty() || it.0.ends_with('/'));
            rest.is_some_and(|(_, rest)| if is_whole { rest == ".py" } else { !rest.contains('/') })
                && Language::of(path) == Some(Language::Python)
        };
        let paths = self.project.tree.paths().iter().filter(is_named);
        let modules: Vec<_> = paths.filter_map(|it| self.project.file(it).ok()).collect();
        (!modules.is_empty())
            .then(|| Value::any_of(modules.into_iter().map(|it| Referent::Module(it).into())))
    }
}
