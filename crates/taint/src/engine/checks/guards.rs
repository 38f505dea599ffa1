//! Calls that a model calls guards, and lookups of a record by its id.

use syntax::ir::{Name, Node};
use syntax::text::pattern::patterns;

use crate::engine::Engine;
use crate::models::{Guard, Operands};
use crate::values::{Frame, Given, Operand, Safe, Value};

patterns! {
    /// The end of the code, or of the name, of a record's id.
    IDENTIFIER = r#"(?:(?:^|[^A-Za-z])(?:id|pk|uuid)|[a-z](?:Id|ID|Uuid))["'\])]*$"#;
}

impl<'p> Engine<'p> {
    /// The result of a call that a model calls a guard.
    pub(crate) fn guard(
        &mut self,
        frame: &Frame<'p>,
        path: &str,
        given: &Given<'p>,
    ) -> Option<Value<'p>> {
        let guards = self.models.guard.all(path);
        let guards: Vec<_> = guards
            .filter(|it| {
                it.with_code.as_ref().is_none_or(|with| self.reads_as(frame, given.span, with))
            })
            .filter(|it| self.holds(&it.when, frame, given.span))
            .collect();
        let mut result = Value::default();
        if guards.first()?.second_result {
            ["0", "1"].into_iter().for_each(|it| result.set_field(it, Value::default()));
        }
        let (mut if_true, mut if_false) = (Vec::new(), Vec::new());
        for guard in guards {
            for checked in given.select(guard.checks) {
                self.note_defence(frame, checked, self.models.kinds_named(&guard.kinds));
            }
            let (passed, failed) = self.shown_by(frame, guard, given);
            let (passed, failed) = if guard.negated { (failed, passed) } else { (passed, failed) };
            if_true.extend(passed);
            if_false.extend(failed);
        }
        Some(Value { fields: result.fields, ..Value::proving(if_true, if_false) })
    }

    /// What is safe if the guard accepts its operand, and if it does not.
    fn shown_by(
        &self,
        frame: &Frame<'p>,
        guard: &Guard,
        given: &Given<'p>,
    ) -> (Vec<Safe<'p>>, Vec<Safe<'p>>) {
        let Some(&checked) = given.select(guard.checks).first() else { return Default::default() };
        let mut others = given.select(Operands::All);
        others.retain(|it| !std::ptr::eq(*it, checked));
        if !checked.value.is_tainted() {
            // The other way round: a search of the input for a constant.
            let is_search = guard.kinds.is_empty() && !guard.negated;
            let searched = others.iter().filter(|_| is_search);
            return (
                Vec::new(),
                searched.flat_map(|it| self.lacking(&checked.value, &it.value)).collect(),
            );
        }
        // Comparing request data with request data proves nothing.
        if others.iter().any(|it| it.value.is_tainted())
            || guard.tests_type && checked.value.library_path().is_some()
        {
            return Default::default();
        }
        if guard.tests_deciding_part {
            return (self.decided_by(frame, checked.node, &checked.value), Vec::new());
        }
        if guard.doubtful {
            return (Safe::inputs(&checked.value, 0), Vec::new());
        }
        if !guard.kinds.is_empty() || !guard.except.is_empty() {
            let kinds = self.models.kinds_among(&guard.kinds, &guard.except);
            return (Safe::inputs(&checked.value, kinds), Vec::new());
        }
        if let Some(removed) = checked.node.and_then(removed_before) {
            let others = self.models.marks_where(|mark| {
                !removed.iter().any(|it| it.contains(mark.get(..1).unwrap_or(mark)))
            });
            let others = self.widened(
                others & !self.models.marks_where(|it| it.chars().all(char::is_alphabetic)),
            );
            return (Safe::inputs(&checked.value, others), Vec::new());
        }
        let safe =
            checked.node.map(|node| self.trusting(frame, node, &checked.value)).unwrap_or_default();
        (safe, Vec::new())
    }

    /// Takes the ids by which a record was found to have been looked over.
    pub(crate) fn look_up(
        &self,
        frame: &mut Frame<'p>,
        path: &str,
        given: &Given<'p>,
        result: &mut Value<'p>,
    ) {
        let Some(lookup) = self.models.lookup.first(path) else { return };
        let mut found = Vec::new();
        for Operand { value, node, keyword } in &given.arguments {
            let is_id = node.is_some_and(|it| self.reads_as(frame, it.span, &IDENTIFIER))
                || keyword.is_some_and(|it| IDENTIFIER.is_match(it.as_str()));
            // An id that was pasted into the query can make it find anything.
            let mut taints = value.all_taints();
            taints.retain(|it| {
                it.first_hole().is_none() && (is_id || IDENTIFIER.is_match(it.key.as_str()))
            });
            found.extend(Safe::inputs(&Value::tainted(taints), 0));
        }
        if lookup.raises {
            frame.state.assume_safe(&found);
        } else if !found.is_empty() {
            result.proves = Value::proving(found, Vec::new()).proves;
        }
    }
}

/// The texts that `a.replace("-", "")` and the like take out, and which its test therefore lets pass.
fn removed_before(node: &Node) -> Option<Vec<&Name>> {
    let call = node.as_call()?;
    let (text, _) = call.method().filter(|it| it.1 == "replace")?;
    let mut removed = removed_before(text).unwrap_or_default();
    removed.push(call.positional(0)?.as_text()?);
    Some(removed)
}
