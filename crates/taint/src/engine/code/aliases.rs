//! Two names for one object: request data that is written through one is read through the other.

use syntax::ir::{Name, Node, NodeKind};

use crate::engine::Engine;
use crate::values::{ANY_ITEM, Frame, Location, Referent, Value};

impl Location {
    pub fn of(node: &Node) -> Option<Self> {
        let (object, key) = match &node.kind {
            NodeKind::Name(name) => return Some(Self { root: name.clone(), keys: Vec::new() }),
            NodeKind::Field(object, name) => (object, Some(name.clone())),
            NodeKind::Index(object, key) => (object, literal_key(key)),
            _ => return None,
        };
        Some(Self::of(object)?.part(key.as_deref().unwrap_or(ANY_ITEM)))
    }

    pub fn part(mut self, key: &str) -> Self {
        self.keys.push(key.into());
        self
    }
}

impl Frame<'_> {
    /// After `target = value`.
    pub(crate) fn note_aliases(&mut self, target: &Location, value: &Node) {
        match &value.kind {
            NodeKind::Collection(_, items) => {
                for (index, item) in items.iter().enumerate().filter(|it| may_hold_name(it.1)) {
                    self.note_aliases(&target.clone().part(&index.to_string()), item);
                }
            }
            NodeKind::Record(entries) => {
                for (key, item) in entries.iter().filter(|it| may_hold_name(&it.1)) {
                    let key = literal_key(key).unwrap_or(ANY_ITEM.into());
                    self.note_aliases(&target.clone().part(&key), item);
                }
            }
            _ => match Location::of(value) {
                Some(source) if target.keys.is_empty() => self.link(&target.root, source),
                Some(source) if source.keys.is_empty() => self.link(&source.root, target.clone()),
                _ => {}
            },
        }
    }

    pub(crate) fn link(&mut self, name: &Name, location: Location) {
        let variables = &mut self.state.variables;
        let Some(value) = variables.get(name).filter(|it| it.may_change()).cloned() else { return };
        let mut aliases = variables.aliases(name).to_vec();
        if location.root != *name && !aliases.contains(&location) {
            self.state.effort += aliases.len();
            self.referrers.entry(location.root.clone()).or_default().insert(name.clone());
            aliases.push(location);
            variables.bind(name, value, aliases);
        }
    }

    /// Before `name` is given another object.
    pub(crate) fn unlink(&mut self, name: &Name) {
        for referrer in self.referrers.get(name).into_iter().flatten() {
            let variables = &mut self.state.variables;
            let mut aliases = variables.aliases(referrer).to_vec();
            self.state.effort += 1;
            if aliases.extract_if(.., |it| it.root == *name).count() > 0 {
                variables.bind(
                    referrer,
                    variables.get(referrer).cloned().unwrap_or_default(),
                    aliases,
                );
            }
        }
    }
}

pub fn literal_key(key: &Node) -> Option<Name> {
    let NodeKind::Constant(constant) = &key.kind else { return None };
    Value::from(Referent::Constant(constant.clone())).as_key()
}

fn may_hold_name(node: &Node) -> bool {
    matches!(node.kind, NodeKind::Name(_) | NodeKind::Collection(..) | NodeKind::Record(_))
}

impl<'p> Engine<'p> {
    /// Carries what the object in `name` has gained to the other places that hold it.
    pub(crate) fn write_through_aliases(&mut self, frame: &mut Frame<'p>, name: &Name, at: &Node) {
        let (mut pending, mut seen) = (vec![name.clone()], std::collections::BTreeSet::new());
        while let Some(name) = pending.pop() {
            seen.insert(name.clone());
            let variables = &frame.state.variables;
            let Some(value) = variables.get(&name) else { continue };
            let mut writes: Vec<_> =
                variables.aliases(&name).iter().map(|it| (it.clone(), value.clone())).collect();
            for referrer in frame.referrers.get(&name).into_iter().flatten() {
                let own = variables.aliases(referrer).iter().filter(|it| it.root == name);
                let location = || Location { root: referrer.clone(), keys: Vec::new() };
                writes.extend(own.filter_map(|it| Some((location(), value.at(&it.keys)?))));
            }
            frame.state.effort += writes.len();
            for (Location { root, keys }, written) in writes {
                if seen.contains(&root) {
                    continue;
                }
                let mut whole = self.variable(frame, &root, at.span);
                if whole.join_at(&keys, &written) {
                    frame.state.forget(&root);
                    frame.state.variables.insert(&root, whole);
                    frame.mutated.insert(root.clone());
                    pending.push(root);
                }
            }
        }
    }
}

impl Value<'_> {
    /// Text and numbers cannot.
    fn may_change(&self) -> bool {
        let is_text = self.fields.is_none() && self.taints.iter().any(|it| !it.structured);
        matches!(self.referent, Referent::Instance(..) | Referent::Library(_))
            || self.referent == Referent::Unknown && !is_text
    }

    /// Some item of a collection is not the one that another name stands for.
    fn at(&self, keys: &[Name]) -> Option<Self> {
        let mut keys = keys.iter();
        keys.try_fold(self, |whole, key| whole.field(key).filter(|_| key != ANY_ITEM)).cloned()
    }

    fn join_at(&mut self, keys: &[Name], written: &Self) -> bool {
        let Some((key, rest)) = keys.split_first() else { return self.join(written) };
        let mut part = self.field(key).cloned().unwrap_or_default();
        let changed = part.join_at(rest, written);
        self.set_field(key, part);
        changed
    }
}
