//! How much of its operands a summary is made for.
//!
//! Objects have countless shapes, most of all in a recursion. So a function that has had many
//! summaries is told less of what holds no request data, and its later calls share theirs.

use std::borrow::Cow;
use std::rc::Rc;

use crate::models::Models;
use crate::values::{Referent, Value};

const EXACT_SUMMARIES: usize = 6;
const PRUNED_SUMMARIES: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Exact,
    /// Without the fields that hold no request data.
    Pruned,
    /// Also with one level of fields only, and with no library object that no model names.
    Coarse,
    /// Of a call with no request data, which is most calls. Only what can bring some in is kept:
    /// a function, and a library object that a model names.
    Quiet,
}

impl Detail {
    pub fn after(summaries: usize) -> Self {
        match summaries {
            ..EXACT_SUMMARIES => Self::Exact,
            EXACT_SUMMARIES..PRUNED_SUMMARIES => Self::Pruned,
            _ => Self::Coarse,
        }
    }

    pub fn of<'a, 'p>(self, value: &'a Value<'p>, models: &Models) -> Cow<'a, Value<'p>> {
        let mut value = match self {
            Self::Exact => return Cow::Borrowed(value),
            Self::Pruned => return Cow::Owned(pruned(value)),
            Self::Coarse if value.is_tainted() => pruned(value).within(1),
            Self::Quiet if matches!(value.referent, Referent::Instance(..)) => Value::default(),
            Self::Coarse | Self::Quiet => Value::from(value.referent.clone()).without_constant(),
        };
        let is_named = |path: &str| models.is_type(path) || models.knows(path);
        if value.library_path().is_some_and(|path| !is_named(path)) {
            value.referent = Referent::Unknown;
        }

        Cow::Owned(value)
    }

    /// What a call wrote to `original`, with the fields of which it was not told.
    pub fn restored<'p>(self, mut written: Value<'p>, original: &Value<'p>) -> Value<'p> {
        if written.referent == Referent::Unknown && self == Self::Quiet {
            written.referent = original.clone().without_constant().referent;
        }
        if self != Self::Exact && written.taints.is_empty() {
            for (name, part) in original.parts() {
                if written.field(name).is_none() && !part.is_tainted() {
                    written.set_field(name, part.clone());
                }
            }
        }
        written
    }
}

fn pruned<'p>(value: &Value<'p>) -> Value<'p> {
    let kept = value.parts().filter_map(|(name, part)| match part.is_tainted() {
        true => Some((name.clone(), pruned(part))),
        // It hides the taint of the whole.
        false => (!value.taints.is_empty()).then(|| (name.clone(), Value::default())),
    });
    Value { fields: Some(Rc::new(kept.collect())), ..value.clone() }
}
