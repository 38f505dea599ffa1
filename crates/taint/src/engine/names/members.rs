//! Fields and methods of modules, classes, instances and library objects.

use syntax::file::{File, Place};
use syntax::ir::{ClassId, FunctionId, Name, Span, TOP_LEVEL};

use super::Namespace;
use crate::engine::Engine;
use crate::models::{Source, all_but};
use crate::values::{Frame, Given, Origin, Referent, Taint, UNKNOWN_OBJECT, Value, member_path};

const MAX_PATH_BYTES: usize = 160;

impl<'p> Engine<'p> {
    /// The library object at `path`, if a model renames it or makes it a source.
    pub(crate) fn modelled(&self, path: &str, place: Place<'p>) -> Option<Value<'p>> {
        let is_read = |source: &&Source| source.into.is_none() && self.is_active(source, place);
        if let Some(source) = self.models.source.all(path).find(is_read) {
            let referent =
                self.models.alias.first(path).map(|it| Referent::Library(it.is.as_str().into()));
            return Some(Value {
                referent: referent.unwrap_or_default(),
                ..self.input_from(source, place)
            });
        }
        self.models
            .alias
            .first(path)
            .map(|alias| Referent::Library(alias.is.as_str().into()).into())
    }

    pub(crate) fn input_from(&self, source: &Source, place: Place<'p>) -> Value<'p> {
        let [only, except] = [&source.kinds, &source.except].map(|it| self.models.kinds_named(it));
        Value::tainted([Taint {
            cleared: if only == 0 { except } else { all_but(only) | except },
            is_doubtful: source.doubtful,
            provenance: source.from,
            ..Taint::new(Origin::Source(place), source.structured)
        }])
    }

    pub(crate) fn library(&self, path: &str, place: Place<'p>) -> Value<'p> {
        self.modelled(path, place).unwrap_or_else(|| {
            let is_useful = path.len() <= MAX_PATH_BYTES && !path.starts_with(UNKNOWN_OBJECT);
            if is_useful { Referent::Library(path.into()).into() } else { Value::default() }
        })
    }

    pub(crate) fn read_field(
        &mut self,
        frame: &mut Frame<'p>,
        object: &Value<'p>,
        name: &Name,
        span: Span,
    ) -> Value<'p> {
        let value = self.member(object, name, frame.place(span));
        match (&object.referent, &value.referent) {
            (Referent::Instance(..), &Referent::Function(file, id))
                if file.module.functions[id].is_getter =>
            {
                self.invoke(frame, (file, id), Given::method_of(object.clone(), span)).0
            }
            _ => value,
        }
    }

    pub(crate) fn member(
        &mut self,
        object: &Value<'p>,
        name: &Name,
        place: Place<'p>,
    ) -> Value<'p> {
        let mut part = object.part(Some(name), place);
        if let (&Referent::Instance(file, id), true) = (&object.referent, part.is_tainted())
            && let Some((file, ty)) = self.field_type(file, id, name)
        {
            part = self.converted(part, file, Some(ty));
            if !part.is_tainted() || matches!(part.referent, Referent::Instance(..)) {
                return part;
            }
        }
        if object.field(name).is_some()
            && (part.referent != Referent::Unknown || object.library_path().is_some())
        {
            return part;
        }
        let declared = match object.referent {
            Referent::Module(file) => self.exported(file, name, place),
            Referent::Class(file, id) | Referent::Instance(file, id) => {
                self.class_member(file, id, name).or_else(|| {
                    let path = self.inherited_path(file, id, name)?;
                    Some(self.library(&path, place))
                })
            }
            _ => None,
        };
        let declared = declared.unwrap_or_else(|| self.library(&member_path(object, name), place));
        if declared.is_tainted() || !part.is_tainted() && part.fields.is_none() {
            let mut value = Value { resembles: declared.resembles | part.resembles, ..declared };
            part.taints.into_iter().for_each(|taint| _ = value.add_taint(taint));
            return value;
        }
        let mut part = self.as_property(object, name, part);
        part.referent = declared.without_constant().referent;
        part
    }

    pub(crate) fn class_member(
        &mut self,
        file: &'p File,
        id: ClassId,
        name: &Name,
    ) -> Option<Value<'p>> {
        let key = (file, Namespace::Class(id), name.clone());
        if let Some(known) = self.statics.get(&key) {
            return known.clone();
        }
        self.statics.insert(key.clone(), None);
        let lineage = self.lineage(file, id);
        let found = self.apart(|engine| {
            lineage.iter().find_map(|&(file, id)| engine.own_member(file, id, name))
        });
        self.statics.insert(key, found.clone());
        found
    }

    fn own_member(&mut self, file: &'p File, id: ClassId, name: &Name) -> Option<Value<'p>> {
        let class = &file.module.classes[id];
        if let Some(&method) =
            class.methods.iter().find(|&&it| file.module.functions[it].name == *name)
        {
            return Some(Referent::Function(file, method).into());
        }
        let Some(field) = class.fields.iter().find(|field| field.name == *name) else {
            // An embedded struct is also a field, under its type's name.
            let base = class.bases.iter().find(|base| base.last_name() == Some(name))?;
            return match self.evaluate(&mut Frame::new(file, TOP_LEVEL, None), base).referent {
                Referent::Class(file, id) => Some(Referent::Instance(file, id).into()),
                _ => None,
            };
        };
        let initial = field
            .value
            .as_ref()
            .map(|it| self.evaluate(&mut Frame::new(file, TOP_LEVEL, None), it));
        let value = self.typed(initial.unwrap_or_default(), file, field.ty.as_ref());
        Some(if name.contains(char::is_lowercase) { value.without_constant() } else { value })
    }

    pub(crate) fn constructor(
        &mut self,
        file: &'p File,
        id: ClassId,
    ) -> Option<(&'p File, FunctionId)> {
        self.lineage(file, id).iter().find_map(|&(file, id)| {
            let mut methods = file.module.classes[id].methods.iter();
            methods.find(|&&it| file.module.functions[it].is_constructor).map(|&it| (file, it))
        })
    }

    /// An instance as its constructor leaves it when nothing is known of the arguments.
    pub(crate) fn typical_instance(&mut self, file: &'p File, id: ClassId) -> Value<'p> {
        let (file, id) = self.principal(file, id);
        if let Some(known) = self.instances.get(&(file, id)) {
            return known.clone();
        }
        self.instances.insert((file, id), Referent::Instance(file, id).into());
        let given = Given::method_of(Value::default(), Span::default());
        let frame = &mut Frame::new(file, TOP_LEVEL, None);
        let instance = self.apart(|engine| engine.construct(frame, file, id, given));
        self.instances.insert((file, id), instance.clone());
        instance
    }
}
