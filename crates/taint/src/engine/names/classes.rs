//! What classes extend and implement, and so which method a call means.

use std::rc::Rc;

use semantic::names::ClassRef;
use semantic::project::mentions::offsets;
use syntax::file::File;
use syntax::ir::{ClassId, ClassRole, Function, Name, TOP_LEVEL};
use syntax::text::words::names_in;

use crate::engine::Engine;
use crate::values::{Callee, Frame, Given, Referent};

impl<'p> Engine<'p> {
    /// The class that an extension adds to; any other class is its own.
    pub(crate) fn principal(&mut self, file: &'p File, id: ClassId) -> ClassRef<'p> {
        let class = &file.module.classes[id];
        if class.role == ClassRole::Extension
            && let Referent::Class(file, id) = self.type_named(file, &class.name)
        {
            return (file, id);
        }
        (file, id)
    }

    /// The class, its extensions and the classes that it extends, nearest first.
    pub(crate) fn lineage(&mut self, file: &'p File, id: ClassId) -> Rc<[ClassRef<'p>]> {
        if let Some(known) = self.lineages.get(&(file, id)) {
            return known.clone();
        }
        // A base may be named through a member of the class itself.
        self.lineages.insert((file, id), Rc::new([(file, id)]));
        self.open_lineages += 1;
        let (mut classes, mut next) = (vec![self.principal(file, id)], 0);
        if classes[0] != (file, id) {
            classes.push((file, id));
        }
        while let Some(&(file, id)) = classes.get(next) {
            let bases = self.bases(file, id).into_iter().filter_map(|base| match base {
                Referent::Class(file, id) => Some((file, id)),
                _ => None,
            });
            for relative in self.project.class_parts((file, id)).into_iter().chain(bases) {
                if !classes.contains(&relative) {
                    classes.push(relative);
                }
            }
            next += 1;
        }
        self.open_lineages -= 1;
        let classes: Rc<[_]> = classes.into();
        self.lineages.insert((file, id), classes.clone());
        classes
    }

    fn bases(&mut self, file: &'p File, id: ClassId) -> Vec<Referent<'p>> {
        let bases = file.module.classes[id].bases.iter();
        bases
            .map(|base| self.evaluate(&mut Frame::new(file, TOP_LEVEL, None), base).referent)
            .collect()
    }

    /// The path of a member that the class inherits from a library, if a model knows it.
    pub(crate) fn inherited_path(
        &mut self,
        file: &'p File,
        id: ClassId,
        name: &str,
    ) -> Option<String> {
        let owners = self.library_bases(file, id);
        owners.iter().map(|owner| [owner, ".", name].concat()).find(|path| self.models.knows(path))
    }

    /// The paths of instances of the library classes in the class's lineage.
    fn library_bases(&mut self, file: &'p File, id: ClassId) -> Rc<[String]> {
        if let Some(known) = self.library_bases.get(&(file, id)) {
            return known.clone();
        }
        let lineage = self.lineage(file, id);
        let bases: Vec<_> = lineage.iter().flat_map(|&(file, id)| self.bases(file, id)).collect();
        let owner = |base| {
            let Referent::Library(base) = base else { return None };
            let instance = format!("{base}()");
            Some(self.models.alias.first(&instance).map_or(instance, |alias| alias.is.clone()))
        };
        let owners: Rc<[_]> = bases.into_iter().filter_map(owner).collect();
        // While its lineage is being found, a class has only a part of it.
        if self.open_lineages == 0 {
            self.library_bases.insert((file, id), owners.clone());
        }
        owners
    }

    /// Among the methods of the same name, the one that takes these arguments.
    pub(crate) fn overload(
        &mut self,
        frame: &Frame<'p>,
        callee: Callee<'p>,
        given: &Given<'p>,
    ) -> Callee<'p> {
        let function = &callee.0.module.functions[callee.1];
        let (file, class) = match (&given.receiver.value.referent, function.class) {
            _ if !self.enforces_types() => return callee,
            (&Referent::Instance(file, class), Some(_)) => (file, class),
            (_, Some(class)) => (callee.0, class),
            (_, None) => return callee,
        };
        let is_namesake = |other: &Function| match function.is_constructor {
            true => other.is_constructor,
            false => other.name == function.name,
        };
        let lineage = self.lineage(file, class);
        let methods = lineage.iter().flat_map(|&(file, id)| {
            file.module.classes[id].methods.iter().map(move |&it| (file, it))
        });
        let namesakes: Vec<_> =
            methods.filter(|(file, id)| is_namesake(&file.module.functions[*id])).collect();
        if namesakes.len() < 2 {
            return callee;
        }
        let misfit = |&(file, id): &Callee<'p>| {
            let params = &file.module.functions[id].params;
            let takes_any = params.last().is_some_and(|last| last.is_rest);
            let pairs = params.iter().zip(&given.arguments);
            let clashes = pairs.filter(|(param, argument)| {
                let Some(ty) = &param.ty else { return false };
                match (&argument.value.referent, self.type_named(file, &ty.name)) {
                    (&Referent::Instance(of, id), Referent::Class(file, wanted)) => {
                        !self.lineage(of, id).contains(&(file, wanted))
                    }
                    (Referent::Instance(..), _) => self.is_text_type(file, ty),
                    (_, wanted) => {
                        argument.value.is_tainted()
                            && (matches!(wanted, Referent::Class(..)) || self.is_inert(file, ty))
                    }
                }
            });
            let is_itself = file == frame.file && frame.running.contains(&id);
            (
                params.len() != given.arguments.len() && !takes_any,
                is_itself,
                clashes.count(),
                file.module.functions[id].is_abstract,
                takes_any,
            )
        };
        namesakes.into_iter().min_by_key(misfit).unwrap_or(callee)
    }

    /// The classes that a call of an abstract method may go to, each with its method.
    pub(crate) fn implementations(
        &mut self,
        interface: ClassRef<'p>,
        name: &Name,
    ) -> Rc<[(ClassRef<'p>, Callee<'p>)]> {
        if let Some(known) = self.implementations.get(&(interface, name.clone())) {
            return known.clone();
        }
        let mut texts = self.project.mentioning(&interface.0.path, name);
        let declared = &interface.0.module.classes[interface.1];
        let is_structural = declared.role == ClassRole::StructuralInterface;
        if !is_structural {
            let heirs = self.heirs(interface);
            texts.retain(|text| heirs.iter().any(|name| text.has(name)));
        }
        // After a dot, the name is only used.
        texts.retain(|it| offsets(&it.bytes, name).any(|at| !it.bytes[..at].ends_with(b".")));
        let files = texts.iter().filter_map(|it| self.project.file_of(it));
        let mut found = Vec::new();
        for file in files.collect::<Vec<_>>() {
            for (id, function) in file.module.functions.iter().enumerate() {
                let Some(class) =
                    function.class.filter(|_| function.name == *name && !function.is_abstract)
                else {
                    continue;
                };
                let class = self.principal(file, class);
                let implements = match is_structural {
                    true => self.has_methods_of(class, interface),
                    false => self.lineage(class.0, class.1).contains(&interface),
                };
                if implements && !found.iter().any(|(known, _)| *known == class) {
                    found.push((class, (file, id)));
                }
            }
        }
        let found: Rc<[_]> = found.into();
        self.implementations.insert((interface, name.clone()), found.clone());
        found
    }

    /// The names of the class, and of all that extend or implement one of those names.
    fn heirs(&self, (file, id): ClassRef<'p>) -> Vec<&'p str> {
        let (mut names, mut next) = (vec![last_word(&file.module.classes[id].name)], 0);
        while let Some(&name) = names.get(next) {
            let mut texts = self.project.mentioning(&file.path, name);
            texts.retain(|text| {
                let is_renamed = |at: usize| text.bytes[at + name.len()..].starts_with(b" as ");
                offsets(&text.bytes, name)
                    .any(|at| may_be_base(&text.bytes[..at]) || is_renamed(at))
            });
            let modules =
                texts.iter().filter_map(|it| self.project.file_of(it)).map(|it| &it.module);
            for (module, class) in
                modules.flat_map(|it| it.classes.iter().map(move |class| (it, class)))
            {
                let mut bases = class.bases.iter().filter_map(|it| it.last_name());
                let is_heir = bases.any(|it| module.original(last_word(it)) == name);
                if is_heir && !class.name.is_empty() && !names.contains(&last_word(&class.name)) {
                    names.push(last_word(&class.name));
                }
            }
            next += 1;
        }
        names
    }

    fn has_methods_of(&mut self, class: ClassRef<'p>, (file, id): ClassRef<'p>) -> bool {
        file.module.classes[id].methods.iter().map(|&method| &file.module.functions[method]).all(|wanted| {
            let own = self.class_member(class.0, class.1, &wanted.name).map(|it| it.referent);
            matches!(own, Some(Referent::Function(file, id)) if file.module.functions[id].params.len() == wanted.params.len())
        })
    }
}

/// Some front ends keep a whole path in one name.
fn last_word(name: &str) -> &str {
    names_in(name).next_back().unwrap_or_default()
}

/// Whether a name after this text may stand in the head of a class, which spares parsing the others.
fn may_be_base(before: &[u8]) -> bool {
    let start = before.iter().rposition(|byte| b"{};".contains(byte)).unwrap_or(0);
    let head = &before[start.max(before.len().saturating_sub(1024))..];
    ["class", "extends", "implements", "impl", "trait"]
        .iter()
        .any(|it| offsets(head, it).next().is_some())
}
