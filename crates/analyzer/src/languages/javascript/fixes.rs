//! The fixes that only JavaScript's libraries need.

use super::JavaScript;
use crate::file::File;
use crate::fixes::{Command, Edit, Fix, Piece, Word, Writer, switch_off};
use crate::ir::*;
use crate::source::has_word;
use crate::taint::Flow;

pub fn fix(flows: &[&Flow<'_>]) -> Option<Fix> {
    let flow = flows.first()?;
    let edits = match flow.kind {
        "command" => argument_list(&Command::of(flows, 0)?, &flow.callee)?,
        "xml" => switch_off(flow.sink, &["noent", "replaceEntities"], "false")?,
        _ => return None,
    };
    Some(Fix::to(flow.sink.file, edits))
}

fn argument_list(command: &Command<'_>, callee: &str) -> Option<Vec<Edit>> {
    let Command { file, call, string, .. } = *command;
    let (old, new) = match callee {
        "child_process.exec" => ("exec", "execFile"),
        "child_process.execSync" => ("execSync", "execFileSync"),
        _ => return None,
    };
    let argument = call.positional(0)?;
    let options = call.positional(1).filter(|it| !matches!(it.kind, NodeKind::Function(_)));
    let is_typed = |it: &&Node| matches!(&it.kind, NodeKind::Assign(assign) if assign.ty.is_some());
    if call.callee.last_name()? != old
        || options.is_some_and(|it| has_word(file.source.code(it.span), "shell"))
        || file.module.ancestors(string.span).iter().rev().nth(1).is_some_and(is_typed)
    {
        return None;
    }
    let words = command.words()?;
    let words = words.iter().map(|it| word(file, it)).collect::<Option<Vec<_>>>()?;
    let (program, arguments) = words.split_first()?;
    let end = call.callee.span.end;
    let mut edits = vec![
        Edit::replace(Span::new(end - old.len() as u32, end), new),
        Edit::insert(argument.span.start, format!("{program}, ")),
        Edit::replace(string.span, JavaScript.sequence(arguments)),
    ];
    if call.method().is_none() {
        edits.extend(import_beside(file, old, new)?);
    }
    Some(edits)
}

fn word(file: &File, word: &Word<'_>) -> Option<String> {
    let is_typed = cycle::files::extension(&file.path).contains('t');
    match word[..] {
        [Piece::Hole(hole)] if is_typed => Some(format!("String({})", file.source.code(hole.span))),
        [Piece::Hole(hole)] => Some(file.source.code(hole.span).to_owned()),
        _ => JavaScript.string(&file.source, word, "\""),
    }
}

/// Imports `new` in the braces that import `old`, in its place if nothing else uses that.
fn import_beside(file: &File, old: &str, new: &str) -> Option<Vec<Edit>> {
    let text = &file.source.text;
    let end = text.find("child_process")?;
    let start = text[..end].rfind('{')? + 1;
    let names = &text[start..start + text[start..end].find('}')?];
    if names.split(',').any(|it| it.trim() == new) {
        return Some(Vec::new());
    }
    let mut at = start;
    let listed = names.split(',').find(|it| {
        at += it.len() + 1;
        it.trim() == old
    })?;
    let name_end = (at - 1 - (listed.len() - listed.trim_end().len())) as u32;
    if file.module.functions.iter().any(|it| !Bindings::of(it).definitions(new).is_empty()) {
        return None;
    }
    let mut uses = 0;
    file.module.walk_function(TOP_LEVEL, &mut |it| {
        uses += usize::from(
            it.as_name().is_some_and(|name| name == old) && it.span.start as usize > end,
        );
    });
    Some(vec![match uses {
        1 => Edit::replace(Span::new(name_end - old.len() as u32, name_end), new),
        _ => Edit::insert(name_end, format!(", {new}")),
    }])
}
