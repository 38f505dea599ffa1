//! The fixes that only JavaScript's libraries need.

mod random;
mod tagged;
mod writer;

use semantic::names::Symbol;
use semantic::project::Project;
use syntax::file::File;
use syntax::ir::*;
use syntax::text::words::has_word;
use taint::Flow;
pub use writer::JavaScript;

use crate::fixes::layout::is_typescript;
use crate::fixes::{
    Command, Edit, Fix, ListSyntax, Piece, Word, Writer, bind_appended, edited, pieces, switch_off,
    uses_of,
};

const LISTS: ListSyntax = ListSyntax {
    append: |list, values| format!("{list}.push({})", values.join(", ")),
    length_hole: |list, offset| format!("${{{list}.length + {offset}}}"),
};

syntax::patterns! {
    CALLBACK = r"^(cb|done|next|\w*[cC]allback)$";
    ON_WINDOWS = r"(?i)win32|windows|\.exe\b|findstr|wmic|powershell";
}

/// The functions that run a line in a shell, each with its twin that takes a list.
const RUNNERS: [(&str, &str); 2] = [("exec", "execFile"), ("execSync", "execFileSync")];

pub fn fix(project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let flow = flows.first()?;
    let edits = match flow.kind {
        "sql" => match tagged::bind(project, flows) {
            Some(edits) => edits,
            None => return bind_appended(project, flows, &LISTS),
        },
        "command" => {
            let command = Command::of(project, flows, 0)?;
            return Some(command.fix(argument_list(project, &command, &flow.callee)?, true));
        }
        "random" => return random::secure(project, flow),
        "xml" => switch_off(flow.sink, &["noent", "replaceEntities"], "false")?,
        _ => return None,
    };
    Some(Fix::to(flow.sink.file, edits))
}

fn argument_list<'p>(
    project: &'p Project<'p>,
    command: &Command<'p>,
    callee: &str,
) -> Option<Vec<Edit>> {
    let Command { file, call, string, .. } = *command;
    let (old, new) =
        RUNNERS.into_iter().find(|(old, _)| callee.strip_prefix("child_process.") == Some(old))?;
    let argument = call.positional(0)?;
    let options = call.positional(1).filter(|it| !matches!(it.kind, NodeKind::Function(_)));
    let is_typed = |it: &&Node| matches!(&it.kind, NodeKind::Assign(assign) if assign.ty.is_some());
    // `execFile` too runs a shell if its options name one.
    let is_plain = |it: &'p Node| match project.value(file, it) {
        (file, Node { kind: NodeKind::Record(_), span }) => {
            !["shell", "..."].iter().any(|it| file.source.bare(*span).contains(it))
        }
        _ => {
            matches!(project.resolve(file, it), Symbol::Function(..))
                || CALLBACK.is_match(file.source.code(it.span))
        }
    };
    if !options.is_none_or(is_plain)
        || file.module.ancestors(string.span).iter().rev().nth(1).is_some_and(is_typed)
    {
        return None;
    }
    let (program, arguments) = match command.words() {
        Some(words) => (word(command, words.first()?)?, listed(command, &words[1..])?),
        None => (
            JavaScript.string(&file.source, &['s', 'h'].map(Piece::Char), "\"")?,
            for_shell(command)?,
        ),
    };
    let mut edits = vec![
        Edit::insert(argument.span.start, format!("{program}, ")),
        Edit::replace(string.span, arguments),
    ];
    edits.extend(
        switched(file, &call.callee, old, new)
            .or_else(|| switched_promise(file, &call.callee, old, new))?,
    );
    Some(edits)
}

/// Makes `function`, which names `old` in the imported module, name `new`.
fn switched(file: &File, function: &Node, old: &str, new: &str) -> Option<Vec<Edit>> {
    let end = function.span.end;
    function.last_name().filter(|it| *it == old)?;
    let mut edits = vec![Edit::replace(Span::new(end.checked_sub(old.len() as u32)?, end), new)];
    match &function.kind {
        NodeKind::Field(module, _) if is_from_processes(file, module) => {}
        NodeKind::Name(_) => {
            let names = imported_names(file)?;
            if !names.iter().any(|it| file.source.code(*it) == new) {
                let listed = names.iter().find(|it| file.source.code(**it) == old)?;
                let is_taken = |it| !Bindings::of(it).definitions(new).is_empty();
                if file.module.functions.iter().any(is_taken) {
                    return None;
                }
                edits.push(Edit::insert(listed.end, format!(", {new}")));
            }
        }
        _ => return None,
    }
    Some(edits)
}

/// For `const run = promisify(exec)`. If other calls need that one, it gets a twin.
fn switched_promise(file: &File, function: &Node, old: &str, new: &str) -> Option<Vec<Edit>> {
    let (source, name) = (&file.source, function.as_name()?);
    let (statement, value) = only_definition(file, name)?;
    let NodeKind::Block(parts) = &value.kind else { return None };
    let mut edits = switched(file, parts.last()?, old, new)?;
    if uses_of(file, name) == 1 {
        return Some(edits);
    }
    let twin = format!("{new}Async");
    if has_word(&source.text, &twin) {
        return None;
    }
    let promise = edited(source, value.span, &[edits.remove(0)]);
    let declaration = JavaScript.declaration(source, &twin, &promise);
    edits.push(Edit::insert(source.line_end(statement.span.end), format!("\n{declaration}")));
    edits.push(Edit::replace(function.span, twin));
    Some(edits)
}

/// The top-level statement that alone gives `name` a value, and that value.
fn only_definition<'f>(file: &'f File, name: &str) -> Option<(&'f Node, &'f Node)> {
    match Bindings::of(&file.module.functions[TOP_LEVEL]).definitions(name) {
        &[Definition::Assigned(statement, assign)] => Some((statement, &assign.value)),
        _ => None,
    }
}

fn is_from_processes(file: &File, module: &Node) -> bool {
    let defined = module.as_name().and_then(|name| only_definition(file, name));
    matches!(defined.map_or(module, |it| it.1).kind, NodeKind::Import(id)
        if file.module.imports[id].specifier.ends_with("child_process"))
}

fn word(command: &Command<'_>, word: &[Piece<'_>]) -> Option<String> {
    let source = &command.file.source;
    match word {
        [Piece::Hole(hole)] if is_typescript(command.file) => {
            Some(format!("String({})", source.code(hole.span)))
        }
        [Piece::Hole(hole)] => Some(source.code(hole.span).to_owned()),
        _ => JavaScript.string(source, word, "\""),
    }
}

/// Without the bare words that are empty, which the shell left out.
fn listed<'f>(command: &Command<'f>, words: &[Word<'f>]) -> Option<String> {
    let may_vanish =
        |it: &Word<'f>| matches!(it.first(), Some(Piece::Hole(hole)) if command.may_vanish(hole));
    let has_text = |it: &Word<'f>| it.iter().any(|it| matches!(it, Piece::Char(_)));
    let filters_all =
        command.may_lose_a_word() && words.iter().all(|it| may_vanish(it) || has_text(it));
    let item = |it: &Word<'f>| {
        let code = word(command, it)?;
        let text =
            if code.starts_with("String(") { code.clone() } else { format!("String({code})") };
        Some(match (may_vanish(it), filters_all) {
            (false, _) => code,
            (true, true) => text,
            (true, false) => format!("...[{text}].filter(Boolean)"),
        })
    };
    let list = JavaScript.sequence(&words.iter().map(item).collect::<Option<Vec<_>>>()?);
    Some(if filters_all { list + ".filter(Boolean)" } else { list })
}

/// The arguments of `sh`, which is the shell that Node takes everywhere but on Windows.
fn for_shell(command: &Command<'_>) -> Option<String> {
    let source = &command.file.source;
    let (script, holes) = command
        .with_parameters(&pieces(source, command.string))
        .filter(|_| !ON_WINDOWS.is_match(&source.text))?;
    let fixed = |text: &str| text.chars().map(Piece::Char).collect();
    let words = [fixed("-c"), script, fixed("sh")]
        .into_iter()
        .chain(holes.into_iter().map(|it| vec![Piece::Hole(it)]));
    Some(JavaScript.sequence(&words.map(|it| word(command, &it)).collect::<Option<Vec<_>>>()?))
}

/// What stands between the commas in the braces that import from `child_process`.
fn imported_names(file: &File) -> Option<Vec<Span>> {
    let import = file.module.imports.iter().find(|it| it.specifier.ends_with("child_process"))?;
    let statement = file
        .module
        .ancestors(import.span)
        .into_iter()
        .rfind(|it| file.source.code(it.span).contains('{'))?;
    let (before, rest) = file.source.code(statement.span).split_once('{')?;
    let mut start = statement.span.start + before.len() as u32 + 1;
    let names = rest.split_once('}')?.0.split(',').map(|listed| {
        let first = start + (listed.len() - listed.trim_start().len()) as u32;
        start += listed.len() as u32 + 1;
        Span::new(first, first + listed.trim().len() as u32)
    });
    Some(names.collect())
}

/// Removes what the fixes have left without a use: a shell's function, or its promise.
pub fn tidy(before: &File, after: &File) -> Vec<Edit> {
    let source = &after.source;
    let is_orphan =
        |name: &str, dropped: usize| uses_of(before, name) > 0 && uses_of(after, name) == dropped;
    let mut edits = Vec::new();
    let mut promised = Vec::new();
    for statement in &after.module.functions[TOP_LEVEL].body {
        if let NodeKind::Assign(assign) = &statement.kind
            && let NodeKind::Block(parts) = &assign.value.kind
            && source.whole_lines(statement.span) == source.code(statement.span)
            && !source.code(statement.span).starts_with("export")
            && assign.target.as_name().is_some_and(|name| is_orphan(name, 0))
        {
            promised.extend(parts.last().and_then(Node::as_name));
            edits.push(Edit::replace(Span::new(statement.span.start, statement.span.end + 1), ""));
        }
    }
    for pair in imported_names(after).unwrap_or_default().windows(2) {
        let name = source.code(pair[0]);
        let dropped = promised.iter().filter(|it| **it == name).count();
        let is_exported = after.module.exports.iter().any(|it| it.name == name);
        if RUNNERS.iter().any(|it| it.0 == name) && is_orphan(name, dropped) && !is_exported {
            edits.push(Edit::replace(Span::new(pair[0].start, pair[1].start), ""));
        }
    }
    edits
}
