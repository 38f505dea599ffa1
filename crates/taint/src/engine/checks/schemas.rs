//! Schemas that a library builds by calls or reads from declarations, and what they leave of the data that they check.

use syntax::file::{File, Place};
use syntax::ir::{Name, Node, NodeKind, PATTERN_TYPES, Span, TOP_LEVEL, Type};

use crate::engine::Engine;
use crate::models::{Admitted, Kinds, MARKS, Operands, Reading, SCHEMA, UNREAD};
use crate::regexes::Expression;
use crate::values::{ANY_ITEM, Frame, Given, Referent, Taint, Value};

impl<'p> Engine<'p> {
    /// The schema that a call builds. Its `resembles` says what it admits, and its fields are schemas.
    pub(crate) fn build_schema(&self, path: &str, given: &Given<'p>) -> Option<Value<'p>> {
        let admits = self.models.constraint.first(path).map(|it| it.admits);
        if admits.is_none() && !is_schema(&given.receiver.value) {
            return None;
        }
        let operands = given.select(Operands::All).into_iter().map(|it| &it.value);
        let schemas: Vec<_> = operands.clone().filter(|it| is_schema(it)).collect();
        let mut schema = Value::default();
        for part in &schemas {
            schema.resembles |= part.resembles;
            part.parts().for_each(|(name, it)| schema.set_field(name, it.clone()));
        }
        let first = given.arguments.first().map(|it| &it.value);
        match admits {
            None => schema.resembles |= UNREAD,
            Some(Admitted::Same) => {}
            Some(Admitted::Inert) => schema.resembles |= MARKS,
            Some(Admitted::Matching) => {
                schema.resembles |= match first.and_then(|it| self.expression(it, Reading::Search))
                {
                    Some(it) if it.has_lookaround => self.limits_of(&it) | UNREAD,
                    Some(it) => self.limits_of(&it),
                    None => UNREAD,
                }
            }
            Some(Admitted::Fields) => {
                // An object is unread until it is given its fields.
                schema.resembles &= if schema.fields.is_some() { UNREAD } else { 0 };
                let fields = first.into_iter().flat_map(Value::parts);
                fields.for_each(|(name, it)| schema.set_field(name, it.clone()));
                schema.resembles |= if schema.fields.is_none() { UNREAD } else { 0 };
            }
            Some(Admitted::Items) => {
                schema = Value::collection_of(schemas.last().copied().cloned().unwrap_or_default());
            }
            Some(Admitted::Either) => {
                let listed = operands.filter(|it| !is_schema(it)).flat_map(Value::parts);
                let choices = schemas.into_iter().chain(listed.map(|it| it.1));
                schema = Value { resembles: either(choices), ..Value::default() };
            }
        }
        // Any chain of calls has the same short path.
        let library = path.split('.').next().unwrap_or(path);
        let referent = Referent::Library(format!("{library}.Schema").into());
        Some(Value { referent, resembles: schema.resembles | SCHEMA, ..schema })
    }

    fn limits_of(&self, expression: &Expression) -> Kinds {
        match self.cleared_by_match(expression, Reading::Search) {
            Kinds::MAX => MARKS,
            cleared => cleared,
        }
    }

    /// The result of a call that checks data against a schema.
    pub(crate) fn validate(
        &mut self,
        frame: &mut Frame<'p>,
        path: &str,
        given: &Given<'p>,
    ) -> Option<Value<'p>> {
        let validation = self.models.schema.first(path)?;
        let data = *given.select(validation.data.unwrap_or(Operands::First)).first()?;
        let operands = given.select(Operands::All).into_iter().map(|it| &it.value);
        let Some(schema) = operands.into_iter().find(|it| is_schema(it)) else {
            data.node.into_iter().for_each(|it| self.narrow(frame, it, &|value| value.doubted()));
            return Some(Value::tainted(data.value.doubted().all_taints()));
        };
        let (place, objects) = (frame.place(given.span), self.models.kind_named("nosql"));
        if let Some(node) = data.node {
            // The original also keeps the fields that the schema does not name.
            self.narrow(frame, node, &|value| match admitted(schema, value, place, objects) {
                left if schema.fields.is_some() => Value { taints: value.doubted().taints, ..left },
                left => left,
            });
        }
        let parsed = admitted(schema, &data.value, place, objects);
        let Some(field) = &validation.holds else { return Some(parsed) };
        let mut result = Value::default();
        result.set_field(field, parsed);
        Some(result)
    }

    /// What is left of `value` in a field or a parameter that is declared with a pattern.
    pub(crate) fn constrained(&mut self, value: Value<'p>, file: &'p File, ty: &Type) -> Value<'p> {
        let Some(pattern) = ty.arguments.first().filter(|_| value.is_tainted()) else {
            return value;
        };
        let reading = if ty.name == PATTERN_TYPES[0] { Reading::Search } else { Reading::Whole };
        let pattern = match pattern.name.starts_with('/') {
            true => Value { likely: Some(pattern.name.clone()), ..Value::default() },
            false => self.constant_named(file, &pattern.name),
        };
        let text = value.map_taints(&mut |it| vec![Taint { structured: false, ..it.clone() }]);
        let Some(expression) = self.expression(&pattern, reading) else { return text.vetted() };
        let left = text.cleared_for(self.cleared_by_match(&expression, reading));
        if expression.has_lookaround { left.vetted() } else { left }
    }

    fn constant_named(&mut self, file: &'p File, path: &str) -> Value<'p> {
        let place = Place { file, span: Span::default() };
        let mut names = path.split('.').map(Name::from);
        let first = names.next().unwrap_or_default();
        let own = (0..file.module.classes.len()).find_map(|id| self.class_member(file, id, &first));
        let first = own.unwrap_or_else(|| self.outer_variable(place, TOP_LEVEL, &first));
        names.fold(first, |outer, name| self.member(&outer, &name, place))
    }

    fn narrow(
        &mut self,
        frame: &mut Frame<'p>,
        node: &'p Node,
        to: &dyn Fn(&Value<'p>) -> Value<'p>,
    ) {
        match &node.kind {
            NodeKind::If { then, otherwise, .. } => {
                [then].into_iter().chain(otherwise).for_each(|it| self.narrow(frame, it, to))
            }
            _ => self.update(frame, node, &mut |value| *value = to(value)),
        }
    }
}

fn is_schema(value: &Value<'_>) -> bool {
    value.resembles & SCHEMA != 0
}

/// What holds for every one of the choices. The fields of objects are not compared.
fn either<'v, 'p: 'v>(choices: impl Iterator<Item = &'v Value<'p>>) -> Kinds {
    let known =
        |it: &Value<'p>| if is_schema(it) && it.fields.is_none() { it.resembles } else { UNREAD };
    choices.map(known).reduce(|a, b| a & b | (a | b) & UNREAD).unwrap_or(UNREAD)
}

/// What is left of `data` once `schema` has accepted it. A string is safe for `objects`.
fn admitted<'p>(
    schema: &Value<'p>,
    data: &Value<'p>,
    place: Place<'p>,
    objects: Kinds,
) -> Value<'p> {
    if !is_schema(schema) {
        return data.doubted();
    }
    if schema.resembles & MARKS == MARKS {
        return Value::default();
    }
    let is_unread = schema.resembles & UNREAD != 0;
    let mut left = Value::default();
    for (name, part) in schema.parts() {
        let given = data.part((name != ANY_ITEM).then_some(name), place);
        left.set_field(name, admitted(part, &given, place, objects));
    }
    if schema.fields.is_none() {
        let as_text = |it: Taint<'p>| Taint { structured: it.structured && is_unread, ..it };
        left = Value::tainted(data.all_taints().into_iter().map(as_text)).cleared_for(
            schema.resembles & !(SCHEMA | UNREAD) | if is_unread { 0 } else { objects },
        );
    } else if is_unread {
        left.taints.clone_from(&data.taints);
    }
    if is_unread { left.doubted() } else { left }
}
