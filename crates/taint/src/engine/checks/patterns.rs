//! Calls that test or rewrite data by a pattern, judged by what the pattern admits.

use syntax::ir::{Constant, Name};
use syntax::text::pattern::patterns;

use crate::engine::Engine;
use crate::models::{Kinds, Matcher, Operands, Reading};
use crate::regexes::Expression;
use crate::values::{Frame, Given, Operand, Referent, Safe, Value};

patterns! {
    /// A replacement that puts the match back, with no backslash before it.
    REINSERTION = r"(^|[^\\])(\$[&\d{]|\\\d|\\g<)";
}

impl<'p> Engine<'p> {
    /// Lets a compiled pattern carry its text, as `/text/flags`.
    pub(crate) fn compile(&self, path: &str, given: &Given<'p>, result: &mut Value<'p>) {
        let Some(compiler) = self.models.compiler.first(path) else { return };
        let operands = given.select(compiler.pattern);
        result.likely = if compiler.pairs {
            let texts = operands.iter().step_by(2).map(|it| it.value.text().cloned());
            texts.collect::<Option<Vec<_>>>().map(|it| format!("/{}/", any_of(&it)).into())
        } else {
            let flags = given.positional().nth(1).and_then(|it| it.value.text());
            operands.first().and_then(|it| match compiled(&it.value) {
                Some(_) => it.value.text().cloned(),
                None => Some(format!("/{}/{}", it.value.text()?, flags.map_or("", |it| it)).into()),
            })
        };
    }

    pub(super) fn expression(&self, pattern: &Value<'p>, reading: Reading) -> Option<Expression> {
        let source = match (compiled(pattern), reading) {
            (Some((source, flags)), _) => return Expression::parse(source, flags),
            (None, Reading::Text) => any_of(&self.texts_of(pattern)?),
            (None, Reading::Characters) => {
                let all = self.texts_of(pattern)?.concat();
                any_of(&Vec::from_iter(all.chars().map(|it| it.to_string().into())))
            }
            (None, _) => pattern.text()?.to_string(),
        };
        Expression::parse(&source, "")
    }

    /// The result of a call that tests request data against a pattern.
    pub(crate) fn match_pattern(
        &mut self,
        frame: &Frame<'p>,
        path: &str,
        given: &Given<'p>,
    ) -> Option<Value<'p>> {
        let matcher = self.models.matcher.first(path)?;
        let checked = *given.select(matcher.checks).first().filter(|it| it.value.is_tainted())?;
        let pattern = *given.select(matcher.pattern).first()?;
        let vetted = || Safe::inputs(&checked.value, 0);
        let Some(expression) = self.expression(&pattern.value, matcher.reads) else {
            let is_chosen = pattern.value.is_tainted() && matcher.pattern != matcher.checks;
            return (!is_chosen).then(|| Value::proving(vetted(), vetted()));
        };
        let mut if_true = self.shown_by_match(frame, matcher, &expression, checked);
        let mut if_false = self.shown_by_mismatch(frame, matcher, &expression, checked);
        // A host is known by its end. Any other test of one may be for the hosts that are refused.
        if checked.value.resembles & self.models.addresses() != 0 {
            if_true.extend(match expression.is_anchored_at_end(matcher.reads) {
                true => self.decided_by(frame, checked.node, &checked.value),
                false => vetted(),
            });
            if_false.extend(vetted());
        }
        let extracted = matcher.extracts.then(|| {
            let found = checked.value.cleared_for(self.marks_lacked_by_match(&expression));
            // Which group is read is not followed.
            let is_whole = expression.is_anchored_at_end(matcher.reads);
            (if is_whole { found.vetted() } else { found }).all_taints()
        });
        let proves = Value::proving(if_true, if_false).proves;
        Some(Value { proves, ..Value::tainted(extracted.unwrap_or_default()) })
    }

    fn marks_lacked_by_match(&self, expression: &Expression) -> Kinds {
        self.widened(self.models.marks_where(|mark| !expression.admits(mark)))
    }

    /// What a text that matches is safe for, and the marks that it lacks.
    pub(super) fn cleared_by_match(&self, expression: &Expression, reading: Reading) -> Kinds {
        if !expression.is_anchored_at_start(reading) {
            return 0;
        }
        let starts = expression.starts(reading).into_iter().flatten();
        let settled = starts.map(|it| self.kinds_settled_by(&it)).reduce(|all, it| all & it);
        let is_whole = expression.is_anchored_at_end(reading);
        settled.unwrap_or(0) | if is_whole { self.marks_lacked_by_match(expression) } else { 0 }
    }

    fn shown_by_match(
        &self,
        frame: &Frame<'p>,
        matcher: &Matcher,
        expression: &Expression,
        checked: &Operand<'p>,
    ) -> Vec<Safe<'p>> {
        let cleared = self.cleared_by_match(expression, matcher.reads);
        let mut safe = self.shown_for(frame, matcher, checked, cleared);
        if expression.has_lookaround && cleared != Kinds::MAX {
            safe.extend(Safe::inputs(&checked.value, 0));
        }
        safe
    }

    fn shown_by_mismatch(
        &self,
        frame: &Frame<'p>,
        matcher: &Matcher,
        expression: &Expression,
        checked: &Operand<'p>,
    ) -> Vec<Safe<'p>> {
        let found = self.models.marks_where(|mark| expression.finds(mark, matcher.reads));
        let endangered = ["../", "//"].into_iter().filter(|it| expression.finds(it, matcher.reads));
        let cleared = endangered
            .fold(self.widened(found), |all, it| all | self.models.kinds_endangered_by(it));
        let mut safe = self.shown_for(frame, matcher, checked, cleared);
        // It refuses words or sequences, whose effect is not known.
        let is_search = !expression.is_anchored_at_start(matcher.reads) || expression.admits("<");
        if is_search && !expression.is_simple() && cleared != Kinds::MAX {
            safe.extend(Safe::inputs(&checked.value, 0));
        }
        safe
    }

    fn shown_for(
        &self,
        frame: &Frame<'p>,
        matcher: &Matcher,
        checked: &Operand<'p>,
        cleared: Kinds,
    ) -> Vec<Safe<'p>> {
        // An object that holds both the pattern and the text is not itself what is used later.
        match (cleared, checked.node.filter(|_| matcher.checks != matcher.pattern)) {
            (0, _) => Vec::new(),
            (Kinds::MAX, Some(node)) if Safe::path(node).is_some() => {
                self.trusting(frame, node, &checked.value)
            }
            _ => Safe::inputs(&checked.value, cleared),
        }
    }

    /// Every kind, if a text without these marks can attack none.
    pub(super) fn widened(&self, lacked: Kinds) -> Kinds {
        if self.models.is_inert_without(lacked) { Kinds::MAX } else { lacked }
    }

    /// The result of a call that may have replaced the marks in a text.
    pub(crate) fn replace(
        &mut self,
        frame: &Frame<'p>,
        path: &str,
        given: &Given<'p>,
        result: Value<'p>,
    ) -> Value<'p> {
        // With no request data, it matters only as a defence, and those are noted in entry points.
        let matters = |_: &_| self.calls == 0 || result.is_tainted();
        let Some(replacer) = self.models.replacer.first(path).filter(matters) else {
            return result;
        };
        let operand = |which: Operands| given.select(which).first().copied();
        let replacement = replacer.replacement.and_then(operand).map(|it| &it.value);
        let (Some(text), Some(pattern)) = (operand(replacer.text), operand(replacer.pattern))
        else {
            return result;
        };
        if replacement.is_some_and(Value::is_tainted)
            || !self.holds(&replacer.when, frame, given.span)
        {
            return result;
        }
        let Some(expression) = self.expression(&pattern.value, replacer.reads) else {
            let is_pattern = replacer.reads != Reading::Text || compiled(&pattern.value).is_some();
            let is_chosen = pattern.value.is_tainted() && replacer.pattern != replacer.text;
            return if is_pattern && !is_chosen { result.vetted() } else { result };
        };
        let put = replacement.and_then(|it| self.texts_of(it)).unwrap_or_default().concat();
        if replacer.once && !expression.is_global || REINSERTION.is_match(&put) {
            return result;
        }
        // A callback that is handed words as well does something else than escape.
        let is_computed =
            replacement.is_some_and(|it| matches!(it.referent, Referent::Function(..)));
        if is_computed && expression.covers("a") {
            return result;
        }
        // A quote is escaped by another, and any mark by a backslash.
        let returns =
            |mark: &str| put.contains(mark) && !put.contains('\\') && !"'\"`".contains(mark);
        let is_gone = |mark: &str| expression.covers(mark) && !returns(mark);
        let gone =
            self.models.marks_where(|mark| is_gone(mark) || mark.get(..1).is_some_and(is_gone));
        let foiled = self.models.kinds_foiled_without(gone);
        self.note_defence(frame, text, foiled);
        result
            .cleared_for(self.widened(gone))
            .without_places(foiled & !self.models.starting_places())
    }
}

/// The source and the flags of a compiled pattern.
pub(super) fn compiled<'v>(value: &'v Value<'_>) -> Option<(&'v str, &'v str)> {
    let text = value.text().filter(|_| !matches!(value.constant(), Some(Constant::Text(_))))?;
    let (source, flags) = text.strip_prefix('/')?.rsplit_once('/')?;
    (!source.is_empty() && flags.chars().all(|it| "dgimsuvy".contains(it)))
        .then_some((source, flags))
}

fn any_of(texts: &[Name]) -> String {
    Vec::from_iter(texts.iter().map(|it| regex_syntax::escape(it))).join("|")
}
