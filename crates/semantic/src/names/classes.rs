//! The members of a class: its own, those that other blocks add, and those that it inherits.

use rustc_hash::FxHashSet;
use syntax::file::File;
use syntax::ir::*;

use super::Symbol;
use super::symbols::Resolution;
use crate::project::Project;

pub type ClassRef<'p> = (&'p File, ClassId);

impl<'p> Project<'p> {
    /// The class that `class` is or extends as a block of methods, and then all such blocks.
    pub fn class_parts(&'p self, class: ClassRef<'p>) -> Vec<ClassRef<'p>> {
        Resolution::new(self).parts(class)
    }
}

impl<'p> Resolution<'p> {
    fn parts(&mut self, (file, id): ClassRef<'p>) -> Vec<ClassRef<'p>> {
        let class = &file.module.classes[id];
        let principal = match class.role {
            ClassRole::Extension if let Symbol::Class(own) = self.path(file, &class.name) => own,
            _ => (file, id),
        };
        let name = &principal.0.module.classes[principal.1].name;
        let mut parts = vec![principal];
        for file in [principal.0].into_iter().chain(self.project.neighbours(principal.0, name)) {
            for (id, block) in file.module.classes.iter().enumerate() {
                // It may name the class by a path.
                let adds_to_it = block.role == ClassRole::Extension
                    && (block.name == *name
                        || block.name.ends_with(name.as_str())
                            && matches!(self.path(file, &block.name), Symbol::Class(it) if it == principal));
                parts.extend(Some((file, id)).filter(|it| adds_to_it && *it != principal));
            }
        }
        parts
    }

    /// `None` if no class of the repository in its lineage has the member.
    pub(super) fn class_member(&mut self, class: ClassRef<'p>, name: &str) -> Option<Symbol<'p>> {
        let (mut pending, mut visited) = (vec![class], FxHashSet::default());
        while let Some(class) = pending.pop() {
            if !visited.insert(class) {
                continue;
            }
            let parts = self.parts(class);
            if let Some(member) = parts.iter().find_map(|it| self.own_member(*it, name)) {
                return Some(member);
            }
            for &(file, id) in parts.iter().rev() {
                for base in file.module.classes[id].bases.iter().rev() {
                    if let Symbol::Class(base) = self.expression(file, TOP_LEVEL, base) {
                        pending.push(base);
                    }
                }
            }
        }
        None
    }

    fn own_member(&mut self, (file, id): ClassRef<'p>, name: &str) -> Option<Symbol<'p>> {
        let (functions, class) = (&file.module.functions, &file.module.classes[id]);
        let is_named =
            |it: &&FunctionId| functions[**it].name == name && !functions[**it].is_constructor;
        let mut methods = class.methods.iter().filter(is_named);
        if let Some(&method) = methods.next() {
            // Which overload is meant depends on the arguments, and a getter stands for its result.
            let is_plain = methods.next().is_none() && !functions[method].is_getter;
            return Some(if is_plain { Symbol::Function(file, method) } else { Symbol::Unknown });
        }
        let field = class.fields.iter().find(|it| it.name == name)?;
        Some(match &field.value {
            Some(value) => self.anywhere(file, value),
            None => self.instance(file, field.ty.as_ref()),
        })
    }
}
