//! Follows the way forward through a migration that is written as a program.

use rustc_hash::{FxHashMap, FxHashSet};
use semantic::workers;
use syntax::ir::*;
use syntax::text::pattern::patterns;

use super::calls::SchemaCalls;
use crate::rules::data_loss::knowledge::KNOWLEDGE;
use crate::rules::data_loss::values::Values;
use semantic::sql::{Step, Steps, plain_name};
use syntax::text::words::snake;

patterns! {
    NOT_NULL = r"nullable\s*=\s*False|(allowNull|isNullable):\s*false|notNull:\s*true|\.not(Nullable|Null|_null)\(";
    /// SQLAlchemy's `default=` is not the database's.
    FILLED = r"server_default|default(Value)?:|\.default(To)?\(|(?i:autoincrement|identity|computed)";
}

pub fn steps(values: Values<'_>) -> Steps {
    let module = &values.file.module;
    let mut reader = Reader {
        values: &values,
        calls: SchemaCalls::new(&values),
        waiting: FxHashMap::default(),
        deferred: FxHashSet::default(),
        steps: Vec::new(),
    };
    reader.defer_what_is_named();
    reader.statements(&module.functions[TOP_LEVEL].body);
    reader.steps
}

/// A function or a constant.
#[derive(Clone, Copy)]
enum Item<'f> {
    Function(FunctionId),
    Value(&'f Node),
}

struct Reader<'v, 'f> {
    values: &'v Values<'f>,
    calls: SchemaCalls<'v, 'f>,
    /// What is read where it is first used, so that what only the way back uses is never read.
    waiting: FxHashMap<&'f str, Vec<Item<'f>>>,
    deferred: FxHashSet<Span>,
    steps: Steps,
}

fn is_backward(name: &str) -> bool {
    let name = snake(name);
    KNOWLEDGE.names.backward.is_match(&name) && !KNOWLEDGE.names.forward.is_match(&name)
}

/// Whether what is stored under this name is left unread.
fn is_skipped(name: &str) -> bool {
    is_backward(name) || KNOWLEDGE.names.labels.is_match(snake(name))
}

impl<'f> Reader<'_, 'f> {
    fn defer_what_is_named(&mut self) {
        let module = &self.values.file.module;
        let (mut targets, mut used) = (FxHashSet::default(), FxHashSet::default());
        module.walk_function(TOP_LEVEL, &mut |node| match &node.kind {
            NodeKind::Assign(assign) => drop(targets.insert(std::ptr::from_ref(&assign.target))),
            _ if targets.contains(&std::ptr::from_ref(node)) => {}
            _ => used.extend(node.last_name()),
        });
        let is_outer = |it: &&Function| {
            it.parent == Some(TOP_LEVEL) && !KNOWLEDGE.names.forward.is_match(snake(&it.name))
        };
        let functions = module.functions.iter().enumerate().filter(|(_, it)| is_outer(it));
        let mut items: Vec<_> =
            functions.map(|(id, it)| (&it.name, it.span, Item::Function(id))).collect();
        let constants =
            module.functions[TOP_LEVEL].body.iter().filter_map(|node| match &node.kind {
                NodeKind::Assign(assign) => Some((assign.target.as_name()?, &assign.value)),
                _ => None,
            });
        let fields = module.classes.iter().flat_map(|it| &it.fields);
        let fields = fields.filter_map(|it| Some((&it.name, it.value.as_ref()?)));
        let strings = constants
            .chain(fields)
            .filter(|(_, value)| value.string_parts().iter().any(|it| it.as_text().is_some()));
        items.extend(strings.map(|(name, value)| (name, value.span, Item::Value(value))));
        for (name, span, item) in items.into_iter().filter(|(name, ..)| used.contains(name)) {
            self.deferred.insert(span);
            self.waiting.entry(name).or_default().push(item);
        }
    }

    fn statements(&mut self, body: &'f [Node]) {
        // A string that stands alone is documentation, unless it is the whole of a function's value.
        let is_python = self.values.file.language.extensions().contains(&"py");
        body.iter().filter(|it| !is_python || it.as_text().is_none()).for_each(|it| self.visit(it));
    }

    fn function(&mut self, id: FunctionId) {
        let function = &self.values.file.module.functions[id];
        if !is_skipped(&function.name) {
            self.statements(&function.body);
        }
    }

    fn follow(&mut self, name: &str) {
        if is_backward(name) {
            return;
        }
        for item in self.waiting.remove(name).unwrap_or_default() {
            match item {
                Item::Function(id) => workers::deeper(|| self.function(id)),
                Item::Value(node) => self.string(node),
            }
        }
    }

    fn visit(&mut self, node: &'f Node) {
        let module = &self.values.file.module;
        match &node.kind {
            NodeKind::Function(id) if self.deferred.contains(&module.functions[*id].span) => {}
            NodeKind::Function(id) => self.function(*id),
            NodeKind::Class(id) => {
                let class = &module.classes[*id];
                let fields = class.fields.iter().filter(|it| !is_skipped(&it.name));
                let values = fields.filter_map(|it| {
                    it.value.as_ref().filter(|own| !it.name.is_empty() || own.as_text().is_none())
                });
                values.for_each(|it| self.visit(it));
                for &method in &class.methods {
                    if !self.deferred.contains(&module.functions[method].span) {
                        self.function(method);
                    }
                }
            }
            NodeKind::Assign(assign) => self.assignment(assign),
            NodeKind::Record(entries) => {
                let kept = entries
                    .iter()
                    .filter(|(key, _)| !key.as_text().is_some_and(|it| is_skipped(it)));
                kept.for_each(|(_, value)| self.visit(value));
            }
            NodeKind::Name(name) => self.follow(name),
            NodeKind::Call(_) | NodeKind::Field(..) => self.chain(node),
            NodeKind::Index(object, key) => {
                self.steps.extend(key.as_text().map(|it| (node.span, Step::Read(plain_name(it)))));
                self.visit(object);
            }
            NodeKind::Throw(_) => {}
            NodeKind::Constant(_) | NodeKind::Template(_) | NodeKind::Binary(Operator::Add, ..) => {
                if !self.deferred.contains(&node.span) {
                    self.string(node);
                }
            }
            _ => node.each_child(&mut |child| self.visit(child)),
        }
    }

    fn assignment(&mut self, assign: &'f Assign) {
        let name = assign.target.last_name();
        let grows = self.values.definitions(&assign.target).iter().any(|it| match it {
            Definition::Assigned(_, other) => {
                matches!(other.value.string_parts()[..], [first, _, ..] if first.as_name().is_some() && first.as_name() == name)
            }
            _ => false,
        });
        match self.values.text(&assign.value) {
            _ if name.is_some_and(|it| is_skipped(it)) => {}
            // The rest of the statement is added later.
            Some(text) if grows => {
                self.steps.extend(self.values.sql(&assign.value, &format!("{text} {{}}")))
            }
            _ => {
                self.visit(&assign.value);
                self.calls.note_variable(assign);
            }
        }
    }

    fn string(&mut self, node: &'f Node) {
        match self.values.text(node) {
            Some(text) => self.steps.extend(self.values.sql(node, &text)),
            None => node.each_child(&mut |child| self.visit(child)),
        }
    }

    fn chain(&mut self, node: &'f Node) {
        let (chain, names) = (Chain::of(node), &KNOWLEDGE.names);
        self.visit(chain.root);
        self.steps.extend(self.calls.emptied(&chain).map(|step| (node.span, step)));
        for (index, link) in chain.links.iter().enumerate() {
            let name = snake(link.name);
            self.follow(link.name);
            let Some(call) = link.call else {
                self.steps.push((link.span, Step::Read(link.name.to_lowercase())));
                continue;
            };
            if let Some(steps) = self.calls.read(&chain, index) {
                let code = self.values.file.source.bare(Span::new(link.span.start, node.span.end));
                let is_required =
                    steps.len() == 1 && NOT_NULL.is_match(code) && !FILLED.is_match(code);
                let required = steps.first().and_then(Step::required).filter(|_| is_required);
                self.steps.extend(steps.into_iter().chain(required).map(|step| (link.span, step)));
                let callbacks = call
                    .arguments
                    .iter()
                    .filter(|it| matches!(it.value.kind, NodeKind::Function(_)));
                callbacks.for_each(|it| self.visit(&it.value));
                continue;
            }
            if is_backward(link.name) || names.messages.is_match(&name) {
                continue;
            }
            if names.writes.is_match(&name) && !chain.has("table") {
                self.steps.push((link.span, Step::Insert(String::new())));
            }
            if names.reads.is_match(&name) {
                let texts = call.arguments.iter().filter_map(|it| it.value.as_text());
                self.steps.extend(texts.map(|it| (link.span, Step::Read(plain_name(it)))));
            }
            self.arguments(node, call, names.pairs.is_match(&name));
        }
    }

    fn arguments(&mut self, whole: &'f Node, call: &'f Call, is_pair: bool) {
        if let Some(text) = self.values.tagged_text(call) {
            return self.steps.extend(self.values.sql(whole, &text));
        }
        for (index, argument) in call.arguments.iter().enumerate() {
            let is_left_out = match &argument.keyword {
                Some(keyword) => is_skipped(keyword),
                None => is_pair && index > 0 && call.positional(index + 1).is_none(),
            };
            let (file, value) = (self.values.file, &argument.value);
            match is_left_out {
                true => {}
                false if self.values.project.value(file, value).0 != file => self.string(value),
                false => self.visit(value),
            }
        }
    }
}
