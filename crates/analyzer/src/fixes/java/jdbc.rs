//! Turns a JDBC statement into a prepared one, and sets its parameters.

use syntax::file::File;
use syntax::ir::*;
use syntax::languages::syntax_tree::span;
use syntax::text::words::has_word;
use taint::models::Binding;

use super::placement::Outline;
use super::query::{Query, call_of};
use crate::fixes::imports::java::spelled;
use crate::fixes::{Edit, Origins};

const PREPARED: &str = "java.sql.PreparedStatement";
/// What a statement may be asked besides running its one query.
const HARMLESS: [&str; 7] = [
    "close",
    "getResultSet",
    "getUpdateCount",
    "getWarnings",
    "setFetchSize",
    "setMaxRows",
    "setQueryTimeout",
];

pub fn prepare(origins: Origins<'_>) -> Option<Vec<Edit>> {
    let file = origins.flows.first()?.sink.file;
    let (node, _) =
        call_of(origins.flows.first()?).filter(|it| it.1.binding == Binding::NextCall)?;
    let (call, outline) = (node.as_call()?, Outline::of(file)?);
    let (object, method) = call.method()?;
    let fixer = Fixer { file, origins, outline, node };
    match object.as_name() {
        _ if method.starts_with("prepare") => fixer.of_prepared(),
        _ if call.arguments.len() > 1 => None,
        Some(name) => fixer.of_variable(name),
        None => fixer.of_chain(object),
    }
}

struct Fixer<'f> {
    file: &'f File,
    origins: Origins<'f>,
    outline: Outline<'f>,
    /// The call that is given the query.
    node: &'f Node,
}

impl<'f> Fixer<'f> {
    /// `ps = connection.prepareStatement(text)`, which may have parameters already.
    fn of_prepared(&self) -> Option<Vec<Edit>> {
        let around = self.file.module.ancestors(self.node.span);
        let name = around.iter().rev().find_map(|it| match &it.kind {
            NodeKind::Assign(assign) if assign.value.span == self.node.span => {
                assign.target.as_name()
            }
            _ => None,
        })?;
        self.only_value_of(name)?;
        let mut positions = Vec::new();
        for (method, call) in self.calls_on(name).0 {
            if method.starts_with("set") && call.arguments.len() > 1 {
                let NodeKind::Constant(Constant::Integer(position)) = call.positional(0)?.kind
                else {
                    return None;
                };
                positions.push((usize::try_from(position).ok()?, call.positional(0)?.span));
            }
        }
        let query = Query::of(self.origins, positions.iter().map(|it| it.0).max().unwrap_or(0))?;
        let statement = self.outline.statement(self.node.span)?;
        let mut edits = self.outline.after(statement, &setters(name, &query))?;
        for (position, at) in positions {
            let moved = query.values.iter().filter(|it| it.after < position).count();
            edits.extend((moved > 0).then(|| Edit::replace(at, (position + moved).to_string())));
        }
        Some([edits, query.edits, vec![Edit::replace(query.string.span, query.text)]].concat())
    }

    /// `statement = connection.createStatement()`, which then runs only this query.
    fn of_variable(&self, name: &str) -> Option<Vec<Edit>> {
        let (declared, made) = self.only_value_of(name)?;
        let (calls, is_passed_on) = self.calls_on(name);
        let runs = calls.iter().filter(|(method, _)| !HARMLESS.contains(method)).count();
        let query = Query::of(self.origins, 0).filter(|_| runs == 1 && !is_passed_on)?;
        let argument = self.node.as_call()?.positional(0)?;
        let bindings = self.bindings();
        let is_set_later = |name: &Name| {
            bindings.definitions(name).iter().any(|it| match it {
                Definition::Assigned(node, _) | Definition::Item(node) => {
                    node.span.start > made.span.start
                }
                Definition::Param(_) => false,
            })
        };
        if query.holes.iter().any(|hole| self.file.module.mentions(hole, &is_set_later)) {
            return None;
        }

        let statement = self.outline.statement(self.node.span)?;
        let mut edits = self.outline.before(statement, &setters(name, &query))?;
        let variable = argument.as_name().map(|it| bindings.definitions(it));
        let text = match variable {
            Some([Definition::Assigned(..)]) if query.string.span.end < made.span.start => {
                edits.push(Edit::replace(query.string.span, query.text));
                self.file.source.code(argument.span).to_owned()
            }
            Some([Definition::Assigned(declaration, _)]) => {
                edits.push(self.outline.remove(declaration.span));
                query.text
            }
            _ => query.text,
        };
        edits.push(Edit::replace(self.arguments_of(self.node)?, "()"));
        edits.push(Edit::replace(self.after_receiver(made)?, preparation(self.file, made, &text)?));
        let ty = span(self.outline.at(declared.span)?.child_by_field_name("type")?);
        if self.file.source.code(ty) != "var" {
            let prepared = spelled(self.file, PREPARED, &mut edits);
            edits.push(Edit::replace(ty, prepared));
        }
        Some([edits, query.edits].concat())
    }

    /// `connection.createStatement().executeQuery(text)`.
    fn of_chain(&self, made: &Node) -> Option<Vec<Edit>> {
        let (source, query) = (&self.file.source, Query::of(self.origins, 0)?);
        let function = self.file.module.outermost(self.function())?;
        let code = source.code(self.file.module.functions[function].span);
        // The line tells apart the variables of several fixes in one method.
        let name = match code.matches("createStatement(").count() {
            1 if !has_word(code, "statement") => "statement".to_owned(),
            _ => format!("statement{}", source.line(made.span.start)),
        };
        let argument = self.node.as_call()?.positional(0)?;
        let mut edits = query.edits.clone();
        let text = match argument.as_name() {
            Some(variable) => {
                edits.push(Edit::replace(query.string.span, &query.text));
                variable.as_str()
            }
            None => &query.text,
        };
        let start = source.code(Span::new(made.span.start, self.after_receiver(made)?.start));
        let (ty, rest) =
            (spelled(self.file, PREPARED, &mut edits), preparation(self.file, made, text)?);
        let lines =
            [vec![format!("{ty} {name} = {start}{rest};")], setters(&name, &query)].concat();
        edits.extend(self.outline.before(self.outline.statement(self.node.span)?, &lines)?);
        let method = self.node.as_call()?.method()?.1;
        edits.push(Edit::replace(self.node.span, format!("{name}.{method}()")));
        Some(edits)
    }

    fn function(&self) -> FunctionId {
        self.file.module.function_at(self.node.span)
    }

    fn bindings(&self) -> Bindings<'f> {
        Bindings::of(&self.file.module.functions[self.function()])
    }

    /// The declaration of a local variable, and the one value other than null that it is given.
    fn only_value_of(&self, name: &str) -> Option<(&'f Node, &'f Node)> {
        let bindings = self.bindings();
        let definitions = bindings.definitions(name).iter().map(|it| match *it {
            Definition::Assigned(node, assign) => Some((node, assign)),
            _ => None,
        });
        let definitions: Vec<_> = definitions.collect::<Option<_>>()?;
        let (declaration, _) = definitions.first().filter(|it| it.1.is_block_scoped)?;
        let mut values = definitions.iter().map(|it| &it.1.value).filter(|it| match &it.kind {
            NodeKind::Unknown(parts) => !parts.is_empty(),
            other => !matches!(other, NodeKind::Constant(Constant::Null)),
        });
        Some((*declaration, values.next()?)).filter(|_| values.next().is_none())
    }

    /// The methods that are called on the variable, and whether other code gets it, but to close it.
    fn calls_on(&self, name: &str) -> (Vec<(&'f str, &'f Call)>, bool) {
        let (mut calls, mut is_passed_on) = (Vec::new(), false);
        let is_it = |node: &Node| node.as_name().is_some_and(|it| it == name);
        self.file.module.walk_function(self.function(), &mut |node| match &node.kind {
            NodeKind::Call(call) => match call.method() {
                Some((object, method)) if is_it(object) => calls.push((method.as_str(), &**call)),
                _ => {
                    let closes = call.callee.last_name().is_some_and(|it| it.starts_with("close"));
                    is_passed_on |= !closes && call.arguments.iter().any(|it| is_it(&it.value));
                }
            },
            NodeKind::Assign(assign) => is_passed_on |= is_it(&assign.value),
            NodeKind::Return(Some(value)) => is_passed_on |= is_it(value),
            _ => {}
        });
        (calls, is_passed_on)
    }

    /// With their brackets.
    fn arguments_of(&self, call: &Node) -> Option<Span> {
        Some(span(self.outline.at(call.span)?.child_by_field_name("arguments")?))
    }

    /// The method's name and its arguments.
    fn after_receiver(&self, call: &Node) -> Option<Span> {
        let name = self.outline.at(call.span)?.child_by_field_name("name")?;
        Some(Span::new(span(name).start, call.span.end))
    }
}

/// What replaces `createStatement(..)`, whose arguments choose the kind of result set.
fn preparation(file: &File, made: &Node, text: &str) -> Option<String> {
    let call =
        made.as_call().filter(|it| it.method().is_some_and(|it| it.1 == "createStatement"))?;
    let options = call.arguments.iter().map(|it| file.source.code(it.value.span));
    Some(format!(
        "prepareStatement({})",
        Vec::from_iter([text].into_iter().chain(options)).join(", ")
    ))
}

fn setters(statement: &str, query: &Query<'_>) -> Vec<String> {
    let lines = query.values.iter().enumerate().map(|(earlier, value)| {
        let method = if value.is_bare { "setObject" } else { "setString" };
        format!("{statement}.{method}({}, {});", value.after + earlier + 1, value.code)
    });
    lines.collect()
}
