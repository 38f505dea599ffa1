//! Calls and properties that a model calls sanitizers.

use syntax::ir::Name;

use crate::engine::Engine;
use crate::models::{NORMALISED, Sanitizer};
use crate::values::{Frame, Given, Operand, Safe, Value, member_path};

impl<'p> Engine<'p> {
    pub(crate) fn sanitize(
        &mut self,
        frame: &mut Frame<'p>,
        path: &str,
        given: &Given<'p>,
        mut result: Value<'p>,
    ) -> Value<'p> {
        for sanitizer in self.models.sanitizer.all(path) {
            if !self.applies(sanitizer, frame, given) {
                continue;
            }
            let first = given.arguments.first();
            let first = sanitizer.operand.map_or(first, |it| given.select(it).first().copied());
            // With a pattern as its argument, or none, it cleans its receiver.
            let operand = first.filter(|_| sanitizer.with.is_none()).unwrap_or(&given.receiver);
            let kinds = self.models.kinds_named(&sanitizer.kinds);
            // A request is no value that its getter defends.
            if operand.value.library_path().is_none_or(|it| !self.models.is_type(it)) {
                self.note_defence(frame, operand, kinds);
            }
            if sanitizer.validates {
                let Operand { value, node, .. } = first.unwrap_or(&given.receiver);
                frame.state.assume_safe(&match (kinds, node) {
                    _ if sanitizer.doubtful => Safe::inputs(value, 0),
                    (0, Some(node)) if sanitizer.except.is_empty() => {
                        self.trusting(frame, node, value)
                    }
                    _ => Safe::inputs(
                        value,
                        self.models.kinds_among(&sanitizer.kinds, &sanitizer.except),
                    ),
                });
            }
            // No model says how much of the text is left, which may still harm other kinds.
            let is_limited = kinds != 0 || sanitizer.doubtful;
            if is_limited && !result.is_tainted() && self.models.flow.first(path).is_none() {
                result.taints = operand.value.vetted().all_taints();
            }
            let cleaned = self.cleaned_by(sanitizer, &result);
            match &sanitizer.part {
                Some(part) => result.set_field(part, cleaned),
                None => result = cleaned,
            }
        }
        self.note_form(path, &mut result);
        result
    }

    fn applies(&self, sanitizer: &Sanitizer, frame: &Frame<'p>, given: &Given<'p>) -> bool {
        let first = || self.texts_of(&given.arguments.first()?.value);
        sanitizer.with.as_ref().is_none_or(|with| {
            first().is_some_and(|all| all.iter().all(|it| with.is_match(it.as_str())))
        }) && sanitizer.with_code.as_ref().is_none_or(|with| self.reads_as(frame, given.span, with))
            && self.holds(&sanitizer.when, frame, given.span)
    }

    fn cleaned_by(&self, sanitizer: &Sanitizer, value: &Value<'p>) -> Value<'p> {
        match self.models.kinds_named(&sanitizer.kinds) {
            _ if sanitizer.doubtful => value.vetted(),
            // The syntax that stood around the data has been escaped with it.
            kinds => (value
                .cleared_for(self.models.kinds_among(&sanitizer.kinds, &sanitizer.except)))
            .without_places(kinds & !self.models.starting_places()),
        }
    }

    /// Remembers that request data has become a normalised path, or the host of an address.
    fn note_form(&self, path: &str, value: &mut Value<'p>) {
        if value.is_tainted() {
            value.resembles |= self.models.kinds_decided_by(path) & self.models.addresses();
            value.resembles |= self.models.normaliser.first(path).map_or(0, |_| NORMALISED);
        }
    }

    /// `part`, which is the property `name` of `object`: a length of request data is a number, and
    /// a URL's host holds no slash.
    pub(crate) fn as_property(
        &self,
        object: &Value<'p>,
        name: &Name,
        mut part: Value<'p>,
    ) -> Value<'p> {
        let path = member_path(object, name);
        let is_plain = |it: &&Sanitizer| it.with.is_none() && it.with_code.is_none();
        let is_text = object.field(name).is_none() && object.taints.iter().all(|it| !it.structured);
        if is_text || object.library_path().is_some() {
            self.note_form(&path, &mut part);
        }
        match self.models.sanitizer.first(&path).filter(is_plain) {
            Some(sanitizer) if is_text => self.cleaned_by(sanitizer, &part),
            _ => part,
        }
    }
}
