//! Takes request data out of the script that a shell is given.

use semantic::project::Project;
use syntax::ir::{NodeKind, Span};
use taint::Flow;

use super::text::{Spacing, Text, append_arguments};
use crate::fixes::{Command, Edit, Fix, Piece};

const SHELLS: [&str; 3] = ["bash", "dash", "sh"];

pub fn separate_arguments(project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let flow = flows.first()?;
    let skipped = usize::from(flow.callee.ends_with(".CommandContext"));
    let [shell, flag, script] = flow.sink.call()?.arguments.get(skipped..)? else { return None };
    let program = shell.value.as_text()?.rsplit('/').next()?;
    if !SHELLS.contains(&program) || flag.value.as_text()? != "-c" {
        return None;
    }
    let command = Command::of(project, flows, skipped + 2)?;
    let text = Text::new(project, command.file, command.string);
    let pieces = text.pieces()?;
    let (shell, script) = (shell.value.span, script.value.span);
    let listed = || without_shell(&command, &text, Span::new(shell.start, script.end));
    let edits = (!command.may_lose_a_word()).then(listed).flatten();
    match edits.or_else(|| with_parameters(&command, &text, &pieces, shell)) {
        Some(edits) => Some(command.fix(edits, true)),
        None => Some(command.fix(listed()?, false)),
    }
}

/// `arguments` runs from the shell's name to the script.
fn without_shell(command: &Command<'_>, text: &Text<'_>, arguments: Span) -> Option<Vec<Edit>> {
    let words = command.words()?;
    let listed = |words: &[Vec<Piece<'_>>], spacing| {
        words.iter().map(|it| text.value(it, spacing)).collect::<Vec<_>>().join(", ")
    };
    if arguments.contains(command.string.span) {
        return Some(vec![Edit::replace(arguments, listed(&words, Spacing::Tight))]);
    }
    // The variable that held the line now holds the program's arguments.
    let around = command.file.module.ancestors(command.string.span);
    let variable = around.iter().rev().find_map(|it| match &it.kind {
        NodeKind::Assign(assign) if assign.value.span == command.string.span => Some(assign),
        _ => None,
    });
    let name = command.file.source.code(variable.filter(|it| it.ty.is_none())?.target.span);
    let (program, rest) = words.split_at(1);
    Some(vec![
        Edit::replace(command.string.span, format!("[]string{{{}}}", listed(rest, Spacing::Wide))),
        Edit::replace(arguments, format!("{}, {name}...", listed(program, Spacing::Tight))),
    ])
}

fn with_parameters<'f>(
    command: &Command<'f>,
    text: &Text<'_>,
    pieces: &[Piece<'f>],
    shell: Span,
) -> Option<Vec<Edit>> {
    let (script, holes) = command.with_parameters(pieces)?;
    // The first argument after the script is `$0`.
    let mut values = vec![command.file.source.code(shell).to_owned()];
    values.extend(holes.into_iter().map(|it| text.value(&[Piece::Hole(it)], Spacing::Tight)));
    let is_inline = command.node.span.contains(command.string.span);
    let script = text.rewritten(&script, if is_inline { Spacing::Tight } else { Spacing::Wide });
    Some(vec![
        Edit::replace(command.string.span, script),
        append_arguments(command.file, command.call, &values)?,
    ])
}
