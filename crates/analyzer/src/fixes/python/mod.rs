//! The fixes that only Python's libraries need.

mod templates;
mod writer;

use semantic::project::Project;
use syntax::file::File;
use syntax::ir::*;
use syntax::text::pattern::span_of;
use syntax::text::words::has_word;
use taint::Flow;
pub use writer::Python;

use crate::fixes::imports::Wanted;
use crate::fixes::layout::{is_repeatable, quoted_like};
use crate::fixes::{
    Command, Edit, Fix, ListSyntax, Piece, Word, Writer, bind_appended, switch_off, uses_of,
};
use semantic::dependencies::Version;

const STOCK_LOADERS: [&str; 6] =
    ["Loader", "CLoader", "UnsafeLoader", "CUnsafeLoader", "FullLoader", "CFullLoader"];

syntax::patterns! {
REPLACED_SENDER = r"\b(send_file,\s*)send_from_directory\b";
}

const LISTS: ListSyntax = ListSyntax {
    append: |list, values| match values {
        [only] => format!("{list}.append({only})"),
        _ => format!("{list}.extend([{}])", values.join(", ")),
    },
    length_hole: |list, offset| format!("{{len({list}) + {offset}}}"),
};

pub fn fix(project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let flow = flows.first()?;
    let file = flow.sink.file;
    let edits = match flow.kind {
        "sql" => return bind_appended(project, flows, &LISTS),
        "command" => return without_injection(project, flows),
        "deserialization" => safe_loader(file, flow.sink.call()?, &flow.callee)?,
        "template" => return templates::pass_variables(project, flows),
        "xml" => return without_external_entities(project, flow),
        "random" => system_random(file, flow.sink.call()?)?,
        _ => return None,
    };
    Some(Fix::to(file, edits))
}

fn without_injection(project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let callee = &flows.first()?.callee;
    let at_call = Command::of(project, flows, 0);
    let listed = at_call.as_ref().and_then(|it| Some(it.fix(argument_list(it, callee)?, true)));
    listed.or_else(|| {
        let command = at_call.or_else(|| Command::elsewhere(project, flows))?;
        Some(command.fix(quoted(&command, callee)?, true))
    })
}

fn argument_list(command: &Command<'_>, callee: &str) -> Option<Vec<Edit>> {
    let Command { file, call, string, .. } = *command;
    let is_typed = |it: &&Node| matches!(&it.kind, NodeKind::Assign(assign) if assign.ty.is_some());
    if file.module.ancestors(string.span).iter().rev().nth(1).is_some_and(is_typed) {
        return None;
    }
    let words = command.words()?;
    let words = words.iter().map(|it| word(command, it)).collect::<Option<Vec<_>>>()?;
    let mut edits = vec![Edit::replace(string.span, format!("[{}]", words.join(", ")))];
    if callee == "os.system" && is_statement(file, command.node) {
        edits.push(Edit::replace(call.callee.span, "subprocess.call"));
        edits.extend(Wanted::module("subprocess").import(file, call.callee.span)?);
    } else if callee.starts_with("subprocess.") && call.keyword("executable").is_none() {
        let at = call.arguments.iter().position(|it| it.keyword.as_deref() == Some("shell"))?;
        let (before, shell) = (call.arguments.get(at.checked_sub(1)?)?, &call.arguments[at]);
        // Brackets around the argument before it are not part of that one's span.
        let gap = Span::new(before.value.span.end, shell.value.span.start);
        let comma = gap.start + file.source.code(gap).find(',')? as u32;
        if file.source.code(gap).contains('#') {
            return None;
        }
        edits.push(Edit::replace(Span::new(comma, shell.value.span.end), ""));
    } else {
        return None;
    }
    Some(edits)
}

fn word<'f>(command: &Command<'f>, word: &Word<'f>) -> Option<String> {
    let code = spelled(command, word)?;
    Some(match word.first() {
        Some(Piece::Hole(hole)) if command.may_vanish(hole) => format!("*filter(None, [{code}])"),
        _ => code,
    })
}

fn spelled(command: &Command<'_>, word: &Word<'_>) -> Option<String> {
    let source = &command.file.source;
    match word[..] {
        [Piece::Hole(hole)] if is_text(command, hole) => Some(source.code(hole.span).to_owned()),
        [Piece::Hole(hole)] => Some(format!("str({})", source.code(hole.span))),
        _ => {
            let code = source.code(command.string.span);
            let quote = code.chars().find(|c| matches!(c, '"' | '\'')).unwrap_or('"');
            Python.string(source, word, &quote.to_string())
        }
    }
}

/// A hole of a template takes any value, but an operand of `+` is a string.
fn is_text(command: &Command<'_>, hole: &Node) -> bool {
    let module = &command.file.module;
    let is_declared = module.functions[module.function_at(hole.span)].params.iter().any(|it| {
        hole.as_name() == Some(&it.name)
            && it.default.is_none()
            && it.ty.as_ref().is_some_and(|ty| ty.name == "str")
    });
    let parent = module.ancestors(hole.span).into_iter().rfind(|it| it.span != hole.span);
    is_declared || parent.is_some_and(|it| matches!(it.kind, NodeKind::Binary(Operator::Add, ..)))
}

/// For a line that needs its shell, as one with a pipe does.
fn quoted(command: &Command<'_>, callee: &str) -> Option<Vec<Edit>> {
    let quotes = command.quotes()?;
    if callee.starts_with("os.exec") || callee.ends_with("_exec") {
        return None;
    }
    let mut edits = Wanted::module("shlex").import(command.file, command.string.span)?;
    edits.extend(command.ending()?);
    let mut holes = command.tainted.clone();
    holes.sort_by_key(|it| it.span);
    holes.dedup_by_key(|it| it.span);
    for (hole, quote) in holes.into_iter().zip(quotes) {
        if let Some(quote) = quote {
            // `shlex.quote` brings its own, so those of `'{value}'` go.
            let (text, Span { start, end }) = (&command.file.source.text, hole.span);
            let is_wrapped = text[..start as usize]
                .strip_suffix(&format!("{quote}{{"))
                .is_some_and(|it| it.ends_with([' ', '=']))
                && text[end as usize..].starts_with(&format!("}}{quote}"));
            let marks = [Span::new(start - 2, start - 1), Span::new(end + 1, end + 2)];
            edits.extend(is_wrapped.then_some(marks)?.map(|it| Edit::replace(it, "")));
        }
        let code = command.file.source.code(hole.span);
        let (before, after) =
            if is_text(command, hole) { ("shlex.quote(", ")") } else { ("shlex.quote(str(", "))") };
        edits.extend(match command.may_vanish(hole) {
            false => Edit::wrap(hole.span, before, after),
            true if is_repeatable(hole) => {
                Edit::wrap(hole.span, format!("({code} and {before}"), &format!("{after})"))
            }
            true => return None,
        });
    }
    Some(edits)
}

fn is_statement(file: &File, node: &Node) -> bool {
    let function = &file.module.functions[file.module.function_at(node.span)];
    let parent = file.module.ancestors(node.span).into_iter().rfind(|it| it.span != node.span);
    function.body.iter().any(|it| it.span == node.span && it.as_call().is_some())
        || file.source.whole_lines(node.span).trim() == file.source.code(node.span)
            && parent.is_some_and(|it| {
                matches!(
                    it.kind,
                    NodeKind::Block(_)
                        | NodeKind::If { .. }
                        | NodeKind::Loop(_)
                        | NodeKind::Try { .. }
                )
            })
}

/// Removes the imports of modules and of `send_file` once the fixes have replaced their last use.
pub fn tidy(before: &File, after: &File) -> Vec<Edit> {
    let source = &after.source;
    let is_unused = |name: &str| {
        uses_of(before, name) > 0
            && source.text.lines().filter(|line| has_word(line, name)).count() == 1
    };
    let starts = after.module.functions[TOP_LEVEL].body.iter().map(|it| it.span.start);
    let imports = starts.filter(|&at| {
        source.whole_lines(Span::at(at)).strip_prefix("import ").is_some_and(is_unused)
    });
    let line = |at| Span::new(source.line_start(at), source.line_end(at) + 1);
    let replaced = REPLACED_SENDER.captures(source.text.as_bytes()).and_then(|it| it.get(1));
    let replaced =
        replaced.filter(|_| uses_of(before, "send_file") > 0 && uses_of(after, "send_file") == 0);
    let spans = imports.map(line).chain(replaced.map(span_of));
    spans.map(|it| Edit::replace(it, "")).collect()
}

/// Not where the file teaches a loader tags of its own, which the safe one would refuse.
fn safe_loader(file: &File, call: &Call, callee: &str) -> Option<Vec<Edit>> {
    let (_, name) = call.method().filter(|_| callee.starts_with("yaml."))?;
    let data = call.positional(0)?;
    let is_stock =
        |it: &Argument| it.value.last_name().is_some_and(|it| STOCK_LOADERS.contains(&it.as_str()));
    let has_tags =
        ["_constructor(", "YAMLObject", "!!python"].iter().any(|it| file.source.text.contains(it));
    if has_tags || !call.arguments[1..].iter().all(is_stock) {
        return None;
    }
    let safe = if name.ends_with("_all") { "safe_load_all" } else { "safe_load" };
    let end = call.callee.span.end;
    let mut edits = vec![Edit::replace(Span::new(end - name.len() as u32, end), safe)];
    if let Some(loader) = call.arguments.get(1) {
        let gap = file.source.code(Span::new(data.span.end, loader.value.span.start));
        let comma = data.span.end + gap.find(',')? as u32;
        edits.push(Edit::replace(Span::new(comma, loader.value.span.end), ""));
    }
    Some(edits)
}

/// Before lxml 5, any text counts as `True`.
fn without_external_entities(project: &Project<'_>, flow: &Flow<'_>) -> Option<Fix> {
    let (file, first) = (flow.sink.file, Version::parse("5")?);
    let can_keep_own = project.versions(&file.path, "lxml").is_some_and(|it| it.oldest >= first);
    let value = quoted_like(file, if can_keep_own { "\"internal\"" } else { "False" });
    let fix = Fix::to(file, switch_off(flow.sink, &["resolve_entities"], &value)?);
    Some(fix.unless(can_keep_own, "the documents declare no entities of their own"))
}

/// `SystemRandom` has every function of the module, but cannot be seeded.
fn system_random(file: &File, call: &Call) -> Option<Vec<Edit>> {
    let (module, _) = call.method()?;
    let is_standard = file.source.code(module.span) == "random"
        && file.source.text.lines().any(|it| it == "import random");
    (is_standard && !file.source.text.contains("random.seed("))
        .then(|| vec![Edit::insert(module.span.end, ".SystemRandom()")])
}
