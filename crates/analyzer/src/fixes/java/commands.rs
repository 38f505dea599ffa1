//! Passes a command's words as a list, in place of a line or a shell's script.

use semantic::project::Project;
use syntax::ir::{Call, Node, NodeKind, Span};
use taint::Flow;

use super::Java;
use super::writer::text_of;
use crate::fixes::layout::{Statement, is_repeatable};
use crate::fixes::{Command, Edit, Fix, Writer};

pub fn as_list(project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    in_place_of_shell(project, flows).or_else(|| in_place_of_line(project, flows))
}

fn in_place_of_shell(project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let command = Command::at(project, flows, |call| Some(shell_and_script(call)?.1))?;
    let (shell, script) = shell_and_script(command.call)?;
    let (file, all) = (command.file, Span::new(shell.span.start, script.span.end));
    let choice = either_array(&command);
    let drops_empty = choice.is_some();
    let mut edits = vec![match (choice, command.call.positional(0)?) {
        (Some(choice), array) if array.span.contains(all) => Edit::replace(array.span, choice),
        (Some(choice), _) => Edit::replace(all, choice),
        (None, _) => Edit::replace(all, words(&command)?.join(", ")),
    }];
    if script.span != command.string.span {
        edits.push(Statement::around(file, command.string.span)?.removed(command.string)?);
    }
    Some(command.fix(edits, drops_empty))
}

fn in_place_of_line(project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let command = Command::of(project, flows, 0)
        .filter(|it| it.call.method().is_some_and(|it| it.1 == "exec"))?;
    // `exec` splits at blanks and knows no quotes.
    let mut texts = command.string.string_parts().into_iter().filter_map(Node::as_text);
    if texts.any(|it| it.contains(['\'', '"'])) {
        return None;
    }
    let (source, list) = (&command.file.source, Java.sequence(&words(&command)?));
    let argument = command.call.positional(0)?;
    let choice = either_array(&command);
    let drops_empty = choice.is_some();
    let mut edits =
        vec![Edit::replace(command.string.span, choice.unwrap_or(format!("new String[] {list}")))];
    if argument.span != command.string.span {
        let start = source.line_start(command.string.span.start);
        let declaration = source.before_on_line(command.string.span.start);
        let variable = format!(" {} =", source.code(argument.span));
        let before = &declaration[..declaration.find(&variable)?];
        match before.rsplit([' ', '\t']).next()? {
            "String" => edits.push(Edit::insert(start + before.len() as u32, "[]")),
            "var" => {}
            _ => return None,
        }
    }
    Some(command.fix(edits, drops_empty))
}

/// Of `"sh", "-c", script`, as the call's arguments or as an array.
fn shell_and_script(call: &Call) -> Option<(&Node, &Node)> {
    let words: Vec<_> = match &call.positional(0)?.kind {
        NodeKind::Collection(_, items) => items.iter().collect(),
        _ => call.arguments.iter().map(|it| &it.value).collect(),
    };
    let [shell, _, script] = words[..] else { return None };
    matches!(shell.as_text()?.rsplit('/').next()?, "sh" | "bash").then_some((shell, script))
}

/// The words without the one that is empty, or else all.
fn either_array(command: &Command<'_>) -> Option<String> {
    let (pieces, all) = (command.words()?, words(command)?);
    let (at, hole) =
        pieces.iter().enumerate().find_map(|(at, it)| Some((at, command.vanishing(it)?)))?;
    // A list that holds the words cannot be swapped for an array.
    let is_listed = command.call.positional(0).is_some_and(|it| {
        matches!(it.kind, NodeKind::Collection(..))
            && !command.file.source.code(it.span).starts_with("new String")
    });
    let fewer = [&all[..at], &all[at + 1..]].concat();
    let [fewer, whole] = [&fewer, &all].map(|it| Java.sequence(it));
    (command.vanishing_holes() == 1 && is_repeatable(hole) && !is_listed)
        .then(|| format!("{}.isEmpty() ? new String[] {fewer} : new String[] {whole}", all[at]))
}

fn words(command: &Command<'_>) -> Option<Vec<String>> {
    command.words()?.iter().map(|word| text_of(command.file, word)).collect()
}
