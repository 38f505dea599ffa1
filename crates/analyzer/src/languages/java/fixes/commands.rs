//! Passes a command's words as a list, in place of a line or a shell's script.

use super::writer::text_of;
use crate::fixes::{Command, Edit, Writer};
use crate::ir::{Node, Span};
use crate::languages::java::Java;
use crate::taint::Flow;

pub fn as_list(flows: &[&Flow<'_>]) -> Option<Vec<Edit>> {
    if let Some(command) = Command::of(flows, 2).filter(|it| is_shell(it.call.positional(0))) {
        let (first, last) = (command.call.positional(0)?, command.call.arguments.last()?);
        let is_direct = command.call.arguments.len() == 3 && last.value.span == command.string.span;
        let all = Span::new(first.span.start, last.value.span.end);
        return is_direct.then_some(vec![Edit::replace(all, words(&command)?.join(", "))]);
    }
    let command = Command::of(flows, 0).filter(|it| it.call.method().is_some_and(|it| it.1 == "exec"))?;
    // `exec` splits at blanks and knows no quotes.
    let mut texts = command.string.string_parts().into_iter().filter_map(Node::as_text);
    if texts.any(|it| it.contains(['\'', '"'])) {
        return None;
    }
    let (source, list) = (&command.file.source, Java.sequence(&words(&command)?));
    let argument = command.call.positional(0)?;
    let mut edits = vec![Edit::replace(command.string.span, format!("new String[] {list}"))];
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
    Some(edits)
}

fn is_shell(program: Option<&Node>) -> bool {
    let name = program.and_then(Node::as_text).and_then(|it| it.rsplit('/').next());
    matches!(name, Some("sh" | "bash"))
}

fn words(command: &Command<'_>) -> Option<Vec<String>> {
    command.words()?.iter().map(|word| text_of(command.file, word)).collect()
}
