//! Runs a program with a list of arguments, in place of a shell with a line.

use semantic::project::Project;
use syntax::ir::{Call, Node, NodeKind, Span};
use syntax::languages::rust::tokens::Tokens;
use taint::Flow;

use super::arguments::{chain_after, chain_break, only_definition, without_view};
use super::format::Format;
use crate::fixes::{Command, Edit, Fix};

pub fn list_arguments(project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let command = Command::at(project, flows, line_of)?;
    let (file, source) = (command.file, &command.file.source);
    let tokens = Tokens::of(&source.text).ok()?;
    let format = Format::of(file, &tokens, command.string).filter(Format::is_plain)?;
    let made = shell_of(command.call)?;
    // Any argument that is added later would be the shell's.
    let later = chain_after(file, command.node.span);
    let is_run = later.iter().any(|it| matches!(it.0, "output" | "status" | "spawn"));
    if !is_run || later.iter().any(|it| it.0.starts_with("arg")) {
        return None;
    }

    let words = command.words()?;
    let (program, arguments) = words.split_first()?;
    let (program, gap) = (format.spelled(program), chain_break(source, made.span.end));
    let pass = |word: &Vec<_>| match (command.vanishing(word), format.spelled(word)) {
        (Some(_), text) => format!("{gap}.args(Some({text}).filter(|it| !it.is_empty()))"),
        (None, text) => format!("{gap}.arg({text})"),
    };
    let calls: String = arguments.iter().map(pass).collect();
    let dropped = arguments.iter().filter_map(|it| command.vanishing(it)).count();
    let mut edits = vec![
        Edit::replace(made.as_call()?.positional(0)?.span, program),
        Edit::replace(Span::new(made.span.end, command.node.span.end), calls),
    ];
    if !command.node.span.contains(format.whole) {
        let statement = only_definition(file, &tokens, line_of(command.call)?, format.whole)?;
        let is_alone = source.whole_lines(statement).trim() == source.code(statement);
        let lines =
            Span::new(source.line_start(statement.start), source.line_end(statement.end) + 1);
        edits.push(Edit::replace(if is_alone { lines } else { statement }, ""));
    }
    format
        .can_be_read_at(made.span.start)
        .then(|| command.fix(edits, dropped == command.vanishing_holes()))
}

fn line_of(call: &Call) -> Option<&Node> {
    let argument = call.positional(0)?;
    Some(without_view(match &argument.kind {
        NodeKind::Collection(_, items) => items.last().filter(|_| items.len() == 2)?,
        _ => argument,
    }))
}

/// `Command::new("sh")`, if the call gives it `-c` and a line and nothing else.
fn shell_of(call: &Call) -> Option<&Node> {
    let (receiver, _) = call.method()?;
    let (made, option) = match &call.positional(0)?.kind {
        NodeKind::Collection(_, items) => (receiver, items.first()?),
        _ => (receiver.as_call()?.method()?.0, receiver.as_call()?.positional(0)?),
    };
    let new =
        made.as_call().filter(|it| it.callee.last_name().is_some_and(|name| name == "new"))?;
    let program = new.positional(0)?.as_text()?.rsplit('/').next()?;
    (matches!(program, "sh" | "bash" | "dash" | "zsh") && option.as_text()? == "-c").then_some(made)
}
