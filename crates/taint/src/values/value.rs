//! What the analysis knows about one value.

use std::collections::BTreeMap;
use std::rc::Rc;

use syntax::file::{File, Place};
use syntax::ir::{ClassId, Constant, FunctionId, Name};

use super::{Origin, Safe, Taint};
use crate::models::Kinds;

/// The field that stands for the items of a collection whose keys are unknown.
pub const ANY_ITEM: &str = "*";

/// The library path of a map that the code builds, where a loop over a map gives its keys.
pub const MAP: &str = "dict()";
/// Stands for an object of which nothing is known, at the start of a library path.
pub const UNKNOWN_OBJECT: &str = "?";

/// Further fields are kept only if they hold request data.
const MAX_PLAIN_FIELDS: usize = 32;
const MAX_FIELD_DEPTH: usize = 3;

#[derive(Clone, Default)]
pub struct Value<'p> {
    pub referent: Referent<'p>,
    /// The other functions, classes, instances and modules of the repository that it may be.
    pub alternatives: Option<Rc<Vec<Referent<'p>>>>,
    /// Taint of the value as a whole, which every part of it shares.
    pub taints: Vec<Taint<'p>>,
    pub fields: Option<Rc<BTreeMap<Name, Value<'p>>>>,
    /// The kinds of sink in whose language its constant text seems to be.
    pub resembles: Kinds,
    pub proves: Option<Rc<Proof<'p>>>,
    /// The text that it was given, where other code could have replaced that since.
    pub likely: Option<Name>,
    /// Of a list whose every position is known.
    pub length: Option<usize>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub enum Referent<'p> {
    #[default]
    Unknown,
    Constant(Constant),
    /// Something outside the repository, by the path that models use.
    Library(Name),
    Module(&'p File),
    Function(&'p File, FunctionId),
    Class(&'p File, ClassId),
    Instance(&'p File, ClassId),
}

/// What is safe if a condition is true, and if it is false.
#[derive(Clone, Default)]
pub struct Proof<'p> {
    pub if_true: Vec<Safe<'p>>,
    pub if_false: Vec<Safe<'p>>,
}

impl Proof<'_> {
    pub fn is_empty(&self) -> bool {
        self.if_true.is_empty() && self.if_false.is_empty()
    }
}

impl<'p> From<Referent<'p>> for Value<'p> {
    fn from(referent: Referent<'p>) -> Self {
        Self { referent, ..Self::default() }
    }
}

impl<'p> Value<'p> {
    pub fn tainted(taints: impl IntoIterator<Item = Taint<'p>>) -> Self {
        let mut value = Self::default();
        for taint in taints {
            value.add_taint(taint);
        }
        value
    }

    pub fn collection_of(item: Self) -> Self {
        let mut collection = Self::default();
        collection.set_field(ANY_ITEM, item);
        collection
    }

    pub fn constant(&self) -> Option<&Constant> {
        if let Referent::Constant(constant) = &self.referent { Some(constant) } else { None }
    }

    pub fn library_path(&self) -> Option<&Name> {
        if let Referent::Library(path) = &self.referent { Some(path) } else { None }
    }

    /// The field that this value selects when it is a key.
    pub fn as_key(&self) -> Option<Name> {
        match self.constant()? {
            Constant::Text(text) => Some(text.clone()),
            Constant::Integer(index) if *index >= 0 => Some(index.to_string().into()),
            _ => None,
        }
    }

    /// The text or pattern that it is, or is likely to be.
    pub fn text(&self) -> Option<&Name> {
        match self.constant() {
            Some(Constant::Text(text) | Constant::Regex(text)) => Some(text),
            _ => self.likely.as_ref(),
        }
    }

    /// The same data as an object, which no sink reads as text.
    pub fn restructured(mut self) -> Self {
        self.taints.iter_mut().for_each(|taint| taint.structured = true);
        Self { referent: Referent::Unknown, ..self }
    }

    /// Of a constant text, at a constant position.
    pub fn character(&self, position: &Self) -> Option<Constant> {
        let (Constant::Text(text), &Constant::Integer(at)) =
            (self.constant()?, position.constant()?)
        else {
            return None;
        };
        let at = usize::try_from(at).ok().filter(|_| text.is_ascii())?;
        text.get(at..=at).map(|it| Constant::Text(it.into()))
    }

    pub fn truth(&self) -> Option<bool> {
        Some(match self.constant()? {
            Constant::Null => false,
            Constant::Bool(value) => *value,
            Constant::Integer(value) => *value != 0,
            Constant::Text(text) => !text.is_empty(),
            Constant::Regex(_) => true,
        })
    }

    pub fn is_replaceable_constant(&self) -> bool {
        self.constant().is_some_and(|constant| !matches!(constant, Constant::Regex(_)))
    }

    /// For a value that code elsewhere may replace.
    pub fn without_constant(mut self) -> Self {
        self.length = None;
        if self.is_replaceable_constant() {
            self.likely = self.text().cloned();
            self.referent = Referent::Unknown;
        }
        self
    }

    pub fn parts(&self) -> impl Iterator<Item = (&Name, &Self)> {
        self.fields.iter().flat_map(|fields| fields.iter())
    }

    pub fn field(&self, name: &str) -> Option<&Self> {
        self.fields.as_ref()?.get(name)
    }

    pub fn is_tainted(&self) -> bool {
        !self.taints.is_empty() || self.parts().any(|(_, part)| part.is_tainted())
    }

    pub fn all_taints(&self) -> Vec<Taint<'p>> {
        let inner = self.parts().flat_map(|(_, part)| part.all_taints());
        self.taints.iter().cloned().chain(inner).collect()
    }

    pub fn has_taint_beyond(&self, other: &Self) -> bool {
        Self::tainted(other.all_taints()).join(&Self::tainted(self.all_taints()))
    }

    pub fn all_resemblances(&self) -> Kinds {
        self.parts().fold(self.resembles, |kinds, (_, part)| kinds | part.all_resemblances())
    }

    /// Returns whether the taint is new.
    pub fn add_taint(&mut self, taint: Taint<'p>) -> bool {
        if let Some(known) = self.taints.iter_mut().find(|known| known.is_like(&taint)) {
            known.is_doubtful |= taint.is_doubtful;
            return false;
        }
        let count = self.taints.len();
        match self.taints.iter_mut().find(|known| known.is_kin(&taint, count)) {
            Some(known) => known.widen(taint),
            None => {
                self.taints.push(taint);
                true
            }
        }
    }

    pub fn map_taints(&self, change: &mut dyn FnMut(&Taint<'p>) -> Vec<Taint<'p>>) -> Self {
        if !self.is_tainted() {
            return self.clone();
        }
        let taints = Self::tainted(self.taints.iter().flat_map(&mut *change)).taints;
        let parts = self.parts().map(|(name, part)| (name.clone(), part.map_taints(change)));
        Self { taints, fields: Some(Rc::new(parts.collect())), ..self.clone() }
    }

    pub fn doubted(&self) -> Self {
        self.map_taints(&mut |taint| vec![Taint { is_doubtful: true, ..taint.clone() }])
    }

    pub fn cleaned(&self) -> Self {
        self.map_taints(&mut |_| Vec::new())
    }

    pub fn set_field(&mut self, name: &str, value: Self) {
        let value = value.without_constant().within(MAX_FIELD_DEPTH - 1);
        let fields = Rc::make_mut(self.fields.get_or_insert_default());
        if name == ANY_ITEM {
            fields.entry(ANY_ITEM.into()).or_default().join(&value);
        } else if fields.len() < MAX_PLAIN_FIELDS || value.is_tainted() || fields.contains_key(name)
        {
            fields.insert(name.into(), value);
        }
    }

    /// Folds fields below `depth` into taint of the whole.
    pub fn within(mut self, depth: usize) -> Self {
        if self.depth() <= depth {
            return self;
        }
        if depth == 0 {
            let taints = self.all_taints().into_iter().map(|it| Taint {
                structured: true,
                is_doubtful: true,
                ..it
            });
            return Self { referent: self.referent, ..Self::tainted(taints) };
        }
        let parts = self.parts().map(|(name, part)| (name.clone(), part.clone().within(depth - 1)));
        self.fields = Some(Rc::new(parts.collect()));
        self
    }

    fn depth(&self) -> usize {
        self.parts().map(|(_, part)| part.depth() + 1).max().unwrap_or(0)
    }

    /// Widens this value to cover `other` too. Returns whether it gained taint or lost a constant.
    pub fn join(&mut self, other: &Self) -> bool {
        if let Some((own, others)) = self.length.zip(other.length).filter(|it| it.0 != it.1) {
            // What only the longer list has may stand anywhere after the end of the shorter.
            let mut other = other.clone();
            self.forget_positions_from(own.min(others));
            other.forget_positions_from(own.min(others));
            self.join(&other);
            return true;
        }
        let mut changed = self.length.is_some() && self.length != other.length;
        self.length = self.length.filter(|_| !changed);
        self.likely = self.text().filter(|text| other.text() == Some(text)).cloned();
        if self.referent != other.referent {
            changed |= self.constant().is_some();
            if matches!(self.referent, Referent::Unknown | Referent::Constant(_)) {
                self.referent = if other.constant().is_some() {
                    Referent::Unknown
                } else {
                    other.referent.clone()
                };
            }
        }
        for referent in other.referents() {
            changed |= self.add_alternative(referent);
        }
        self.resembles |= other.resembles;
        if self.proves.as_ref().map(Rc::as_ptr) != other.proves.as_ref().map(Rc::as_ptr) {
            self.proves = None;
        }
        let shares_fields =
            self.fields.as_ref().map(Rc::as_ptr) == other.fields.as_ref().map(Rc::as_ptr);
        if !shares_fields {
            changed |= self.join_fields(other);
        }
        for taint in &other.taints {
            changed |= self.add_taint(taint.clone());
        }
        changed
    }

    pub fn referents(&self) -> impl Iterator<Item = &Referent<'p>> {
        [&self.referent].into_iter().chain(self.alternatives.iter().flat_map(|it| it.iter()))
    }

    fn add_alternative(&mut self, referent: &Referent<'p>) -> bool {
        use Referent::{Class, Function, Instance, Module};
        let is_new = matches!(referent, Function(..) | Class(..) | Instance(..) | Module(_))
            && self.referents().all(|it| it != referent);
        if is_new {
            Rc::make_mut(self.alternatives.get_or_insert_default()).push(referent.clone());
        }
        is_new
    }

    /// A field hides the taint of the whole, so one that only one side has takes the other's whole.
    fn join_fields(&mut self, other: &Self) -> bool {
        let inherited = |whole: &[Taint<'p>], name: &Name| {
            Self::tainted(
                whole.iter().filter(|_| name != ANY_ITEM).map(|taint| taint.of_part(Some(name))),
            )
        };
        let mut changed = false;
        let fields = Rc::make_mut(self.fields.get_or_insert_default());
        for (name, part) in fields.iter_mut().filter(|(name, _)| other.field(name).is_none()) {
            if !other.taints.is_empty() {
                changed |= part.join(&inherited(&other.taints, name));
            }
        }
        for (name, part) in other.parts() {
            changed |= fields
                .entry(name.clone())
                .or_insert_with(|| inherited(&self.taints, name))
                .join(part);
        }
        changed
    }

    /// One value that covers all of `values`.
    pub fn any_of(values: impl IntoIterator<Item = Self>) -> Self {
        let joined = values.into_iter().reduce(|mut joined, value| {
            joined.join(&value);
            joined
        });
        joined.unwrap_or_default()
    }

    /// The part under `key`, or any part if the key is unknown. `place` is the code that reads it.
    pub fn part(&self, key: Option<&Name>, place: Place<'p>) -> Self {
        // A list that is read past its end has grown in a way that was not seen.
        let is_past_end = |key: &&Name| {
            self.length.is_some_and(|length| key.parse().is_ok_and(|index: usize| index >= length))
        };
        let key = key.filter(|key| !is_past_end(key));
        let known = key.and_then(|key| self.field(key));
        // What was stored under a computed key need not be what a fixed name reads.
        let is_named = key.is_some_and(|key| key.parse::<usize>().is_err());
        let stored = self.parts().filter(|(name, _)| key.is_none() || *name == ANY_ITEM);
        let stored = stored.map(|(name, part)| match (is_named, is_name(name)) {
            (true, _) => part.doubted(),
            (false, true) => {
                part.map_taints(&mut |it| vec![Taint { is_guessed: true, ..it.clone() }])
            }
            (false, false) => part.clone(),
        });
        let mut part = Self::any_of(known.cloned().into_iter().chain(stored));
        if known.is_some() {
            return part;
        }
        part.resembles |= self.resembles;
        for mut taint in self.taints.iter().map(|taint| taint.of_part(key)) {
            if matches!(taint.origin, Origin::Source(source) if place.contains(source)) {
                taint.origin = Origin::Source(place);
            }
            part.add_taint(taint);
        }
        part
    }
}

/// Whether a field's key is a name, as opposed to a position or any item.
pub fn is_name(key: &str) -> bool {
    key != ANY_ITEM && key.parse::<usize>().is_err()
}

pub fn member_path(object: &Value<'_>, name: &str) -> String {
    [object.library_path().map_or(UNKNOWN_OBJECT, Name::as_str), ".", name].concat()
}
