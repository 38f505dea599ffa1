//! What a call is given.

use syntax::file::File;
use syntax::ir::*;

use super::{ANY_ITEM, Value};
use crate::models::Operands;

pub type Callee<'p> = (&'p File, FunctionId);

/// A receiver or an argument.
#[derive(Clone, Default)]
pub struct Operand<'p> {
    pub value: Value<'p>,
    /// The code that gave it, unless a library did.
    pub node: Option<&'p Node>,
    pub keyword: Option<&'p Name>,
}

impl<'p> From<Value<'p>> for Operand<'p> {
    fn from(value: Value<'p>) -> Self {
        Self { value, ..Self::default() }
    }
}

/// What a call is given.
#[derive(Clone)]
pub struct Given<'p> {
    pub span: Span,
    pub receiver: Operand<'p>,
    pub arguments: Vec<Operand<'p>>,
    /// The kind of sink that the result goes to.
    pub sink: Option<&'static str>,
    /// Other functions may get it too, so the call does not tell where a fault lies.
    pub is_one_of_several: bool,
}

impl<'p> Given<'p> {
    pub fn method_of(receiver: Value<'p>, span: Span) -> Self {
        Self {
            span,
            receiver: receiver.into(),
            arguments: Vec::new(),
            sink: None,
            is_one_of_several: false,
        }
    }

    pub fn positional(&self) -> impl Iterator<Item = &Operand<'p>> {
        self.arguments.iter().filter(|argument| argument.keyword.is_none())
    }

    pub fn select(&self, operands: Operands) -> Vec<&Operand<'p>> {
        match operands {
            Operands::Receiver => vec![&self.receiver],
            Operands::First => self.arguments.first().into_iter().collect(),
            Operands::Second => self.positional().nth(1).into_iter().collect(),
            Operands::Third => self.positional().nth(2).into_iter().collect(),
            Operands::Rest => self.arguments.iter().skip(1).collect(),
            Operands::Last => self.positional().last().into_iter().collect(),
            Operands::Arguments => self.arguments.iter().collect(),
            Operands::All => [&self.receiver].into_iter().chain(&self.arguments).collect(),
            Operands::Callback => Vec::new(),
        }
    }

    /// The operand of each parameter.
    pub fn match_with(&self, params: &[Param]) -> Vec<Operand<'p>> {
        let is_spread =
            |it: &&Operand<'p>| it.node.is_some_and(|it| matches!(it.kind, NodeKind::Spread(_)));
        let mut unnamed = self.positional().take_while(|it| !is_spread(it));
        let spread = self.arguments.iter().find(is_spread);
        let is_extra = |it: &&Operand<'p>| {
            it.keyword.is_some_and(|name| params.iter().all(|it| it.name != *name))
        };
        let mut taken_from_spread = 0;
        let operand = |param: &Param| {
            if param.is_rest {
                let mut rest = spread.map(|it| it.value.clone()).unwrap_or_default();
                let extras: Vec<_> = unnamed.by_ref().collect();
                if taken_from_spread > 0 || !extras.is_empty() {
                    rest.forget_positions();
                }
                for (index, extra) in extras.into_iter().enumerate() {
                    let key = if spread.is_none() { index.to_string() } else { ANY_ITEM.into() };
                    rest.set_field(&key, extra.value.clone());
                }
                for extra in self.arguments.iter().filter(is_extra) {
                    rest.set_field(extra.keyword.map_or("", Name::as_str), extra.value.clone());
                }
                return rest.into();
            }
            let named = self.arguments.iter().find(|it| it.keyword == Some(&param.name));
            named.or_else(|| unnamed.next()).cloned().unwrap_or_else(|| {
                let Some(whole) = spread else { return Operand::default() };
                let position = taken_from_spread.to_string();
                taken_from_spread += 1;
                let keys = [param.name.as_str(), &position, ANY_ITEM];
                let part = keys.into_iter().find_map(|key| whole.value.field(key));
                part.cloned().unwrap_or_default().into()
            })
        };
        params.iter().map(operand).collect()
    }
}
