//! Reads the steps of a migration that is written as calls to a library.

use super::Step;
use super::sql::{self, column, plain_name};
use crate::file::File;
use crate::ir::*;
use crate::models::{Migration, SchemaStep};

/// A function or an argument whose name has one of these is not part of the way forward.
const BACKWARD_WORDS: [&str; 9] = [
    "down",
    "downgrade",
    "backward",
    "backwards",
    "reverse",
    "rollback",
    "revert",
    "undo",
    "state",
];

pub fn steps(file: &File) -> Vec<(Span, Step)> {
    // A squashed migration repeats what earlier ones did.
    if file
        .module
        .classes
        .iter()
        .flat_map(|class| &class.fields)
        .any(|field| field.name == "replaces")
    {
        return Vec::new();
    }
    let top = &file.module.functions[TOP_LEVEL];
    let mut reader =
        Reader { file, constants: Bindings::of(top), altered: None, steps: Vec::new() };
    top.body.iter().for_each(|node| reader.visit(node));
    reader.steps
}

struct Reader<'f> {
    file: &'f File,
    constants: Bindings<'f>,
    /// The table of the latest block of alterations, and the variable that opened the block.
    altered: Option<(String, Option<&'f Name>)>,
    steps: Vec<(Span, Step)>,
}

fn is_backward(name: &str) -> bool {
    let words = name.split(|c: char| !c.is_alphabetic() || c.is_uppercase());
    words.into_iter().any(|word| BACKWARD_WORDS.contains(&word))
}

impl<'f> Reader<'f> {
    fn visit(&mut self, node: &'f Node) {
        let module = &self.file.module;
        match &node.kind {
            NodeKind::Function(id) if is_backward(&module.functions[*id].name) => {}
            NodeKind::Class(id) => {
                let class = &module.classes[*id];
                let methods = class.methods.iter().map(|&id| &module.functions[id]);
                let bodies = methods.filter(|it| !is_backward(&it.name)).flat_map(|it| &it.body);
                class
                    .fields
                    .iter()
                    .flat_map(|it| &it.value)
                    .chain(bodies)
                    .for_each(|it| self.visit(it));
            }
            NodeKind::Call(call) => {
                self.visit(&call.callee);
                let models = self.file.language.models();
                if let Some(model) =
                    call.callee.last_name().and_then(|it| models.migration.first(&format!(".{it}")))
                {
                    self.read(node.span, call, model);
                }
                let forward = call
                    .arguments
                    .iter()
                    .filter(|it| !it.keyword.as_deref().is_some_and(is_backward));
                forward.for_each(|argument| self.visit(&argument.value));
            }
            _ => module.each_child(node, &mut |child| self.visit(child)),
        }
    }

    fn read(&mut self, whole: Span, call: &'f Call, model: &Migration) {
        let argument = |index: usize| {
            model.keywords.get(index).and_then(|it| call.keyword(it)).or(call.positional(index))
        };
        let Some(first) = argument(0).or(call.arguments.first().map(|it| &it.value)) else {
            return;
        };
        let name = self.texts(first).into_iter().next().unwrap_or_default();
        let mut steps = Vec::new();
        match model.does {
            SchemaStep::CreateTable => steps.push(Step::CreateTable(plain_name(&name))),
            SchemaStep::AlterTable => self.altered = Some((name, call.callee.root_name())),
            SchemaStep::RenameTable => {
                let to = argument(1).and_then(|it| self.texts(it).pop()).unwrap_or_default();
                steps.push(Step::RenameTable { from: plain_name(&name), to: plain_name(&to) });
            }
            SchemaStep::DropTable => {
                let if_exists = call.callee.last_name().is_some_and(|it| it.ends_with("IfExists"));
                steps.push(Step::DropTable { table: plain_name(&name), if_exists });
            }
            SchemaStep::AddColumn | SchemaStep::DropColumn => {
                let (table, names) = match &self.altered {
                    Some((table, opener)) if *opener != call.callee.root_name() => {
                        (table, (0..).map_while(|index| call.positional(index)).collect())
                    }
                    _ => (&name, Vec::from_iter(argument(1))),
                };
                let step = if model.does == SchemaStep::AddColumn {
                    Step::AddColumn
                } else {
                    Step::DropColumn
                };
                steps.extend(
                    names
                        .into_iter()
                        .flat_map(|it| self.texts(it))
                        .map(|it| step(column(table, &it))),
                );
            }
            SchemaStep::Sql => {
                steps.extend(sql::steps(&self.texts(first).join(";")).into_iter().map(|it| it.1))
            }
        }
        // In a chain of calls, only the last link is this step.
        let link = call.method().filter(|(object, _)| object.as_call().is_some());
        let start = link.map_or(whole.start, |(_, name)| {
            call.callee.span.end.saturating_sub(name.len() as u32)
        });
        self.steps.extend(steps.into_iter().map(|step| (Span::new(start, whole.end), step)));
    }

    /// The strings that `node` gives. A part that is not constant is written as its code.
    fn texts(&self, node: &Node) -> Vec<String> {
        let node = match node.as_name().map(|name| self.constants.definitions(name)) {
            Some([Definition::Assigned(_, assign)]) => &assign.value,
            _ => node,
        };
        let part = |node: &Node| match node.as_text() {
            Some(text) => text.to_string(),
            None => self.file.source.code(node.span).replace(|c: char| !c.is_alphanumeric(), "_"),
        };
        let whole = |node: &Node| node.string_parts().into_iter().map(part).collect();
        match &node.kind {
            NodeKind::Collection(_, items) => items.iter().map(whole).collect(),
            NodeKind::Record(entries) => {
                let is_name =
                    |key: &Node| key.as_text().is_some_and(|it| it == "name" || it == "tableName");
                entries
                    .iter()
                    .filter(|(key, _)| is_name(key))
                    .map(|(_, value)| whole(value))
                    .collect()
            }
            // A wrapper, such as `text(...)` or `new Table(...)`.
            NodeKind::Call(call) => match call.positional(0) {
                Some(inner) if inner.as_name().is_none() => self.texts(inner),
                _ => vec![whole(node)],
            },
            _ => vec![whole(node)],
        }
    }
}
