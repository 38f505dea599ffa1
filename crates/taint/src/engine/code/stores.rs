//! Assignments, patterns and writes into objects.

use syntax::ir::{Assign, Node, NodeKind, Operator, Shape};

use super::aliases::literal_key;
use crate::engine::Engine;
use crate::values::{ANY_ITEM, Frame, Location, Referent, Safe, Value, access_path};

/// Every join compares these lists, and a function that fills in an object would make them long.
const MAX_KNOWN_SAFE: usize = 24;

impl<'p> Engine<'p> {
    pub(crate) fn assign(
        &mut self,
        frame: &mut Frame<'p>,
        node: &'p Node,
        assign: &'p Assign,
    ) -> Value<'p> {
        let (value, parts) = match paired(assign) {
            // In a collection they would lose their constants.
            Some(nodes) => {
                let parts: Vec<_> = nodes.iter().map(|it| self.evaluate(frame, it)).collect();
                (Value::default(), parts)
            }
            None => (self.evaluate(frame, &assign.value), Vec::new()),
        };
        let value = self.typed(value, frame.file, assign.ty.as_ref());
        self.assign_to_library(frame, node, assign, &value);
        // This only gives the variable a type.
        if let Some(name) = assign.target.as_name().filter(|it| assign.value.as_name() == Some(it))
        {
            frame.state.variables.insert(name, value.clone());
            return value;
        }
        // A new variable does not have the type of the one that it hides.
        for name in assign.target.bound_names().into_iter().filter(|_| assign.is_block_scoped) {
            frame.state.variables.remove(name);
        }
        match &assign.target.kind {
            NodeKind::Collection(_, targets) if !parts.is_empty() => {
                targets.iter().zip(parts).for_each(|(it, part)| self.store(frame, it, part));
            }
            _ => {
                self.store(frame, &assign.target, value.clone());
                Location::of(&assign.target).inspect(|it| frame.note_aliases(it, &assign.value));
            }
        }
        value
    }

    pub(crate) fn store(&mut self, frame: &mut Frame<'p>, target: &'p Node, value: Value<'p>) {
        let place = frame.place(target.span);
        match &target.kind {
            NodeKind::Name(name) => {
                let mut value = value;
                // A variable keeps the type that it was declared with.
                if let Some(old) = frame.state.variables.get(name).filter(|_| self.enforces_types())
                    && self.is_vague(&value)
                    && matches!(old.referent, Referent::Instance(..) | Referent::Library(_))
                {
                    value.referent = old.referent.clone();
                }
                frame.state.forget(name);
                frame.unlink(name);
                frame.state.variables.bind(name, value, Vec::new());
            }
            NodeKind::Field(object, name) => self.store_part(frame, target, object, name, value),
            NodeKind::Index(object, key) => {
                let key = self.evaluate(frame, key).as_key();
                self.store_part(frame, target, object, key.as_deref().unwrap_or(ANY_ITEM), value);
            }
            NodeKind::Collection(Shape::Results, patterns) => {
                let has_positions =
                    value.field("0").is_some() && value.field("1").is_some() && patterns.len() > 1;
                for (index, pattern) in patterns.iter().enumerate() {
                    let mut part = match (has_positions, index) {
                        (true, _) => value.part(Some(&index.to_string().into()), place),
                        (false, 0) => value.clone(),
                        (false, _) => Value::default(),
                    };
                    if index == 0 && part.referent == Referent::Unknown {
                        part.referent = value.referent.clone();
                    }
                    if has_positions && index + 1 == patterns.len() {
                        part.proves.clone_from(&value.proves);
                    }
                    self.store(frame, pattern, part);
                }
            }
            NodeKind::Collection(_, patterns) => {
                let mut positions_are_known = true;
                for (index, pattern) in patterns.iter().enumerate() {
                    positions_are_known &= !matches!(pattern.kind, NodeKind::Spread(_));
                    let key = positions_are_known.then(|| index.to_string().into());
                    self.store(frame, pattern, value.part(key.as_ref(), place));
                }
            }
            NodeKind::Record(entries) => {
                for (key, pattern) in entries {
                    let part = match key.as_text() {
                        Some(key) => self.member(&value, key, frame.place(pattern.span)),
                        None => value.clone(),
                    };
                    self.store(frame, pattern, part);
                }
            }
            NodeKind::Spread(pattern) => self.store(frame, pattern, value.restructured()),
            NodeKind::Binary(Operator::Or, pattern, default) => {
                let default = self.evaluate(frame, default);
                self.store(frame, pattern, Value::any_of([value, default]));
            }
            _ => {}
        }
    }

    fn store_part(
        &mut self,
        frame: &mut Frame<'p>,
        target: &Node,
        object: &'p Node,
        key: &str,
        value: Value<'p>,
    ) {
        let is_safe = !value.is_tainted();
        self.update(frame, object, &mut |whole| whole.set_field(key, value.clone()));
        if let Some(path) = access_path(target) {
            frame.state.forget(&path);
            if is_safe && frame.state.checked.len() < MAX_KNOWN_SAFE {
                frame.state.assume_safe(&[Safe::Path(path)]);
            }
        }
    }

    /// Changes the object that `node` names, if it names one.
    pub(crate) fn update(
        &mut self,
        frame: &mut Frame<'p>,
        node: &'p Node,
        change: &mut dyn FnMut(&mut Value<'p>),
    ) {
        let (object, key) = match &node.kind {
            NodeKind::Name(name) => {
                let mut value = self.variable(frame, name, node.span);
                let before = value.clone();
                change(&mut value);
                let has_aliases = frame.referrers.contains_key(name)
                    || !frame.state.variables.aliases(name).is_empty();
                let has_gained = has_aliases && value.has_taint_beyond(&before);
                frame.state.checked.retain(|known| *known != Safe::Path(name.clone()));
                frame.state.variables.insert(name, value);
                frame.mutated.insert(name.clone());
                if has_gained {
                    self.write_through_aliases(frame, name, node);
                }
                return;
            }
            NodeKind::Field(object, name) => (object, name.clone()),
            NodeKind::Index(object, key) => (object, literal_key(key).unwrap_or(ANY_ITEM.into())),
            _ => return,
        };
        let mut part = self.evaluate(frame, node);
        change(&mut part);
        let path = Safe::path(node);
        frame.state.checked.retain(|known| Some(known) != path.as_ref());
        self.update(frame, object, &mut |whole| whole.set_field(&key, part.clone()));
    }
}

/// The values of `a, b = x, y`.
fn paired(assign: &Assign) -> Option<&[Node]> {
    let (NodeKind::Collection(_, targets), NodeKind::Collection(_, values)) =
        (&assign.target.kind, &assign.value.kind)
    else {
        return None;
    };
    let has_spread = targets.iter().chain(values).any(|it| matches!(it.kind, NodeKind::Spread(_)));
    (targets.len() == values.len() && !has_spread && assign.ty.is_none()).then_some(values)
}
