//! What declared types tell about values.

use syntax::file::{File, Place};
use syntax::ir::{
    CHECKED_TYPE, Class, ClassId, ClassRole, Constant, Field, Name, PATTERN_TYPES, Span, TOP_LEVEL,
    Type,
};

use crate::engine::Engine;
use crate::values::{ANY_ITEM, Referent, Value};

impl<'p> Engine<'p> {
    /// A value of which only its declared type is known.
    pub(crate) fn instance_of_type(&mut self, file: &'p File, ty: &Type) -> Value<'p> {
        match self.type_named(file, &ty.name) {
            Referent::Class(file, id) => Referent::Instance(file, id).into(),
            // The language's own types have no dot, and mostly no models.
            Referent::Library(path)
                if path.contains('.')
                    || self.models.knows(&format!("{path}()")) && self.enforces_types() =>
            {
                self.library(&format!("{path}()"), Place { file, span: Span::default() }).cleaned()
            }
            _ => Value::default(),
        }
    }

    pub(crate) fn type_named(&mut self, file: &'p File, name: &Name) -> Referent<'p> {
        if let Some(known) = self.types.get(&(file, name.clone())) {
            return known.clone();
        }
        let place = Place { file, span: Span::default() };
        let mut parts = name.split('.').map(Name::from);
        let first = self.outer_variable(place, TOP_LEVEL, &parts.next().unwrap_or_default());
        let referent = parts.fold(first, |outer, part| self.member(&outer, &part, place)).referent;
        if referent != Referent::Unknown {
            self.types.insert((file, name.clone()), referent.clone());
        }
        referent
    }

    pub(crate) fn enforces_types(&self) -> bool {
        !self.models.collections.inert_types.is_empty()
    }

    pub(crate) fn is_text_type(&self, file: &File, ty: &Type) -> bool {
        self.models.collections.text_types.contains(file.module.type_name(ty))
    }

    /// Numbers, enumerations and collections of them, where the language enforces that.
    pub(crate) fn is_inert(&mut self, file: &'p File, ty: &Type) -> bool {
        if ty.name == CHECKED_TYPE {
            return true;
        }
        if !self.enforces_types() || self.is_text_type(file, ty) {
            return false;
        }
        let listed = &self.models.collections.inert_types;
        let is_listed = |name: &str| listed.contains(name);
        is_listed(ty.short_name())
            || match self.type_named(file, &ty.name) {
                Referent::Class(file, id) => match &file.module.classes[id] {
                    class if class.role == ClassRole::Enumeration => true,
                    // A wrapper around one number, such as `struct UserId(i64)`.
                    Class { fields, .. } => {
                        matches!(&fields[..], [Field { name, ty: Some(ty), .. }] if name == "0" && is_listed(ty.short_name()))
                    }
                },
                // Another name for such a type.
                Referent::Library(path) if path.rsplit('.').next().is_some_and(is_listed) => true,
                _ => {
                    // A list of bytes is a text in all but name.
                    let is_byte =
                        |it: &Type| matches!(it.short_name(), "byte" | "u8" | "char" | "rune");
                    !ty.arguments.is_empty()
                        && ty.arguments.iter().all(|it| !is_byte(it) && self.is_inert(file, it))
                }
            }
    }

    /// `value`, once it is held by something of this type.
    pub(crate) fn typed(
        &mut self,
        mut value: Value<'p>,
        file: &'p File,
        ty: Option<&Type>,
    ) -> Value<'p> {
        let Some(ty) = ty else { return value };
        if PATTERN_TYPES.contains(&ty.name.as_str()) {
            return self.constrained(value, file, ty);
        }
        if value.is_tainted() && self.is_inert(file, ty) {
            return Value::default();
        }
        if self.enforces_types() && self.is_text_type(file, ty) && ty.arguments.is_empty() {
            value.taints.iter_mut().for_each(|taint| taint.structured = false);
        }
        if self.is_vague(&value) || self.is_downcast(&value, file, ty) {
            let declared = self.instance_of_type(file, ty).referent;
            if declared != Referent::Unknown {
                value.referent = declared;
            }
        }
        let is_collection =
            self.models.collections.typed_containers.contains(file.module.type_name(ty));
        if let Some(item) = ty.arguments.last().filter(|_| is_collection) {
            let item = self.instance_of_type(file, item);
            if item.referent != Referent::Unknown {
                value.set_field(ANY_ITEM, item);
            }
        }
        value
    }

    /// Whether `ty` is a relative of the value's class, but none of its ancestors.
    fn is_downcast(&mut self, value: &Value<'p>, file: &'p File, ty: &Type) -> bool {
        let (&Referent::Instance(of, id), true) = (&value.referent, self.enforces_types()) else {
            return false;
        };
        let Referent::Class(file, wanted) = self.type_named(file, &ty.name) else { return false };
        let own = self.lineage(of, id);
        file.module.classes[wanted].role == ClassRole::Class
            && !own.contains(&(file, wanted))
            && self.lineage(file, wanted).iter().any(|it| own.contains(it))
    }

    /// Whether a declared type would say more about the value than is known.
    pub(crate) fn is_vague(&self, value: &Value<'p>) -> bool {
        match &value.referent {
            Referent::Unknown => true,
            Referent::Constant(Constant::Null) => self.enforces_types(),
            Referent::Library(path) => {
                let is_made_here = path
                    .rsplit('.')
                    .next()
                    .is_some_and(|last| last.starts_with(char::is_uppercase))
                    && path.matches("()").count() == 1
                    && self.models.knows(path.trim_end_matches("()"));
                self.enforces_types()
                    && !is_made_here
                    && !self.models.knows(path)
                    && !self.models.is_type(path)
            }
            _ => false,
        }
    }

    /// Request data that a framework has converted to this type.
    pub(crate) fn converted(
        &mut self,
        input: Value<'p>,
        file: &'p File,
        ty: Option<&Type>,
    ) -> Value<'p> {
        let value = self.typed(input, file, ty);
        match value.referent.clone() {
            referent @ Referent::Instance(..) => Value { referent, ..value.restructured() },
            _ => value,
        }
    }

    /// The declared type of a field, and the file that spells it.
    pub(crate) fn field_type(
        &mut self,
        file: &'p File,
        id: ClassId,
        name: &Name,
    ) -> Option<(&'p File, &'p Type)> {
        self.lineage(file, id).iter().find_map(|&(file, id)| {
            let field = file.module.classes[id].fields.iter().find(|field| field.name == *name)?;
            Some((file, field.ty.as_ref()?))
        })
    }
}
