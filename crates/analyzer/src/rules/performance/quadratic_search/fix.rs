//! Replaces a search of a list with a look-up in a set.

use super::lists::{Lists, Variable};
use super::searches::{Repetition, Search};
use crate::fixes::{Edit, Writer};
use crate::ir::*;
use crate::source::has_word;

/// One occurrence of the list's name.
enum Use<'f> {
    Test(Test<'f>),
    /// A statement that adds one item at the end.
    Append {
        statement: &'f Node,
        item: &'f Node,
    },
    Other,
}

struct Test<'f> {
    whole: Span,
    list: &'f Node,
    needle: &'f Node,
    is_negated: bool,
}

struct Fixer<'a, 'f> {
    lists: &'a Lists<'f>,
    writer: &'static dyn Writer,
}

pub fn search_a_set<'f>(
    lists: &Lists<'f>,
    search: &Search<'f>,
    outermost: Repetition<'f>,
) -> Option<Vec<Edit>> {
    let fixer = Fixer { lists, writer: lists.file.language.writer()? };
    let test = fixer.test(search)?;
    let Some(variable) = lists.variable(search.list) else { return fixer.hoist(&test, outermost) };
    let uses = fixer.uses(&variable);
    // Any function may change a list that belongs to the module.
    if variable.owner == TOP_LEVEL && uses.iter().any(|it| !matches!(it.1, Use::Test(_))) {
        return None;
    }
    fixer.convert(&variable, &uses).or_else(|| fixer.add_set(&variable, &uses, outermost))
}

fn is_defined_in(variable: &Variable<'_, '_>, statement: &Node) -> bool {
    variable.definitions.iter().any(|definition| match definition {
        Definition::Assigned(node, _) | Definition::Item(node) => {
            statement.span.contains(node.span)
        }
        Definition::Param(param) => statement.span.contains(param.span),
    })
}

impl<'f> Fixer<'_, 'f> {
    fn code(&self, node: &Node) -> &'f str {
        self.lists.file.source.code(node.span)
    }

    fn parent(&self, node: &Node) -> Option<&'f Node> {
        let around = self.lists.file.module.ancestors(node.span);
        around.get(around.iter().position(|it| std::ptr::eq(*it, node))?.checked_sub(1)?).copied()
    }

    /// The search as a test of membership, if it is one: also `indexOf` compared with "not found".
    fn test(&self, search: &Search<'f>) -> Option<Test<'f>> {
        let &Search { node, list, needle, .. } = search;
        // An optional call has another result when the list is missing.
        if !self.lists.can_hash(needle, list)
            || self.lists.file.source.code(Span::new(list.span.end, node.span.end)).starts_with('?')
        {
            return None;
        }
        if search.is_membership {
            return Some(Test { whole: node.span, list, needle, is_negated: false });
        }
        node.as_call().filter(|it| {
            it.arguments.len() == 1 && it.callee.last_name().is_some_and(|it| it == "indexOf")
        })?;
        let parent = self.parent(node)?;
        let NodeKind::Binary(operator, _, limit) = &parent.kind else { return None };
        let is_negated = match (operator, self.code(limit)) {
            (Operator::Equal, "-1") | (Operator::Less, "0") => true,
            (Operator::NotEqual | Operator::Greater, "-1") | (Operator::GreaterOrEqual, "0") => {
                false
            }
            _ => return None,
        };
        Some(Test { whole: parent.span, list, needle, is_negated })
    }

    /// Every occurrence of the variable but its definitions.
    fn uses(&self, variable: &Variable<'_, 'f>) -> Vec<(Span, Use<'f>)> {
        let module = &self.lists.file.module;
        let mut uses: Vec<(Span, Use<'f>)> = Vec::new();
        let is_it = |node: &'f Node| {
            node.as_name() == Some(variable.name)
                && self.lists.variable(node).is_some_and(|it| it.owner == variable.owner)
        };

        module.walk_function(variable.owner, &mut |node| {
            let test = Search::at(module, self.lists.names, node)
                .filter(|it| is_it(it.list))
                .and_then(|it| self.test(&it));
            if let Some(test) = test {
                uses.push((test.list.span, Use::Test(test)));
            } else if let Some((list, item)) = self.append(node).filter(|(list, _)| is_it(list)) {
                uses.push((list.span, Use::Append { statement: node, item }));
            } else if is_it(node) && uses.iter().all(|it| it.0 != node.span) {
                uses.push((node.span, Use::Other));
            }
        });
        if let Some(Definition::Assigned(_, first)) = variable.definitions.first() {
            uses.retain(|it| !first.target.span.contains(it.0));
        }
        uses
    }

    fn append(&self, node: &'f Node) -> Option<(&'f Node, &'f Node)> {
        let call = node.as_call()?;
        let ((list, method), [item]) = (call.method()?, &call.arguments[..]) else { return None };
        let is_plain = matches!(method.as_str(), "append" | "push")
            && !matches!(item.value.kind, NodeKind::Spread(_));
        // Its result, a length in some languages, must not be used.
        let is_statement = || {
            self.parent(node).is_none_or(|it| {
                matches!(
                    it.kind,
                    NodeKind::Block(_)
                        | NodeKind::Function(_)
                        | NodeKind::If { otherwise: None, .. }
                )
            })
        };
        (is_plain && is_statement()).then_some((list, &item.value))
    }

    fn look_up(&self, test: &Test<'f>, set: &str) -> Edit {
        let look_up = self.writer.membership(set, self.code(test.needle), test.is_negated);
        look_up.map_or_else(
            || Edit::replace(test.list.span, set),
            |code| Edit::replace(test.whole, code),
        )
    }

    /// Makes the variable itself a set, if nothing needs its order or its duplicates.
    fn convert(&self, variable: &Variable<'_, 'f>, uses: &[(Span, Use<'f>)]) -> Option<Vec<Edit>> {
        let [Definition::Assigned(_, assign)] = variable.definitions else { return None };
        if assign.ty.is_some() || assign.target.as_name().is_none() || variable.owner == TOP_LEVEL {
            return None;
        }
        let mut edits = self.writer.make_set(&self.lists.file.source, &assign.value);
        for (_, usage) in uses {
            edits.push(match usage {
                Use::Test(test) => self.look_up(test, variable.name),
                Use::Append { statement, .. } => Edit::replace(
                    statement.as_call()?.callee.span,
                    format!("{}.add", variable.name),
                ),
                Use::Other => return None,
            });
        }
        Some(edits)
    }

    /// Keeps the list, and a set beside it for the time of the loop.
    fn add_set(
        &self,
        variable: &Variable<'_, 'f>,
        uses: &[(Span, Use<'f>)],
        outermost: Repetition<'f>,
    ) -> Option<Vec<Edit>> {
        let (source, module) = (&self.lists.file.source, &self.lists.file.module);
        let statement = self.statement_around(outermost.node)?;
        let may_be_absent = variable
            .definitions
            .iter()
            .any(|it| matches!(it, Definition::Param(param) if param.default.is_some()));
        if may_be_absent && !self.lists.names.hashes_everything {
            return None;
        }
        if is_defined_in(variable, statement) {
            return None;
        }
        let set = self.free_name(&[variable.name, "set"], statement)?;
        let mut edits = Vec::new();
        for (span, usage) in uses {
            match usage {
                Use::Test(test) if statement.span.contains(*span) => {
                    edits.push(self.look_up(test, &set))
                }
                Use::Append { statement: append, item } if statement.span.contains(*span) => {
                    let is_alone =
                        self.statement_around(append).is_some_and(|it| it.span == append.span);
                    if !is_alone || !self.is_repeatable(item) {
                        return None;
                    }
                    let add =
                        self.writer.statement(source, &format!("{set}.add({})", self.code(item)));
                    let indentation = source.indentation(append.span.start);
                    edits.push(Edit::insert(
                        source.line_end(append.span.end),
                        format!("\n{indentation}{add}"),
                    ));
                }
                // The loop, or a closure that it calls, may change the list.
                _ if statement.span.contains(*span) => return None,
                Use::Append { .. } | Use::Other if module.function_at(*span) != variable.owner => {
                    return None;
                }
                _ => {}
            }
        }
        let starts_empty = matches!(variable.definitions, [Definition::Assigned(it, assign)]
            if self.code(&assign.value) == "[]" && assign.ty.is_none() && source.line(it.span.end) + 1 == source.line(statement.span.start));
        edits.push(self.declare(&set, if starts_empty { "" } else { variable.name }, statement));
        Some(edits)
    }

    /// Builds once, before the loop, a list that is written out in the search itself.
    fn hoist(&self, test: &Test<'f>, outermost: Repetition<'f>) -> Option<Vec<Edit>> {
        let (source, module) = (&self.lists.file.source, &self.lists.file.module);
        let statement = self.statement_around(outermost.node)?;
        let (items, key) = match &test.list.kind {
            NodeKind::Comprehension(_, inner) if let NodeKind::Loop(it) = &inner.kind => {
                (&it.each.as_ref()?.1, &it.body)
            }
            NodeKind::Call(call)
                if let Some(NodeKind::Function(id)) = call.positional(0).map(|it| &it.kind) =>
            {
                let [Node { kind: NodeKind::Return(Some(key)), .. }] =
                    &module.functions[*id].body[..]
                else {
                    return None;
                };
                (call.method().filter(|it| it.1 == "map")?.0, &**key)
            }
            _ => return None,
        };
        let variable = self
            .lists
            .variable(items)
            .filter(|it| it.owner != TOP_LEVEL && !is_defined_in(it, statement))?;
        if self.uses(&variable).iter().filter(|it| statement.span.contains(it.0)).count() > 1 {
            return None;
        }
        let owner = variable.name.strip_suffix('s').unwrap_or(variable.name);
        let set = self.free_name(&[owner, &format!("{}s", key.last_name()?)], statement)?;
        let value =
            crate::fixes::edited(source, test.list.span, &self.writer.make_set(source, test.list));
        let line = self.writer.declaration(source, &set, &value);
        Some(vec![self.before(statement, &line), self.look_up(test, &set)])
    }

    fn declare(&self, set: &str, list: &str, statement: &Node) -> Edit {
        let source = &self.lists.file.source;
        self.before(statement, &self.writer.declaration(source, set, &self.writer.set_of(list)))
    }

    fn before(&self, statement: &Node, line: &str) -> Edit {
        let (source, start) = (&self.lists.file.source, statement.span.start);
        Edit::insert(
            source.start_of_comments_above(start),
            format!("{}{line}\n", source.indentation(start)),
        )
    }

    fn free_name(&self, words: &[&str], statement: &Node) -> Option<String> {
        let (name, module) = (self.writer.name(words), &self.lists.file.module);
        let is_taken = module.scopes(module.function_at(statement.span)).any(|id| match id {
            TOP_LEVEL => !Bindings::of(&module.functions[id]).definitions(&name).is_empty(),
            _ => has_word(self.lists.file.source.code(module.functions[id].span), &name),
        });
        (!is_taken && name.chars().all(|c| c.is_alphanumeric() || c == '_')).then_some(name)
    }

    /// The statement that holds `node`, if a line can be put before it.
    fn statement_around(&self, node: &'f Node) -> Option<&'f Node> {
        let (source, module) = (&self.lists.file.source, &self.lists.file.module);
        let mut around = module.ancestors(node.span);
        around.truncate(around.iter().position(|it| std::ptr::eq(*it, node))? + 1);
        while let Some(inner) = around.pop() {
            let is_statement = match around.last().map(|it| (&it.kind, self.code(it))) {
                Some((NodeKind::Block(_), code)) => code.starts_with(self.writer.block_opener()),
                // The body of a function may be a bare expression.
                Some((NodeKind::Function(_) | NodeKind::Class(_), _)) => {
                    if matches!(&inner.kind, NodeKind::Return(Some(it)) if it.span == inner.span) {
                        return None;
                    }
                    true
                }
                Some((NodeKind::Loop(_) | NodeKind::If { .. }, _))
                    if !matches!(inner.kind, NodeKind::Function(_))
                        && !self.writer.block_opener().is_empty() =>
                {
                    return None;
                }
                Some(_) => false,
                None => true,
            };
            if is_statement {
                return source.starts_line(inner.span.start).then_some(inner);
            }
        }
        None
    }

    /// Whether evaluating the code twice gives equal values and has no effect.
    fn is_repeatable(&self, node: &Node) -> bool {
        match &node.kind {
            NodeKind::Name(_) => true,
            NodeKind::Field(object, _) => self.is_repeatable(object),
            NodeKind::Index(object, key) => {
                self.is_repeatable(object) && (key.as_text().is_some() || self.is_repeatable(key))
            }
            NodeKind::Call(call) => call.method().is_some_and(|(object, name)| {
                self.lists.names.text_makers.contains(name)
                    && call.arguments.is_empty()
                    && self.is_repeatable(object)
            }),
            _ => false,
        }
    }
}
