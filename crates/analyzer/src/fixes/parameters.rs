//! The fix for SQL injection: pass the values as bound parameters.

use semantic::project::Project;
use syntax::file::File;
use syntax::ir::*;
use taint::models::Binding;
use taint::{Flow, StepKind};

use super::query::{Rewriter, pieces};
use super::{Edit, Fix, Origins, Writer, driver};

pub fn bind_parameters(project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let flow = flows.first().filter(|flow| flow.site == flow.sink)?;
    let (file, source) = (flow.sink.file, &flow.sink.file.source);
    let writer = super::writer(file.language)?;
    let around = file.module.ancestors(flow.sink.span);
    let position = around.iter().rposition(|it| it.as_call().is_some())?;
    let call = around[position].as_call()?;
    let argument = call.positional(0)?;
    let string = string_of(file, argument)?;

    let tainted = tainted_holes(flows, file, string)?;
    let is_tainted = |hole: &Node| tainted.iter().any(|span| hole.span.contains(*span));

    let driver = driver::of(project, file, &flow.callee)?;
    let runner = match driver.binding {
        Binding::NextCall => {
            *around.get(position.checked_sub(2)?).filter(|it| is_run_of(it, around[position]))?
        }
        _ => around[position],
    };
    let passed = Passed::of(file, runner, driver.binding)?;
    let query =
        Rewriter::new(Origins { project, flows }, driver, &is_tainted, passed.values.len())?
            .rewrite(&pieces(source, string))?;
    let like = source.code(string.span);
    let mut values: Vec<_> =
        passed.values.iter().map(|it| source.code(it.span).to_owned()).collect();
    for (earlier, parameter) in query.parameters.iter().enumerate() {
        let keyword = if driver.binding == Binding::Bindparams {
            format!("{}=", parameter.name)
        } else {
            String::new()
        };
        values.insert(parameter.after + earlier, keyword + &parameter.code(writer, file)?);
    }
    let text = Edit::replace(string.span, writer.string(source, &query.text, like)?);
    Some(Fix::to(file, vec![text, passed.replace(file, writer, driver.binding, runner, &values)?]))
}

/// The holes of `string` that the flows fill. Data that came inside other SQL is no single value.
pub fn tainted_holes(flows: &[&Flow<'_>], file: &File, string: &Node) -> Option<Vec<Span>> {
    let mut tainted = Vec::new();
    for flow in flows {
        let holes: Vec<_> =
            flow.steps.iter().filter(|it| matches!(it.kind, StepKind::Embedded(_))).collect();
        let (last, earlier) = holes.split_last()?;
        let is_value =
            |step: &&taint::Step<'_>| !is_in_sql_fragment(step.place.file, step.place.span);
        if last.place.file != file
            || !string.span.contains(last.place.span)
            || !earlier.iter().all(is_value)
        {
            return None;
        }
        tainted.push(last.place.span);
    }
    Some(tainted)
}

/// The string that the argument is, or that it names if nothing else relies on that variable.
pub fn string_of<'f>(file: &'f File, argument: &'f Node) -> Option<&'f Node> {
    let Some(name) = argument.as_name() else { return Some(argument) };
    let function = file.module.function_at(argument.span);
    let bindings = Bindings::of(&file.module.functions[function]);
    let [Definition::Assigned(statement, assign)] = bindings.definitions(name) else { return None };
    let (mut mentions, mut is_stale) = (0, false);
    let around = file.module.ancestors(argument.span).into_iter();
    let mut loops = around.filter(|it| matches!(it.kind, NodeKind::Loop(_)));
    let repeated = loops.find(|it| it.span.start >= statement.span.end);
    let between =
        Span::new(statement.span.end, repeated.map_or(argument.span.start, |it| it.span.end));
    file.module.walk_function(function, &mut |node| match &node.kind {
        NodeKind::Name(other) => mentions += usize::from(other == name),
        // The values are now read at the call, so they must not have changed by then.
        NodeKind::Assign(other) if between.contains(node.span) => {
            let written =
                [other.target.bound_names(), Vec::from_iter(other.target.root_name())].concat();
            is_stale |= file.module.mentions(&assign.value, &|it| written.contains(&it));
        }
        NodeKind::Call(call)
            if between.contains(node.span) && file.source.starts_line(node.span.start) =>
        {
            let given =
                call.arguments.iter().map(|it| &it.value).chain(call.method().map(|it| it.0));
            let given = Vec::from_iter(given.filter_map(Node::as_name));
            let mut parts =
                assign.value.string_parts().into_iter().filter(|it| it.as_name().is_none());
            is_stale |= parts.any(|it| it.root_name().is_some_and(|it| given.contains(&it)));
        }
        NodeKind::Loop(repeat) if between.contains(node.span) => {
            let items = repeat.each.as_ref().map(|it| it.0.bound_names()).unwrap_or_default();
            is_stale |= file.module.mentions(&assign.value, &|it| items.contains(&it));
        }
        _ => {}
    });
    (mentions == 2 && !is_stale).then_some(&assign.value)
}

/// Whether the hole is in a string that looks like a piece of SQL, not like one value.
pub fn is_in_sql_fragment(file: &File, hole: Span) -> bool {
    let around = file.module.ancestors(hole);
    let is_string = |it: &&&Node| {
        matches!(it.kind, NodeKind::Template(_) | NodeKind::Binary(Operator::Add, ..))
    };
    let string = around.iter().rev().filter(|it| it.span != hole).take_while(is_string).last();
    string.is_none_or(|it| {
        it.string_parts()
            .iter()
            .filter_map(|it| it.as_text())
            .any(|it| it.contains(['\'', '"', ',', '=', '(', '<', '>']))
    })
}

/// Whether `node` is `prepared.get()` or the like.
fn is_run_of(node: &Node, prepared: &Node) -> bool {
    node.as_call().and_then(Call::method).is_some_and(|(object, name)| {
        object.span == prepared.span && matches!(name.as_str(), "get" | "all" | "run" | "iterate")
    })
}

/// The parameters that a call already passes.
struct Passed<'f> {
    values: Vec<&'f Node>,
    /// The code that the new parameters replace. It is empty if they are added.
    span: Span,
}

impl<'f> Passed<'f> {
    fn of(file: &File, node: &'f Node, binding: Binding) -> Option<Self> {
        let call = node.as_call()?;
        let skipped = usize::from(binding != Binding::NextCall);
        let rest: Vec<_> = call.arguments.iter().skip(skipped).map(|it| &it.value).collect();
        // Brackets around the query are not part of its span.
        let end = node.span.start + file.source.code(node.span).rfind(')')? as u32;
        let next = rest.first().map_or(end, |it| it.span.start);
        let query_end =
            call.arguments.first().filter(|_| skipped == 1).map_or(next, |it| it.value.span.end);
        let closed = file.source.code(Span::new(query_end, next)).split(',').next()?.rfind(')');
        let added = Self {
            values: Vec::new(),
            span: Span::at(closed.map_or(query_end, |at| query_end + at as u32 + 1)),
        };
        let passed = match (binding, rest.first().map(|it| &it.kind)) {
            (Binding::Bindparams, _) => Self { values: Vec::new(), span: Span::at(node.span.end) },
            _ if call.arguments.iter().any(|it| it.keyword.is_some()) => return None,
            (_, None) | (Binding::Sequence, Some(NodeKind::Function(_))) => added,
            (Binding::Sequence, Some(NodeKind::Collection(_, items))) => {
                Self { values: items.iter().collect(), span: rest[0].span }
            }
            (Binding::Arguments | Binding::NextCall, _) => {
                Self { span: Span::new(rest[0].span.start, rest.last()?.span.end), values: rest }
            }
            (Binding::Replacements, Some(NodeKind::Record(options))) => {
                let is_plain = |key: &Node| {
                    key.as_text().is_some_and(|it| it != "replacements" && it != "bind")
                };
                let (first, _) =
                    options.first().filter(|_| options.iter().all(|(key, _)| is_plain(key)))?;
                Self { values: Vec::new(), span: Span::at(first.span.start) }
            }
            _ => return None,
        };
        passed
            .values
            .iter()
            .all(|it| !matches!(it.kind, NodeKind::Spread(_) | NodeKind::Record(_)))
            .then_some(passed)
    }

    fn replace(
        &self,
        file: &File,
        writer: &dyn Writer,
        binding: Binding,
        node: &Node,
        values: &[String],
    ) -> Option<Edit> {
        let (source, call) = (&file.source, node.as_call()?);
        // What stands on its own line is followed by something on its own line.
        let after = |start| {
            if source.starts_line(start) {
                format!(",\n{}", source.indentation(start))
            } else {
                ", ".to_owned()
            }
        };
        let is_added = self.span.start == self.span.end;
        let comma = call
            .arguments
            .first()
            .filter(|_| is_added)
            .map(|it| after(it.value.span.start))
            .unwrap_or_default();
        let (listed, sequence) = (values.join(", "), writer.sequence(values));
        let text = match binding {
            Binding::Sequence => comma + &sequence,
            Binding::Arguments => comma + &listed,
            Binding::NextCall => listed,
            Binding::Bindparams => format!(".bindparams({listed})"),
            Binding::Replacements if call.arguments.len() == 1 => {
                format!("{comma}{{ replacements: {sequence} }}")
            }
            Binding::Replacements => format!("replacements: {sequence}{}", after(self.span.start)),
            Binding::Unknown => return None,
        };
        Some(Edit::replace(self.span, text))
    }
}
