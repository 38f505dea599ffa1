//! Patterns over which a crafted text can keep the engine busy.

use syntax::file::Place;

use super::patterns::compiled;
use crate::engine::Engine;
use crate::models::{Operands, Reading};
use crate::regexes::{Growth, growth};
use crate::values::{Frame, Given, Hit, Taint, Value};

const KIND: &str = "backtracking";

impl<'p> Engine<'p> {
    /// For a call that compiles a pattern, or runs one over a text.
    pub(crate) fn check_backtracking(
        &mut self,
        frame: &mut Frame<'p>,
        path: &str,
        given: &Given<'p>,
    ) {
        let Some(run) = self.models.pattern.first(path) else { return };
        let operand = |which: Operands| given.select(which).first().map(|it| &it.value);
        let Some(pattern) = operand(run.pattern) else { return };
        let place = frame.place(given.span);
        let growth = self.growth_of(pattern, run.reads);
        // One that is compiled has been reported at that place.
        if compiled(pattern).is_none() {
            self.doubt_pattern(place, growth);
        }
        let taints = run.text.and_then(operand).filter(|_| growth > Growth::Linear);
        for taint in taints.into_iter().flat_map(|it| &it.taints).filter(|it| !it.structured) {
            let is_doubtful = taint.is_doubtful || growth < Growth::Exponential;
            let taint = Taint { is_doubtful, ..taint.clone() };
            self.record(
                frame,
                Hit { kind: KIND, taint, sink: place, callee: path.into(), site: place },
            );
        }
    }

    pub(crate) fn check_literal(&mut self, place: Place<'p>, pattern: &Value<'p>) {
        let growth = self.growth_of(pattern, Reading::Search);
        self.doubt_pattern(place, growth);
    }

    /// Polynomial growth is common, and matters where the text may be a stranger's, as in a library.
    fn doubt_pattern(&mut self, place: Place<'p>, growth: Growth) {
        if growth == Growth::Exponential
            || growth > Growth::Linear && self.project.is_published(place.file)
        {
            self.note_misuse(place, KIND, "pattern", true);
        }
    }

    fn growth_of(&mut self, pattern: &Value<'p>, reading: Reading) -> Growth {
        let Some(text) = pattern.text() else { return Growth::Linear };
        let (source, flags) = match compiled(pattern) {
            None if reading == Reading::Text => return Growth::Linear,
            parts => parts.unwrap_or((text, "")),
        };
        let is_whole = reading == Reading::Whole;
        let known = self.growths.entry((text.clone(), is_whole));
        match *known.or_insert_with(|| growth(source, flags, is_whole)) {
            Growth::Restarting if reading == Reading::Start => Growth::Linear,
            growth => growth,
        }
    }
}
