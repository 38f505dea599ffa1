//! The rows that a query builder's chain chooses.

use rustc_hash::FxHashSet;
use syntax::ir::*;

use super::knowledge::KNOWLEDGE;
use super::values::Values;
use crate::rules::excerpt::excerpt;
use semantic::sql;
use semantic::sql::Conditions;
use syntax::text::words::snake;

#[derive(Default)]
pub struct Selection {
    /// Everything in the chain that is neither a filter nor neutral.
    pub target: Vec<String>,
    pub conditions: Conditions,
    /// The assignments whose chains are already part of it.
    followed: FxHashSet<Span>,
}

impl Selection {
    pub fn new(target: Vec<String>, conditions: Conditions) -> Self {
        Self { target, conditions, ..Self::default() }
    }

    /// `None` if the chain deletes nothing.
    pub fn deleted_by<'f>(values: &Values<'f>, chain: &Chain<'f>) -> Option<Self> {
        let deletes = &KNOWLEDGE.deletes;
        let mut names = chain.calls().map(|(link, _)| snake(link.name));
        names.any(|it| deletes.calls.is_match(&it) || deletes.by_name.is_match(&it)).then(|| {
            let mut selection = Self::default();
            selection.add_chain(values, chain);
            selection
        })
    }

    fn add_chain<'f>(&mut self, values: &Values<'f>, chain: &Chain<'f>) {
        let assigned = values.definitions(chain.root).iter().filter_map(|it| match it {
            Definition::Assigned(statement, assign) => {
                Some((statement.span, Chain::of(&assign.value)))
            }
            _ => None,
        });
        let mut assigned: Vec<_> = assigned.collect();
        assigned.retain(|(span, it)| it.calls().next().is_some() && self.followed.insert(*span));
        if assigned.is_empty() {
            self.target.push(values.file.source.normalised(chain.root.span));
        }
        for (_, earlier) in &assigned {
            match earlier.root.as_name() == chain.root.as_name() {
                true => self.add_links(values, earlier),
                false => self.add_chain(values, earlier),
            }
        }
        self.add_links(values, chain);
    }

    pub fn add_filters<'f>(&mut self, values: &Values<'f>, chain: &Chain<'f>) {
        for (link, call) in chain.calls() {
            if KNOWLEDGE.deletes.filters.is_match(snake(link.name)) {
                self.add_filter(values, &call.arguments);
            }
        }
    }

    fn add_links<'f>(&mut self, values: &Values<'f>, chain: &Chain<'f>) {
        let deletes = &KNOWLEDGE.deletes;
        for link in &chain.links {
            let name = snake(link.name);
            let arguments = link.call.map_or(&[][..], |call| &call.arguments);
            if let Some(end) = deletes.by_name.end(name.as_bytes()) {
                self.conditions.extend(name[end..].split("_and_").map(str::to_owned));
            } else if deletes.calls.is_match(&name) {
                arguments.iter().for_each(|it| self.add_operand(values, &name, it));
            } else if deletes.filters.is_match(&name) {
                self.add_filter(values, arguments);
            } else if !deletes.neutral.is_match(&name) || (name == "query" && !arguments.is_empty())
            {
                // A plain function's name is the root.
                let is_method = link.call.is_none_or(|call| call.method().is_some());
                self.target.extend(is_method.then_some(name));
                self.target.extend(
                    arguments.iter().map(|it| values.file.source.normalised(it.value.span)),
                );
            }
        }
    }

    /// An argument of the call that deletes.
    fn add_operand<'f>(&mut self, values: &Values<'f>, callee: &str, argument: &'f Argument) {
        let value = &argument.value;
        let is_filter =
            KNOWLEDGE.deletes.with_filter.is_match(callee) && self.conditions.is_empty();
        match &value.kind {
            _ if argument.keyword.as_deref() == Some("where") => self.add_condition(values, value),
            _ if argument.keyword.is_some() => {}
            NodeKind::Record(_)
                if entry(value, "transaction").is_some() && entry(value, "where").is_none() => {}
            NodeKind::Record(_) if is_filter || entry(value, "where").is_some() => {
                self.add_condition(values, value)
            }
            NodeKind::Record(entries) if entries.is_empty() => {}
            NodeKind::Constant(Constant::Null) => {}
            _ => self.add_chain(values, &Chain::of(value)),
        }
    }

    fn add_filter<'f>(&mut self, values: &Values<'f>, arguments: &'f [Argument]) {
        for argument in arguments {
            if let Some(keyword) = &argument.keyword {
                self.conditions.insert(keyword.to_string());
            } else if let Some(text) = values.text(&argument.value) {
                // What follows a string are its operator and its values.
                return self.conditions.extend(sql::conditions(&text));
            } else {
                self.add_condition(values, &argument.value);
            }
        }
    }

    fn add_condition(&mut self, values: &Values<'_>, condition: &Node) {
        let code = |node: &Node| excerpt(&values.file.source, node.span);
        match &condition.kind {
            NodeKind::Binary(Operator::And, left, right) => {
                self.add_condition(values, left);
                self.add_condition(values, right);
            }
            NodeKind::Record(entries) => match entry(condition, "where") {
                Some(filter) => self.add_condition(values, filter),
                None => {
                    let label = |(key, value): &(Node, Node)| {
                        key.as_text().map_or_else(|| code(value), Name::to_string)
                    };
                    self.conditions.extend(entries.iter().map(label));
                }
            },
            _ => drop(self.conditions.insert(code(condition))),
        }
    }
}
