//! The function that a call most likely runs, where types do not settle it.

use syntax::file::File;
use syntax::ir::{Call, FunctionId};
use syntax::text::pattern::patterns;

use super::Symbol;
use crate::project::Project;

/// A name that more files hold says too little.
const MAX_HOLDERS: usize = 12;

patterns! {
    COLLABORATOR = r"(?i)(service|svc|repo|repository|dao|store|usecase|manager|handler|controller)s?$";
}

impl<'p> Project<'p> {
    /// As `callee`. A method of an interface or of an injected object is the only one of its name.
    pub fn likely_callee(
        &'p self,
        file: &'p File,
        call: &'p Call,
    ) -> Option<(&'p File, FunctionId)> {
        match self.resolve(file, &call.callee) {
            Symbol::Function(file, id) if !file.module.functions[id].is_abstract => {
                Some((file, id))
            }
            Symbol::Function(..) | Symbol::Unknown => {
                let (object, name) = call.method()?;
                self.only_method(
                    file,
                    name,
                    object.last_name().filter(|it| COLLABORATOR.is_match(it.as_str()))?,
                )
            }
            _ => None,
        }
    }

    /// Among namesakes, that of the class which `object` is named after.
    pub fn only_method(
        &'p self,
        file: &File,
        name: &str,
        object: &str,
    ) -> Option<(&'p File, FunctionId)> {
        let holders =
            Some(self.mentioning(&file.path, name)).filter(|it| it.len() <= MAX_HOLDERS)?;
        let mut found = Vec::new();
        for file in holders.into_iter().filter_map(|it| self.file_of(it)) {
            let functions = file.module.functions.iter().enumerate();
            let named = functions.filter(|(_, it)| it.name == name && !it.is_abstract);
            found.extend(named.filter_map(|(id, it)| Some((file, id, it.class?))));
        }
        let plain = |name: &str| name.replace('_', "").to_lowercase();
        if found.len() > 1 {
            found.retain(|&(file, _, class)| {
                plain(&file.module.classes[class].name).contains(&plain(object))
            });
        }
        if let [(file, id, _)] = found[..] { Some((file, id)) } else { None }
    }
}
